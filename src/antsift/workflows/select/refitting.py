"""What the answer's kind of model loses when refitted without a column, or with a stand-in."""

from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from antsift.evaluation.intervals import Estimate
from antsift.evaluation.metrics import METRICS
from antsift.evaluation.splits import Split
from antsift.inspection.importance import losses_without
from antsift.inspection.refits import ColumnSet, Refits
from antsift.inspection.stand_ins import try_swaps
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import Predictions
from antsift.models.effort import SCORING
from antsift.models.learner import Learner
from antsift.results.explanation import ColumnExplanation, Interval, Method, Swap
from antsift.results.model_summary import ModelSummary
from antsift.results.scores import Scores
from antsift.workflows.select.planning import SelectionPlan

# The cells that all refits may learn from, and the fewest and most refits to spread over folds.
_CELLS, _FITS = 600_000, (20, 80)
_MOST_SWAPS, _DROPPED_ALONE = 8, 32


def refit(
    plan: SelectionPlan,
    scores: Scores,
    learner: Learner,
    data: Dataset,
    splits: list[Split],
    kept: list[int],
    alike: list[tuple[int, int, float]],
) -> tuple[dict[int, ColumnExplanation], Method]:
    """Return each kept column's importance and swaps, and how they were measured.

    `kept` starts with the most important. If they are too many, the last are dropped together.
    """
    names = data.X.columns
    outputs = max(1, len(data.target.labels) // 2)
    fits = int(np.clip(_CELLS // (len(data) * (len(kept) + 10) * outputs), *_FITS))
    alone = max(_DROPPED_ALONE, fits - _MOST_SWAPS)
    blocks = [[column] for column in kept[:alone]] + [kept[alone:]] * (len(kept) > alone)
    involved = list(dict.fromkeys([*kept, *(other for _, other, _ in alike)]))
    place = {column: number for number, column in enumerate(involved)}
    n_folds = fits // (1 + len(blocks) + min(len(alike), _MOST_SWAPS) // 2)
    refits = _refits(plan, learner, data.with_columns(involved), _merged(splits, n_folds))

    every = frozenset(range(len(kept)))
    losses = losses_without(refits, every, [frozenset(map(place.get, b)) for b in blocks])  # type: ignore[arg-type]
    found = {
        column: ColumnExplanation(
            name=names[column],
            importance=_interval(loss),
            dropped_with=len(block) - 1,
            score_without=_score_after(loss, scores),
        )
        for block, loss in zip(blocks, losses, strict=True)
        for column in block
    }
    # Only a loss that is real can be won back.
    missed = {b[0] for b, loss in zip(blocks, losses, strict=True) if len(b) == 1 and loss.low > 0}
    likeliest = sorted((swap for swap in alike if swap[0] in missed), key=lambda swap: -swap[2])
    proposed = [(place[a], place[b], similarity) for a, b, similarity in likeliest[:_MOST_SWAPS]]
    for swap in sorted(try_swaps(refits, sorted(every), proposed), key=lambda s: s.loss.value):
        entry, name = found[involved[swap.column]], names[involved[swap.stand_in]]
        entry.swaps.append(
            Swap(
                name=name,
                similarity=swap.similarity,
                score=_score_after(swap.loss, scores),
                loss=_interval(swap.loss),
                passes=swap.passes,
            )
        )
        if swap.passes:
            entry.stand_ins.append((name, swap.similarity))
    return found, Method(
        metric=scores.metric,
        model=learner.name,
        score=refits.score(every),
        folds=len(refits.heldout.splits),
        rows=len(data),
        rows_trained=max(len(train) for train, _ in refits.heldout.splits),
        rows_tested=len(refits.heldout.rows),
        other_columns=None,
    )


def _merged(splits: list[Split], n_folds: int) -> list[Split]:
    """Return the last `n_folds` splits; where rows are plenty, each made of two, to test more."""
    step = 1 + (len(splits) > 4 and n_folds < len(splits) and len(splits[-1][0]) > 2_000)
    groups = [splits[end - step : end] for end in range(len(splits), step - 1, -step)]
    return [
        (reduce(np.intersect1d, (a for a, _ in group)), np.concatenate([b for _, b in group]))
        for group in groups[: max(1, n_folds)][::-1]
    ]


def quick_learner(plan: SelectionPlan, summary: ModelSummary) -> Learner:
    """Return the folds' learner with fewer inner fits, and without the little-used forest."""
    effort = replace(SCORING, folds=2, validated_rows=200, trees=0)
    only_linear = plan.settings.model == "auto" and summary.model_weights["linear"] > 0.999
    return plan.settings.learner(effort, "linear" if only_linear else None)


def _refits(plan: SelectionPlan, learner: Learner, data: Dataset, splits: list[Split]) -> Refits:
    rows: dict[str, Any] = {"y": data.target, "units": data.groups, "weights": data.weights}
    heldout = replace(plan.heldout, splits=splits, **rows)
    return Refits(data, heldout, partial(_refit, learner, data))


def _refit(
    learner: Learner, data: Dataset, train: np.ndarray, test: np.ndarray, subset: ColumnSet
) -> Predictions:
    known = data.with_columns(sorted(subset)).take(np.sort(train))
    return learner.fit(known).predict_typed(data.X.iloc[test])


def _score_after(loss: Estimate, scores: Scores) -> float:
    """The answer's score less the loss. The refits' own would flatter the chosen columns."""
    measure = METRICS[scores.metric]
    change = -loss.value if measure.greater_is_better else loss.value
    return float(np.clip(scores.by_metric[scores.metric] + change, *measure.bounds))


def _interval(estimate: Estimate) -> Interval:
    return Interval(value=estimate.value, low=estimate.low, high=estimate.high)
