"""What a column looked like in training, and whether new rows still look like that."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import AliasChoices, BaseModel, Field
from scipy import special

from antsift.findings import Finding
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.preprocessing import OTHER_VALUES

_QUANTILES = np.linspace(0, 1, 21)
_MOST_CATEGORIES = 30
# A change is named if chance would seldom give it, and if it concerns this share of the rows.
_SIGNIFICANCE = 0.001
_LEAST_SHARE = 0.1
_LEAST_SHIFT = 0.3
# Any large batch has a few wild values, whose rows are marked as unfamiliar.
_LEAST_WILD_SHARE = 0.001
# Fewer rows than this may well be alike.
_FEWEST_ROWS_STUCK = 10
# If this share of the training rows had rare categories, a row with an unknown one is ordinary.
_OFTEN_RARE = 0.05

#: One way in which a column has moved: its "kind", and the figures that show it.
Change = dict[str, Any]


class Profile(BaseModel):
    """A summary of one column's training values.

    `quantiles` are the least, every twentieth and the greatest, of numbers or of dates as days,
    with the shares of values `below` and `up_to` each. `counts` has the commonest categories, and
    `rare`, the rows of those too rare to be stored, tells how often to expect an unknown one.
    """

    rows: int
    missing: int
    quantiles: list[float] = []
    below: list[float] = []
    up_to: list[float] = []
    counts: dict[str, int] = {}
    rare: int = Field(default=0, validation_alias=AliasChoices("rare", "singletons"))


def profile_column(column: pd.Series) -> dict[str, Any]:
    """Summarise a column's range, categories and missing share, for `moved_columns`."""
    known = column.dropna()
    profile = Profile(rows=len(column), missing=len(column) - len(known))
    if is_categorical(column):
        counts = known.astype("str").value_counts().sort_index()
        profile.rare = int(counts.get(OTHER_VALUES, 0))
        named = counts.drop(OTHER_VALUES, errors="ignore")
        profile.counts = named.nlargest(_MOST_CATEGORIES).to_dict()
    elif len(known):
        values = np.sort(as_numbers(known))
        profile.quantiles = np.quantile(values, _QUANTILES, method="nearest").tolist()
        profile.below, profile.up_to = _shares(values, profile.quantiles).tolist()
    return profile.model_dump(exclude_defaults=True)


def moved_columns(columns: Sequence[dict[str, Any]], rows: Any) -> list[Finding]:
    """Name the columns in which new rows, a frame or a dict of arrays, are unlike the training's.

    This runs for every prediction, so it keeps to NumPy, and does not test one familiar value.
    """
    found = []
    for column in columns:
        if not column.get("profile") or not len(values := rows[column["name"]]):
            continue
        profile, is_missing = Profile(**column["profile"]), np.asarray(pd.isna(values))
        changes = list(_missing_change(profile, is_missing))
        present, known = values[~is_missing], column.get("categories")
        if len(present) and profile.counts:
            if not (len(present) == 1 and next(iter(present)) in profile.counts):
                changes += _category_change(profile, present, known)
        elif len(present) and profile.quantiles:
            numbers = np.sort(as_numbers(present))
            if len(present) > 1 or not profile.quantiles[0] <= numbers[0] <= profile.quantiles[-1]:
                changes += _range_change(profile, numbers)
        if changes:
            is_date = values.dtype.kind == "M"
            found.append(Finding.of("moved", column["name"], changes=changes, is_date=is_date))
    return found


def expects_new_categories(profile: dict[str, Any]) -> bool:
    """Tell whether a column had so many rare categories that an unknown one is no surprise."""
    return bool(profile.get("rare", 0) > _OFTEN_RARE * profile.get("rows", 0))


def beyond_range(values: np.ndarray, quantiles: list[float]) -> np.ndarray:
    """Tell which values pass the training range by more than a twentieth of it."""
    low, high = quantiles[0], quantiles[-1]
    return np.maximum(low - values, values - high) > (high - low) / 20


def _shares(ordered: np.ndarray, points: Any) -> np.ndarray:
    counts = [np.searchsorted(ordered, points, "left"), np.searchsorted(ordered, points, "right")]
    return np.array(counts) / len(ordered)


def _log_choose(n: Any, k: Any) -> Any:
    return -np.log1p(n) - special.betaln(n - k + 1, k + 1)


def _differs(old: int, old_rows: int, new: int, new_rows: int, least: float) -> bool:
    """Fisher's exact test, for shares that are `least` apart. SciPy's takes a millisecond."""
    if abs(new / new_rows - old / old_rows) < least:
        return False
    both = old + new
    possible = np.arange(max(0, both - old_rows), min(both, new_rows) + 1)
    ways = _log_choose(new_rows, possible) + _log_choose(old_rows, both - possible)
    chances = np.exp(ways - _log_choose(old_rows + new_rows, both))
    observed = chances[new - possible[0]]
    return bool(chances[chances <= observed * (1 + 1e-6)].sum() < _SIGNIFICANCE)


