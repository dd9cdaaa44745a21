"""From a partly labelled table to the rows to label next, and predictions for the other blanks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.reports.messages.left_out import reason_kind
from antsift.reports.options import for_terminal
from antsift.storage.files import write_json
from antsift.storage.folders import PREDICTIONS_FILE, QUESTIONS_FILE, RESULT_FILE
from antsift.tables.stored_frames import Frame
from antsift.tables.table import Table
from antsift.tables.writing import write_table
from antsift.workflows.calling import Request
from antsift.workflows.label import sheets
from antsift.workflows.label.advice import advise, check_on_labelled
from antsift.workflows.label.matching import row_keys
from antsift.workflows.label.parameters import LabelParameters
from antsift.workflows.label.pool import gather_labels
from antsift.workflows.label.sheets import KEY, OWN_COLUMNS, ROW, STATUS
from antsift.workflows.steps import Steps


@dataclass(frozen=True)
class Labelling:
    """The sheet of rows to label, the sheet of all rows, and the content of `result.json`."""

    questions: pd.DataFrame
    predictions: pd.DataFrame
    facts: dict[str, Any]

    def save(self, folder: Path) -> None:
        write_table(self.questions, folder / QUESTIONS_FILE)
        write_table(self.predictions, folder / PREDICTIONS_FILE)
        write_json(folder / RESULT_FILE, self.facts)


def loading_for_labels(target: str | None) -> dict[str, Any]:
    """Return the keywords that `load_table` needs for a partly labelled table."""
    # As text, a new class among numbered ones is not mistaken for a slip.
    return {"keep_unlabelled": True, "text_columns": [target] if target else []}


def run_label(table: Table, request: Request[LabelParameters], steps: Steps) -> Labelling:
    """Run the steps of `label`, for the command and the pipeline alike."""
    options, seed, target = request.options, request.seed, str(table.y.name)
    cells = _cells_as_typed(table, request)
    pool = gather_labels(table, cells, options)
    skipped = sheets.is_skipped(pool.labels, options.skip)
    steps.expect(2)
    advice = steps.run(
        "choosing rows", Frame, advise, pool.X, pool.labels, skipped, options.batch_size, seed
    )
    steps.begin("checking")
    given = pool.labels.where(advice[STATUS] == sheets.GIVEN)
    check = check_on_labelled(pool.X, given, seed)

    questions = sheets.questions_sheet(cells, target, advice)
    class_sizes = given.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    reasons = {name: why for name, why in table.ignored.items() if name in cells}
    with for_terminal():
        ignored = {name: str(why) for name, why in reasons.items()}
        notes = [str(note) for note in (*table.notes, *pool.notes)]
    facts = {
        "kind": "labels",
        "source": table.source,
        "target": target,
        "rows": len(advice),
        "given": class_sizes.to_dict(),
        "answers": pool.from_sheets,
        "unused": [each.model_dump() for each in pool.unused],
        "rows_to_label": questions[ROW].astype(int).tolist(),
        "predicted": int((advice[STATUS] == sheets.PREDICTED).sum()),
        "check": check,
        "ignored": ignored,
        "ignored_kinds": {name: reason_kind(why) for name, why in reasons.items()},
        "notes": notes,
    }
    return Labelling(questions, sheets.predictions_sheet(cells, pool.labels, advice), facts)


def _cells_as_typed(table: Table, request: Request[LabelParameters]) -> pd.DataFrame:
    """Return all of the file's cells as text, with each row's number and key."""
    if request.source is None:
        raise InputError.of("label_needs_file")
    reading = request.options.reading_options() | {"encoding": request.encoding}
    cells = sheets.read_as_typed(request.source, request.target, **reading)
    cells.attrs = {}
    if KEY in cells and STATUS not in cells:
        raise InputError.of("label_table_is_sheet", source=table.source)
    cells = cells.drop(columns=list(OWN_COLUMNS), errors="ignore")
    added = {ROW: cells.index, KEY: row_keys(cells, str(table.y.name))}
    return cells.assign(**added).reset_index(drop=True)
