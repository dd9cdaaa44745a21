"""Fitting a stored selection on another number of columns, from its table read again."""

from dataclasses import replace

from joblib import cpu_count

from antsift._utils.threads import one_blas_thread
from antsift.errors import InputError
from antsift.learning.dataset import Dataset
from antsift.models.effort import FINAL
from antsift.models.model import Model
from antsift.results.options import Settings
from antsift.results.stored import StoredSelection
from antsift.tables.formulas import Formula
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.treatment import Treatment


def check_count(count: int, most: int) -> None:
    if not 1 <= count <= most:
        raise InputError(f"--features must be from 1 to {most} here, not {count}.")


def with_features(stored: StoredSelection, plan: SelectionPlan, count: int) -> StoredSelection:
    """Return the selection as if it had kept the first `count` columns of its ranking."""
    names = stored.answer.ranking[:count]
    if missing := [name for name in names if name not in plan.data.X]:
        raise InputError(
            f"This antsift no longer learns from {missing[0]!r}. Run antsift select again."
        )
    return stored.model_copy(update={"columns": stored.inputs_of(plan, names)["columns"]})


def refit(stored: StoredSelection, data: Dataset, settings: Settings, like: Model | None) -> Model:
    """Fit the columns of `stored` on `data`. The model reads new rows as the one it is `like`."""
    answer, names = stored.answer, stored.inputs.names
    formulas = tuple(Formula((*f.columns,), (*f.operators,)) for f in answer.constructed)
    treated = Treatment(tuple(answer.codes), answer.trend)(data)
    training = replace(treated.with_columns(data.X.columns.get_indexer(names)), formulas=formulas)
    with one_blas_thread():
        model = settings.learner(replace(FINAL, threads=cpu_count())).fit(training)

    # A size that was not scored gets the wider range of the two sizes beside it.
    smaller = [point for point in answer.curve if point.size <= len(names)]
    larger = [point for point in answer.curve if point.size >= len(names)]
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
