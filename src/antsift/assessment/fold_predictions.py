"""One fold's held-out predictions: from its own selection, from all columns, and in between."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from joblib import Parallel, delayed

from antsift.assessment.auto.blend import CANDIDATES
from antsift.assessment.auto.effort import SCORING, SKETCH, Effort
from antsift.assessment.fold_selection import Choice, plan_rows, select_columns
from antsift.assessment.models import fit_model, predict_candidates
from antsift.assessment.plan import SelectionPlan
from antsift.evaluation.heldout import Predictions

Arrays = dict[str, np.ndarray]

SELECTED, ALL = "selected", "all_features"
_SMALL_SIZES = (1, 2, 3, 5, 10)
_PROBABILITIES, _CHOSEN = "_probabilities", "chosen_"


def size_key(size: int) -> str:
    """Name the predictions from the first `size` columns of a fold's ranking."""
    return f"first_{size}"


def model_key(model: str, columns: str = SELECTED) -> str:
    """Name the predictions of "auto" or one of its candidates, from `SELECTED` or `ALL`."""
    return f"{columns}_by_{model}"


@dataclass(frozen=True)
class FoldPredictions:
    """What one fold predicted for its test rows.

    Attributes
    ----------
    predictions : dict of Predictions
        The question's model's under `SELECTED`, `ALL` and each `size_key`; others' under each
        `model_key`.
    chosen : dict of float
        What "auto" chose for the selection: each candidate's share, and the "log" scale's.
    """

    predictions: dict[str, Predictions]
    chosen: dict[str, float]

    def to_arrays(self) -> Arrays:
        """Return the form that the catalog stores."""
        arrays = {_CHOSEN + name: np.array(value) for name, value in self.chosen.items()}
        for name, each in self.predictions.items():
            arrays[name] = each.values
            if each.probabilities is not None:
                arrays[name + _PROBABILITIES] = each.probabilities
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Undo `to_arrays`."""
        chosen = [name for name in arrays if name.startswith(_CHOSEN)]
        return cls(
            {
                name: Predictions(values, arrays.get(name + _PROBABILITIES))
                for name, values in arrays.items()
                if name not in chosen and not name.endswith(_PROBABILITIES)
            },
            {name.removeprefix(_CHOSEN): float(arrays[name]) for name in chosen},
        )


def other_sizes(plan: SelectionPlan, kept: int) -> list[int]:
    """Return the numbers of columns to score besides the `kept` ones and all."""
    width, forced = plan.X.shape[1], len(plan.question.keep)
    wanted = {*_SMALL_SIZES, forced, kept // 2}
    if _SMALL_SIZES[-1] <= kept < width / 3:
        wanted |= {2 * kept}
    return sorted(size for size in wanted - {kept} if max(1, forced) <= size < width)


def predict_fold(plan: SelectionPlan, fold: int, choice: Choice, kept: int) -> FoldPredictions:
    """Predict one fold's test rows from what its training rows chose.

    Parameters
    ----------
    plan : SelectionPlan
    fold : int
    choice : Choice
        The fold's own.
    kept : int
        The size of the recommended list, which decides only what other sizes are scored.

    Returns
    -------
    FoldPredictions
    """
    order, own = choice["order"], plan.question.model
    in_full = {ALL: len(order), SELECTED: len(choice["kept"])}
    sizes = in_full | {size_key(size): size for size in other_sizes(plan, kept)}
    # A named model is compared with "auto". The longest jobs come first.
    jobs = {(model, size): SCORING for size in in_full.values() for model in (own, "auto")}
    jobs |= {(own, size): SKETCH for size in sorted({*sizes.values()} - {*in_full.values()})[::-1]}
    done = Parallel()(
        delayed(_predict)(plan, fold, model, order[:size], effort)
        for (model, size), effort in jobs.items()
    )
    results = dict(zip(jobs, done, strict=True))
    predictions = {name: results[own, size].predictions[own] for name, size in sizes.items()}
    for columns, size in in_full.items():
        by_model = results["auto", size].predictions
        predictions |= {model_key(model, columns): each for model, each in by_model.items()}
    return FoldPredictions(predictions, results["auto", in_full[SELECTED]].chosen)


def _predict(
    plan: SelectionPlan, fold: int, model: str, columns: list[int], effort: Effort
) -> FoldPredictions:
    question, columns = plan.question.model_copy(update={"model": model}), sorted(columns)
    train, test = plan.splits[fold]
    fitted = fit_model(question, *plan_rows(plan, train, columns), effort=effort)
    rows, blend = plan.X.iloc[test, columns], fitted.blend
    if blend is None or effort == SKETCH:
        return FoldPredictions({model: fitted.predict(rows)}, {})
    chosen = {name: blend.share_of(name) for name in CANDIDATES} | {"log": blend.log_share}
    return FoldPredictions(predict_candidates(question, blend, rows), chosen)


def select_and_predict(plan: SelectionPlan, train: np.ndarray, test: np.ndarray) -> Predictions:
    """Run the whole procedure on any training rows, and predict the test rows."""
    columns = sorted(select_columns(plan, train)["kept"])
    model = fit_model(plan.question, *plan_rows(plan, train, columns), effort=SCORING)
    return model.predict(plan.X.iloc[test, columns])
