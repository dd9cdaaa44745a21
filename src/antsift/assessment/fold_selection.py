"""The selector's choice on each fold's training rows, and the list to recommend."""

from typing import Any, TypedDict

import numpy as np
from joblib import Parallel, delayed

from antsift import selection
from antsift.assessment.named_models import quiet_fitting
from antsift.assessment.plan import SelectionPlan
from antsift.assessment.question import Question
from antsift.checks.plan import can_learn
from antsift.evaluation.metrics import MetricScorer
from antsift.evaluation.splits import forward_folds

_FEEDBACK = {
    "auto": "auto",
    "neighbours": "neighbours",
    "svm": "neighbours",
    "linear": "linear",
    "forest": "trees",
    "boosting": "trees",
}
_INNER_PERIODS = 3


class Choice(TypedDict):
    """What one fit of the selector found. Columns are positions in the plan's `X`.

    Attributes
    ----------
    order : list of int
        Every column, best first.
    kept : list of int
        The selection: the first columns of `order`.
    frequencies : list of float
        For each kept column, the share of colony runs that chose it.
    stand_ins : dict
        For each kept column's name, the names and similarities of columns like it.
    best_size, best_score
        The top of the selector's own sweep, which is not held out.
    """

    order: list[int]
    kept: list[int]
    frequencies: list[float]
    stand_ins: dict[str, list[tuple[str, float]]]
    best_size: int
    best_score: float
    notes: list[str]


class Choices(TypedDict):
    """The list to recommend, and each fold's own."""

    final: Choice
    folds: list[Choice]


def select_in_folds(plan: SelectionPlan) -> Choices:
    """Run the selector on each fold's training rows and on all rows.

    The folds' lists earn the held-out score, so the final list must be like them. If it has a
    size outside their range, or a column that none of them kept, it is sought again among their
    columns, at the nearest size within the range.

    Parameters
    ----------
    plan : SelectionPlan

    Returns
    -------
    Choices
    """
    every_row = np.arange(len(plan.y))
    final, *folds = Parallel()(
        delayed(select_columns)(plan, rows)
        for rows in [every_row, *(train for train, _ in plan.splits)]
    )
    sizes = [len(choice["kept"]) for choice in folds]
    size = int(np.clip(len(final["kept"]), min(sizes), max(sizes)))
    backed = sorted({column for choice in folds for column in choice["kept"]})
    if size != len(final["kept"]) or not set(final["kept"]) <= set(backed):
        again = select_columns(plan, every_row, among=backed, size=size)
        final |= {
            "order": list(dict.fromkeys(again["kept"] + final["order"])),
            "kept": again["kept"],
            "frequencies": again["frequencies"],
            "stand_ins": again["stand_ins"] | final["stand_ins"],
        }
    return Choices(final=final, folds=folds)


def select_columns(
    plan: SelectionPlan, rows: np.ndarray, among: list[int] | None = None, size: int | None = None
) -> Choice:
    """Fit the selector on some of the plan's rows.

    Parameters
    ----------
    plan : SelectionPlan
    rows : ndarray of int
        Ascending positions.
    among : list of int, optional
        The only columns to consider.
    size : int, optional
        How many to keep; by default the selector decides.

    Returns
    -------
    Choice
    """
    question = plan.question
    columns = np.arange(plan.X.shape[1]) if among is None else np.array(among)
    X, y, weights, units = plan_rows(plan, rows, among)
    periods = None
    if plan.times is not None:
        forward = forward_folds(units, plan.times[rows], _INNER_PERIODS)
        periods = [split for split in forward if can_learn(y[split[0]])] or None
    optional: dict[str, Any] = {"tolerance": question.tolerance, "n_features_to_select": size}
    selector = selection.AntColonySelector(
        strategy=question.strategy,
        max_features=question.max_features and min(question.max_features, X.shape[1]),
        always_keep=question.keep or None,
        feature_costs=[question.costs.get(name, 1.0) for name in X] if question.costs else None,
        cv=periods,
        scoring=_scoring(question),
        task=question.task,
        feedback=_feedback(question),
        # The second search on all rows runs alone, and may use the idle workers.
        n_jobs=1 if among is None else None,
        random_state=question.seed,
        **{name: value for name, value in optional.items() if value is not None},
    )
    related = 1 < len(np.unique(units)) < len(units)
    with quiet_fitting():
        selector.fit(X, y, groups=units if related else None, sample_weight=weights)
    order = selector.order_[np.argsort(~selector.support_[selector.order_], kind="stable")]
    kept = order[: selector.support_.sum()]
    best = selector.sweep_.iloc[selector.sweep_["score"].argmax()]
    return Choice(
        order=columns[order].tolist(),
        kept=columns[kept].tolist(),
        frequencies=selector.frequencies_[kept].tolist(),
        stand_ins=selector.stand_ins_,
        best_size=int(best["n_features"]),
        best_score=_in_metric_units(float(best["score"]), question),
        notes=list(selector.notes_),
    )


def plan_rows(
    plan: SelectionPlan, rows: np.ndarray, columns: list[int] | None = None
) -> tuple[Any, np.ndarray, np.ndarray | None, np.ndarray]:
    """Return `X`, `y`, the weights and the units of some rows, with all or some columns."""
    X = plan.X if columns is None else plan.X.iloc[:, columns]
    weights = None if plan.weights is None else plan.weights[rows]
    return X.iloc[rows], plan.y[rows], weights, plan.units[rows]


def _feedback(question: Question) -> str:
    return _FEEDBACK["linear" if question.kernel == "linear" else question.model]


def _scoring(question: Question) -> Any:
    # As published, the cosine colony's list is swept by the reported metric.
    if not question.metric_named and question.strategy == "guided":
        return None
    if question.measure.scorer and not (
        question.measure.by_class and question.positive is not None
    ):
        return question.measure.scorer
    return MetricScorer(question.metric, question.positive_code)


def _in_metric_units(score: float, question: Question) -> float:
    if question.metric == "error_rate":
        return 1 - score
    if question.metric == "rmse":
        return float(np.sqrt(-score))
    return score if question.measure.greater_is_better else -score
