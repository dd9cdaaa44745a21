"""A column's rows in labelled bins, none so small that it would tell their outcomes."""

import calendar
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from antsift._utils.score_text import value_text
from antsift.learning.dataset import Dataset
from antsift.learning.rare import groups_for, rare_cells
from antsift.tables.bins import equal_frequency_bins
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.forms import FEWEST_ROWS_NAMED
from antsift.tables.preprocessing import OTHER_VALUES, Coding

_MOST_POINTS, _MOST_CATEGORIES = 12, 30
# A few odd rows cannot set the mean of this many.
_ROWS_FOR_A_POINT = 30
_CYCLES: dict[str, Any] = {
    "day_of_week": calendar.day_name,
    "month": calendar.month_name,
    "hour": [f"{hour:02}:00" for hour in range(24)],
}


@dataclass(frozen=True)
class Bin:
    value: float | str | None
    label: str
    members: np.ndarray

    @property
    def middle(self) -> int:
        return self.members[len(self.members) // 2]


def binnings(
    data: Dataset, position: int, most: int = _MOST_POINTS
) -> Iterator[tuple[str, list[Bin]]]:
    """Yield each kind of bins that suits a column: one, unless it holds dates."""
    column = data.X.iloc[:, position]
    present, gaps = np.flatnonzero(column.notna()), np.flatnonzero(column.isna())
    shows_gaps = len(gaps) >= FEWEST_ROWS_NAMED or not len(present)
    missing = [Bin(None, "missing", gaps)] if shows_gaps else []
    if is_categorical(column) or column.dtype.kind == "b" or not len(present):
        yield "category", _category_bins(data, column, present) + missing
    elif column.dtype.kind == "M":
        parts = Coding.of(column.to_frame()).parts.tolist()
        for part in parts:
            if part in _CYCLES:
                yield part, _cycle_bins(column, present, part) + missing
        if "number" in parts:
            yield "date", _ordered_bins(column, present, most) + missing
    else:
        yield "number", _ordered_bins(column, present, most) + missing


def _category_bins(data: Dataset, column: pd.Series, present: np.ndarray) -> list[Bin]:
    """Rare categories are pooled."""
    is_rare = rare_cells(column, groups_for(data, column.name))
    is_rare |= rare_cells(column, fewest=_fewest_rows(pd.factorize(column.iloc[present])[0]))
    names = np.where(is_rare, OTHER_VALUES, column.astype("str"))
    levels, weights = _large_enough(_members_by(names[present], present)), data.row_weights
    commonest = sorted(levels, key=lambda level: -weights[levels[level]].sum())
    return [Bin(level, level, levels[level]) for level in sorted(commonest[:_MOST_CATEGORIES])]


def _cycle_bins(column: pd.Series, present: np.ndarray, part: str) -> list[Bin]:
    steps = _large_enough(_members_by(getattr(column.iloc[present].dt, part).to_numpy(), present))
    return [Bin(int(step), _CYCLES[part][int(step)], rows) for step, rows in steps.items()]


def _ordered_bins(column: pd.Series, present: np.ndarray, most: int) -> list[Bin]:
    """A rare number or date joins its neighbours."""
    numbers, bins = as_numbers(column), []
    present = present[np.argsort(numbers[present], kind="stable")]
    keys = numbers[present]
    if len(np.unique(keys)) > most:
        n_bins = min(int(np.sqrt(len(keys)) / 2) + 2, most)
        # A very common value must not swallow the few on either side of it.
        keys = 3 * equal_frequency_bins(keys, n_bins) + np.sign(keys - _dominant(keys))
    for members in _joined_if_small(_members_by(keys, present).values(), _fewest_rows(keys)):
        middle = members[len(members) // 2]
        if column.dtype.kind == "M":
            moment = column.iloc[middle]
            bins.append(Bin(moment.isoformat(), str(moment.date()), members))
        else:
            bins.append(Bin(float(numbers[middle]), value_text(numbers[middle]), members))
    return bins


def _fewest_rows(keys: np.ndarray) -> int:
    """The rows that a value needs to stand alone. Two values, and half of the rows, always may."""
    sizes = np.sort(np.unique(keys, return_counts=True)[1])
    if len(sizes) < 2:
        return FEWEST_ROWS_NAMED
    fewest = min(_ROWS_FOR_A_POINT, len(keys) // 20, sizes[-2], np.median(sizes.repeat(sizes)))
    return max(FEWEST_ROWS_NAMED, int(fewest))


def _dominant(numbers: np.ndarray) -> float:
    """The value that a third of the rows have, or infinity."""
    values, counts = np.unique(numbers, return_counts=True)
    return values[counts.argmax()] if counts.max() * 3 > len(numbers) else np.inf


def _members_by(keys: np.ndarray, positions: np.ndarray) -> dict[Any, np.ndarray]:
    members = pd.Series(positions).groupby(keys).indices
    return {key: positions[members[key]] for key in sorted(members)}


def _large_enough(members: dict[Any, np.ndarray]) -> dict[Any, np.ndarray]:
    """Leave out the small sets of rows, unless there are no others."""
    return {key: rows for key, rows in members.items() if len(rows) >= FEWEST_ROWS_NAMED} or members


def _joined_if_small(in_order: Iterable[np.ndarray], fewest: int) -> list[np.ndarray]:
    """Join each small set of rows to the next, and a small last one to the one before."""
    joined: list[np.ndarray] = []
    for rows in in_order:
        if joined and len(joined[-1]) < fewest:
            rows = np.r_[joined.pop(), rows]
        joined.append(rows)
    if len(joined) > 1 and len(joined[-1]) < fewest:
        joined[-2:] = [np.concatenate(joined[-2:])]
    return joined
