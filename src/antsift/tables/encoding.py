"""Column kinds, and the imputed, one-hot encoding that the published methods rest on."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from antsift.errors import InputError
from antsift.tables.parsing.numbers import as_typed


def is_categorical(column: pd.Series) -> bool:
    """Tell whether a column holds names rather than quantities."""
    if column.dtype == object:
        kind = pd.api.types.infer_dtype(column, skipna=True)
        return kind not in ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return column.dtype.kind not in "biufmM"


def as_numbers(column: pd.Series | np.ndarray) -> np.ndarray:
    """Return a column of numbers, booleans or times as floats, with NaN where missing."""
    if isinstance(column, np.ndarray):
        if column.dtype.kind == "M":
            return (column - np.datetime64(0, "s")) / np.timedelta64(1, "D")
        return as_numbers(pd.Series(column)) if column.dtype == object else column.astype(float)
    if column.dtype.kind == "M":
        # In seconds, since nanoseconds reach no further than the year 2262.
        column = column - pd.Timestamp(0, unit="s", tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    _refuse_infinity(values, column.name)
    return values


def as_matrix(frame: pd.DataFrame) -> np.ndarray:
    """Return a new array of `as_numbers` for each column."""
    if not all(dtype.kind in "biuf" for dtype in set(frame.dtypes)):
        return np.column_stack([as_numbers(column) for _, column in frame.items()])
    numbers = frame.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    for position in np.flatnonzero(np.isinf(numbers).any(axis=0)):
        _refuse_infinity(numbers[:, position], frame.columns[position])
    return numbers


def _refuse_infinity(values: np.ndarray, name: object) -> None:
    if np.isinf(values).any():
        raise InputError(f"Column {name!r} holds infinity. Replace it with a number or NaN.")


def _as_text(column: pd.Series) -> pd.Series:
    """Spell each value as the reader does, so that 1 and 1.0 are one category."""
    places, values = column.factorize()
    return pd.Series(np.array([*map(as_typed, values), ""], dtype=object)[places])


class TableEncoder(TransformerMixin, BaseEstimator):
    """Impute the mean, one-hot encode text, and optionally standardise.

    Columns are matched by position. Missing text is a category of its own, and a category
    not seen in `fit` is all zeros. The 0/1 columns are never standardised: two different
    categories are then as far apart as two typical values of a standardised number.

    Parameters
    ----------
    scale : bool, default=True
        Whether numbers get mean 0 and variance 1.
    max_categories : int, default=32
        How many of a text column's commonest values get a column.

    Attributes
    ----------
    sources_ : ndarray of int
        For each output column, the position of the input column it came from; ascending.
    indicators_ : ndarray of bool
        Which output columns are one-hot.
    """

    def __init__(self, *, scale: bool = True, max_categories: int = 32) -> None:
        self.scale = scale
        self.max_categories = max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the categories, means and spreads."""
        frame = pd.DataFrame(X, copy=False)
        self.n_features_in_ = frame.shape[1]
        self.categories_: dict[int, pd.Index] = {}
        widths = np.ones(self.n_features_in_, dtype=np.int64)
        for position, dtype in enumerate(frame.dtypes):
            if dtype.kind not in "biuf" and is_categorical(frame.iloc[:, position]):
                counts = _as_text(frame.iloc[:, position]).value_counts().sort_index()
                commonest = counts.nlargest(self.max_categories).index.sort_values()
                self.categories_[position] = commonest
                widths[position] = len(commonest)
        self.sources_ = np.repeat(np.arange(self.n_features_in_), widths)
        self.indicators_ = np.isin(self.sources_, list(self.categories_))

        numbers = self._numbers(frame)
        missing = np.isnan(numbers)
        numbers[missing] = 0.0
        self.means_ = numbers.sum(axis=0) / np.maximum((~missing).sum(axis=0), 1)
        numbers -= self.means_
        numbers[missing] = 0.0
        spreads = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / len(numbers))
        # A constant column's spread is rounding error, which must not be blown up.
        self.spreads_ = np.where(spreads > 1e-12 * np.abs(self.means_), spreads, np.inf)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the rows as floats, with a column for each entry of `sources_`."""
        frame = pd.DataFrame(X, copy=False)
        numbers = self._numbers(frame)
        np.copyto(numbers, self.means_, where=np.isnan(numbers))
        if self.scale:
            numbers -= self.means_
            numbers /= self.spreads_
        if not self.categories_:
            return numbers
        encoded = np.zeros((len(frame), len(self.sources_)))
        encoded[:, ~self.indicators_] = numbers
        for position, categories in self.categories_.items():
            codes = categories.get_indexer(_as_text(frame.iloc[:, position]))
            known = np.flatnonzero(codes >= 0)
            encoded[known, np.searchsorted(self.sources_, position) + codes[known]] = 1.0
        return encoded

    def _numbers(self, frame: pd.DataFrame) -> np.ndarray:
        if self.categories_:
            frame = frame.iloc[:, [p not in self.categories_ for p in range(frame.shape[1])]]
        return as_matrix(frame)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class IndicatorEncoder(TableEncoder):
    """Encode as `TableEncoder` does, then add a 0/1 column, 1 if present, for each `incomplete_`.

    Those are the numbers partly missing in `fit`. `all_sources_` is `sources_` followed by them.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X)
        missing = np.asarray(pd.isna(X))
        partly = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
        self.incomplete_ = np.setdiff1d(partly, self.sources_[self.indicators_])
        self.all_sources_ = np.concatenate([self.sources_, self.incomplete_])
        return self

    def transform(self, X: Any) -> np.ndarray:
        encoded = super().transform(X)
        if not len(self.incomplete_):
            return encoded
        return np.hstack([encoded, pd.DataFrame(X, copy=False).iloc[:, self.incomplete_].notna()])