def _is_stuck(old: int, old_rows: int, new_rows: int) -> bool:
    """Tell whether a value of `old` training rows would seldom fill all the new ones."""
    return new_rows >= _FEWEST_ROWS_STUCK and _differs(old, old_rows, new_rows, new_rows, 0)


def _missing_change(profile: Profile, is_missing: np.ndarray) -> Iterator[Change]:
    missing, rows = int(is_missing.sum()), len(is_missing)
    if _differs(profile.missing, profile.rows, missing, rows, _LEAST_SHARE):
        yield {"kind": "missing", "now": missing / rows, "then": profile.missing / profile.rows}


def _category_change(profile: Profile, values: Any, known: list[str] | None) -> Iterator[Change]:
    places, labels = pd.factorize(values)
    counts = dict(zip(map(str, labels), np.bincount(places).tolist(), strict=True))
    rows, new_rows = profile.rows - profile.missing, len(values)
    unseen = sum(counts[label] for label in counts.keys() - known) if known else 0
    more = unseen / new_rows > profile.rare / rows
    if more and _differs(profile.rare, rows, unseen, new_rows, _LEAST_SHARE):
        yield {"kind": "new_categories", "now": unseen / new_rows}
        return
    shifts = {
        label: abs(counts.get(label, 0) / new_rows - old / rows)
        for label, old in profile.counts.items()
    }
    if len(counts) == 1 and (label := str(labels[0])) in shifts:
        has_moved = _is_stuck(profile.counts[label], rows, new_rows)
    else:
        label = max(shifts, key=shifts.__getitem__)
        is_large = sum(shifts.values()) / 2 >= _LEAST_SHIFT
        old, new = profile.counts[label], counts.get(label, 0)
        has_moved = is_large and _differs(old, rows, new, new_rows, 0)
    if has_moved:
        now, then = counts.get(label, 0) / new_rows, profile.counts[label] / rows
        yield {"kind": "category_share", "label": label, "now": now, "then": then}


def _range_change(profile: Profile, values: np.ndarray) -> Iterator[Change]:
    """Compare sorted numbers with the training's."""
    rows, points = profile.rows - profile.missing, np.array(profile.quantiles)
    shares = np.array([profile.below, profile.up_to])
    low, high = profile.quantiles[0], profile.quantiles[-1]
    beyond = np.maximum(low - values, values - high)
    wild = np.count_nonzero(beyond > 10 * (high - low)) if low < high else 0
    if values[0] == values[-1] and _is_stuck(_most_rows(profile, values[0]), rows, len(values)):
        yield {"kind": "stuck", "points": [float(values[0])]}
    elif _many_outside(profile, values) or wild >= _LEAST_WILD_SHARE * len(values):
        ends = [low, high, float(values[beyond.argmax()])]
        yield {"kind": "out_of_range", "rows": int(np.count_nonzero(beyond > 0)), "points": ends}
    elif _has_shifted(points, shares, rows, values):
        yield {"kind": "shift", "points": _spread(values) + points[[1, 10, -2]].tolist()}
    elif 0 in points and low < high and values.any():
        # Zeros stay as they are in another unit, and where they are many they hide the change.
        below, up_to = shares[:, points == 0][:, 0]
        others = 1 - (up_to - below)
        shares = np.where(shares >= up_to, shares - (up_to - below), shares) / others
        if _has_shifted(points, shares, rows * others, values[values != 0]):
            yield {"kind": "shift_beside_zeros", "points": _spread(values[values != 0])}


def _spread(values: np.ndarray) -> list[float]:
    return np.quantile(values, [0.05, 0.5, 0.95]).tolist()


def _most_rows(profile: Profile, value: float) -> int:
    """Return how many training rows had a value, or at most if it lies between the quantiles."""
    share = _QUANTILES[1]
    if value in profile.quantiles:
        at = profile.quantiles.index(value)
        share = profile.up_to[at] - profile.below[at]
    return round(share * (profile.rows - profile.missing))


def _many_outside(profile: Profile, values: np.ndarray) -> bool:
    outside = int(np.count_nonzero(beyond_range(values, profile.quantiles)))
    if outside < _LEAST_SHARE * len(values):
        return False
    # How many new values pass the old extremes by chance is beta-binomial.
    within, counts = max(1, profile.rows - profile.missing - 1), np.arange(outside, len(values) + 1)
    ways = special.betaln(counts + 2, len(values) - counts + within) - special.betaln(2, within)
    return bool(np.exp(_log_choose(len(values), counts) + ways).sum() < 10 * _SIGNIFICANCE)


def _has_shifted(points: np.ndarray, shares: np.ndarray, rows: float, values: np.ndarray) -> bool:
    """The two-sample Kolmogorov-Smirnov test, at the stored quantiles."""
    shift = np.abs(_shares(values, points) - shares).max()
    size = max(1, round(rows * len(values) / (rows + len(values))))
    return bool(shift >= _LEAST_SHIFT and 2 * special.smirnov(size, min(shift, 1)) < _SIGNIFICANCE)
