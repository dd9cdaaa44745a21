"""Columns whose structure shows that they were made from the target, or filled in after it.

Predicting the target well is no evidence: each test asks for a pattern that nature does not make.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy, rankdata

from antsift.checks import follow_up, restatements
from antsift.checks.follow_up import name_matches
from antsift.checks.quick_model import sample_positions
from antsift.checks.restatements import LEAST_ROWS
from antsift.errors import InputError
from antsift.findings import Finding
from antsift.tables.encoding import is_categorical
from antsift.tables.matrices import ordinal_matrix
from antsift.tables.names import match_key, name_words
from antsift.targets import Target

_CELLS_EXAMINED = 5_000_000
_ROWS_FOR_ARITHMETIC = 2_000
_LEAST_ROWS_NAMED = 5
_PLACEHOLDER = re.compile(r"|-+|0|n/?a|nil|none|unknown|not applicable|(no|not)[ _-].+")
_EARLIER = re.compile(
    r"\b(start\w*|begin\w*|before|base(line)?|pre|initial|entry|opening|prev\w*)\b"
)
_LATER = re.compile(r"\b(end\w*|stop|after|post|final|exit|closing)\b")

#: A column's position, and the facts against it.
Leak = tuple[int | np.integer, dict[str, Any]]


@dataclass(frozen=True)
class _Sample:
    """Some rows of the table, in its order."""

    X: pd.DataFrame

    @cached_property
    def matrix(self) -> np.ndarray:
        return ordinal_matrix(self.X)

    @cached_property
    def kinds(self) -> np.ndarray:
        """For each column, "number", "date" or "label"."""
        named = dict.fromkeys("iufm", "number") | {"M": "date"}
        return np.array([named.get(dtype.kind, "label") for dtype in self.X.dtypes])

    @cached_property
    def placeholders(self) -> np.ndarray:
        """Which cells hold a 0 or a "none" among values that say something."""
        found = (self.matrix == 0) & (self.kinds == "number")[:, None]
        for at in np.flatnonzero(self.kinds == "label"):
            if is_categorical(column := self.X.iloc[:, at]):
                common = column.value_counts().index[:10]
                empty = [value for value in common if _PLACEHOLDER.fullmatch(match_key(value))]
                found[at] = column.isin(empty[:1])
        return found


def find_leaks(X: pd.DataFrame, target: Target, rng: np.random.Generator) -> list[Finding]:
    """Return a finding for each column to leave out, in the order of `X`."""
    if X.empty:
        return []
    most_rows = max(_ROWS_FOR_ARITHMETIC, _CELLS_EXAMINED // X.shape[1])
    rows = sample_positions(len(X), most_rows, rng)
    sample, target = _Sample(X.iloc[rows].reset_index(drop=True)), target.take(rows)
    found: dict[int, dict[str, Any]] = {}
    # Constant, empty and huge columns give NaN, which fails every test.
    with np.errstate(all="ignore"):
        for at, facts in _leaks(sample, target, rng):
            found.setdefault(int(at), {"target": target.name} | facts)
    names = {at: str(X.columns[at]) for at in sorted(found)}
    return [
        Finding(code="leak", columns=[name], values=found[at], undo={"keep": [name]})
        for at, name in names.items()
    ]


def find_event_flag(X: pd.DataFrame, y: pd.Series) -> Finding | None:
    """Find the two-valued column that says whether each of the times `y` ended in the event.

    Of several, it is the one that shares a word with `y`, as "os_status" does with "os_months".
    """
    flags = [name for name in follow_up.event_flags(X, y) if follow_up.can_be_event(X[name], y)]
    flags = [name for name in flags if {*name_words(name)} & {*name_words(y.name)}] or flags
    if not flags:
        return None
    if len(flags) > 1:
        raise InputError.of("several_event_flags", *flags, target=str(y.name))
    return Finding(
        code="event_flag", columns=flags, values={"target": str(y.name)}, undo={"keep": flags}
    )


def _leaks(sample: _Sample, target: Target, rng: np.random.Generator) -> Iterator[Leak]:
    if target.has_classes:
        yield from _of_classes(sample, target.values, target.labels)
        outcome = pd.Series(np.array(target.labels, object)[target.values], name=target.name)
        yield from _follow_up(sample.X, outcome)
    y = target.amounts
    if y is None:
        return
    rows = sample_positions(len(y), _ROWS_FOR_ARITHMETIC, rng)
    restated = list(_restatements(sample, rows, y[rows]))
    yield from restated
    if target.is_ordered:
        yield from _of_ends(sample, y)
    if (rates := target.rates) is not None:
        yield from _restatements(sample, rows, rates[rows])
    yield from _sums(sample, rows, y[rows], without=[at for at, _ in restated])
    if target.event_flags is not None:
        events = pd.Series(target.event_flags, name="event")
        leaks = chain(_of_classes(sample, events.to_numpy(), []), _follow_up(sample.X, events))
        yield from ((at, facts | {"target": target.companion}) for at, facts in leaks)
    else:
        flags = follow_up.event_flags(sample.X, pd.Series(y, name=target.name))
        yield from _named(sample.X, flags, "event_flag")


def _follow_up(X: pd.DataFrame, outcome: pd.Series) -> Iterator[Leak]:
    yield from _named(X, follow_up.follow_up_times(X, outcome), "follow_up")
    yield from _named(X, follow_up.follow_up_ends(X, outcome), "follow_up_end")


def _named(X: pd.DataFrame, names: list[str], evidence: str) -> Iterator[Leak]:
    for at in np.flatnonzero(X.columns.isin(names)):
        yield at, {"evidence": evidence}


def _of_classes(sample: _Sample, y: np.ndarray, labels: list[Any]) -> Iterator[Leak]:
    """Find the columns that are blank for some classes, or are the classes under other names."""
    sizes = np.bincount(y)
    # Among many columns and few rows, one would match by chance.
    if len(y) * entropy(sizes) < np.log(len(sample.matrix)) + 12:
        return
    blank = np.isnan(sample.matrix)
    for evidence, empty in ("blank", blank), ("placeholder", sample.placeholders):
        counts = np.stack([empty[:, y == code].sum(axis=1) for code in range(len(sizes))], axis=1)
        for at in np.flatnonzero(np.ptp((counts / sizes)[:, sizes > 0], axis=1) >= 0.3):
            cells = sample.matrix[at, ~empty[at] & ~blank[at]]
            if evidence == "blank":
                facts = _blank_pattern(counts[at], sizes, varied=len(np.unique(cells)) > 1)
            else:
                varied = len(np.unique(cells)) >= (5 if sample.kinds[at] == "number" else 2)
                facts = _exact_pattern(counts[at], sizes, slips=0.01) if varied else None
            if facts:
                code = facts.pop("code")
                if labels and code is not None and sizes[code] >= _LEAST_ROWS_NAMED:
                    facts["label"] = str(labels[code])
                yield at, {"evidence": evidence, **facts}
    for at in _renamings(sample.matrix, y):
        yield at, {"evidence": "recoded"}


def _exact_pattern(empty: np.ndarray, sizes: np.ndarray, slips: float) -> dict[str, Any] | None:
    """Describe a column that is `empty` in all rows of some classes and in no row of the rest."""
    marked = empty > sizes / 2
    sides = [sizes[marked].sum(), sizes[~marked].sum()]
    errors = np.where(marked, sizes - empty, empty).sum()
    # One small class in twenty is no reason to lose what a column says of the others.
    if errors > slips * min(sides) or not entropy(sides) >= entropy(sizes) / 5:
        return None
    filled = bool(marked.sum() > 1)
    (codes,) = np.nonzero(~marked if filled else marked)
    code = codes[0] if len(codes) == 1 else None
    return {"code": code, "filled": filled, "exactly": True, "always": not errors}


def _blank_pattern(blank: np.ndarray, sizes: np.ndarray, varied: bool) -> dict[str, Any] | None:
    """Like `_exact_pattern`, or else describe a column that only one class fills in, or skips."""
    if exact := _exact_pattern(blank, sizes, slips=0.05 if varied else 0.01):
        return exact
    # A lone tick that implies a class may be a symptom. Details of it are a record of the outcome.
    if not varied or len(sizes) > 4:
        return None
    for filled, rows in (True, sizes - blank), (False, blank):
        code = rows.argmax()
        strays = rows.sum() - rows[code]
        expected = rows[code] / sizes[code] * (sizes.sum() - sizes[code])
        support = min(rows[code], expected)
        if support >= LEAST_ROWS and strays <= 0.01 * support:
            return {"code": code, "filled": filled, "exactly": False, "always": not strays}
    return None


def _renamings(matrix: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the columns that have one value for each class, and another for every other."""
    usual, rows, errors = [], [], 0
    for code in np.unique(y):
        cells = np.sort(matrix[:, y == code], axis=1)
        known = (~np.isnan(cells)).sum(axis=1)
        middle = cells[np.arange(len(cells)), known // 2]
        errors = errors + known - (cells == middle[:, None]).sum(axis=1)
        usual.append(middle)
        rows.append(known)
    distinct = (np.diff(np.sort(usual, axis=0), axis=0) > 0).all(axis=0)
    known = np.sum(rows, axis=0)
    telling = known - np.max(rows, axis=0)
    enough = (telling >= _LEAST_ROWS_NAMED) & (known >= max(len(y) / 2, 1.5 * len(usual)))
    return np.flatnonzero(distinct & enough & (errors <= 0.01 * telling))


def _of_ends(sample: _Sample, y: np.ndarray) -> Iterator[Leak]:
    """Find the columns that mark a quantity's lowest or highest value, such as no claims."""
    for end, value in ("lowest", y.min()), ("highest", y.max()):
        if np.sum(y == value) >= LEAST_ROWS / 2:
            for at, facts in _of_classes(sample, (y != value).astype(int), []):
                evidence = "banded" if facts["evidence"] == "recoded" else facts["evidence"]
                if facts.get("exactly", True):
                    yield at, {"evidence": evidence, "end": end}


def _restatements(sample: _Sample, rows: np.ndarray, y: np.ndarray) -> Iterator[Leak]:
    matrix = sample.matrix[:, rows]
    # Whatever else grows from row to row keeps step with a running total.
    is_running = abs(np.corrcoef(rankdata(y), np.arange(len(y)))[0, 1]) > 0.99
    close = restatements.move_one_way(matrix, y) | (sample.kinds == "label")
    for at in np.flatnonzero(close & (sample.kinds != "date")):
        known, is_number = ~np.isnan(matrix[at]), sample.kinds[at] == "number"
        pair = matrix[at, known], y[known]
        if known.sum() < LEAST_ROWS:
            continue
        if is_number and restatements.is_in_other_units(*pair):
            yield at, {"evidence": "units"}
        elif is_running and is_number:
            continue
        elif is_number and restatements.has_same_order(*pair):
            yield at, {"evidence": "recoded"}
        elif restatements.is_banded(*pair):
            yield at, {"evidence": "banded"}
    blank = np.isnan(matrix)
    for at in np.flatnonzero(restatements.move_one_way(blank * 1.0, y)):
        if not is_running and restatements.is_banded(blank[at], y):
            yield at, {"evidence": "blank"}


def _sums(sample: _Sample, rows: np.ndarray, y: np.ndarray, without: list[Any]) -> Iterator[Leak]:
    """Find both parts of a total, and the later of two columns whose difference is the target."""
    scales = {"number": restatements.NUMBER_SCALES, "date": restatements.DATE_SCALES}
    for kind in scales:
        columns = np.setdiff1d(np.flatnonzero(sample.kinds == kind), without)
        if len(columns) < 2:
            continue
        matrix, names = sample.matrix[np.ix_(columns, rows)], sample.X.columns[columns]
        for first, sign, second in restatements.find_sums(matrix, y, scales[kind]):
            pair = [first, second]
            lateness = _lateness(matrix[pair], list(names[pair]), kind, sign)
            for own, other in (0, 1), (1, 0):
                if lateness[own] >= lateness[other]:
                    facts = {"other": str(names[pair[other]]), "difference": bool(sign < 0)}
                    yield columns[pair[own]], {"evidence": "sum", **facts}


def _lateness(pair: np.ndarray, names: list[str], kind: str, sign: int) -> list[Any]:
    """Return a key for each of two columns, which is lower for one that is known first."""
    if kind == "date":
        return list(np.nanmean(pair, axis=1))
    by_words = [name_matches(_LATER, name) - name_matches(_EARLIER, name) for name in names]
    if sign > 0 or by_words[0] != by_words[1]:
        return by_words
    numbers = [list(map(int, re.findall("[0-9]+", name))) for name in names]
    if name_words(names[0]) == name_words(names[1]) and all(
        numbers
    ):  # as weight_2030 and weight_2031
        return numbers
    # The one that is subtracted from is the total of the target and the other.
    return [1, 0]
