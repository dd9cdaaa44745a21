"""A range for each predicted quantity, by conformal prediction from held-out residuals.

Residuals are divided by a spread that is linear in the prediction, so that dear houses get wider
ranges than cheap ones (Lei et al., JASA 113, 2018, "locally weighted").
"""

from dataclasses import dataclass

import numpy as np

from antsift.errors import InputError

LEVEL = 0.9
_LEVELS = (0.1, 0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, LEVEL, 0.925, 0.95, 0.975, 0.98, 0.99, 0.999)
_ROWS_FOR_A_SLOPE = 100
_LEAST_SPREAD = 0.2


@dataclass(frozen=True)
class RangeRule:
    """The half-width of the range at the lowest and the highest prediction; linear in between.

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
    if len(errors) >= _ROWS_FOR_A_SLOPE and np.ptp(at) > 1e-9 * np.abs(at).max() and errors.any():
        line = np.polynomial.Polynomial.fit(predicted, errors, 1, w=np.sqrt(weights))
        spreads = np.maximum(line(at) / np.average(errors, weights=weights), _LEAST_SPREAD)
    if in_time and spreads[0] > spreads[1]:
        spreads = np.ones(2)
    # The new row counts as one more, whose residual might be the largest.
    one_more = 1 + weights @ weights / weights.sum() ** 2
    levels = tuple(level for level in _LEVELS if level * one_more <= 1 or level <= LEVEL)
    scaled, shares = errors / np.interp(predicted, at, spreads), np.array(levels) * one_more
    reaches = np.quantile(scaled, shares.clip(max=1), weights=weights, method="inverted_cdf")
    reach = reaches[levels.index(LEVEL)] or reaches[-1] * 1e-12
    factors = tuple((reaches / (reach or 1.0)).tolist())
    return RangeRule(at.tolist(), (reach * spreads).tolist(), levels, factors)


def half_widths(rule: RangeRule, predicted: np.ndarray, level: float | None = None) -> np.ndarray:
    """Return how far each prediction's range reaches on either side."""
    widths = np.interp(predicted, rule.at, rule.half_widths)
    if level is None:
        return widths
    least, most = rule.levels[0], rule.levels[-1]
    if not least <= level <= most:
        raise InputError.of("level_out_of_reach", level=level, least=least, most=most)
    return widths * np.interp(level, rule.levels, rule.factors)
