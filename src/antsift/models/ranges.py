"""A range for each predicted quantity, by conformal prediction from held-out residuals.

Residuals are divided by a spread that is linear in the prediction, so that dear houses get wider
ranges than cheap ones (Lei et al., JASA 113, 2018, "locally weighted"). The width is
then corrected in each stretch of the predictions, since the true spread need not be a line.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antsift.errors import InputError

LEVEL = 0.9
_LEVELS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, LEVEL, 0.925, 0.95, 0.975, 0.98, 0.99, 0.999)
_ROWS_FOR_A_SLOPE = 100
_LEAST_SPREAD = 0.2
# A stretch is a tenth of the predictions, if that is enough rows.
_STRETCHES, _ROWS_IN_A_STRETCH = 10, 50


@dataclass(frozen=True)
class RangeRule:
    """The half-width of the range `at` some ascending predictions; linear in between.

    At each of the `levels` that the held-out rows can vouch for, it is times one of the `factors`.
    """

    at: list[float]
    half_widths: list[float]
    levels: tuple[float, ...] = (LEVEL,)
    factors: tuple[float, ...] = (1.0,)


@dataclass(frozen=True)
class Widening:
    """Ranges grow by the share `rate` for each unit by which the column `time` is past `latest`."""

    time: str
    latest: float
    rate: float

    def __call__(self, times: np.ndarray) -> np.ndarray:
        """Return the factors. A row without a time counts as the next."""
        return 1 + self.rate * np.fmax(times - self.latest, 0)


def widening_rate(distances: np.ndarray, errors: np.ndarray, usual_error: float) -> float:
    """Return how fast errors grow with the distance ahead, as a share of the usual one."""
    if not np.ptp(distances):
        return 0.0
    slope = np.cov(distances, errors, bias=True)[0, 1] / distances.var()
    return float(max(slope, 0) / usual_error) if usual_error else 0.0


def fit_range(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray, *, in_time: bool = False
) -> RangeRule:
    """Return the rule that covers `LEVEL` of rows like these held-out ones.

    `in_time`, errors that fall as predictions rise are those of a few calm periods, and count for
    nothing.
    """
    errors = np.abs(truth - predicted)
    at, spreads = np.array([predicted.min(), predicted.max()]), np.ones(2)
    varies = np.ptp(at) > 1e-9 * np.abs(at).max() and errors.any()
    if varies and len(errors) >= _ROWS_FOR_A_SLOPE:
        line = np.polynomial.Polynomial.fit(predicted, errors, 1, w=np.sqrt(weights))
        spreads = np.maximum(line(at) / np.average(errors, weights=weights), _LEAST_SPREAD)
    if in_time and spreads[0] > spreads[1]:
        spreads = np.ones(2)
    scaled = errors / np.interp(predicted, at, spreads)
    # Nine rows in ten may have no error at all, and the other levels are multiples of this one.
    reach = _reach(scaled, weights, LEVEL) or scaled.mean()
    widths = reach * spreads
    if varies and len(errors) > _ROWS_IN_A_STRETCH:
        middles, own = _stretch_reaches(predicted, scaled, weights, reach, in_time)
        knots = np.union1d(at, middles)
        at, widths = knots, np.interp(knots, at, spreads) * np.interp(knots, middles, own)
    levels = tuple(level for level in _LEVELS if level * _one_more(weights) <= 1 or level <= LEVEL)
    factors = _reach(scaled, weights, np.array(levels)) / (reach or 1.0)
    factors = np.where(np.array(levels) < LEVEL, factors, factors.clip(1))
    return RangeRule(at.tolist(), widths.tolist(), levels, tuple(factors.tolist()))


def _stretch_reaches(
    predicted: np.ndarray, errors: np.ndarray, weights: np.ndarray, overall: float, in_time: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the middles of overlapping stretches of the predictions, and the reach of each.

    Small errors may be luck, so a stretch goes below the `overall` reach only if it has many rows.
    """
    ordered = np.sort(predicted)
    size = max(_ROWS_IN_A_STRETCH, len(ordered) // _STRETCHES)
    starts = np.linspace(0, len(ordered) - size, 2 * round(len(ordered) / size) - 1).astype(int)
    doubt = 1 if in_time else min(1, 2 * _ROWS_IN_A_STRETCH / size)
    reaches: dict[float, float] = {}
    for start in starts:
        inside = (ordered[start] <= predicted) & (predicted <= ordered[start + size - 1])
        own = _reach(errors[inside], weights[inside], LEVEL) if weights[inside].any() else overall
        middle = ordered[start + size // 2]
        reaches[middle] = max(own, own + doubt * (overall - own), reaches.get(middle, 0))
    return np.array(list(reaches)), np.array(list(reaches.values()))


def _reach(errors: np.ndarray, weights: np.ndarray, level: Any) -> Any:
    """Return the size that a new row's error stays within, with the chance `level`."""
    share = np.minimum(level * _one_more(weights), 1)
    return np.quantile(errors, share, weights=weights, method="inverted_cdf")


def _one_more(weights: np.ndarray) -> float:
    """The new row counts as one more, whose residual might be the largest."""
    return float(1 + weights @ weights / weights.sum() ** 2)


def half_widths(rule: RangeRule, predicted: np.ndarray, level: float | None = None) -> np.ndarray:
    """Return how far each prediction's range reaches on either side."""
    widths = np.interp(predicted, rule.at, rule.half_widths)
    if level is None:
        return widths
    least, most = rule.levels[0], rule.levels[-1]
    if not least <= level <= most:
        raise InputError.of("level_out_of_reach", level=level, least=least, most=most)
    return widths * np.interp(level, rule.levels, rule.factors)
