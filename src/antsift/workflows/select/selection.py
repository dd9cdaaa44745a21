"""The selector's choice on each fold's training rows, and the list to recommend."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.metrics import MetricScorer
from antsift.learning.dataset import Dataset
from antsift.learning.splitter import can_learn
from antsift.models.learner import Learner
from antsift.models.model import Model
from antsift.results.options import Settings
from antsift.selection import AntColonySelector
from antsift.selection.formula_search import find_formulas
from antsift.tables.formulas import Formula
from antsift.workflows.select.card import columns_on_card
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.treatment import Treatment

_FEEDBACK = {"svm": "neighbours", "forest": "trees", "boosting": "trees", "points": "auto"}


@dataclass(frozen=True)
class Choice:
    """What one fit of the selector found, as positions of columns.

    `kept` starts `order`, and has for each the share of colony runs that chose it. `best_size` and
    `best_score` are the top of the selector's own sweep, which is not held out. A table with
    more columns than rows has `runs`: each run's columns, training rows and test rows.
    """

    order: list[int]
    kept: list[int]
    frequencies: list[float]
    best_size: int
    best_score: float
    notes: list[str]
    formulas: tuple[Formula, ...] = ()
    runs: tuple[tuple[list[int], list[int], list[int]], ...] = ()
    treatment: Treatment = field(default_factory=Treatment)

    def fit(
        self, learner: Learner, data: Dataset, columns: list[int], *, candidates: bool = False
    ) -> dict[str, Model]:
        """Fit some columns of the data that this choice was made on, as `Learner.fit_each` does."""
        data = self.treatment(data)
        # Each run costs a fit, and some hundreds of test rows are enough.
        enough = min(learner.effort.folds, 1 + 1500 // len(data))
        runs = self.runs[:enough] if {*columns} == {*self.kept} else ()
        reselected = [(data.with_columns(own), (np.array(a), np.array(b))) for own, a, b in runs]
        data = replace(data.with_columns(columns), formulas=self.formulas)
        return learner.fit_each(data, candidates=candidates, reselected=reselected)


@dataclass(frozen=True)
class Choices:
    final: Choice
    folds: list[Choice]


def select_in_folds(plan: SelectionPlan) -> Choices:
    """Run the selector on each fold's training rows and on all rows.

    The folds' lists earn the held-out score, so the final list must be like them. If it has a
    size outside their range, or a column that none of them kept, it is sought again among their
    columns, at the nearest size within the range. With more columns than rows, a short list is
    often luck, so it has at least their median size.
    """
    samples = [plan.data, *(plan.data.take(train) for train, _ in plan.splits)]
    final, *folds = Parallel()(delayed(select_columns)(data, plan.settings) for data in samples)
    sizes = [len(choice.kept) for choice in folds]
    least = np.median(sizes) if final.runs else min(sizes)
    size = int(np.clip(len(final.kept), least, max(sizes)))
    if final.runs and size != len(final.kept):
        # The runs must have that size too, and only a search of all columns holds their rows out.
        resized = select_columns(plan.data, plan.settings, size, n_jobs=None)
        final = replace(resized, best_size=final.best_size, best_score=final.best_score)
    backed = sorted({column for choice in folds for column in choice.kept})
    if size != len(final.kept) or not set(final.kept) <= set(backed):
        # This search runs alone, and may use the idle workers.
        again = select_columns(plan.data.with_columns(backed), plan.settings, size, n_jobs=None)
        kept = [backed[place] for place in again.kept]
        order = list(dict.fromkeys(kept + final.order))
        final = replace(final, order=order, kept=kept, frequencies=again.frequencies)
        formulas = () if final.runs else again.formulas
        final = replace(final, treatment=again.treatment, formulas=formulas)
    return Choices(final, folds)


def select_columns(
    data: Dataset, settings: Settings, size: int | None = None, n_jobs: int | None = 1
) -> Choice:
    """Fit the selector, which decides how many columns to keep unless given a `size`."""
    limit, given = size or settings.max_features, data
    treatment = Treatment.of(data, settings, limit)
    keep, data = (
        [*dict.fromkeys(settings.keep + treatment.required(data))],
        treatment.for_search(data),
    )
    # The metric can steer the search only if that is on the target itself.
    is_own, data = data.target.surrogate is data.target, data.surrogate
    model = "linear" if settings.kernel == "linear" else settings.model
    costs = [settings.costs.get(name, 1.0) for name in data.X] if settings.costs else None
    selector = AntColonySelector(
        strategy=settings.strategy,
        n_features_to_select=size or "auto",
        tolerance="auto" if settings.tolerance is None else settings.tolerance,
        max_features=settings.max_features and min(settings.max_features, data.X.shape[1]),
        always_keep=keep or None,
        feature_costs=costs,
        scoring=_scoring(settings) if is_own else None,
        task=data.target.task,
        feedback=_FEEDBACK.get(model, model),
        n_jobs=n_jobs,
        random_state=settings.seed,
    ).fit_dataset(data, stand_ins=False)
    order = selector.order_[np.argsort(~selector.support_[selector.order_], kind="stable")]
    kept = order[: selector.support_.sum()]
    is_wide, runs = data.X.shape[1] > len(data), []
    formulas: tuple[Formula, ...] = ()
    if settings.model == "points":
        among = kept if limit or costs or is_wide else order
        forced = data.X.columns.get_indexer(keep)
        kept = pd.unique(np.r_[forced, columns_on_card(given, settings, among.tolist())])
        order = pd.unique(np.concatenate([kept, order]))
    elif is_wide:
        runs = [(c, a, b) for c, (a, b) in selector.run_choices() if can_learn(data.target.take(a))]
    elif settings.strategy == "guided" and not settings.no_construct:
        # A column that has a price is not taken on a formula's word.
        room = 0 if costs else (limit or len(order)) - len(kept)
        formulas = find_formulas(data.with_columns(order), len(kept), settings.seed, room=room)
        needed = data.X.columns.get_indexer([name for each in formulas for name in each.columns])
        kept = pd.unique(np.concatenate([kept, needed]))
        order = pd.unique(np.concatenate([kept, order]))
    best = selector.sweep_.iloc[selector.sweep_["score"].argmax()]
    score = float(best["score"])
    return Choice(
        order=order.tolist(),
        kept=kept.tolist(),
        frequencies=selector.frequencies_[kept].tolist(),
        best_size=int(best["n_features"]),
        best_score=_in_metric_units(score, settings) if is_own else score,
        notes=list(selector.notes_),
        formulas=formulas,
        treatment=treatment,
        runs=tuple((own.tolist(), train.tolist(), test.tolist()) for own, train, test in runs),
    )


def _scoring(settings: Settings) -> Any:
    # As published, the cosine colony's list is swept by the reported metric.
    if not settings.metric_named and settings.strategy == "guided":
        return None
    measure = settings.measure
    if measure.scorer and not (measure.by_class and settings.positive is not None):
        return measure.scorer
    return MetricScorer(settings.metric, settings.positive_code)


def _in_metric_units(score: float, settings: Settings) -> float:
    if settings.metric == "error_rate":
        return 1 - score
    if settings.metric == "rmse":
        return float(np.sqrt(-score))
    return score if settings.measure.greater_is_better else -score
