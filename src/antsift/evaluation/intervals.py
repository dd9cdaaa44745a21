"""How far a held-out score, or the difference of two, might be from the truth.

The held-out rows are dealt into blocks, whole units at a time, and the score is taken again
without each block (the grouped jackknife). That works for any metric, and for a difference it is
a paired test, since both sides lose the same rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special, stats

CONFIDENCE = 0.95
_BLOCKS = 50
_PERIODS = 20
# At a Pareto shape of 1 losses have no mean, and from 0.7 on a sample's mean is no guide to it
# (Vehtari et al., Journal of Machine Learning Research 25, 2024).
_HEAVIEST_TAIL = 0.7
_HEAVIEST_WITH_A_MEAN = 0.97
_PRIOR_VALUES = 10
_Z = float(stats.norm.ppf((1 + CONFIDENCE) / 2))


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


def content_blocks(units: np.ndarray, content: np.ndarray) -> np.ndarray:
    """Like `random_blocks`, but dealt by what the units' rows hold, whatever their order."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(content), index=False)
    codes = np.unique(units, return_inverse=True)[1]
    return hashes.groupby(codes).sum().to_numpy().argsort().argsort()[codes] % _BLOCKS


def consecutive_blocks(rows: int) -> np.ndarray:
    """Return block numbers for rows in time order, where neighbours tend to err together."""
    return np.arange(rows) * min(_PERIODS, rows) // rows


def jackknife(score: Callable[[np.ndarray], float], blocks: np.ndarray) -> np.ndarray:
    """Return `score` of all rows, then of all but each block. It takes a mask of rows.

    Subtract two results for a paired comparison.
    """
    masks = (blocks != block for block in [-1, *np.unique(blocks)])
    return np.array([score(mask) if mask.any() else np.nan for mask in masks])


def effective_rows(weights: np.ndarray) -> float:
    """Return how many equal rows give a mean as steady as these do (Kish, 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def shared_training_factor(tested: float, trained: float) -> float:
    """Return how much more a cross-validated score varies than its tested rows alone suggest.

    Nadeau and Bengio's factor (Machine Learning 52, 2003) is 1 + J·n_test/n_train over J splits.
    `tested` is J·n_test there, and the number of different rows for a jackknife over rows.
    """
    return 1 + tested / trained


def estimate(replicates: np.ndarray, factor: float = 2.0, blocks: float = np.inf) -> Estimate:
    """Turn the result of `jackknife` into a value with its interval.

    The variance is multiplied by `factor`; the default is `shared_training_factor` of many folds.
    `blocks` is their effective number, if they weigh unequally.
    """
    value, rest = float(replicates[0]), replicates[1:][np.isfinite(replicates[1:])]
    if len(rest) < 2:
        return Estimate(value, -np.inf, np.inf, 1.0)
    freedom = max(1, min(len(rest), round(blocks) if np.isfinite(blocks) else len(rest)) - 1)
    error = float(np.sqrt(factor * (len(rest) - 1) * rest.var()))
    if error < 1e-12 * max(abs(value), 1e-300):
        return Estimate(value, value, value, float(value == 0))
    margin = error * float(special.stdtrit(freedom, (1 + CONFIDENCE) / 2))
    p = 2 * float(special.stdtr(freedom, -abs(value) / error))
    return Estimate(value, value - margin, value + margin, p)


def share_interval(score: Estimate, shares: np.ndarray, trials: np.ndarray) -> Estimate:
    """Keep the interval of a mean of shares within 0 and 1, and at least as wide as Wilson's.

    Twenty rows without a mistake show no spread, yet do not prove a perfect model. The shares'
    own margins add in squares (Zou and Donner, Statistics in Medicine 27, 2008).
    """
    if not np.isfinite(score.value):
        return replace(score, low=0.0, high=1.0)
    centres = (shares * trials + _Z**2 / 2) / (trials + _Z**2)
    margins = _Z * np.sqrt(trials * shares * (1 - shares).clip(0) + _Z**2 / 4) / (trials + _Z**2)
    below, above = (
        float(np.linalg.norm(centres + each - shares)) / len(shares) for each in (-margins, margins)
    )
    low, high = min(score.low, score.value - below), max(score.high, score.value + above)
    return replace(score, low=max(0.0, low), high=min(1.0, high))


def pareto_fit(excesses: np.ndarray) -> tuple[float, float]:
    """Return the shape and scale of a generalised Pareto distribution, from rising `excesses`.

    This is Zhang and Stephens' estimator (Technometrics 51, 2009). As in Vehtari et al., the shape
    is then drawn towards a half, as if by ten more values.
    """
    count = len(excesses)
    points = 30 + int(np.sqrt(count))
    quartile = excesses[max(int(count / 4 + 0.5) - 1, 0)]
    # Each candidate is a shape over its scale.
    offsets = np.sqrt(points / (np.arange(points) + 0.5)) - 1
    ratios = offsets / (3 * quartile) - 1 / excesses[-1]
    ratios = ratios[ratios != 0]
    shapes = np.log1p(np.outer(ratios, excesses)).mean(axis=1)
    log_likelihoods = count * (np.log(ratios / shapes) - shapes - 1)
    ratio = special.softmax(log_likelihoods) @ ratios
    shape = np.log1p(ratio * excesses).mean()
    return float((count * shape + _PRIOR_VALUES / 2) / (count + _PRIOR_VALUES)), shape / ratio


def unseen_tail(losses: np.ndarray, rows: float, among: np.ndarray | None) -> float:
    """Return the share by which losses too rare to show among `rows` rows may raise their mean.

    The largest losses `among` some rows are continued by their `pareto_fit`, with its shape made
    heavier by its own doubt. Infinity is for too heavy a tail.
    """
    rising = np.sort(losses if among is None else losses[among])
    size = int(np.ceil(min(len(losses) / 5, 3 * np.sqrt(len(losses)), len(rising) / 2)))
    if len(rising) <= size:
        return 0.0
    threshold = abs(rising[-size - 1])
    # Losses that differ from the threshold by rounding alone are tied with it.
    excesses = rising[rising > threshold * (1 + 1e-9)] - threshold
    if not len(excesses):
        return 0.0
    shape, scale = pareto_fit(excesses / losses.mean())
    if shape > _HEAVIEST_TAIL:
        return np.inf
    standard_error = (1 + max(shape, -0.5)) / np.sqrt(len(excesses) + _PRIOR_VALUES)
    shape = min(shape + _Z * standard_error, _HEAVIEST_WITH_A_MEAN)
    tail_rows = max(len(excesses) * rows / len(losses), 1)
    mean_excess_beyond_sample = scale * tail_rows**shape / (1 - shape)
    return float(mean_excess_beyond_sample / rows)


def unseen_mistakes(rows: float) -> float:
    """Return the share of mistakes that may not show among `rows` rows: Wilson's bound for none."""
    return _Z**2 / (rows + _Z**2)
