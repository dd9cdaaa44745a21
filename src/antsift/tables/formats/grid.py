"""Rows of text, from a delimited file or a worksheet, as columns under a header."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice, zip_longest

import numpy as np
import pyarrow as pa

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext, Row
from antsift.tables.formats.header import filled, first_full_row, has_row_names, split_header
from antsift.tables.parsing.numbers import as_number

HEAD_ROWS = 100
_CELLS_PER_BATCH = 200_000


def read_grid(rows: Iterable[Row], context: ReadingContext, total_rows: int = 0) -> Columns:
    """Return the cells below the header as text.

    `total_rows` counts the filled `rows`, if that is known, so that too many are refused at once.
    """
    name = context.name
    rows = (row for row in rows if any(map(str.strip, row[1])))
    above = (context.header_row or 1) - 1
    head = list(islice(rows, HEAD_ROWS + above))
    if not head:
        raise InputError.of("empty_file", table=name)
    if context.transpose:
        if context.header_row:
            head, context.header_row = [row for row in head if row[0] > above] or head, None
        limits.check_shape(name, len(head[-1][1]) - 1, total_rows - first_full_row(head))
        if context.size_only:
            return {}
        rows, total_rows = _transposed(head, rows, context), 0
        head = list(islice(rows, HEAD_ROWS))
    if context.header:
        titles, body = split_header(head, context)
    else:
        width = max(len(cells) for _, cells in head)
        titles, body = [f"column_{number + 1}" for number in range(width)], head
    limits.check_shape(name, total_rows - (len(head) - len(body)), len(titles))
    if context.size_only:
        return {}
    return as_columns(chain(body, rows), titles, context)


def as_columns(rows: Iterable[Row], titles: list[str], context: ReadingContext) -> Columns:
    """Return the columns that have a title or a value, and leave their places in `context`."""
    width, numbers, batches = len(titles), array("q"), []
    fitted = _fit_rows(rows, width, numbers, context)
    step = max(HEAD_ROWS, _CELLS_PER_BATCH // width)
    # Rows that are flattened as they come die young, which spares the garbage collector.
    while batch := list(chain.from_iterable(islice(fitted, step))):
        limits.check_shape(context.name, len(numbers), width)
        batches.append(_by_column(batch, width))
    if not numbers:
        raise InputError.of("header_only", table=context.name)

    context.rows = np.array(numbers)
    found: Columns = {}
    named = zip(context.name_columns(titles), zip(*batches, strict=True), strict=True)
    for position, (column, pieces) in enumerate(named):
        cells = pa.chunked_array(pieces)
        if titles[position].strip() or filled(cells.unique().to_pylist()):
            found[column], context.positions[column] = cells, position
    return found


def _by_column(cells: list[str], width: int) -> list[pa.Array]:
    by_row, height = pa.array(cells, pa.large_string()), len(cells) // width
    places = np.arange(len(by_row)).reshape(height, -1).T
    if height > width:
        # Each column has its own memory, which is freed once it is parsed.
        return [by_row.take(column) for column in places]
    by_column = by_row.take(places.ravel())
    return [by_column.slice(position * height, height) for position in range(width)]


def _transposed(head: list[Row], rest: Iterator[Row], context: ReadingContext) -> Iterator[Row]:
    (_, first), *body = head[first_full_row(head) :]
    lines = [["", *first] if has_row_names(first, body) else first]
    for _, cells in chain(body, rest):
        lines.append(cells)
        limits.check_shape(context.name, len(cells) - 1, len(lines))
    turned = enumerate(map(list, zip_longest(*lines, fillvalue="")), start=1)
    names, *cases = (row for row in turned if filled(row[1]))
    # Beside cases that are nearly all numbers, a column of words holds flags or annotations.
    numbers = [sum(as_number(cell) is not None for cell in c[1:HEAD_ROWS]) for _, c in cases]
    wordy = [cells[0] for (_, cells), count in zip(cases, numbers, strict=True) if not count]
    if wordy and max(numbers) > 0.8 * max(10, len(lines[1:HEAD_ROWS])):
        context.note("annotation_columns", count=len(wordy), names=list(dict.fromkeys(wordy)))
        cases = list(compress(cases, numbers))
    return iter([names, *cases])


def _fit_rows(
    rows: Iterable[Row], width: int, numbers: array, context: ReadingContext
) -> Iterator[list[str]]:
    short = []
    for number, cells in rows:
        if len(cells) > width:
            if filled(cells[width:]):
                raise InputError.of("long_row", table=context.name, row=number, width=width)
            cells = cells[:width]
        elif len(cells) < width:
            if "\n" in cells[-1]:
                raise InputError.of("open_quote", table=context.name, row=number)
            short.append(number)
            cells = cells + [""] * (width - len(cells))
        numbers.append(number)
        yield cells
    if short:
        context.note("short_rows", rows=len(short), first=short[0])
