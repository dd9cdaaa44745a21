"""A table's columns as plain numbers, many at a time, so that wide tables are checked quickly."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from antsift.tables.encoding import as_numbers, is_categorical

_CELLS_AT_ONCE = 2_000_000


def number_blocks(X: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the columns of integers and floats, a few million cells at a time.

    Parameters
    ----------
    X : DataFrame

    Yields
    ------
    positions : ndarray of shape (columns,)
    values : ndarray of shape (columns, rows)
        Floats, with NaN for missing values.
    """
    numeric = np.flatnonzero([dtype.kind in "iuf" for dtype in X.dtypes])
    step = max(1, _CELLS_AT_ONCE // max(1, len(X)))
    for start in range(0, len(numeric), step):
        positions = numeric[start : start + step]
        values = X.iloc[:, positions].to_numpy(dtype=np.float64, na_value=np.nan)
        yield positions, np.ascontiguousarray(values.T)


def ordinal_matrix(X: pd.DataFrame) -> np.ndarray:
    """Return every column as floats: dates as days, and text as codes in order of appearance.

    Parameters
    ----------
    X : DataFrame

    Returns
    -------
    ndarray of shape (columns, rows)
        NaN where a value is missing.
    """
    matrix = np.empty(X.shape[::-1])
    others = np.ones(X.shape[1], dtype=bool)
    for positions, values in number_blocks(X):
        matrix[positions], others[positions] = values, False
    for position in np.flatnonzero(others):
        column = X.iloc[:, position]
        if is_categorical(column):
            codes = column.factorize()[0]
            matrix[position] = np.where(codes < 0, np.nan, codes)
        else:
            matrix[position] = as_numbers(column)
    return matrix
