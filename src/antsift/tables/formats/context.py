"""What the reader of one file is told, and what it finds out besides the cells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from antsift.findings import Finding
from antsift.tables.forms import Conventions
from antsift.tables.names import tidy, undefused

# An Arrow array holds characters that may be anything; a Series has the type its file declares.
Column: TypeAlias = pa.ChunkedArray | pd.Series
Columns = dict[str, Column]
# A row's number in its file, and its cells.
Row = tuple[int, list[str]]


class WholeFileNeededError(Exception):
    """A file's pieces may not give what reading it whole would."""


@dataclass
class ReadingContext:
    """One file's reading options, which docs/files.md describes, and the findings so far."""

    name: str  # what a message calls the file
    expected: Sequence[str] = ()  # names that tell the header from a title, and the right sheet
    usual: Conventions = field(default_factory=Conventions)  # assumed where this file shows none
    size_only: bool = False  # stop, with no columns, once the table is known to be within limits
    encoding: str | None = None
    sheet: str | None = None
    sep: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    na_values: Any = ()  # see `declarations`
    keep_na: bool = False
    keep_case: bool = False
    header: bool = True
    header_row: int | None = None
    transpose: bool = False
    category: Sequence[str] = ()
    number: Sequence[str] = ()
    text: Sequence[str] = ()
    time: str | None = None  # the column that orders the rows, where 203101 may well be a date

    notes: list[Finding] = field(default_factory=list)
    # The known fields of each column's `ColumnForm`.
    forms: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))  # their numbers
    positions: dict[str, int] = field(default_factory=dict)  # columns' places in a text or sheet
    unsaved_formulas: list[str] = field(default_factory=list)  # columns that are empty for that
    guessed_dates: list[str] = field(default_factory=list)  # columns whose order was assumed
    doubtful_na: list[str] = field(default_factory=list)  # columns in which NA may be a label
    quotes_words: bool = False  # as R does, so that a bare NA is no word
    code_page: str | None = None  # the text's encoding, unless it is Unicode
    header_is_data: bool = False
    weight: str | None = None  # the column of row weights that the file declares
    is_piece: bool = False  # other rows of the file are out of sight

    @property
    def likely_decimal(self) -> str:
        """The decimal mark of a column that does not show its own."""
        return self.decimal or self.usual.decimal or "."

    def note(self, code: str, /, *columns: str, **values: Any) -> None:
        """Record something that was assumed or done."""
        self.notes.append(Finding.of(code, *columns, **values))

    def name_columns(self, titles: Sequence[str]) -> list[str]:
        """Return distinct, tidy names for a header's cells, and remember those that changed."""
        cells = [undefused(tidy(title)) for title in titles]
        given = set(cells)
        names: dict[str, None] = {}
        for position, (title, cell) in enumerate(zip(titles, cells, strict=True), start=1):
            name = cell or f"Unnamed: {position - 1}"
            while name in names or (name != cell and name in given):
                name = f"{name} ({position})"
            if cell and name != cell:
                self.note("repeated_name", name, title=cell)
            if name != title:
                self.forms[name]["header"] = title
            names[name] = None
        return list(names)
