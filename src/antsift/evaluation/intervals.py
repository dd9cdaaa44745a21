"""How far a held-out score, or the difference of two, might be from the truth.

The held-out rows are dealt into blocks, whole units at a time, and the score is taken again
without each block (the grouped jackknife). That works for any metric, and for a difference it is
a paired test, since both sides lose the same rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

CONFIDENCE = 0.95
_BLOCKS = 50
_PERIODS = 20
# Folds share training rows, so their errors are not independent. For one k-fold run, Nadeau and
# Bengio's correction (Machine Learning 52, 2003) about doubles the variance.
_SHARED_TRAINING = 2.0


@dataclass(frozen=True)
class Estimate:
    """A value with its interval, and the two-sided p-value of its being zero."""

    value: float
    low: float
    high: float
    p: float


def random_blocks(units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a block number for each row, the same for all rows of a unit."""
    codes = np.unique(units, return_inverse=True)[1]
    return rng.permutation(codes.max() + 1)[codes] % _BLOCKS


def consecutive_blocks(rows: int) -> np.ndarray:
    """Return block numbers for rows in time order, where neighbours tend to err together."""
    return np.arange(rows) * min(_PERIODS, rows) // rows


def jackknife(score: Callable[[np.ndarray], float], blocks: np.ndarray) -> np.ndarray:
    """Return `score` of all rows, then of all but each block. It takes a mask of rows.

    Subtract two results for a paired comparison.
    """
    masks = (blocks != block for block in [-1, *np.unique(blocks)])
    return np.array([score(mask) if mask.any() else np.nan for mask in masks])


def estimate(replicates: np.ndarray) -> Estimate:
    """Turn the result of `jackknife` into a value with its interval."""
    value, rest = float(replicates[0]), replicates[1:][np.isfinite(replicates[1:])]
    if len(rest) < 2:
        return Estimate(value, -np.inf, np.inf, 1.0)
    freedom = len(rest) - 1
    error = float(np.sqrt(_SHARED_TRAINING * freedom * rest.var()))
    if error < 1e-12 * abs(value) or error == 0:
        return Estimate(value, value, value, float(value == 0))
    margin = error * float(stats.t.ppf((1 + CONFIDENCE) / 2, freedom))
    p = 2 * float(stats.t.sf(abs(value) / error, freedom))
    return Estimate(value, value - margin, value + margin, p)


def share_interval(share: Estimate, rows: float) -> Estimate:
    """Keep a share's interval within 0 and 1, and at least as wide as Wilson's.

    Twenty rows without a mistake show no spread, yet do not prove a perfect model.
    """
    trials = max(round(rows), 1)
    hits = round(float(np.nan_to_num(share.value)) * trials)
    low, high = stats.binomtest(hits, trials).proportion_ci(CONFIDENCE, method="wilson")
    low, high = min(share.low, float(low)), max(share.high, float(high))
    return Estimate(share.value, max(0.0, low), min(1.0, high), share.p)
