"""Columns whose effects depend on each other, and the slopes of a model in which none do."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from antsift.inspection.column_bins import Bin, binnings
from antsift.inspection.curves import Predict, with_values
from antsift.learning.dataset import Dataset
from antsift.tables.preprocessing import OTHER_VALUES

_LEVELS = 4
# The share of the predictions' variance from which an interaction is worth showing.
_LEAST_SHARE = 0.01


def strongest_interaction(
    predict: Predict, data: Dataset, background: pd.DataFrame, columns: list[int], code: int
) -> dict[str, Any] | None:
    """Return the pair among `columns` that is furthest from additive, after Friedman's H.

    Effects that only multiply, or add up in log odds, do not count. If the pair's interaction has
    no one shape, since it turns on further columns, those are named too and there is no `table`.
    """
    names = data.X.columns
    bins = {column: _few_bins(data, column) for column in columns}
    usual = predict(background)[:, code]
    scales = data.target.additive_scales
    found = {}
    for a, b in combinations([column for column in columns if len(bins[column]) > 1], 2):
        donors = np.array([[x.middle, y.middle] for x in bins[a] for y in bins[b]])
        table = with_values(background, data.X.iloc[:, a], donors[:, :1])
        table[names[b]] = data.X.iloc[donors[:, 1].repeat(len(background)), b].array
        grid = predict(table)[:, code].reshape(len(bins[a]), len(bins[b]), -1)
        shares = [np.array([len(x.members) for x in bins[c]]) for c in (a, b)]
        usable = scales if min(grid.min(), usual.min()) > 0 else scales[:1]
        sizes = (_unexplained(on(grid) / (on(usual).std() or 1), *shares) for on in usable)
        found[a, b] = (*min(sizes), grid.mean(axis=2))
    steady = {pair: each for pair, each in found.items() if each[1] >= _LEAST_SHARE}
    # A tenth of the variance is beyond what the roughness of trees gives.
    joint = [pair for pair, each in found.items() if each[0] - each[1] >= 10 * _LEAST_SHARE]
    best = max(steady, key=lambda pair: steady[pair][1], default=None)
    if len(joint) > 2 and (best is None or steady[best][1] < min(found[p][0] for p in joint)):
        return {"columns": names[np.unique(joint)].tolist(), "labels": None, "table": None}
    if best is None:
        return None
    return {
        "columns": names[list(best)].tolist(),
        "labels": [[each.label for each in bins[column]] for column in best],
        "table": steady[best][2].tolist(),
    }


def _few_bins(data: Dataset, column: int) -> list[Bin]:
    """The largest bins; of a date, those of its trend."""
    *_, (_, bins) = binnings(data, column, _LEVELS)
    largest = np.argsort([-len(each.members) for each in bins], kind="stable")[:_LEVELS]
    return [bins[i] for i in np.sort(largest) if len(bins[i].members) >= len(data) / 20]


def _unexplained(grid: np.ndarray, down: np.ndarray, across: np.ndarray) -> tuple[float, float]:
    """Return the variance that is not additive in each row's grid, and the part that rows share."""
    grid = grid - np.average(grid, 0, down, keepdims=True)
    grid = grid - np.average(grid, 1, across, keepdims=True)
    weights = np.outer(down / down.sum(), across / across.sum())[:, :, None]
    agreement = (weights * grid * grid.mean(axis=2, keepdims=True)).sum(axis=(0, 1))
    shared = agreement.mean() > 4 * agreement.std() / np.sqrt(len(agreement))
    return float((weights * grid**2).sum(axis=(0, 1)).mean()), float(agreement.mean() * shared)


def slopes(
    predict: Predict, data: Dataset, row: pd.DataFrame, column: int, code: int, as_ratio: bool
) -> list[dict[str, Any]]:
    """Return what one more unit of a number, or each category, adds to one `row`'s prediction.

    For classes it is the factor on the odds of class `code` against the commonest other one, and
    `as_ratio` the factor on the prediction. A date, which has several parts, has none.
    """
    values = data.X.iloc[:, column]
    if values.dtype.kind == "M":
        return []
    ((kind, bins),) = binnings(data, column)
    bins = [each for each in bins if each.value not in (None, OTHER_VALUES)]
    if len(bins) < 2:
        return []
    outputs = predict(with_values(row, values, np.array([[each.middle] for each in bins])))
    levels = outputs[:, code]
    if data.target.has_classes:
        levels, as_ratio = levels / outputs[:, rival_class(data, code)], True
    if as_ratio:
        levels = np.log(np.maximum(levels, 1e-300))
    back = np.exp if as_ratio else float
    sizes = np.array([len(each.members) for each in bins])
    if kind == "category":
        base = int(sizes.argmax())
        return [
            {"level": each.label, "against": bins[base].label, "value": back(level - levels[base])}
            for each, level in zip(bins, levels, strict=True)
            if each is not bins[base]
        ]
    # Between the quartiles, since far values are squashed.
    low, high = np.searchsorted(sizes.cumsum(), np.array([0.25, 0.75]) * sizes.sum())
    low, high = (low, high) if low < high else (low - 1, low) if low else (0, 1)
    span = float(bins[high].value or 0) - float(bins[low].value or 0)
    per = 10.0 ** np.floor(np.log10(span)) if not 1 <= span < 100 else 1.0
    return [{"per": float(per), "value": back((levels[high] - levels[low]) / span * per)}]


def rival_class(data: Dataset, code: int) -> int:
    """Return the commonest class but `code`."""
    counts = data.target.matrix.sum(axis=0)
    return int(np.where(np.arange(len(counts)) == code, -1, counts).argmax())
