"""What a stored result remembers of the columns that it needs."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from antsift.tables.encoding import is_categorical
from antsift.tables.forms import TEXT
from antsift.tables.profile import profile_column
from antsift.tables.table import Table

_MOST_CATEGORIES = 10_000


def describe_columns(X: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each column's name and kind (number, date or text), and a text column's values."""
    described: list[dict[str, Any]] = []
    for name, column in X.items():
        if is_categorical(column):
            commonest = column.dropna().astype(TEXT).value_counts().index[:_MOST_CATEGORIES]
            described.append({"name": name, "kind": "text", "categories": sorted(commonest)})
        else:
            described.append(
                {"name": name, "kind": "date" if column.dtype.kind == "M" else "number"}
            )
    return described


def describe_inputs(table: Table, names: Iterable[str]) -> dict[str, Any]:
    """Return what `result.json` needs so that new rows can be read as `table` was.

    Parameters
    ----------
    table : Table
    names : iterable of str
        The columns that the result uses.

    Returns
    -------
    dict
        "columns", each a `StoredColumn`; the table's "conventions"; and the "target_form".
    """
    columns = describe_columns(table.X[list(names)])
    for each in columns:
        each["form"] = table.form(each["name"]).stored()
        each["profile"] = profile_column(table.X[each["name"]])
    return {
        "columns": columns,
        "conventions": table.conventions.stored(),
        "target_form": table.form(str(table.y.name)).stored(),
    }
