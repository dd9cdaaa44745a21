"""Fitting a stored selection on another number of columns, from its table read again."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from joblib import cpu_count

from antsift._utils.threads import one_blas_thread
from antsift.errors import InputError
from antsift.learning.dataset import Dataset
from antsift.learning.inputs import Inputs
from antsift.models.effort import FINAL
from antsift.models.model import Model
from antsift.results.provenance import Provenance
from antsift.results.stored import StoredSelection
from antsift.tables.formats.openml import is_openml
from antsift.tables.formulas import Formula
from antsift.tables.table import Table
from antsift.workflows.calling import SelectParameters, read_with_options
from antsift.workflows.select.planning import plan_selection
from antsift.workflows.select.transforms import Transforms

Column = TypeVar("Column")


def resized(
    stored: StoredSelection, model: Model, folder: Path, count: int, table: str | Path | None
) -> tuple[Model, StoredSelection]:
    """Return the model and the selection as if that had kept `count` columns of its ranking."""
    provenance = stored.provenance
    assert provenance
    names = first_columns(stored.answer.selection.ranking, count)
    location = _find_table(provenance, folder) if table is None else str(table)
    loaded, options = _read_again(location, provenance, stored.conventions.get("encoding"))
    plan = plan_selection(loaded, options, provenance.seed)
    if missing := [name for name in names if name not in plan.data.X]:
        raise InputError.of("no_longer_candidate", *missing)
    stored = stored.model_copy(update={"columns": Inputs.of(plan.data, names).columns})
    return refit(stored, plan.data, model), stored


def first_columns(ranking: list[Column], count: int) -> list[Column]:
    """Return the start of a ranking, or refuse a `count` that it does not have."""
    if not 1 <= count <= len(ranking):
        raise InputError.of("features_out_of_range", count=count, most=len(ranking))
    return ranking[:count]


def refit(stored: StoredSelection, data: Dataset, like: Model | None) -> Model:
    """Fit the columns of `stored` on `data`. The model reads new rows as the one it is `like`."""
    answer, settings, names = stored.answer, stored.question, stored.inputs.names
    formulas = tuple(Formula((*f.columns,), (*f.operators,)) for f in answer.selection.constructed)
    history = settings.time if like and like.history else None
    transformed = Transforms(tuple(answer.selection.codes), answer.selection.trend, history)(data)
    training = replace(
        transformed.with_columns(data.X.columns.get_indexer(names)), formulas=formulas
    )
    with one_blas_thread():
        model = settings.learner(replace(FINAL, threads=cpu_count())).fit(training)

    # A size that was not scored gets the wider range of the two sizes beside it.
    smaller = [point for point in answer.scores.curve if point.size <= len(names)]
    larger = [point for point in answer.scores.curve if point.size >= len(names)]
    ranges = tuple(point.range for point in smaller[-1:] + larger[:1] if point.range)
    widening = like.widening if like else None
    needs = {*data.target.needs, widening and widening.time} - {*names}
    known = like.inputs.columns if like else []
    columns = stored.columns + [column for column in known if column["name"] in needs]
    return replace(
        model,
        ranges=ranges,
        widening=widening,
        inputs=replace(stored.inputs, columns=columns),
        time_column=settings.time,
        target_name=stored.target,
    ).identified()


def _find_table(provenance: Provenance, folder: Path) -> str:
    """Look where the table was, and beside the results, with which it may have moved."""
    if provenance.file is None:
        raise InputError.of("trained_on_frame")
    if is_openml(provenance.file):
        return provenance.file
    recorded = Path(provenance.file).expanduser()
    beside = [parent / recorded.name for parent in folder.absolute().parents[:2]]
    if found := next((path for path in (recorded, *beside) if path.exists()), None):
        return str(found)
    raise InputError.of("training_table_gone", file=provenance.file)


def _read_again(
    location: str, provenance: Provenance, encoding: str | None
) -> tuple[Table, SelectParameters]:
    options = provenance.options | {"encoding": encoding}
    target = options.pop("target")
    changed = InputError.of("training_table_changed", file=location)
    try:
        table, checked = read_with_options(location, target, SelectParameters, options)
    except InputError as error:
        if not Path(location).exists() or provenance.is_file(location):
            raise
        raise changed from error
    if not (provenance.is_file(location) or provenance.is_table(table)):
        raise changed
    return table, checked
