"""A table as each family of model needs it: one transformer for trees, one for the rest."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from antsift.tables.encoding import as_matrix, as_numbers, is_categorical

_DAYS_A_YEAR = 365.25
_SEASONS = ("month", "day_of_year")
_CALENDAR = ("day_of_week", "hour", *_SEASONS)
# The share of each tail that has no say in a column's spread.
_TAIL = 0.025
# Scaled values pass unchanged up to the first, and never exceed the second.
_LINEAR_UP_TO, _BOUND = 3.0, 5.0


class TreeEncoder(TransformerMixin, BaseEstimator):
    """Encode a table for trees: numbers and missing values as they are, categories as codes.

    Columns are matched by position. A date gives its day number and those of weekday, hour, month
    and day of year that vary; the last two only if the dates span a year.

    Parameters
    ----------
    trend_free : collection of column names, default=()
        Dates that give calendar features but no day number, since later rows lie beyond it.
        Those in ``X.attrs["trend_free"]`` count too.
    max_categories : int, default=250
        The commonest values of a column get the codes from 0, and the others share the next.
        A missing value, and one not seen in `fit`, is NaN.

    Attributes
    ----------
    sources_ : ndarray of int
        For each output column, the position of the input column it came from; ascending.
    parts_ : ndarray of str
        What each output column is: "number", "category", or the name of a calendar feature.
    categorical_ : ndarray of bool
        Which output columns hold category codes.
    """

    def __init__(self, *, trend_free: Collection[Any] = (), max_categories: int = 250) -> None:
        self.trend_free = trend_free
        self.max_categories = max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the categories, and which calendar features vary.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
        y : ignored

        Returns
        -------
        self
        """
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False)
        trend_free = {*self.trend_free, *frame.attrs.get("trend_free", ())}
        self.n_features_in_ = frame.shape[1]
        self.categories_: dict[int, dict[str, int]] = {}
        parts = [["number"]] * frame.shape[1]
        for position, dtype in enumerate(frame.dtypes):
            if dtype.kind == "M":
                column = frame.iloc[:, position]
                parts[position] = _date_parts(column, with_trend=column.name not in trend_free)
            elif dtype.kind not in "biuf" and is_categorical(frame.iloc[:, position]):
                self.categories_[position] = _codes_by_frequency(frame.iloc[:, position])
                parts[position] = ["category"]
        self.sources_ = np.repeat(np.arange(len(parts)), [len(each) for each in parts])
        self.parts_ = np.array([part for each in parts for part in each])
        self.categorical_ = self.parts_ == "category"
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows, len(sources_))
        """
        frame = pd.DataFrame(X, copy=False)
        numbers = self.parts_ == "number"
        if numbers.all():
            return as_matrix(frame)
        encoded = np.empty((len(frame), len(numbers)))
        encoded[:, numbers] = as_matrix(frame.iloc[:, self.sources_[numbers]])
        for place in np.flatnonzero(~numbers):
            source = self.sources_[place]
            column = frame.iloc[:, source]
            if self.categorical_[place]:
                rows, names = _factorize(column)
                codes = [self.categories_[source].get(name, np.nan) for name in names]
                encoded[:, place] = np.minimum([*codes, np.nan], self.max_categories)[rows]
            else:
                encoded[:, place] = as_numbers(
                    getattr(pd.to_datetime(column).dt, self.parts_[place])
                )
        return encoded

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _factorize(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Return each row's place among the distinct values, or -1 if missing, and those as text."""
    rows, values = column.array.factorize()
    return rows, [str(value) for value in np.asarray(values)]


def _codes_by_frequency(column: pd.Series) -> dict[str, int]:
    rows, names = _factorize(column)
    counts = np.bincount(rows[rows >= 0], minlength=len(names))
    return {name: code for code, (_, name) in enumerate(sorted(zip(-counts, names, strict=True)))}


def _date_parts(column: pd.Series, *, with_trend: bool) -> list[str]:
    days = as_numbers(column.dropna())
    # Within one year, the season is the trend by another name.
    seasons = len(days) > 0 and np.ptp(days) >= _DAYS_A_YEAR - 2
    calendar = [
        part
        for part in _CALENDAR
        if getattr(column.dt, part).nunique() > 1 and (seasons or part not in _SEASONS)
    ]
    return ["number", *calendar] if with_trend else calendar or ["day_of_week"]


