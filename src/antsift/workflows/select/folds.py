"""One outer fold: its model, and its predictions from its own selection and from other sizes."""

from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from antsift.evaluation.splits import Split
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import Predictions
from antsift.models.effort import SCORING, SKETCH, Effort
from antsift.models.learner import Learner
from antsift.models.model import Model
from antsift.results.options import Settings
from antsift.tables.formulas import Formula
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.selection import Choice, Choices, select_columns

SELECTED, ALL = "selected", "all_features"
_SMALL_SIZES = (1, 2, 3, 5, 10)
# The first few kept columns are scored one by one, and the rest in steps.
_ONE_BY_ONE = 10


def size_key(size: int) -> str:
    """Name the predictions from the first `size` columns of a fold's ranking."""
    return f"first_{size}"


def model_key(model: str, columns: str = SELECTED) -> str:
    """Name the predictions of "auto" or one of its candidates, from `SELECTED` or `ALL`."""
    return f"{columns}_by_{model}"


def without_key(formula: Formula) -> str:
    """Name the predictions from a fold's selection, less its formula like this one."""
    return f"without_{formula}"


@dataclass(frozen=True)
class FoldFit:
    """The `model` on a fold's own selection, and the blend's `members` that "auto" chose there.

    `predictions` for its test rows are that kind of model's under `SELECTED`, `ALL` and each
    `size_key` and `without_key`, and the others' under each `model_key`.
    """

    model: Model
    members: list[tuple[str, str, float]]
    predictions: dict[str, Predictions]


def other_sizes(plan: SelectionPlan, kept: int) -> list[int]:
    """Return the numbers of columns to score besides the `kept` ones and all."""
    width, forced = plan.data.X.shape[1], len(plan.settings.keep)
    wanted = {*_SMALL_SIZES, *range(min(kept, _ONE_BY_ONE)), forced, kept // 2, 3 * kept // 4}
    if _SMALL_SIZES[-1] <= kept < width / 3:
        wanted |= {2 * kept}
    return sorted(size for size in wanted - {kept} if max(1, forced) <= size < width)


def fit_fold(plan: SelectionPlan, choices: Choices, fold: int) -> FoldFit:
    """Fit models to what one fold's training rows chose, and predict its test rows."""
    choice, own = choices.folds[fold], plan.settings.model
    kept = len(choice.kept)
    in_full = {ALL: len(choice.order), SELECTED: kept}
    sizes = in_full | {size_key(size): size for size in other_sizes(plan, len(choices.final.kept))}
    # A named model is compared with "auto". The longest jobs come first.
    jobs = {(name, size): SCORING for size in in_full.values() for name in (own, "auto")}
    jobs |= {(own, size): SKETCH for size in sorted({*sizes.values()} - {*in_full.values()})[::-1]}
    done = Parallel()(
        delayed(_fit_and_predict)(
            plan, plan.settings.learner(effort, name), choice, size, plan.splits[fold]
        )
        for (name, size), effort in jobs.items()
    )
    models, found = (dict(zip(jobs, each, strict=True)) for each in zip(*done, strict=True))
    predictions = {key: found[own, size][own] for key, size in sizes.items()}
    for key, size in in_full.items():
        predictions |= {model_key(name, key): each for name, each in found["auto", size].items()}
    for formula in choices.final.formulas:
        others = tuple(each for each in choice.formulas if not each.is_like(formula))
        predictions[without_key(formula)] = predictions[SELECTED]
        if others != choice.formulas:
            job = (plan.settings.learner(SCORING), replace(choice, formulas=others), kept)
            _, without = _fit_and_predict(plan, *job, plan.splits[fold])
            predictions[without_key(formula)] = without[own]
    return FoldFit(models[own, kept], models["auto", kept].members, predictions)


def _fit_and_predict(
    plan: SelectionPlan, learner: Learner, choice: Choice, size: int, split: Split
) -> tuple[Model, dict[str, Predictions]]:
    data, columns = plan.data, sorted(choice.order[:size])
    models = choice.fit(learner, data.take(split[0]), columns, candidates=learner.effort != SKETCH)
    codes = models[learner.name].encode(data.X.iloc[split[1]])
    found = {name: model.predictions(model.outputs(codes)) for name, model in models.items()}
    return models[learner.name], found


def pool(folds: list[FoldFit]) -> dict[str, Predictions]:
    """Join the folds' predictions of each kind."""
    return {
        name: Predictions.concatenate([fold.predictions[name] for fold in folds])
        for name in folds[0].predictions
    }


def select_and_fit(
    data: Dataset, settings: Settings, effort: Effort, n_jobs: int | None = 1
) -> tuple[Choice, Model]:
    """Run the whole procedure: choose columns, and fit the model on those."""
    choice = select_columns(data, settings, n_jobs=n_jobs)
    return choice, choice.fit(settings.learner(effort), data, sorted(choice.kept))[settings.model]


def select_and_predict(plan: SelectionPlan, train: np.ndarray, test: np.ndarray) -> Predictions:
    """Run the whole procedure on any training rows, and predict the test rows."""
    _, model = select_and_fit(plan.data.take(train), plan.settings, SCORING)
    return model.predict_typed(plan.data.X.iloc[test])
