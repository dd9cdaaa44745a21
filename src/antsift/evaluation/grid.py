"""A sweep over counts that is thinned for slow estimators, and refined near the best count."""

from collections.abc import Callable

import numpy as np

_REFINEMENTS = 2


def thinned_counts(largest: int, n_points: int, smallest: int = 1) -> np.ndarray:
    """Return at most `n_points` counts, from `smallest` to `largest` and denser at the start."""
    if largest - smallest < n_points:
        return np.arange(smallest, largest + 1)
    steps = np.arange(n_points)
    spare = largest - smallest - (n_points - 1)
    return smallest + steps + np.round(spare * (steps / (n_points - 1)) ** 4).astype(int)


def refined_sweep(
    score: Callable[[np.ndarray], np.ndarray], largest: int, n_points: int, smallest: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Score thinned counts, then those on either side of the best, twice over.

    `score(counts)` returns an array of shape (n_splits, n_metrics, len(counts)). The counts that
    were tried are returned, rising, with their scores in that shape.
    """
    counts = thinned_counts(largest, n_points, smallest)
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


def first_best(scores: np.ndarray) -> int:
    """Return the position of the highest score: the first, if several tie to rounding error."""
    return int(np.argmax(scores >= scores.max() - 1e-12))