class ScaledEncoder(TransformerMixin, BaseEstimator):
    """Encode a table for linear, kernel and neighbour models, as finite numbers on one scale.

    Numbers are centred on the median and divided by a standard deviation in which the outer 2.5%
    on each side are winsorised. Beyond 3 they are squashed, so that none exceeds 5. Two-valued
    columns have their values 2 apart. A missing number becomes the median, and gets an indicator
    if its column had missing values in `fit`. Categories, weekdays, hours and months are one-hot
    encoded, and the day of year becomes a sine and a cosine.

    Parameters
    ----------
    trend_free : collection of column names, default=()
        As for `TreeEncoder`.
    max_categories : int, default=64
        How many of a column's commonest values get an indicator; the others share one.

    Attributes
    ----------
    sources_ : ndarray of int
        For each output column, the position of the input column it came from; ascending.
    indicators_ : ndarray of bool
        Which output columns are 0/1 indicators.
    """

    def __init__(self, *, trend_free: Collection[Any] = (), max_categories: int = 64) -> None:
        self.trend_free = trend_free
        self.max_categories = max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the categories, medians and spreads.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)
        y : ignored

        Returns
        -------
        self
        """
        self.codes_ = TreeEncoder(trend_free=self.trend_free, max_categories=self.max_categories)
        values, parts = self.codes_.fit_transform(X), self.codes_.parts_
        self.n_features_in_ = self.codes_.n_features_in_
        self._numbers = np.flatnonzero(parts == "number")
        self._days = np.flatnonzero(parts == "day_of_year")
        self.centres_, self.spreads_ = robust_scale(values[:, self._numbers])
        # An indicator is a column of `values` and the value that it marks, with -1 for missing.
        marks = [(place, -1.0) for place in np.flatnonzero(np.isnan(values).any(axis=0))]
        for place in np.flatnonzero((parts != "number") & (parts != "day_of_year")):
            marks += [(place, code) for code in np.unique(values[:, place]) if code == code]
        self._marked = np.array([place for place, _ in marks], dtype=np.int64)
        self._marks = np.array([code for _, code in marks])
        places = np.concatenate([self._numbers, self._days, self._days, self._marked])
        self._order = np.argsort(places, kind="stable")
        self.sources_ = self.codes_.sources_[places[self._order]]
        self.indicators_ = self._order >= len(places) - len(marks)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame or array of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows, len(sources_))
        """
        values = self.codes_.transform(X)
        numbers = values[:, self._numbers]
        numbers -= self.centres_
        numbers /= self.spreads_
        numbers[np.isnan(numbers)] = 0.0
        far, room = np.abs(numbers) > _LINEAR_UP_TO, _BOUND - _LINEAR_UP_TO
        excess = room * np.tanh((np.abs(numbers[far]) - _LINEAR_UP_TO) / room)
        numbers[far] = np.copysign(_LINEAR_UP_TO + excess, numbers[far])
        if numbers.shape[1] == len(self.sources_):
            return numbers
        angles = values[:, self._days] * (2 * np.pi / _DAYS_A_YEAR)
        seasons = np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))
        marked = values[:, self._marked]
        indicators = np.where(self._marks < 0, np.isnan(marked), marked == self._marks)
        return np.hstack([numbers, seasons, indicators]).take(self._order, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def robust_scale(values: np.ndarray, *, tail: float = _TAIL) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's median and winsorised spread, which is infinite if it is constant."""
    ordered = np.sort(values, axis=0)
    present = np.count_nonzero(~np.isnan(ordered), axis=0)
    last = np.maximum(present - 1, 0)
    cut = np.minimum(np.ceil(tail * present).astype(int), last // 2)
    ranks = np.array([0 * last, cut, last // 2, (last + 1) // 2, last - cut, last])
    least, low, below, above, high, most = np.nan_to_num(np.take_along_axis(ordered, ranks, 0))
    centres = (below + above) / 2
    two_valued = np.count_nonzero((ordered == least) | (ordered == most), axis=0) == present
    inner = np.clip(ordered, low, high, out=ordered)
    inner -= centres
    inner[np.isnan(inner)] = 0.0
    count = np.maximum(present, 1)
    variances = np.einsum("ij,ij->j", inner, inner) / count - (inner.sum(axis=0) / count) ** 2
    spreads = np.where(two_valued | (low == high), (most - least) / 2, np.sqrt(np.abs(variances)))
    # A constant column's spread is rounding error, which must not be blown up.
    return centres, np.where(spreads > 1e-12 * np.abs(centres), spreads, np.inf)
