"""What a column looked like in training, and whether new rows still look like that."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import AliasChoices, BaseModel, Field
from scipy import stats

from antsift.findings import Finding
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.preprocessing import OTHER_VALUES

_QUANTILES = np.linspace(0, 1, 21)
_MOST_CATEGORIES = 30
# A change is named if chance would seldom give it, and if it concerns this share of the rows.
_SIGNIFICANCE = 0.001
_LEAST_SHARE = 0.1
_LEAST_SHIFT = 0.3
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


def moved_columns(columns: Sequence[dict[str, Any]], rows: pd.DataFrame) -> list[Finding]:
    """Name the columns in which new rows are unlike the training rows."""
    found = []
    for column in columns:
        if not column.get("profile") or not len(rows):
            continue
        profile, values = Profile(**column["profile"]), rows[column["name"]]
        changes = list(_missing_change(profile, values))
        if values.count() and profile.counts:
            changes += _category_change(profile, values.dropna(), column.get("categories"))
        elif values.count() and profile.quantiles:
            changes += _range_change(profile, values.dropna())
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


def _shares(ordered: np.ndarray, points: list[float]) -> np.ndarray:
    counts = [np.searchsorted(ordered, points, "left"), np.searchsorted(ordered, points, "right")]
    return np.array(counts) / len(ordered)


def _differs(old: int, old_rows: int, new: int, new_rows: int, least: float) -> bool:
    if abs(new / new_rows - old / old_rows) < least:
        return False
    table = [[old, old_rows - old], [new, new_rows - new]]
    return bool(stats.fisher_exact(table).pvalue < _SIGNIFICANCE)


def _missing_change(profile: Profile, values: pd.Series) -> Iterator[Change]:
    missing = int(values.isna().sum())
    if _differs(profile.missing, profile.rows, missing, len(values), _LEAST_SHARE):
        now, then = missing / len(values), profile.missing / profile.rows
        yield {"kind": "missing", "now": now, "then": then}


def _category_change(
    profile: Profile, values: pd.Series, known: list[str] | None
) -> Iterator[Change]:
    labels, rows = values.astype("str"), profile.rows - profile.missing
    unseen = int((~labels.isin(known)).sum()) if known else 0
    more = unseen / len(labels) > profile.rare / rows
    if more and _differs(profile.rare, rows, unseen, len(labels), _LEAST_SHARE):
        yield {"kind": "new_categories", "now": unseen / len(labels)}
        return
    old = pd.Series(profile.counts)
    new = labels.value_counts().reindex(old.index, fill_value=0)
    shifts = (new / len(labels) - old / rows).abs()
    label = shifts.idxmax()
    if shifts.sum() / 2 >= _LEAST_SHIFT and _differs(old[label], rows, new[label], len(labels), 0):
        now, then = float(new[label] / len(labels)), float(old[label] / rows)
        yield {"kind": "category_share", "label": label, "now": now, "then": then}


def _range_change(profile: Profile, column: pd.Series) -> Iterator[Change]:
    values, rows = np.sort(as_numbers(column)), profile.rows - profile.missing
    low, middle, high = (profile.quantiles[at] for at in (0, len(_QUANTILES) // 2, -1))
    beyond = np.maximum(low - values, values - high)
    outside = int(np.count_nonzero(beyond_range(values, profile.quantiles)))
    # So many of the new values would pass the old extremes by chance with this probability.
    chance = stats.betabinom.sf(outside - 1, len(values), 2, max(1, rows - 1))
    many = outside >= _LEAST_SHARE * len(values) and chance < 10 * _SIGNIFICANCE
    shift = np.abs(_shares(values, profile.quantiles) - [profile.below, profile.up_to]).max()
    # The two-sample Kolmogorov-Smirnov test, at the stored quantiles.
    p = stats.kstwo.sf(shift, max(1, round(rows * len(values) / (rows + len(values)))))
    if many or beyond.max() > 10 * (high - low) > 0:
        points = [low, high, float(values[beyond.argmax()])]
        yield {"kind": "out_of_range", "rows": int(np.count_nonzero(beyond > 0)), "points": points}
    elif shift >= _LEAST_SHIFT and p < _SIGNIFICANCE:
        now = np.quantile(values, [0.05, 0.5, 0.95]).tolist()
        then = [profile.quantiles[1], middle, profile.quantiles[-2]]
        yield {"kind": "shift", "points": now + then}
