"""Which of a sheet's first rows name its columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from antsift.errors import InputError
from antsift.tables.formats.context import ReadingContext, Row
from antsift.tables.names import match_key
from antsift.tables.parsing.missing import MISSING_AMONG_NUMBERS, MISSING_MARKS

_COLUMNS_COMPARED = 200
_FEW_ROWS = 10
_MISSING = {mark.lower() for mark in MISSING_MARKS}
# A number, a date or a time, with at most a short unit.
_QUANTITY = re.compile(r"\W*\d[\d\W]*([^\W\d][\d\W]*){0,4}")
_LETTER = re.compile(r"[^\W\d_e]")


def names_found(cells: Sequence[str], expected: Sequence[str]) -> int:
    """Count the `expected` column names among a row's cells."""
    if not expected:
        return 0
    # One call for the whole row, since a wide table has a hundred thousand cells in each.
    keys = match_key("\1" + "\1".join(cells)).replace(" \1", "\1").replace("\1 ", "\1")
    keys = re.sub("\1'(?=[-=+@].)", "\1", keys)
    return len(set(map(match_key, expected)).intersection(keys.split("\1")[1:]))


def filled(cells: Sequence[str]) -> int:
    """Count the cells that are not blank."""
    return sum(map(bool, map(str.strip, cells)))


def first_full_row(head: Sequence[Row]) -> int:
    """Return the position of the first row that is about as wide as the table."""
    widths = [filled(cells) for _, cells in head]
    usual = float(np.median(widths))
    enough = max(min(2, max(widths)), min(usual - 1, 0.8 * usual))
    return next(position for position, width in enumerate(widths) if width >= enough)


def split_header(head: list[Row], context: ReadingContext) -> tuple[list[str], list[Row]]:
    """Return the columns' titles, and the rows of `head` that are data."""
    start = _given_row(head, context)
    is_given = start is not None
    if start is None:
        start = _naming_row(head, context)
        start -= bool(start and _completes(head[start - 1], head[start]))
        if start:
            context.note("rows_above_header", row=head[start][0], rows=start)
    titles, body = head[start][1], head[start + 1 :]
    if has_row_names(titles, body):
        context.note("row_names")
        titles = ["", *titles]
    rows = [cells[:_COLUMNS_COMPARED] for _, cells in body]
    if is_given and not _lacks_names(titles[1:]):
        return titles, body
    for extra in (3, 2, 1):
        signs = [_heading_signs(row, titles, rows[extra:]) for row in rows[:extra]]
        if len(rows) > extra and signs[0] >= 2 and min(signs) >= 1:
            first, last = body[0][0], body[extra - 1][0]
            joined = _names_from(titles, [cells for _, cells in body[:extra]], context.expected)
            completes = joined != titles and len(set(titles) - {""}) < len(titles)
            context.note("long_header", first=first, last=last, completes=completes)
            return joined, body[extra:]
    context.header_is_data = not is_given and _is_data(titles[:_COLUMNS_COMPARED], rows)
    return titles, body


def has_row_names(titles: list[str], body: Sequence[Row]) -> bool:
    """Tell whether each row opens with a name that has no title above it, as R writes them."""
    names = {cells[0] for _, cells in body if not re.fullmatch(r"-?\d*\.\d+", cells[0])}
    return (
        len(names) == len(body)
        and all(len(cells) == len(titles) + 1 for _, cells in body)
        and any(cells[-1].strip() for _, cells in body)
    )


def _given_row(head: Sequence[Row], context: ReadingContext) -> int | None:
    """Return the position of the --header-row; or of the training table's, if it has names here."""
    for position, (number, cells) in enumerate(head):
        usual = not context.header_row and number == context.usual.header_row
        if number == context.header_row or (usual and names_found(cells, context.expected)):
            return position
    if context.header_row:
        raise InputError.of("empty_header_row", table=context.name, row=context.header_row)
    return None


def _naming_row(head: Sequence[Row], context: ReadingContext) -> int:
    full = first_full_row(head)
    full += _numbers_the_names(head[full:])
    # Nothing below a full row with every name can do better, and wide rows are slow to search.
    cells = head[full][1]
    if names_found(cells, context.expected) == len(context.expected) and all(map(str.strip, cells)):
        head = head[: full + 1] if len(cells) >= len(head[-1][1]) else head
    found = [names_found(cells, context.expected) for _, cells in head]
    if not max(found):
        return full
    # A short title may name the target too, and so may a later row, as one of its values.
    # Above a saved index the header's first cell is blank.
    widths = {
        position: filled(cells) + (filled(cells) > 1 and not cells[0].strip())
        for position, (_, cells) in enumerate(head)
        if found[position] == max(found)
    }
    position = next(row for row, width in widths.items() if width >= 0.8 * max(widths.values()))
    first, *rest = head[position][1]
    rest = list(filter(str.strip, rest))
    if len(rest) >= _FEW_ROWS and max(found) == 1 == names_found([first], context.expected):
        below_names = position > full and all(map(_QUANTITY.fullmatch, rest))
        if below_names or len(set(rest)) <= min(_FEW_ROWS, len(rest) / 4):
            raise InputError.of("sideways", table=context.name, wanted=first.strip())
    return position


