"""Rows of text, from a delimited file or a worksheet, as columns under a header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from antsift.errors import InputError
from antsift.tables import limits
from antsift.tables.names import counted, match_key, unique_names

# A row's number in its file, and its cells.
Row = tuple[int, list[str]]

HEAD_ROWS = 100
_CELLS_PER_BATCH = 2_000_000


def names_found(cells: Sequence[str], expected: Sequence[str]) -> int:
    """Count the `expected` column names among a row's cells."""
    return (
        len({match_key(name) for name in expected} & set(map(match_key, cells))) if expected else 0
    )


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_header(head: Sequence[Row], expected: Sequence[str]) -> int:
    widths = [_filled(cells) for _, cells in head]
    found = [names_found(cells, expected) for _, cells in head]
    if max(found):
        # A short title may name the target too, and so may a later row, as one of its values.
        # Above a saved index the header's first cell is blank.
        naming = {
            position: width + (width > 1 and not head[position][1][0].strip())
            for position, width in enumerate(widths)
            if found[position] == max(found)
        }
        return next(row for row, width in naming.items() if width >= 0.8 * max(naming.values()))
    usual = float(np.median(widths))
    enough = max(min(2, max(widths)), min(usual - 1, 0.8 * usual))
    return next(position for position, width in enumerate(widths) if width >= enough)


def read_grid(
    rows: Iterable[Row], name: str, expected: Sequence[str], header: bool, notes: list[str]
) -> pd.DataFrame:
    """Return the rows below the header as text, indexed by their numbers in the file."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        raise InputError(f"{name} is empty. Export the table again.")
    if header:
        position = _find_header(head, expected)
        if position:
            notes.append(
                f"The header is row {head[position][0]}; "
                f"{counted(position, 'row')} above it had no part in the table."
            )
        titles, head = head[position][1], head[position + 1 :]
    else:
        titles = [f"column_{number + 1}" for number in range(max(len(row[1]) for row in head))]
    limits.check_shape(name, 0, len(titles))

    numbers: list[int] = []
    batches = []
    fitted = _fit_rows(chain(head, filled), len(titles), name, notes)
    while batch := list(islice(fitted, max(1, _CELLS_PER_BATCH // len(titles)))):
        numbers.extend(number for number, _ in batch)
        limits.check_shape(name, len(numbers), len(titles))
        columns = zip(*(cells for _, cells in batch), strict=True)
        batches.append([pa.array(column, pa.large_string()) for column in columns])
    if not numbers:
        raise InputError(f"{name} has a header but no rows. Export the table again.")

    columns_by_name = {}
    names = unique_names(titles, notes)
    for title, column_name, pieces in zip(titles, names, zip(*batches, strict=True), strict=True):
        if title.strip() or any(
            cell.strip() for piece in pieces for cell in piece.unique().to_pylist()
        ):
            columns_by_name[column_name] = pd.array(pa.chunked_array(pieces), dtype="str")
    return pd.DataFrame(columns_by_name, index=pd.Index(numbers), copy=False)


def _fit_rows(rows: Iterable[Row], width: int, name: str, notes: list[str]) -> Iterator[Row]:
    short = []
    for number, cells in rows:
        if len(cells) > width:
            if _filled(cells[width:]):
                raise InputError(
                    f"Row {number} of {name} has more cells than the header's {width}. "
                    "Quote values that hold the separator, or name the extra column."
                )
            cells = cells[:width]
        elif len(cells) < width:
            if "\n" in cells[-1]:
                raise InputError(f"A quote opens in row {number} of {name}. Close or remove it.")
            short.append(number)
            cells = cells + [""] * (width - len(cells))
        yield number, cells
    if short:
        notes.append(
            f"{counted(len(short), 'row')} had fewer cells than the header, first row {short[0]}; "
            "the cells at the end count as gaps."
        )
