"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import xlrd

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext, Row
from antsift.tables.formats.grid import HEAD_ROWS, read_grid
from antsift.tables.formats.header import names_found
from antsift.tables.names import match_name
from antsift.tables.parsing.missing import SPREADSHEET_ERRORS

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


class _Sheet(NamedTuple):
    """`rows()` yields each row's values with their number formats."""

    rows: Callable[[], Iterable[list[tuple[Any, str | None]]]]
    visible: bool


def read_workbook(path: Path, context: ReadingContext) -> Columns:
    """Return one sheet's cells as text: the sheet named, or the one with the expected columns."""
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        try:
            # Not `is_zipfile`, which finds the zipped theme that Excel puts inside an .xls file.
            is_xlsx = xlrd.inspect_format(path) != "xls"
            sheets = (
                _xlsx_sheets(path, context.name, stack) if is_xlsx else _xls_sheets(path, stack)
            )
            title = _choose_sheet(sheets, context)
            forms: dict[int, dict[str, Any]] = {}
            columns = read_grid(_padded(_rows(sheets[title], context.name, forms)), context)
            if not context.transpose:
                for name, position in context.positions.items():
                    context.forms[name] |= forms.get(position, {})
                if is_xlsx:
                    _note_unsaved_formulas(path, title, columns, context)
            return columns
        except (InputError, MemoryError, PermissionError):
            raise
        except Exception as error:  # damage surfaces as almost any error of zipfile, XML or xlrd
            raise InputError.of("damaged_workbook", table=context.name) from error


def _error(text: str | None) -> str:
    return text if text in SPREADSHEET_ERRORS else "#N/A"


def _open_xlsx(stream: BinaryIO, results: bool) -> Any:
    import openpyxl  # slow to import, and most tables are no workbooks

    book = openpyxl.load_workbook(stream, read_only=True, data_only=results, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # exporters often declare a wrong extent
    return book


def _xlsx_sheets(path: Path, name: str, stack: ExitStack) -> dict[str, _Sheet]:
    with zipfile.ZipFile(path) as archive:
        # zipfile never unpacks more than the size that a member declares.
        unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(name, path.stat().st_size, unpacked)

    def rows(sheet: Any) -> Iterator[list[tuple[Any, str | None]]]:
        for row in sheet.iter_rows():
            yield [
                (_error(c.value) if c.data_type == "e" else c.value, c.number_format) for c in row
            ]

    sheets = _open_xlsx(stack.enter_context(path.open("rb")), results=True).worksheets
    return {s.title: _Sheet(partial(rows, s), s.sheet_state == "visible") for s in sheets}


def _xls_sheets(path: Path, stack: ExitStack) -> dict[str, _Sheet]:
    book = xlrd.open_workbook(path, formatting_info=True, logfile=io.StringIO())
    stack.enter_context(book)

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            is_time = cell.value < 1 or "[h" in number_format(cell).lower()
            return timedelta(seconds=round(cell.value * 86_400)) if is_time else moment
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        is_error = cell.ctype == xlrd.XL_CELL_ERROR
        return _error(xlrd.error_text_from_code.get(cell.value)) if is_error else cell.value

    def number_format(cell: Any) -> str:
        known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return (known and known.format_str) or ""

    def rows(sheet: Any) -> Iterator[list[tuple[Any, str | None]]]:
        return ([(value(cell), number_format(cell)) for cell in row] for row in sheet.get_rows())

    return {s.name: _Sheet(partial(rows, s), not s.visibility) for s in book.sheets()}


def _choose_sheet(sheets: dict[str, _Sheet], context: ReadingContext) -> str:
    if (wanted := context.sheet) is not None:
        title = match_name(wanted, sheets)
        if title is None:
            raise InputError.of(
                "unknown_sheet", table=context.name, wanted=wanted, choices=list(sheets)
            )
        return title

    def merit(title: str) -> tuple[int, int]:
        head = [cells for _, cells in islice(_rows(sheets[title], context.name, {}), HEAD_ROWS)]
        found = max((names_found(cells, context.expected) for cells in head), default=0)
        return found, len(head)

    visible = [title for title, sheet in sheets.items() if sheet.visible] or list(sheets)
    if len(visible) == 1:
        return visible[0]
    title = max(visible, key=merit)
    context.note("sheet_chosen", sheet=title, sheets=visible)
    return title


def _rows(sheet: _Sheet, name: str, forms: dict[int, dict[str, Any]]) -> Iterator[Row]:
    """Yield the filled rows as text, and put what the cells' types show into `forms`."""
    seen = characters = 0
    for number, row in enumerate(sheet.rows(), start=1):
        seen += len(row)
        limits.check_shape(name, number, -(-seen // number))
        cells = [""] * len(row)
        for position, (value, number_format) in enumerate(row):
            if isinstance(value, str):
                cells[position] = value
            elif value is not None:
                cells[position] = _text(value, number_format or "")
                form = forms.setdefault(position, {"stored_as": "typed"})
                if cells[position].endswith("%"):
                    form["scale"] = 100.0
        if any(cells):
            # One long text, stored once, may stand in every cell.
            characters += sum(map(len, cells))
            limits.check_bytes(name, characters, limits.MAX_WORKBOOK_BYTES)
            yield number, cells


def _padded(rows: Iterator[Row]) -> Iterator[Row]:
    """Give back the empty cells that a sheet leaves off the end of its rows."""
    head = list(islice(rows, HEAD_ROWS))
    width = max((len(cells) for _, cells in head), default=0)
    for number, cells in chain(head, rows):
        yield number, cells + [""] * (width - len(cells))


def _text(value: Any, number_format: str) -> str:
    """Return a number, boolean or time as a CSV export would show it, but with every digit."""
    if type(value) not in (int, float):
        return str(value)
    is_percent = "%" in number_format and "%" in re.sub(r'"[^"]*"|\\.', "", number_format)
    text = f"{value * 100:.14g}" if is_percent else str(value).removesuffix(".0")
    if number_format.startswith("00") and not number_format.strip("0"):
        return text.zfill(len(number_format))
    # A true 1.234 must not be taken for a thousand and more beside typed decimal commas.
    return text + "0" * bool(_LIKE_THOUSANDS.fullmatch(text)) + "%" * is_percent


def _note_unsaved_formulas(path: Path, title: str, found: Columns, context: ReadingContext) -> None:
    """Programs that write workbooks save a formula's result as nothing, or as 0."""
    heads = {name: cells[:HEAD_ROWS].to_pylist() for name, cells in found.items()}
    suspects = [name for name, head in heads.items() if "" in head or set(head) == {"0"}]
    if not suspects:
        return
    with path.open("rb") as stream:
        sheet = _open_xlsx(stream, results=False)[title]
        rows = list(sheet.iter_rows(max_row=int(context.rows[:HEAD_ROWS][-1])))
    for name in suspects:
        position = context.positions[name]
        results = [
            cell
            for cell, number in zip(heads[name], context.rows, strict=False)
            if any(each.data_type == "f" for each in rows[number - 1][position : position + 1])
        ]
        if set(results) == {""} or (set(results) == {"0"} and len(found[name].unique()) == 1):
            context.unsaved_formulas.append(name)
            context.note("unsaved_formulas", name)
