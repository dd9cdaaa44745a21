"""Columns from which a quantity follows by arithmetic: in bands, in other units, or as a sum.

A predictor, however strong, leaves noise. These leave only what rounding explains.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise, product

import numpy as np
from scipy.stats import rankdata

LEAST_ROWS = 20
#: The share of rows that may break a pattern, as slips of typing do.
SLIPS = 0.02
_FEW_ROWS = 10
_PROBED_ROWS = 25
_PAIRS_PROBED = 20_000
_CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (np.log, np.log1p, np.sqrt, np.reciprocal)
# A total or a mean; and a day in seconds, minutes, hours, weeks, months and years.
NUMBER_SCALES = (1, 1 / 2)
DATE_SCALES = (1, 86_400, 1_440, 24, 1 / 7, 1 / 30, 1 / 30.44, 1 / 365, 1 / 365.25)


def move_one_way(matrix: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Tell which rows of `matrix` hardly ever turn back as `y` rises, and so merit a close look."""
    order, lag = np.argsort(y, kind="stable"), max(1, len(y) // 25)
    lower, higher = order[:-lag], order[lag:]
    differ = y[lower] < y[higher]
    changes = matrix[:, higher[differ]] - matrix[:, lower[differ]]
    back, forth = np.sort([(changes > 0).sum(axis=1), (changes < 0).sum(axis=1)], axis=0)
    return (forth > 0) & (back <= forth / 4) & (back <= 3 * SLIPS * len(y))


def _correlations(matrix: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the size of each row's correlation with `y`, over the cells that it has."""
    known = ~np.isnan(matrix)
    rows = known.sum(axis=1)
    centred = np.where(known, matrix - (np.nansum(matrix, axis=1) / rows)[:, None], 0)
    y = y - y.mean()
    spread = known @ y**2 - (known @ y) ** 2 / rows
    return np.nan_to_num(np.abs(centred @ y) / np.sqrt((centred**2).sum(axis=1) * spread))


def is_in_other_units(x: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether `x` is, but for rounding, a straight line in `y`, or in a usual curve of it."""
    if min(len(np.unique(x)), len(np.unique(y))) < 8:
        return False
    raw_x, raw_y = (x, _half_step(x)), (y, _half_step(y))
    pairs = [(raw_x, raw_y)]
    for curve in _CURVES:
        pairs += [(_bent(curve, *raw_x), raw_y), (raw_x, _bent(curve, *raw_y))]
    return any(_is_line(*first, *second) for first, second in pairs)


def has_same_order(x: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether `x` puts many values in just the order of `y` or its reverse, as ranks do."""
    first, second = rankdata(x, "dense"), rankdata(y, "dense")
    same = (first == second).all() or (first + second == first.max() + 1).all()
    return bool(same and first.max() >= 100)


def is_banded(x: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether each value of `x` stands for one stretch of `y`, and the stretches touch.

    Groups that merely differ a lot have a valley between them, where few rows lie.
    """
    order = np.argsort(y, kind="stable")
    x, y = x[order], y[order]
    _, bands, sizes = np.unique(x, return_inverse=True, return_counts=True)
    if not 2 <= len(sizes) <= len(x) / 3 or len(x) - sizes.max() < _FEW_ROWS:
        return False
    # Rows that tie in `y` are put in the order of their bands.
    places = np.bincount(bands, np.arange(len(x))) / sizes
    bands = rankdata(places, "ordinal").astype(int)[bands]
    bands = bands[np.lexsort((bands, y))]
    if np.sum(bands != np.sort(bands)) > SLIPS * (len(x) - sizes.max()):
        return False
    cuts = np.flatnonzero(np.diff(np.sort(bands))) + 1
    stretches = np.split(y, cuts)
    if sum(np.ptp(each) > 0 for each in stretches) < 2 or np.mean(y[cuts] == y[cuts - 1]) > 0.5:
        return False
    touching = [_touch(*pair) for pair in pairwise(stretches) if min(map(len, pair)) >= _FEW_ROWS]
    return bool(touching and np.mean(touching) > 2 / 3)


def _touch(lower: np.ndarray, upper: np.ndarray) -> bool:
    """Tell whether rows lie about as close together at the cut as on its sparser side."""
    reach = min(len(lower), len(upper)) // 4
    marks = np.r_[lower[[-1 - 3 * reach, -1 - reach]], upper[[reach, 3 * reach]]]
    step = np.diff(np.unique(np.r_[lower, upper])).min(initial=np.ptp(marks))
    # A long tail on one side would hide a valley, which logarithms bring out.
    for curve in (np.asarray, np.log) if marks[0] > 0 else (np.asarray,):
        below, across, above = np.diff(curve(marks))
        if across > 1.5 * (max(below, above) + curve(marks[1] + step) - curve(marks[1])):
            return False
    return True


def find_sums(
    matrix: np.ndarray, y: np.ndarray, scales: tuple[float, ...]
) -> Iterator[tuple[int, int, int]]:
    """Yield each `first`, `sign` and `second` for which `y` is ``first + sign * second``.

    Those are rows of `matrix`. The result may be shifted, and multiplied by one of `scales`.
    """
    closeness = _correlations(matrix, y)
    # One of the two must follow `y` closely or move far with it, so wide tables need few probes.
    spans = np.fmax.reduce(matrix, axis=1) - np.fmin.reduce(matrix, axis=1)
    movement = closeness * np.nan_to_num(spans)
    most = max(5, _PAIRS_PROBED // len(matrix))
    for at in np.union1d(np.argsort(-closeness)[:most], np.argsort(-movement)[:most]):
        rows = np.flatnonzero(~np.isnan(matrix[at]))
        if len(rows) < LEAST_ROWS:
            continue
        # Rows with a low `y` are paired with rows with a high one, which cancels any shift.
        rows = rows[np.argsort(y[rows])][np.linspace(0, len(rows) - 1, _PROBED_ROWS).astype(int)]
        half = _PROBED_ROWS // 2
        changes = matrix[:, rows[-half:]] - matrix[:, rows[:half]]
        wanted = y[rows[-half:]] - y[rows[:half]]
        for scale, (own, sign) in product(scales, [(1, 1), (1, -1), (-1, 1), (-1, -1)]):
            misses = np.abs(wanted / scale - own * changes[at] - sign * changes)
            fits = (misses <= y.std() / scale / 5).sum(axis=1)
            fits[at] = 0
            for other in np.argsort(-fits, kind="stable")[:3]:
                parts = own * matrix[at], sign * matrix[other]
                if fits[other] >= 3 and _is_sum(*parts, y, scale):
                    yield (at, own * sign, other) if own > 0 else (other, own * sign, at)


def _is_sum(first: np.ndarray, second: np.ndarray, y: np.ndarray, scale: float) -> bool:
    known = ~np.isnan(first + second)
    if known.sum() < LEAST_ROWS:
        return False
    first, second, y = first[known], second[known], y[known]
    misses = y - scale * (first + second)
    misses -= np.median(misses)
    if not _mostly(np.abs(misses) <= y.std() / 4):
        return False
    own, *parts = _half_step(y), scale * _half_step(first), scale * _half_step(second)
    allowed = 1e-6 * y.std()
    # A target with finer digits than its parts holds something that they do not.
    if own.max() < y.std() / 8:
        allowed += 1.001 * (own + sum(np.minimum(part, own) for part in parts))
    both_count = all(
        np.mean(scale * np.abs(part - np.median(part)) > 2 * allowed) > 3 * SLIPS
        for part in (first, second)
    )
    return both_count and _mostly(np.abs(misses) <= allowed)


def _mostly(holds: np.ndarray) -> bool:
    return bool(holds.mean() >= 1 - SLIPS)


def _half_step(values: np.ndarray) -> np.ndarray:
    """Return how far rounding may have moved each value: to its last digit, or to 32 bits."""
    least = np.abs(values) * 2e-7
    for step in 10.0 ** np.arange(6, -7, -1):
        if _mostly(np.abs(values - step * np.round(values / step)) <= np.minimum(least, step / 50)):
            return np.maximum(least, step / 2)
    return least


def _bent(
    curve: Callable[[np.ndarray], np.ndarray], values: np.ndarray, half_step: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return curve(values), np.abs(curve(values + half_step) - curve(values))


def _is_line(x: np.ndarray, x_error: np.ndarray, y: np.ndarray, y_error: np.ndarray) -> bool:
    finite = np.isfinite(x + x_error + y + y_error)
    if not _mostly(finite):
        return False
    x, x_error, y, y_error = x[finite], x_error[finite], y[finite], y_error[finite]
    # The first line goes through quantiles, which slips cannot pull.
    x_ends, y_ends = np.quantile(x, [0.03, 0.97]), np.quantile(y, [0.03, 0.97])
    slope = np.ptp(y_ends) / np.ptp(x_ends) * np.sign(np.corrcoef(rankdata(x), rankdata(y))[0, 1])
    if not np.isfinite(slope) or not slope:
        return False
    x, y = x - np.median(x), y - np.median(y)
    misses = np.abs(y - slope * x)
    usual = misses <= 3 * np.quantile(misses, 1 - 2 * SLIPS)
    slope, shift = np.polyfit(x[usual], y[usual], 1)
    misses = np.abs(y - slope * x - shift)
    finer, coarser = sorted([abs(slope) * x_error, y_error], key=np.mean)
    slack, noise = 1 + 4 / np.sqrt(len(x)), 1e-6 * np.ptp(y_ends)
    if _mostly(misses <= slack * finer + noise):
        return True
    # Rounding misses by a quarter step on average. Less is a little noise on set doses.
    is_rounding = np.mean((misses / (coarser + noise))[usual]) > 0.4
    return bool(is_rounding and _mostly(misses <= slack * (finer + coarser) + noise))
