"""Finding a sheet's rows in the user's table, which may since have been sorted or saved again."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.tables.forms import TEXT
from antsift.tables.names import find_column, match_key
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.tables.reading import read_table
from antsift.workflows.label.sheets import KEY, OWN_COLUMNS, ROW, read_as_typed

# A column is unchanged if this share of a sheet's values is still in it. Rows are matched without
# the changed columns only if that finds as large a share of them, as chance would not.
_NEARLY_ALL = 0.8


def plain_text(column: pd.Series) -> pd.Series:
    """Return cells without what a spreadsheet changes: it saves 1.50 as 1.5, and 007 as 7."""
    text = column.astype(TEXT)
    return (
        text.mask(text.isin(MISSING_MARKS))
        .str.replace(r"^0+(\d)", r"\1", regex=True)
        .str.replace(r"^(-?\d+)[.,](\d*?)0*$", r"\1.\2", regex=True)
        .str.removesuffix(".")
        .str.lower()
        .fillna("")
    )


def row_keys(cells: pd.DataFrame, target: str) -> pd.Series:
    """Name each row by its content and by which copy of it it is. Stored sheets hold these."""
    features = cells.drop(columns=[target, *OWN_COLUMNS], errors="ignore")
    content = _hashed(features.apply(plain_text))
    copy = content.groupby(content).cumcount()
    return content.map("k{:016x}-".format).astype(TEXT) + copy.astype(TEXT)


class RowFinder:
    """The user's table, read with the options `reading` only once a sheet needs it."""

    def __init__(self, path: str, target: str, reading: dict[str, Any]) -> None:
        self._path, self._target, self._reading = path, target, reading

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The table's cells as text."""
        return read_as_typed(self._path, self._target, **self._reading)

    def find(self, sheet: pd.DataFrame, rows: pd.Index, path: Path, page: str | None) -> pd.Series:
        """Return the table's key for `rows` of a sheet read as typed, where just one matches."""
        marks = sheet.reindex(columns=[KEY, ROW]).astype(TEXT)
        keys = marks[KEY].where(marks[KEY].isin(self._keys))
        if keys[rows].hasnans:
            typed = read_table(path, target=self._target, numbered=True, sheet=page)
            keys = keys.fillna(self._by_content(_comparable(typed, self._target), marks))
        return keys[rows]

    @cached_property
    def _keys(self) -> pd.Series:
        target = find_column(self._target, self.cells.columns, Path(self._path).name)
        return row_keys(self.cells, target)

    @cached_property
    def _values(self) -> pd.DataFrame:
        typed = read_table(self._path, target=self._target, numbered=True, **self._reading)
        return _comparable(typed, self._target)

    def _by_content(self, values: pd.DataFrame, marks: pd.DataFrame) -> pd.Series:
        """Match on the columns that both have, or on those of them that did not change."""
        shared = values.columns.intersection(self._values.columns)
        fewest = max(values.shape[1] / 2, 1)
        if len(shared) < fewest:
            return pd.Series(dtype=TEXT)
        keys = self._by_columns(values[shared], marks)
        unchanged = [c for c in shared if values[c].isin(self._values[c]).mean() >= _NEARLY_ALL]
        if keys.notna().mean() < 0.5 and len(unchanged) >= fewest:
            without_changed = self._by_columns(values[unchanged], marks)
            if without_changed.notna().mean() >= _NEARLY_ALL:
                return keys.fillna(without_changed)
        return keys

    def _by_columns(self, values: pd.DataFrame, marks: pd.DataFrame) -> pd.Series:
        wanted, alike = _hashed(values), defaultdict[int, dict[str, str]](dict)
        content = _hashed(self._values[values.columns])
        content = content[content.isin(wanted)]
        for row, each, key in zip(content.index, content, self._keys[content.index], strict=True):
            alike[each][str(row)] = key
        marks = marks.loc[values.index].assign(**{ROW: plain_text(marks[ROW])}).fillna("")
        keys = map(_one_of, (alike[each] for each in wanted), marks[KEY], marks[ROW])
        return pd.Series(list(keys), values.index, dtype=TEXT)


def _one_of(alike: dict[str, str], old_key: str, old_row: str) -> str | None:
    """Choose among the keys of the rows that match, given by their row numbers."""
    keys = list(alike.values())
    if old_row in alike or len(keys) < 2:
        return alike.get(old_row, keys[0] if keys else None)
    if len({key.partition("-")[0] for key in keys}) > 1:
        return None
    same_copy = (key for key in keys if key.partition("-")[2] == old_key.partition("-")[2])
    return next(same_copy, keys[0])


def _comparable(typed: pd.DataFrame, target: str) -> pd.DataFrame:
    """Spell each name and value in one way, whichever way the file did."""
    columns = {}
    for name, column in typed.items():
        if column.dtype.kind == "f":
            column = column.map(_number_text, na_action="ignore")
        elif column.dtype.kind == "M":
            column = column.dt.strftime("%Y-%m-%d %H:%M:%S")
        if name not in OWN_COLUMNS and match_key(name) != match_key(target):
            columns[match_key(name)] = plain_text(column)
    return pd.DataFrame(columns, typed.index)


def _number_text(number: float) -> str:
    # Six digits survive a file of single-precision numbers.
    return f"{number:.0f}" if number.is_integer() else f"{number:.6g}"


def _hashed(text: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(text.astype(object), index=False)
