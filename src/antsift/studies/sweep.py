"""The thesis's sweep: a classifier's accuracy and F1 on each prefix of a frequency list."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.batch_scores import batch_scores
from antsift.evaluation.prefixes import is_plain_neighbours, prefix_predictions
from antsift.evaluation.splits import Split
from antsift.selection.problem import Problem

METRICS = {"accuracy": "accuracy", "f1": "f1_macro"}
SETTING = ["classifier", "protocol", "metric"]

_REFINEMENTS = 2


def predict_counts(
    problem: Problem, order: np.ndarray, counts: Any, classifier: Any, split: Split
) -> np.ndarray:
    """Predict a split's test rows from the first features of `order`, for rising `counts`."""
    sizes = np.cumsum(problem.widths[order])[np.asarray(counts) - 1]
    columns = problem.columns_of(order)[: sizes[-1]]
    return prefix_predictions(problem.X[:, columns], problem.y, sizes, classifier, split)


def score_counts(
    problem: Problem,
    order: np.ndarray,
    counts: Sequence[int] | np.ndarray,
    classifier: Any,
    splits: list[Split],
    *,
    positive: int | None = None,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Return accuracy and F1 for rising `counts`, in shape (n_splits, n_metrics, n_counts)."""
    by_split = Parallel(n_jobs)(
        delayed(predict_counts)(problem, order, counts, classifier, split) for split in splits
    )
    return np.array(
        [
            [batch_scores(name, problem.y[test], found, positive) for name in METRICS.values()]
            for (_, test), found in zip(splits, by_split, strict=True)
        ]
    )


def thinned_counts(largest: int, n_points: int) -> np.ndarray:
    """Return at most `n_points` counts, from 1 to `largest` and denser at the start."""
    if largest <= n_points:
        return np.arange(1, largest + 1)
    steps = np.arange(n_points)
    spare = largest - n_points
    return 1 + steps + np.round(spare * (steps / (n_points - 1)) ** 4).astype(int)


def refined_sweep(
    score: Callable[[np.ndarray], np.ndarray], largest: int, n_points: int
) -> tuple[np.ndarray, np.ndarray]:
    """Score thinned counts, then those on either side of the best, twice over.

    `score(counts)` returns an array of shape (n_splits, n_metrics, len(counts)). The counts that
    were tried are returned, rising, with their scores in that shape.
    """
    counts = thinned_counts(largest, n_points)
    scores = score(counts)
    for _ in range(_REFINEMENTS):
        nearby = [
            np.linspace(counts[max(best - 1, 0)], counts[min(best + 1, len(counts) - 1)], 9)
            for best in scores.mean(axis=0).argmax(axis=1)
        ]
        untried = np.setdiff1d(np.round(nearby).astype(int), counts)
        if len(untried) == 0:
            break
        counts, scores = np.append(counts, untried), np.concatenate([scores, score(untried)], 2)
        rising = np.argsort(counts)
        counts, scores = counts[rising], scores[:, :, rising]
    return counts, scores


def sweep(
    problem: Problem,
    order: np.ndarray,
    classifier: Any,
    splits: list[Split],
    *,
    grid_points: int = 60,
    positive: int | None = None,
    also: int | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the mean `score` and its `spread` over the splits, for each `metric` and count `k`.

    Nearest neighbours try every count. With more than `grid_points` features, any other
    classifier tries that many counts, then those near the best, and the count `also`.
    """

    def score(counts: np.ndarray) -> np.ndarray:
        return score_counts(
            problem, order, counts, classifier, splits, positive=positive, n_jobs=n_jobs
        )

    n_points = len(order) if is_plain_neighbours(classifier) else grid_points
    counts, scores = refined_sweep(score, len(order), n_points)
    if also is not None and also not in counts:
        place = np.searchsorted(counts, also)
        scores = np.insert(scores, [place], score(np.array([also])), axis=2)
        counts = np.insert(counts, place, also)
    return pd.DataFrame(
        {
            "metric": np.repeat(list(METRICS), len(counts)),
            "k": np.tile(counts, len(METRICS)),
            "score": scores.mean(axis=0).ravel(),
            "spread": scores.std(axis=0).ravel(),
        }
    )


def best_points(curves: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Return each metric's score of `all_features`, and its `best_score` at the least `best_k`."""
    points = {}
    for metric, curve in curves.groupby("metric", sort=False):
        k, score = curve["k"].to_numpy(), curve["score"].to_numpy()
        # The first of those that tie to rounding error.
        best = np.argmax(score >= score.max() - 1e-12)
        points[metric] = {"all_features": score[-1], "best_k": k[best], "best_score": score[best]}
    return points
