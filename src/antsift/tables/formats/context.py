"""What the reader of one file is told, and what it finds out besides the cells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from antsift.tables.names import unique_names

# An Arrow array holds characters that may be anything; a Series has the type its file declares.
Column: TypeAlias = pa.ChunkedArray | pd.Series
Columns = dict[str, Column]
# A row's number in its file, and its cells.
Row = tuple[int, list[str]]


@dataclass
class ReadingContext:
    """One file's reading options, as `read_table` describes them, and the findings so far.

    Attributes
    ----------
    name : str
        What a message calls the file.
    size_only : bool
        Whether to stop, with no columns, once the table is known to be within the limits.
    notes : list of str
        A sentence for each thing mended or assumed.
    forms : dict
        For each column, the fields of its `ColumnForm` that are known.
    rows : ndarray of int
        Each row's number in the file.
    positions : dict
        Each column's place in a text file or a sheet, from 0.
    unreadable : dict
        Why a column's values could not be had, and how to get them.
    header_is_data : bool
        Whether the names look like one more row of values.
    weight : str or None
        The column that holds the row weights which the file declares.
    """

    name: str
    expected: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    sep: str | None = None
    header: bool = True
    transpose: bool = False
    size_only: bool = False
    notes: list[str] = field(default_factory=list)
    forms: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    positions: dict[str, int] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    header_is_data: bool = False
    weight: str | None = None

    def name_columns(self, titles: Sequence[str]) -> list[str]:
        """Return distinct, tidy names for a header's cells, and remember those that changed."""
        names = unique_names(titles, self.notes)
        for name, title in zip(names, titles, strict=True):
            if title != name:
                self.forms[name]["header"] = title
        return names
