"""Numbers such as -999 that stand for a missing value."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from antsift.checks.extreme_values import widest_steps
from antsift.checks.quick_model import rank_matrix
from antsift.findings import Finding
from antsift.tables.encoding import as_numbers
from antsift.tables.matrices import number_blocks
from antsift.tables.parsing.numbers import as_typed
from antsift.tables.table import Table
from antsift.tables.target import infer_task

_LEAST_REPEATS = 3
_MOST_CODES = 5
# 9, 99, 999.9, 9998, 777 and the like, and the limits of 16-bit and 32-bit integers.
_CUSTOMARY = re.compile(r"9|9+[6-9]|9+\.9+|([678])\1+|3276[78]|65535|214748364[78]")
# Instruments and maps fill their gaps with the largest numbers that they can store.
_FILL_VALUES = 1e30
# So many times the range of the other values away, a customary code needs no other evidence.
_CERTAIN_RANGES = 3
_LEAST_Z = 3.0


def without_missing_codes(table: Table, spared: Collection[str]) -> tuple[Table, list[Finding]]:
    """Blank the codes in each column that has them, and drop the rows whose target is one.

    The columns' forms remember the codes, for new rows. `spared` and declared columns stay.
    """
    target = str(table.y.name)
    frame = pd.concat([table.X.loc[:, ~table.X.columns.isin(spared)], table.y], axis=1)
    declared = [name for name, form in table.forms.items() if form.declared]
    suspects = _suspects(frame.loc[:, ~frame.columns.isin(declared)])
    if not suspects:
        return table, []
    # Columns that have codes in the same rows must not vouch for each other.
    blanked = _blanked(frame, suspects)
    codes = {
        name: found
        for name, found in suspects.items()
        if not _are_real(frame[name], found, blanked, is_target=name == target)
    }
    forms = dict(table.forms)
    for name, found in codes.items():
        form = table.form(name)
        written = [as_typed(round(code / form.scale, 10)) for code in found]
        forms[name] = form.model_copy(update={"missing": [*form.missing, *written]})
    labelled = ~table.y.isin(codes.get(target, []))
    cleaned = replace(
        table,
        X=_blanked(table.X, codes)[labelled],
        y=table.y[labelled],
        forms=forms,
        unlabelled_rows=table.unlabelled_rows + int((~labelled).sum()),
    )
    return cleaned, _findings(frame, codes, target)


def _blanked(X: pd.DataFrame, codes: dict[str, list[float]]) -> pd.DataFrame:
    X = X.copy(deep=False)
    for name in codes.keys() & set(X):
        X[name] = X[name].mask(X[name].isin(codes[name]))
    return X


def _suspects(frame: pd.DataFrame) -> dict[str, list[float]]:
    suspects = {}
    for positions, block in number_blocks(frame):
        ends = (np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1))
        # A wild cell may lie beyond a code, but then the widest step is a large one.
        repeats = np.maximum(*((block == end[:, None]).sum(axis=1) for end in ends))
        least_step = np.where(repeats >= _LEAST_REPEATS, 0.02, 0.3)
        for row in np.flatnonzero(widest_steps(block) > least_step):
            values = block[row]
            if codes := _codes_at_the_ends(values[~np.isnan(values)]):
                suspects[frame.columns[positions[row]]] = codes
    return suspects


def _codes_at_the_ends(values: np.ndarray) -> list[float]:
    distinct, counts = np.unique(values, return_counts=True)
    codes = []
    for direction in (1, -1):
        inwards, repeats = distinct[::direction], counts[::direction]
        for taken in range(min(_MOST_CODES, len(distinct) - 2), 0, -1):
            outer, rest = inwards[:taken], inwards[taken:]
            repeated = outer[repeats[:taken] >= _LEAST_REPEATS]
            share = repeats[:taken].sum() / len(values)
            if len(repeated) and _stand_apart(repeated, outer[-1], rest, share):
                # 98 is a code if 99 is, and -2 if -1 is, however few rows have it.
                alike = [each for each in outer if _is_customary(each) or -10 < each < 0 <= rest[0]]
                codes += np.union1d(repeated, alike).tolist()
                break
    return sorted(codes)


def _stand_apart(codes: np.ndarray, innermost: float, rest: np.ndarray, share: float) -> bool:
    """`rest` holds the other distinct values, the nearest first. The codes fill `share` of rows."""
    distance = abs(rest[0] - innermost)
    if distance < 3 * np.abs(np.diff(rest[:6]))[: max(1, len(rest) // 2)].max():
        return False
    spread = 2 * np.ptp(np.quantile(rest, [0.25, 0.75]))
    if innermost < 0 <= rest.min() and not (codes % 1).any():
        return bool(distance >= spread / 5)
    if all(map(_is_customary, codes)):
        return bool(distance >= spread / 2)
    # Elsewhere 0 is an amount, and among years it is one if most rows have it: "never".
    are_years = len(rest) >= 10 and 1700 < rest.min() < rest.max() < 2200 and not (rest % 1).any()
    return bool(codes.tolist() == [0] and are_years and share < 0.5)


def _is_customary(code: float) -> bool:
    return bool(_CUSTOMARY.fullmatch(f"{abs(code):.15g}")) or abs(code) >= _FILL_VALUES


def _are_real(
    column: pd.Series, codes: list[float], blanked: pd.DataFrame, *, is_target: bool
) -> bool:
    """Tell whether the other columns show a cap, a true extreme or a class of its own."""
    values, rest = as_numbers(column), blanked[column.name].dropna()
    coded, lowest, highest = np.isin(values, codes), rest.min(), rest.max()
    distance = min(max(lowest - code, code - highest) for code in codes)
    is_far = distance >= _CERTAIN_RANGES * (highest - lowest) or max(codes) < 0 <= lowest
    may_be_class = is_target and min(codes) > 0 and infer_task(rest) == "classification"
    if is_far and all(map(_is_customary, codes)) and not may_be_class:
        return False
    ranks = rank_matrix(blanked.drop(columns=column.name))
    if may_be_class:
        z_scores = ranks[coded].mean(axis=0) * np.sqrt(coded.sum() / np.mean(~coded))
        return bool((np.abs(z_scores) > _LEAST_Z + 1).any())
    return _continue_the_trend(values, coded, ranks)


def _continue_the_trend(values: np.ndarray, coded: np.ndarray, ranks: np.ndarray) -> bool:
    """Tell whether the `coded` rows are, in the other columns' `ranks`, like the nearest real ones.

    The rows of a true extreme lie further along whatever goes with the column. Those of a code
    are like any others.
    """
    known = ~coded & ~np.isnan(values)
    side = np.sign(values[coded].mean() - values[known].mean())
    own = rank_matrix(pd.DataFrame(side * values[known]))[:, 0]
    correlations = own @ ranks[known] / len(own)
    correlations[np.abs(correlations) < _LEAST_Z / np.sqrt(len(own))] = 0
    if not correlations.any():
        return False
    along = ranks @ correlations
    along = (along - along[known].mean()) / along[known].std()
    nearest = along[known][own >= np.quantile(own, 0.9)].mean()
    error = np.sqrt(1 / coded.sum() + 1 / known.sum())
    return bool(along[coded].mean() > max(0.75 * nearest, 2 * error))


def _findings(frame: pd.DataFrame, codes: dict[str, list[float]], target: str) -> list[Finding]:
    """Return one finding for the target, and one for all the columns that share their codes."""
    holders: dict[tuple[bool, tuple[float, ...]], list[str]] = {}
    for name, found in codes.items():
        holders.setdefault((name == target, tuple(found)), []).append(name)
    return [
        Finding(
            code="missing_code",
            columns=names,
            values={
                "codes": list(found),
                "cells": int(frame[names].isin(found).sum().sum()),
                "in_target": in_target,
            },
            undo={"number": names},
        )
        for (in_target, found), names in holders.items()
    ]
