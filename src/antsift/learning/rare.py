"""Values that so few rows have that naming one would point to a person."""

import numpy as np
import pandas as pd

from antsift.learning.dataset import Dataset
from antsift.tables.encoding import is_categorical
from antsift.tables.forms import FEWEST_ROWS_NAMED
from antsift.tables.preprocessing import OTHER_VALUES

# Among a few groups, such as six hospitals, even a common value is in under five of them.
_RARE_SHARE_OF_GROUPS = 1 / 8
# Pooling more of a column's rows than this would lose what the column tells.
_MOST_POOLED = 0.1


def rare_cells(
    column: pd.Series, groups: np.ndarray | None = None, fewest: int = FEWEST_ROWS_NAMED
) -> np.ndarray:
    """Mark the cells whose value is in under `fewest` rows, or in as few of many `groups`."""
    codes = pd.factorize(column)[0] + 1
    is_rare = np.bincount(codes) < fewest
    if groups is not None:
        members, names = pd.factorize(groups)
        holders = np.bincount(pd.unique(codes * len(names) + members) // len(names))
        is_rare |= holders < min(fewest, len(names) * _RARE_SHARE_OF_GROUPS)
    return is_rare[codes] & (codes > 0)


def groups_for(data: Dataset, name: object) -> np.ndarray | None:
    """Return the groups that count towards a column's values: in a panel, the series."""
    return data.groups if data.series_codes is None or name == data.series else data.series_codes


def rare_categories(data: Dataset, fewest: int = FEWEST_ROWS_NAMED) -> dict[str, np.ndarray]:
    """Return the `rare_cells` of each column of categories that has any."""
    worded = data.X.iloc[:, [dtype.kind not in "biufmM" for dtype in data.X.dtypes]]
    found = {
        name: rare_cells(column, groups_for(data, name), fewest)
        for name, column in worded.items()
        if is_categorical(column) and name not in data.free_text
    }
    return {name: cells for name, cells in found.items() if cells.any()}


def with_rare_pooled(data: Dataset, fewest: int = FEWEST_ROWS_NAMED) -> pd.DataFrame:
    """Return the columns for a model, with `OTHER_VALUES` in place of each rare category.

    A series keeps its values, since the model is asked to forecast each one. Where many categories
    are small, as with varieties on four plots each, only those of one row or group are pooled.
    """
    X = data.X.copy(deep=False)
    for name, cells in rare_categories(data, fewest).items():
        if rare_cells(X[name]).mean() > _MOST_POOLED:
            cells = rare_cells(X[name], groups_for(data, name), fewest=2)
        if name != data.series:
            X[name] = X[name].astype(object).mask(cells, OTHER_VALUES)
    return X


def with_rare_unnamed(data: Dataset) -> pd.DataFrame:
    """Return the columns with a value of its own in each rare cell, which no rule can test for."""
    X = data.X.copy(deep=False)
    for name, cells in rare_categories(data).items():
        X[name] = X[name].astype(object)
        X.loc[cells, name] = [f"{OTHER_VALUES} {row}" for row in np.flatnonzero(cells)]
    return X


def coarsened(values: np.ndarray) -> np.ndarray:
    """Round to two digits, or to the few more that the values' range needs, for a plot."""
    sizes = np.minimum(np.abs(values), np.ptp(values) / 3)
    steps = 10.0 ** (np.floor(np.log10(np.where(sizes > 0, sizes, 1))) - 1)
    return np.array([float(f"{each:.12g}") for each in np.round(values / steps) * steps])
