"""The columns that a stored result needs, and new rows brought into line with them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError, suggest
from antsift.tables.encoding import is_categorical
from antsift.tables.names import counted, listing, match_key, match_name
from antsift.tables.parsing.labels import label_key
from antsift.tables.parsing.numbers import without_unit
from antsift.tables.reading import read_table
from antsift.tables.table import Table

_MOST_CATEGORIES = 10_000
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def describe_columns(X: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each column's name and kind (number, date or text), and a text column's values."""
    described: list[dict[str, Any]] = []
    for name, column in X.items():
        if is_categorical(column):
            commonest = column.dropna().astype("str").value_counts().index[:_MOST_CATEGORIES]
            described.append({"name": name, "kind": "text", "categories": sorted(commonest)})
        else:
            described.append(
                {"name": name, "kind": "date" if column.dtype.kind == "M" else "number"}
            )
    return described


def describe_inputs(table: Table, names: Iterable[str]) -> dict[str, Any]:
    """Return the "columns" and "conventions" of a stored result that uses the columns `names`."""
    columns = describe_columns(table.X[list(names)])
    return {
        "columns": [each | {"form": table.form(each["name"]).stored()} for each in columns],
        "conventions": table.conventions.stored(),
    }


def read_like(
    path: str | Path,
    columns: Sequence[dict[str, Any]],
    conventions: dict[str, Any] | None = None,
    **reading: Any,
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Read new rows for a result whose `columns` came from `describe_columns`.

    `conventions` are those of the table that the result came from; they settle 1,234 and
    01/02/2024 where the new file does not show its own.

    Returns
    -------
    whole : DataFrame
        Every column of the file.
    rows : DataFrame
        The described columns, under their stored names and spellings, in their stored order.
    notes : list of str
    """
    names = [column["name"] for column in columns]
    # Columns that the result does not use pass through as typed, so that 007 stays 007.
    parsed = {match_key(column["name"]) for column in columns if column["kind"] != "text"}
    reading["keep_case"] = True  # the stored categories decide the spellings
    whole = read_table(
        path,
        expected=names,
        text_columns=lambda name: match_key(name) not in parsed,
        conventions=conventions,
        **reading,
    )
    notes, whole.attrs = whole.attrs["notes"], {}
    found = {name: match_name(name, whole.columns) for name in names}
    if missing := [name for name in names if found[name] is None]:
        spare = [name for name in whole.columns if name not in found.values()]
        offer = suggest(missing[0], spare) if spare else ""
        fix = (
            offer.replace("Did you mean", "Is it")
            if offer.endswith("?")
            else "Add what is missing."
        )
        raise InputError(
            f"{Path(path).name} lacks {counted(len(missing), 'column')} that the result needs: "
            f"{listing(missing, 8)}. {fix}"
        )
    conformed = {
        each["name"]: _conform(whole[found[each["name"]]], each, notes) for each in columns
    }
    return whole, pd.DataFrame(conformed, index=whole.index), notes


def _conform(values: pd.Series, column: dict[str, Any], notes: list[str]) -> pd.Series:
    name, kind = column["name"], column["kind"]
    if values.isna().all():
        notes.append(f"{name!r} has no values, so these predictions are less sure than reported.")
        dtype = {"text": "str", "number": "float64", "date": "datetime64[us]"}[kind]
        return pd.Series(None, index=values.index, dtype=dtype)
    if kind == "text":
        return _known_spellings(values, column["categories"], notes)
    if kind == "number" and is_categorical(values):
        return _numbers_among_words(values, notes)
    if (kind == "date") != (values.dtype.kind == "M"):
        raise InputError(
            f"Column {name!r} should hold {kind}s, but has {listing(values.dropna()[:1])}. "
            "Write it as in the table that the result came from."
        )
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise InputError(f"Column {name!r} holds infinity. Replace it with a number or a blank.")
    return values


def _numbers_among_words(values: pd.Series, notes: list[str]) -> pd.Series:
    """A few new rows may be too few for the reader to tell that the words are the strays."""
    cells = without_unit(values.dropna().astype("str"))[0].reindex(values.index)
    numbers = pd.to_numeric(
        cells.map(lambda cell: _TRUTHS.get(match_key(cell), cell)), errors="coerce"
    )
    words = values[numbers.isna() & values.notna()]
    if len(words) > max(2, values.count() / 2):
        raise InputError(
            f"Column {values.name!r} should hold numbers, but has {listing(words.unique())}. "
            "Write it as in the table that the result came from."
        )
    if len(words):
        notes.append(
            f"{values.name!r} should hold numbers; {listing(words.unique())} counted as missing."
        )
    return numbers.astype("float64")


def _known_spellings(values: pd.Series, categories: list[str], notes: list[str]) -> pd.Series:
    # A Parquet file may store the codes "1" and "2" as 1.0 and 2.0.
    text = values.astype("str")
    if values.dtype.kind == "f":
        text = text.str.removesuffix(".0")
    known, by_key = set(categories), {label_key(each): each for each in categories}
    spelt = {
        cell: cell if cell in known else by_key.get(label_key(cell), cell)
        for cell in text.dropna().unique()
    }
    text = text.map(spelt).astype("str")
    if unseen := sorted(set(spelt.values()) - known):
        notes.append(
            f"{values.name!r} has {listing(unseen)} in {counted(text.isin(unseen).sum(), 'row')}, "
            "which the result has not seen; they count as none of the known categories."
        )
    return text