def _numbers_the_names(rows: Sequence[Row]) -> bool:
    """Tell whether the first row only counts the columns, which the second names."""
    if len(rows) < 3:
        return False
    counts, names, data = ([c.strip() for c in cells if c.strip()] for _, cells in rows[:3])
    if not any(counts == [str(n + start) for n in range(len(counts))] for start in (0, 1)):
        return False
    are_names = len(set(names)) >= len(counts) and not any(map(_QUANTITY.fullmatch, names))
    return are_names and any(map(_QUANTITY.fullmatch, data))


def _completes(upper: Row, lower: Row) -> bool:
    """Tell whether a row of group names supplies what the names below it lack."""
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(upper[1], lower[1], fillvalue="")]
    names = [below for above, below in pairs if above or below]
    lacking = _lacks_names(names)
    if all(_QUANTITY.fullmatch(above) for above, _ in pairs if above):
        # Years head groups of like names. Numbers above names that stand alone only count them.
        alone = [below != "" and names.count(below) == 1 for above, below in pairs if above]
        lacking &= sum(alone) <= len(alone) / 2
    return (
        lacking and upper[0] + 1 == lower[0] and filled(upper[1]) > 1 and filled(upper[1][2:]) > 0
    )


def _in_groups(titles: Sequence[str], lower: Sequence[str]) -> list[bool]:
    """Mark the columns under a title that spans several: it is followed by blanks, or repeated."""
    continues = [
        any(titles[:position]) and title in ("", titles[position - 1]) and bool(below.strip())
        for position, (title, below) in enumerate(zip_longest(titles, lower, fillvalue=""))
    ]
    return [here or after for here, after in zip(continues, [*continues[1:], False], strict=True)]


def _names_from(titles: list[str], lower: list[list[str]], expected: Sequence[str]) -> list[str]:
    """Join the rows of a header for as long as its names are blank or repeated."""
    names, lowest = list(_joined_titles(titles, lower[0], expected)), lower[-1]
    is_remark = filled(titles[1:]) < len(titles[1:]) and not names_found(titles, expected)
    if len(lower) > 1 and is_remark and not _lacks_names(lowest):
        return lowest
    for cells in lower[1:]:
        # Above a saved index the first name is blank.
        if _lacks_names(names if names[0] else names[1:]):
            names = list(_joined_titles(names, cells, expected))
    return names


def _lacks_names(cells: Sequence[str]) -> bool:
    return len({cell.strip() for cell in cells} - {""}) < len(cells)


def _joined_titles(titles: list[str], lower: list[str], expected: Sequence[str]) -> Iterator[str]:
    group, repeats = "", Counter(lower)
    cells = zip_longest(titles, lower, _in_groups(titles, lower), fillvalue="")
    for title, below, grouped in cells:
        group = title.strip() or group
        if repeats[below] == 1 and names_found([below], expected):
            yield below
        else:
            yield f"{group} {below.strip()}" if grouped else title or below


def _resemblance(row: Sequence[str], body: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield how each cell of `row` compares with the column below it."""
    for cell, column in zip(row, zip_longest(*body, fillvalue=""), strict=False):
        cell = cell.strip().lower()
        below = [each for each in map(str.lower, map(str.strip, column)) if each not in _MISSING]
        if cell in MISSING_AMONG_NUMBERS and cell in below:
            yield "unknown"
        elif cell in _MISSING or not below:
            yield "blank" if len(below) == len(body) else "unknown"
        elif _are_quantities([each for each in below if each not in MISSING_AMONG_NUMBERS]):
            # 1st and 1/min are words, unless the numbers below have letters too.
            lettered = _LETTER.search(cell) and not _LETTER.search("".join(below))
            yield "alike" if _QUANTITY.fullmatch(cell) and not lettered else "word above numbers"
        elif cell in below:
            yield "alike"
        else:
            recurring = len(below) >= _FEW_ROWS and len(set(below)) <= len(below) / 3
            yield "new label" if recurring else "unknown"


def _are_quantities(cells: list[str]) -> bool:
    return sum(map(bool, map(_QUANTITY.fullmatch, cells))) >= max(1, 0.8 * len(cells))


def _heading_signs(row: list[str], titles: list[str], body: list[list[str]]) -> int:
    """Weigh the signs that a row is part of the header; 0 if any of its cells looks like data."""
    grouped = _in_groups(titles[: len(row)], row)
    # A survey's ticked box repeats its heading, and a group's headings may be years.
    verdicts = zip(_resemblance(row, body), grouped, strict=False)
    votes = Counter(each for each, in_group in verdicts if not (in_group and each == "alike"))
    words = votes["word above numbers"] * (2 if len(body) > 2 else 1)
    others = (votes["new label"] + any(grouped) * votes["blank"]) * (1 + any(grouped))
    return 0 if votes["alike"] else words + others


def _is_data(titles: list[str], body: list[list[str]]) -> bool:
    # A dash in place of a number is no name.
    cells = ["" if title.strip().lower() in MISSING_AMONG_NUMBERS else title for title in titles]
    votes = Counter(_resemblance(cells, body))
    numbers = [float(title) for title in titles if re.fullmatch(r" *\d+(\.\d+)? *", title)]
    steps = np.diff(numbers if numbers[:1] < numbers[-1:] else numbers[::-1])
    # Years, wavelengths and 0, 1, 2 are names.
    in_order = (steps > 0).all() and (len(steps) >= 5 or (len(steps) > 1 and np.ptp(steps) == 0))
    return (
        not (in_order or votes["word above numbers"])
        and votes["alike"] > 2 * votes["new label"] + 1
    )
