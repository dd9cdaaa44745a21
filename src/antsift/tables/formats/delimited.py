"""Text files whose cells are separated by commas, tabs, spaces or another mark."""

import csv
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import TextIO

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext, Row
from antsift.tables.formats.grid import HEAD_ROWS, read_grid
from antsift.tables.formats.header import names_found
from antsift.tables.formats.text import open_text
from antsift.tables.names import tidy

# On a tie the earlier wins: a comma also turns up inside numbers and sentences.
_SEPARATORS = "\t;|,"
_SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " ", "whitespace": " ", r"\s+": " "}
_SPACED_NUMBERS = re.compile(r"\s*([-+]?[\d.]+(,\d+)? +){3}")
_LONGEST_LINE = 2**24
_SAMPLE_CHARACTERS = 2**21


def read_delimited(path: Path, context: ReadingContext) -> Columns:
    """Return the file's cells as text, and leave its separator in `context.sep`."""
    with open_text(path, context) as text:
        total = _count_filled_lines(text)
        # Each cell takes at least a byte.
        fits = total <= limits.MAX_ROWS and path.stat().st_size <= limits.MAX_CELLS
        if context.size_only and fits:
            return {}
        text.seek(0)
        rows, sample = split_rows(text, context)
        columns = read_grid(rows, context, total)
    _restore_leading_spaces(sample, context)
    return columns


def split_rows(text: TextIO, context: ReadingContext) -> tuple[Iterator[Row], list[str]]:
    """Return the rows, which are read as they are asked for, and the first lines."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
    lines = _lines(text, context.name)
    above = list(islice(lines, (context.header_row or 1) - 1))
    head = list(islice(lines, HEAD_ROWS))
    # A few lines of a wide table show as much as many of a narrow one.
    sample = head[: max(3, bisect(list(accumulate(map(len, head))), _SAMPLE_CHARACTERS))]
    context.sep = _named_separator(context.sep) or _likely_separator(sample, context)
    start = "".join(sample)
    context.quotes_words = start.startswith('"') and '"NA"' not in start
    lines = chain(above, head, lines)
    if context.sep != "," and head and head[0].rstrip().endswith(","):
        # A spreadsheet that splits at commas has opened the file, and evened out its rows.
        lines = (re.sub(",+$", "", line) for line in lines)
    return _rows(lines, context.sep, context.name), sample


def _count_filled_lines(text: TextIO) -> int:
    """Counting is a hundred times quicker than parsing, so too long a file is refused at once."""
    count = 0
    while block := text.read(2**22) + text.readline(_LONGEST_LINE):
        if "\n\n" in block:
            block = re.sub("\n\n+", "\n", block)
        count += block.strip("\n").count("\n") + 1
    return count


def _lines(text: TextIO, name: str) -> Iterator[str]:
    while line := text.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise InputError.of("line_too_long", table=name)
        yield line.removeprefix("\ufeff")  # joined files have a byte-order mark each


def _rows(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    if separator == " ":
        # NumPy and gnuplot write the header as a comment.
        lines = (line.replace("\t", " ").strip().removeprefix("# ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number += 1  # as a spreadsheet counts: a line break in a cell starts no row
    except csv.Error as error:
        raise InputError.of("open_quote", table=name, row=number) from error


def _named_separator(given: str | None) -> str | None:
    mark = given and _SEPARATOR_NAMES.get(given.lower(), given)
    if mark and (len(mark) > 1 or mark in '"\r\n'):
        raise InputError.of("bad_separator", given=given)
    return mark


def _likely_separator(head: list[str], context: ReadingContext) -> str:
    merits = {}
    for mark in (*_SEPARATORS, " "):
        rows = [cells for _, cells in _rows(head, mark, context.name) if cells]
        found = max((names_found(cells, context.expected) for cells in rows[:30]), default=0)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        merits[mark] = found, max(widths.values(), default=0) / max(len(rows), 1)
    best = max(_SEPARATORS, key=merits.__getitem__)
    (found, split), (found_by_space, split_by_space) = merits[best], merits[" "]
    # Spaces turn up in any text, so they count only where no other mark will do.
    if split_by_space < 0.5 or found_by_space < found:
        return best
    if split < 0.5:
        one_column = len(context.expected) == 1 == names_found(head[:1], context.expected)
        return best if one_column else " "
    first, *others = (len(cells) for _, cells in _rows(head, " ", context.name) if cells)
    even = len(set(others)) == 1 and others[0] > 2 and others[0] - first in (0, 1)
    only_in_cells = even and (best not in head[0] or (best == "\t" and split < 1))
    numbers = sum(map(bool, map(_SPACED_NUMBERS.match, head))) > len(head) / 2
    return " " if only_in_cells or (numbers and best in "\t,") else best


def _restore_leading_spaces(head: list[str], context: ReadingContext) -> None:
    """Other programs keep the space in "a, b" as part of the second name."""
    for cells in csv.reader((line for line in head if " " in line), delimiter=context.sep or ","):
        for position, cell in enumerate(cells):
            if cell.startswith(" ") and context.positions.get(tidy(cell)) == position:
                context.forms[tidy(cell)]["header"] = cell
