"""Numbers far from the rest of their column: wild cells, and codes for missing values."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from antsift.checks.findings import DataWarning
from antsift.tables.matrices import number_blocks
from antsift.tables.names import counted, listing

_LEAST_REPEATS = 3
_MOST_CODES = 3
_MOST_WILD_CELLS = 5
_TAIL = 30
# How many times further out than the next value a wild cell lies, and how seldom the column's own
# tail would put it there. Models are scaled against odd features, but nothing shields a score
# from an odd target.
_WILD_FEATURE = (5.0, 1e-4)
_WILD_TARGET = (3.0, 1e-2)
_CELLS_NAMED = 5
# 9, 99, 999.9, 9998, 777 and the like.
_CUSTOMARY_CODE = re.compile(r"9|9+[6-9]|9+\.9+|([678])\1+")


@dataclass(frozen=True)
class Extremes:
    """The values that lie far from the rest, by column name.

    Attributes
    ----------
    codes : dict of list of float
        Repeated values that may stand for a missing value.
    wild : dict of ndarray
        The positions of the wild cells.
    """

    codes: dict[str, list[float]] = field(default_factory=dict)
    wild: dict[str, np.ndarray] = field(default_factory=dict)


def find_extremes(X: pd.DataFrame, *, target: bool = False) -> Extremes:
    """Find the codes for missing values and the wild cells in the numeric columns of `X`.

    Parameters
    ----------
    X : DataFrame
    target : bool, default=False
        Whether `X` holds the target, in which less is tolerated.

    Returns
    -------
    Extremes
    """
    found = Extremes()
    for positions, block in number_blocks(X):
        for row in np.flatnonzero(_has_wide_step(block)):
            name, values = X.columns[positions[row]], block[row]
            if codes := _missing_codes(values[~np.isnan(values)]):
                found.codes[name] = codes
                values = np.where(np.isin(values, codes), np.nan, values)
            wild = _wild_cells(values, *(_WILD_TARGET if target else _WILD_FEATURE))
            if len(wild):
                found.wild[name] = wild
    return found


def _has_wide_step(block: np.ndarray) -> np.ndarray:
    """Tell which columns deserve a closer look, which on a wide table must be few."""
    ordered = np.sort(block, axis=1)
    steps = np.nan_to_num(np.diff(ordered, axis=1))
    widest, span = steps.max(axis=1), steps.sum(axis=1)
    uneven = widest >= 3 * np.where(steps > 0, steps, np.inf).min(axis=1)
    ends = (ordered[:, :1], np.fmax.reduce(ordered, axis=1, keepdims=True))
    repeats = np.maximum(*((ordered == end).sum(axis=1) for end in ends))
    return uneven & (widest > span * np.where(repeats >= _LEAST_REPEATS, 0.02, 0.3))


def _missing_codes(values: np.ndarray) -> list[float]:
    distinct, counts = np.unique(values, return_counts=True)
    codes = []
    for direction in (1, -1):
        inwards, repeats = distinct[::direction], counts[::direction]
        for taken in range(min(_MOST_CODES, len(distinct) - 2), 0, -1):
            repeated = inwards[:taken][repeats[:taken] >= _LEAST_REPEATS]
            if len(repeated) and _stand_apart(repeated, inwards[taken - 1], inwards[taken:]):
                codes += repeated.tolist()
                break
    return sorted(codes)


def _stand_apart(codes: np.ndarray, innermost: float, rest: np.ndarray) -> bool:
    """`rest` holds the other distinct values, the nearest first."""
    distance = abs(rest[0] - innermost)
    if distance < 3 * np.abs(np.diff(rest[:6]))[: max(1, len(rest) // 2)].max():
        return False
    spread = 2 * np.ptp(np.quantile(rest, [0.25, 0.75]))
    if innermost < 0 <= rest.min():
        return bool(distance >= spread / 5)
    if all(_CUSTOMARY_CODE.fullmatch(f"{abs(code):.15g}") for code in codes):
        return bool(distance >= spread / 2)
    return bool(len(rest) >= 10 and distance >= 3 * np.ptp(rest))


def _wild_cells(values: np.ndarray, least_ratio: float, significance: float) -> np.ndarray:
    """Test the largest distances from the median against a power law fitted to the next ones.

    Under a power law, the log-ratio of the i-th largest value to the next, times i, is
    exponential with the same mean for every i. So a heavy tail excuses its own extremes.
    """
    distances = np.nan_to_num(np.abs(values - np.nanmedian(values)))
    size = min(_TAIL + _MOST_WILD_CELLS, int(np.count_nonzero(distances)) // 2)
    furthest = np.argsort(-distances, kind="stable")[:size]
    ratios = distances[furthest[:-1]] / distances[furthest[1:]]
    spacings = np.log(ratios) * np.arange(1, size)
    for cells in range(min(_MOST_WILD_CELLS, size // 4), 0, -1):
        tail = spacings[cells:]
        # Tied values, as small counts have, would make the tail look lighter than it is.
        total = max(tail.sum(), np.count_nonzero(tail == 0) / 4)
        p = (1 + spacings[cells - 1] / total) ** -len(tail)
        if ratios[cells - 1] >= least_ratio and p * cells**2 < significance:
            return np.sort(furthest[:cells])
    return furthest[:0]


def code_warnings(frame: pd.DataFrame, codes: dict[str, list[float]]) -> list[DataWarning]:
    """Return a warning for each code, naming the columns of `frame` that hold it.

    Parameters
    ----------
    frame : DataFrame
    codes : dict
        As in `Extremes`.

    Returns
    -------
    list of DataWarning
    """
    holders: dict[float, list[str]] = {}
    for name, values in codes.items():
        for code in values:
            holders.setdefault(code, []).append(name)
    return [
        DataWarning(
            kind="missing_code",
            columns=names,
            option="--na-values",
            text=f"{code:.15g} fills {counted(int((frame[names] == code).sum().sum()), 'cell')} of "
            f"{listing(names, 5)}, far from the other values, and was taken as a real number. If "
            f"it stands for a missing value, run again with --na-values {code:.15g}.",
        )
        for code, names in holders.items()
    ]


def wild_warning(
    frame: pd.DataFrame, wild: dict[str, np.ndarray], *, target: bool = False
) -> list[DataWarning]:
    """Return the warning that names the wild cells, if there are any.

    Parameters
    ----------
    frame : DataFrame
        Indexed by the rows' numbers below the header, from 1.
    wild : dict
        As in `Extremes`.
    target : bool, default=False
        Whether the cells are the target's, so that their rows are left out.

    Returns
    -------
    list of DataWarning
    """
    cells = [(name, row) for name, rows in wild.items() for row in rows]
    if not cells:
        return []
    named = "; ".join(
        f"{frame[name].iloc[row]:.15g} in data row {frame.index[row]} of {name!r}"
        for name, row in cells[:_CELLS_NAMED]
    )
    more = f"; and {len(cells) - _CELLS_NAMED:,} more" if len(cells) > _CELLS_NAMED else ""
    one = len(cells) == 1
    if target:
        treated = (
            f"{'Its row was' if one else 'Their rows were'} left out, so the score does not "
            "hold for such values"
        )
    else:
        treated = f"{'It' if one else 'They'} counted as missing"
    text = (
        f"{counted(len(cells), 'wild value')}, far beyond the rest of the column: {named}{more}. "
        f"{treated}. Check {'it' if one else 'them'} in the file."
    )
    return [DataWarning(kind="wild_value", columns=list(wild), text=text, headline=target)]


def dominant_row_warning(y: pd.Series) -> list[DataWarning]:
    """Warn if one value of a quantity, though not wild, holds most of its variance.

    Parameters
    ----------
    y : Series
        Indexed by the rows' numbers below the header, from 1.

    Returns
    -------
    list of DataWarning
    """
    squares = ((y - y.mean()) ** 2).to_numpy()
    row = int(squares.argmax())
    if squares[row] <= squares.sum() / 2:
        return []
    text = (
        f"One value, {y.iloc[row]:.15g} in data row {y.index[row]}, holds "
        f"{squares[row] / squares.sum():.0%} of the variance of {y.name!r}, so squared errors and "
        "R² rest largely on it. It was kept, as the column has a long tail. "
        "--metric mae is steadier."
    )
    return [
        DataWarning(
            kind="dominant_row", columns=[str(y.name)], text=text, option="--metric", headline=True
        )
    ]
