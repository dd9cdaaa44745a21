"""The conditions that a search may use, and the rows that meet each as packed bits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from antsift._utils.compiling import kernel
from antsift.rules.columns import CATEGORY, Cells
from antsift.rules.expressions import AT_LEAST, AT_MOST, EQUALS, MISSING, Condition

WORD = 64
_MISSING_CODE = 0
_MOST_CATEGORIES = 256

_Ranges = list[tuple[Condition, int, int]]


@dataclass(frozen=True)
class Terminals:
    """Every terminal, column by column, as a range of its column's codes."""

    conditions: list[Condition]
    codes: np.ndarray  # by searched column and row: 0 if missing, else in the values' order
    ranges: np.ndarray  # the lowest and highest code that meets each terminal
    starts: np.ndarray  # where each column's terminals begin, and last their number

    @classmethod
    def of(cls, cells: Cells, most_thresholds: int, *, published: bool) -> Self:
        """List the terminals of a table.

        The published set has `=`, `<=` and `>=`. The other adds a test for missing, and leaves out
        whatever is constant or only the negation of another terminal.
        """
        codes = np.empty((len(cells.columns), cells.n_rows), dtype=np.uint16)
        found: _Ranges = []
        starts = [0]
        for position, column in enumerate(cells.columns):
            missing = cells.missing(position)
            if column.kind == CATEGORY:
                coded, ranges = _category_ranges(cells, position, published)
            else:
                coded, ranges = _threshold_ranges(cells, position, most_thresholds, published)
            if not published and missing.any() and not missing.all():
                ranges.append((Condition(position, MISSING), _MISSING_CODE, _MISSING_CODE))
            if ranges:
                codes[len(starts) - 1] = np.where(missing, _MISSING_CODE, coded)
                found += ranges
                starts.append(len(found))
        return cls(
            [condition for condition, _, _ in found],
            codes[: len(starts) - 1],
            np.array([bounds for _, *bounds in found], dtype=np.int64).reshape(-1, 2),
            np.array(starts, dtype=np.int64),
        )

    @cached_property
    def index(self) -> dict[Condition, int]:
        return {condition: position for position, condition in enumerate(self.conditions)}

    def pack(self, groups: list[np.ndarray], spare: int) -> tuple[np.ndarray, np.ndarray]:
        """Return one bit set for each terminal, and the word at which each group of rows begins.

        Each group is padded to whole words, so one pass over a bit set counts every group.
        After the terminals come `spare` empty bit sets, and last the set of all rows.
        """
        bounds = np.cumsum([0, *(-(-len(rows) // WORD) for rows in groups)])
        spans = (
            WORD * first + np.arange(len(rows)) for first, rows in zip(bounds, groups, strict=False)
        )
        none = np.empty(0, dtype=np.int64)
        rows, places = np.concatenate([none, *groups]), np.concatenate([none, *spans])
        bits = np.zeros((len(self.conditions) + spare + 1, bounds[-1]), dtype=np.uint64)
        _pack(self.codes, self.ranges, self.starts, rows, places, bits)
        return bits, bounds


def _category_ranges(cells: Cells, position: int, published: bool) -> tuple[np.ndarray, _Ranges]:
    codes, values, _ = cells.categories(position)
    counts = np.bincount(codes[codes >= 0], minlength=len(values))
    kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
    if not published:
        # A value that one row has names that row; it says nothing of new ones.
        kept = kept[(counts[kept] > 1) & (counts[kept] < cells.n_rows)]
        if len(kept) == 2 and counts[kept].sum() == cells.n_rows:
            kept = kept[:1]
    renumbered = np.full(len(values) + 1, len(kept) + 1)
    renumbered[kept] = np.arange(1, len(kept) + 1)
    return renumbered[codes], [
        (Condition(position, EQUALS, values[old]), new, new) for new, old in enumerate(kept, 1)
    ]


def _threshold_ranges(
    cells: Cells, position: int, most: int, published: bool
) -> tuple[np.ndarray, _Ranges]:
    values = cells.quantities(position)
    ordered = np.sort(values[~np.isnan(values)])
    thresholds = np.unique(ordered)
    if len(thresholds) > most:
        # Half go by distinct values, or a column that is mostly zero would get almost none.
        by_value = _spread(thresholds, most if published else most // 2)
        thresholds = by_value if published else np.union1d(by_value, _spread(ordered, most // 2))
    # Threshold i has code 2i + 2; the odd codes are for the values between thresholds.
    below = np.searchsorted(thresholds, values)
    codes = 2 * below + 1 + (np.append(thresholds, np.inf)[below] == values)
    has_missing = len(ordered) < len(values)
    ranges: _Ranges = []
    for index, value in enumerate(thresholds.tolist()):
        if published or value < ordered[-1]:
            ranges.append((Condition(position, AT_MOST, value), 1, 2 * index + 2))
        if published or (has_missing and value > ordered[0]):
            top = 2 * len(thresholds) + 1
            ranges.append((Condition(position, AT_LEAST, value), 2 * index + 2, top))
    return codes, ranges


def _spread(ordered: np.ndarray, count: int) -> np.ndarray:
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(np.int64)]


@kernel
def _pack(
    codes: np.ndarray,
    ranges: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    bits: np.ndarray,
) -> None:
    n_words = bits.shape[1]
    for place in places:
        bits[-1, place >> 6] |= np.uint64(1) << np.uint64(place & 63)
    for column in range(len(codes)):
        top = 0
        for terminal in range(starts[column], starts[column + 1]):
            top = max(top, ranges[terminal, 1])
        # below[c] ends up holding the rows whose code is less than c.
        below = np.zeros((top + 3, n_words), dtype=np.uint64)
        for index in range(len(rows)):
            code, place = min(int(codes[column, rows[index]]), top + 1), places[index]
            below[code + 1, place >> 6] |= np.uint64(1) << np.uint64(place & 63)
        for code in range(1, top + 2):
            for word in range(n_words):
                below[code, word] |= below[code - 1, word]
        for terminal in range(starts[column], starts[column + 1]):
            low, high = ranges[terminal, 0], ranges[terminal, 1]
            for word in range(n_words):
                bits[terminal, word] = below[high + 1, word] & ~below[low, word]
