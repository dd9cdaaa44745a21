"""A table's columns as conditions see them."""

from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.rules.expressions import (
    AT_MOST,
    EQUALS,
    MISSING,
    Condition,
    Expression,
    evaluate,
)
from antsift.tables.encoding import as_numbers, is_categorical

NUMBER, CATEGORY, DATE = "number", "category", "date"

_EPOCH = np.datetime64(0, "us")


class Column(NamedTuple):
    """A column's name, and whether it holds numbers, categories or dates."""

    name: str
    kind: str


def describe_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    names = pd.Index([str(name) for name in frame.columns])
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise InputError(f"Two columns are named {repeated!r}. Rename one of them.")
    kinds = [_kind(series) for _, series in frame.items()]
    return tuple(map(Column, names, kinds))


def _kind(series: pd.Series) -> str:
    held = pd.api.types.infer_dtype(series, skipna=True)
    if held in ("datetime64", "datetime", "date"):
        return DATE
    return CATEGORY if held == "boolean" or is_categorical(series) else NUMBER


def json_value(value: Any) -> str | int | float | bool:
    """Return a category or a class as a value that JSON and SQL can hold."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float) else str(value)


def _category_key(category: Any) -> str:
    """Return one key for 1, 1.0, True and "1": one cell can change a whole column's type."""
    category = json_value(category)
    is_whole = not isinstance(category, str) and category == int(category)
    return str(int(category) if is_whole else category)


def date_text(microseconds: float) -> str:
    """Return a moment in ISO form, without the time if that is midnight."""
    return str(pd.Timestamp(int(microseconds), unit="us")).removesuffix(" 00:00:00")


def date_number(text: str) -> float:
    """Undo `date_text`."""
    return float((np.datetime64(text, "us") - _EPOCH).astype(np.int64))


class Categories(NamedTuple):
    """A column of categories: each row's position in `values`, or -1 for a missing value."""

    codes: np.ndarray
    values: list[Any]
    code_of: dict[str, int]

    @classmethod
    def of(cls, series: pd.Series) -> Self:
        """Number the categories in the order of their key, whatever the rows' order."""
        if series.dtype == object:
            series = series.map(json_value, na_action="ignore")
        codes, found = pd.factorize(series)
        keys = [_category_key(value) for value in found]
        by_key = dict(sorted(zip(keys, map(json_value, found), strict=True), key=itemgetter(0)))
        code_of = {key: code for code, key in enumerate(by_key)}
        mixed = len({isinstance(value, str) for value in by_key.values()}) > 1
        renumbered = np.array([*(code_of[key] for key in keys), -1], dtype=np.int32)
        return cls(renumbered[codes], list(by_key if mixed else by_key.values()), code_of)


def _quantities(series: pd.Series, column: Column) -> np.ndarray:
    """Return numbers as floats and dates as microseconds since 1970 in UTC; NaN where missing."""
    if series.isna().all():
        return np.full(len(series), np.nan)
    wrong_kind = InputError(
        f"Column {column.name!r} held {column.kind}s when the rules were learnt, and now holds "
        f"something else. Give {column.kind}s or missing values."
    )
    if series.dtype.kind in ("iufbm" if column.kind == DATE else "M"):
        raise wrong_kind
    try:
        if column.kind == DATE:
            moments = pd.to_datetime(series, utc=True, format="ISO8601").dt.tz_localize(None)
            return (moments.to_numpy("datetime64[us]") - _EPOCH) / np.timedelta64(1, "us")
        if series.dtype.kind not in "iufbm":
            series = pd.to_numeric(series.astype(object))
    except (TypeError, ValueError) as error:
        raise wrong_kind from error
    return as_numbers(series.rename(column.name))


class Cells:
    """A table's values, converted as conditions ask for them. `series` may lack untested ones."""

    def __init__(
        self, columns: tuple[Column, ...], series: dict[int, pd.Series], n_rows: int
    ) -> None:
        self.columns = columns
        self.n_rows = n_rows
        self._series = series
        self._quantities: dict[int, np.ndarray] = {}
        self._categories: dict[int, Categories] = {}

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: tuple[Column, ...] | None = None) -> Self:
        """Take the columns of `frame` by position."""
        series = {position: values for position, (_, values) in enumerate(frame.items())}
        return cls(columns or describe_columns(frame), series, len(frame))

    def take(self, rows: np.ndarray) -> "Cells":
        series = {position: values.iloc[rows] for position, values in self._series.items()}
        return Cells(self.columns, series, len(rows))

    def quantities(self, position: int) -> np.ndarray:
        """Return a column of numbers or dates as floats."""
        if position not in self._quantities:
            self._quantities[position] = _quantities(self._series[position], self.columns[position])
        return self._quantities[position]

    def categories(self, position: int) -> Categories:
        if position not in self._categories:
            self._categories[position] = Categories.of(self._series[position])
        return self._categories[position]

    def missing(self, position: int) -> np.ndarray:
        return self._series[position].isna().to_numpy()

    def test(self, condition: Condition) -> np.ndarray:
        if condition.operator == MISSING:
            met = self.missing(condition.column)
        elif condition.operator == EQUALS:
            codes, values, code_of = self.categories(condition.column)
            met = codes == code_of.get(_category_key(condition.value), len(values))
        elif condition.operator == AT_MOST:
            met = self.quantities(condition.column) <= condition.value
        else:
            met = self.quantities(condition.column) >= condition.value
        return ~met if condition.negated else met

    def matches(self, expression: Expression) -> np.ndarray:
        return evaluate(expression, self.test, np.ones(self.n_rows, dtype=bool))

    def first_matches(self, expressions: list[Expression]) -> np.ndarray:
        """Return the position of the first expression that each row meets, or their number."""
        deciding = np.full(self.n_rows, len(expressions))
        for position in reversed(range(len(expressions))):
            deciding[self.matches(expressions[position])] = position
        return deciding
