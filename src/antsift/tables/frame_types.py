"""A frame's types as `select` reads them, for the estimators, which parse and screen nothing."""

from typing import Any

import pandas as pd

from antsift.tables.encoding import is_categorical
from antsift.tables.forms import ColumnForm
from antsift.tables.reading import open_table


def read_types(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[Any, ColumnForm]]:
    """Return a frame with categories as text, times in UTC and durations in hours.

    Also return how those columns were given, which a model needs to read new rows alike.
    """
    positions = [
        position
        for position, dtype in enumerate(frame.dtypes)
        if dtype.kind in "mM"
        or (dtype.kind not in "biuf" and is_categorical(frame.iloc[:, position]))
    ]
    if not positions or not len(frame):
        return frame, {}
    # Under plain names, since the reader would tidy the frame's own.
    columns = {str(position): frame.iloc[:, position].array for position in positions}
    file = open_table(columns, name="X", conventions={}, keep_case=True, keep_na=True)
    typed, forms = frame.copy(deep=False), {}
    for name, column in file.parse(text_columns=list(columns)).items():
        typed.isetitem(int(name), column.array)
        forms[frame.columns[int(name)]] = file.form(name)
    return typed, forms


def with_types(table: Any) -> Any:
    """Return the frame that `read_types` gives; an array or a sparse matrix as it is."""
    return read_types(table)[0] if isinstance(table, pd.DataFrame) else table
