"""A selection's folder: `result.json`, and the model and the table that lie beside it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from antsift.models.model import Model
from antsift.models.portable import write_model
from antsift.results.provenance import Provenance
from antsift.results.selection import Answer
from antsift.results.stored import StoredSelection
from antsift.storage.files import write_json
from antsift.tables.table import Table
from antsift.tables.writing import write_table
from antsift.workflows.select.planning import SelectionPlan

MODEL_FILE = "model.antsift"
_MOST_CSV_CELLS = 5_000_000


@dataclass(frozen=True)
class Packed:
    """The content of `result.json`, the model, and the reduced table."""

    stored: StoredSelection
    model: Model
    reduced: pd.DataFrame

    def write(self, path: Path) -> None:
        """Write the JSON to `path` last, so that a folder that has it is whole."""
        write_model(self.model, path.with_name(MODEL_FILE))
        write_table(self.reduced, path.with_name(self.stored.reduced))
        write_json(path, self.stored.model_dump(exclude={"reserve", "unit_column"}))


def pack_selection(
    table: Table, plan: SelectionPlan, answer: Answer, model: Model, provenance: Provenance
) -> Packed:
    """Gather the answer, its model and the reduced table."""
    is_kept = table.X.columns.isin([*answer.selected, plan.data.target.companion])
    reduced = pd.concat([table.X.loc[:, is_kept], table.y], axis=1)
    stored = StoredSelection(
        **StoredSelection.inputs_of(plan, answer.selected),
        positive=answer.positive_class,
        question=plan.settings,
        reduced="reduced.csv" if reduced.size <= _MOST_CSV_CELLS else "reduced.parquet",
        checks=answer.checks,
        answer=answer,
        provenance=provenance,
    )
    return Packed(stored, model, reduced)
