"""Writing tables that are safe to open in a spreadsheet."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from antsift.errors import InputError
from antsift.storage.files import atomic_path
from antsift.tables.forms import TEXT

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA = re.compile(r"(?s)(?![+-]?[0-9.,:]+([eE][+-]?[0-9]+)?%?$)\s*[=+@-].")
_LONG_TABLE = 50_000
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each name or cell that a spreadsheet would run as a formula.

    `read_table` takes the apostrophe off again.
    """
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            column = frame.iloc[:, position]
            if any(_defused(value) is not value for value in column.unique()):
                safe.isetitem(position, column.map(_defused))
    return safe.set_axis([_defused(name) for name in frame.columns], axis="columns")


def check_writable(path: Path) -> None:
    """Refuse a file name whose extension `write_table` does not know."""
    if path.suffix.lower() not in (*_SEPARATORS, ".xlsx", ".parquet"):
        raise InputError.of("unknown_output_format", file=path.name)


def refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise InputError.of("output_exists", path=str(path))


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write `frame`, without its index, as CSV, TSV, Excel or Parquet; whole or not at all."""
    path = Path(path)
    check_writable(path)
    suffix = path.suffix.lower()
    with atomic_path(path) as partial:
        if suffix == ".parquet":
            frame.to_parquet(partial, index=False)
        elif suffix == ".xlsx":
            _write_workbook(frame, partial)
        else:
            _write_text(lambda: iter([frame]), partial, _SEPARATORS[suffix])


def write_pieces(pieces: Callable[[], Iterator[pd.DataFrame]], path: Path) -> None:
    """Do as `write_table`, but for Excel, with frames of equal types that can be read twice."""
    with atomic_path(path) as partial:
        if separator := _SEPARATORS.get(path.suffix.lower()):
            _write_text(pieces, partial, separator)
            return
        schema = pa.Schema.from_pandas(next(pieces()), preserve_index=False)
        with partial.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for frame in pieces():
                writer.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False))


def _write_text(pieces: Callable[[], Iterator[pd.DataFrame]], path: Path, separator: str) -> None:
    rows, is_ascii = 0, True
    for frame in pieces():
        words = [column.unique() for _, column in frame.items() if column.dtype.kind == "O"]
        is_ascii &= all(str(word).isascii() for word in chain(frame.columns, *words))
        rows += len(frame)
    is_long = rows > _LONG_TABLE
    with path.open("wb") as file:
        # Without a byte-order mark Excel reads other letters in the local code page.
        file.write(b"" if is_ascii else codecs.BOM_UTF8)
        for number, frame in enumerate(map(_spreadsheet_safe, pieces())):
            frame.iloc[: 0 if is_long else None].to_csv(
                file, sep=separator, header=not number, index=False, lineterminator="\n"
            )
            if is_long:
                _write_quickly(frame, file, separator)


def _write_quickly(frame: pd.DataFrame, file: BinaryIO, separator: str) -> None:
    """Arrow is several times faster, but quotes every text and drops the ".0" of a float."""
    cells = [pa.array(c if c.dtype.kind in "iuf" else c.astype(TEXT)) for _, c in frame.items()]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    pyarrow.csv.write_csv(pa.table(cells, list(map(str, frame.columns))), file, options)


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    import openpyxl  # slow to import, and most tables are no workbooks
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(frame) > _EXCEL_ROWS or frame.shape[1] > _EXCEL_COLUMNS:
        raise InputError.of("too_large_for_workbook")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
            text.data_type = "s"
            return text
        if isinstance(value, pd.Timestamp):
            return value.tz_localize(None)
        return None if pd.isna(value) else value

    # openpyxl complains later, on standard error, of whatever a failed write left open.
    with closing(sheet):
        sheet.append([cell(str(name)) for name in frame.columns])
        for row in frame.astype(object).itertuples(index=False, name=None):
            sheet.append([cell(value) for value in row])
    book.save(packed := BytesIO())
    path.write_bytes(packed.getbuffer())
