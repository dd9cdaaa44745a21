"""The one reader of users' tables."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.errors import InputError, suggest
from antsift.tables import limits
from antsift.tables.formats.arff_file import read_arff
from antsift.tables.formats.delimited import read_delimited
from antsift.tables.formats.openml import is_openml, read_openml
from antsift.tables.formats.parquet import read_parquet
from antsift.tables.formats.workbook import read_workbook
from antsift.tables.names import match_key
from antsift.tables.parsing.columns import ColumnParser, are_codes
from antsift.tables.parsing.margins import drop_margins
from antsift.tables.parsing.numbers import decimal_mark

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", "")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_PARQUET = (".parquet", ".pq")
# What counts as a table in a folder, where a .txt file is more likely a read-me.
TABLE_SUFFIXES = (".csv", ".tsv", ".arff", *_WORKBOOKS, *_PARQUET)
_MOST_BYTES = {
    ".arff": limits.MAX_ARFF_BYTES,
    **dict.fromkeys(_WORKBOOKS, limits.MAX_WORKBOOK_BYTES),
    **dict.fromkeys(_PARQUET, limits.MAX_PARQUET_BYTES),
}


def read_table(
    path: str | Path,
    *,
    target: str | None = None,
    expected: Sequence[str] = (),
    text_columns: Collection[str] | Callable[[str], bool] = (),
    conventions: dict[str, Any] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    keep_case: bool = False,
    header: bool = True,
    numbered: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or ARFF file, or `openml:ID`.

    Parameters
    ----------
    path : str or Path
    target : str, optional
        A column's name, which tells the header from a title and the sheet from its neighbours.
    expected : sequence of str
        More names that do so. None of them has to be there.
    text_columns : collection of str, or callable
        Columns to leave as text, whatever they look like; or a test of a column's name.
    conventions : dict, optional
        Another table's ``attrs["conventions"]``, to assume where this one shows none.
    encoding : str, optional
        Of a text file; detected by default.
    sheet : str, optional
        Of a workbook.
    decimal : {".", ","}, optional
        How to read 1,234 and 1.234 in a column whose other values do not tell.
    date_order : {"day-first", "month-first"}, optional
        How to read 01/02/2024 in a column whose other values do not tell.
    keep_case : bool, default=False
        Whether labels that differ only in letter case or a closing full stop stay apart.
    header : bool, default=True
        If false, the columns are called column_1, column_2 and so on.
    numbered : bool, default=False
        Whether the index holds the rows' numbers in the file, instead of counting from 0.

    Returns
    -------
    DataFrame
        Numbers, booleans, times and text under distinct names. ``attrs["notes"]`` has a sentence
        for each thing mended or assumed; ``attrs["conventions"]`` the `decimal` and `date_order`
        met; ``attrs["guessed_dates"]`` the columns whose date order was assumed.
    """
    notes: list[str] = []
    expected = [*expected] if target is None else [target, *expected]
    conventions = conventions or {}
    parser = ColumnParser(
        notes,
        decimal=decimal,
        usual_decimal=conventions.get("decimal"),
        date_order=date_order or conventions.get("date_order"),
        keep_case=keep_case,
    )
    if is_openml(path):
        frame = read_openml(str(path), notes)
    else:
        try:
            frame = _read_file(Path(path), expected, encoding, sheet, header, parser)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    if frame.empty:
        raise InputError(f"{Path(path).name} has no rows. Export the table again.")

    listed = set() if callable(text_columns) else set(map(match_key, text_columns))
    is_text = text_columns if callable(text_columns) else lambda name: match_key(name) in listed
    columns = {}
    for name in list(frame.columns):
        # Popping frees each column's text once it is parsed; it is too slow for wide tables.
        column = frame.pop(name) if len(frame) > 50_000 else frame[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype("str")  # declared categories are taken at their word
        elif column.dtype == object or isinstance(column.dtype, pd.StringDtype):
            column = column.astype("str")
            is_target = target is not None and match_key(name) == match_key(target)
            column = parser.parse(
                column, as_text=is_text(name) or (is_target and are_codes(column))
            )
        columns[name] = column if numbered else column.reset_index(drop=True)
    table = pd.DataFrame(columns, copy=False)
    table.attrs = {
        "notes": notes,
        "guessed_dates": parser.guessed_dates,
        "conventions": {
            "decimal": parser.decimal,
            "date_order": next(iter(parser.date_orders.values()), date_order),
        },
    }
    return table


def check_path(path: Path) -> None:
    """Refuse a file that is too large, or a path that is not there, offering the nearest name."""
    if not path.exists():
        near = [
            each.name for each in path.parent.glob("*") if each.suffix.lower() in TABLE_SUFFIXES
        ]
        fix = suggest(path.name, sorted(near)) if near else "Check the path."
        raise InputError(f"There is no file {path}. {fix}")
    limit = _MOST_BYTES.get(path.suffix.lower(), limits.MAX_TEXT_BYTES)
    limits.check_bytes(path.name, path.stat().st_size, limit)


def _read_file(
    path: Path,
    expected: Sequence[str],
    encoding: str | None,
    sheet: str | None,
    header: bool,
    parser: ColumnParser,
) -> pd.DataFrame:
    check_path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Name one table.")
    if path.stat().st_size == 0:
        raise InputError(f"{path.name} is empty. Export the table again.")
    suffix, notes = path.suffix.lower(), parser.notes
    if suffix in _PARQUET or suffix == ".arff":
        frame = read_arff(path, encoding, notes) if suffix == ".arff" else read_parquet(path, notes)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    if suffix in _WORKBOOKS:
        cells = read_workbook(path, expected, header, sheet, notes)
    elif suffix in _DELIMITED:
        cells, separator = read_delimited(path, expected, header, encoding, notes)
    else:
        raise InputError(
            f"Cannot read a {suffix} file. Save {path.name} as CSV, Excel, Parquet or ARFF."
        )
    sample = cells.iloc[: max(5, 20_000 // cells.shape[1])].to_numpy().ravel()
    parser.decimal = parser.decimal or decimal_mark(pd.Series(sample, dtype="str"))
    if suffix in _DELIMITED and separator == ";":
        parser.usual_decimal = parser.usual_decimal or ","
    return drop_margins(cells, parser.likely_decimal, notes)
