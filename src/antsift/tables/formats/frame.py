"""Typed columns: of frames, of Arrow, and of JSON files by way of a frame."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from antsift._utils import frames
from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Column, Columns, ReadingContext
from antsift.tables.formats.text import open_text
from antsift.tables.forms import TEXT
from antsift.tables.parsing.numbers import as_typed

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_NOT_BLANK = re.compile(r"[^\s\ufeff]")


def read_frame(table: Any, context: ReadingContext) -> Columns:
    """Return a frame's or a dict's columns, after its index unless that only counts rows.

    Text is left for the parser, as a CSV file's is; numbers, times and categories keep their type.
    """
    frame = frames.to_pandas(table if frames.is_frame(table) else _from_python(table))
    limits.check_shape(context.name, *frame.shape)
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    index = [
        (level.name, level.to_series())
        for level in levels
        if (level.dtype.kind not in "iu" if level.name is None else level.name not in frame.columns)
    ]
    found = [(_title(name), _column(values)) for name, values in (*index, *frame.items())]
    note_unusable([title for title, column in found if column is None], context)
    usable = [(title, column) for title, column in found if column is not None]
    names = context.name_columns([title for title, _ in usable])
    return {name: column for name, (_, column) in zip(names, usable, strict=True)}


def read_json(path: Path, context: ReadingContext) -> Columns:
    """Read a list of records, an object of columns or JSON Lines, with inner records flattened."""
    with open_text(path, context) as stream:
        text = stream.read()
    try:
        # Not `pd.read_json`, which guesses dates from their columns' names, and their order too.
        parts, end, decoder = [], 0, json.JSONDecoder()
        while start := _NOT_BLANK.search(text, end):
            part, end = decoder.raw_decode(text, start.start())
            parts.append(part)
        content = parts[0] if len(parts) == 1 else parts
        if isinstance(content, dict) and {"columns", "data"} <= content.keys():
            frame = pd.DataFrame(content["data"], content.get("index"), content["columns"])
        else:
            frame = _from_python(content)
        if any(column.dtype == object and dict in map(type, column) for _, column in frame.items()):
            frame = pd.json_normalize(frame.to_dict("records")).set_axis(frame.index)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError.of("not_json_table", table=context.name, cause=str(error)) from error
    counts_rows = frame.index.astype(str).str.isdigit().all()
    return read_frame(frame.reset_index(drop=counts_rows), context)


def _from_python(table: Any) -> pd.DataFrame:
    is_row = isinstance(table, Mapping) and not any(map(pd.api.types.is_list_like, table.values()))
    try:
        return pd.DataFrame([table] if is_row else table)
    except (TypeError, ValueError) as error:
        raise InputError.of("not_a_table", kind=type(table).__name__, cause=str(error)) from error


def _title(name: Any) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return " ".join(str(part) for part in parts if part not in (None, ""))


def _column(values: pd.Series) -> Column | None:
    is_plain = isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf"
    if is_plain or isinstance(values.dtype, pd.CategoricalDtype):
        return values.reset_index(drop=True)
    try:
        cells = pa.table({"": pa.array(values, from_pandas=True)})[0]
    except (pa.ArrowException, TypeError, OverflowError):
        # Values of several types, which a file would hold as text.
        if any(map(pd.api.types.is_list_like, values)):
            return None
        text = [None if pd.isna(value) else as_typed(value) for value in values]
        cells = pa.chunked_array([text], pa.large_string())
    if is_text(cells.type):
        return cells.cast(pa.large_string()).fill_null("")
    return from_arrow(cells, pa.types.is_dictionary(cells.type)) if is_usable(cells.type) else None


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or kind == pa.string_view()


def is_usable(kind: pa.DataType) -> bool:
    """Tell whether an Arrow type holds single numbers, times or labels."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    scalar = pa.types.is_primitive(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind)
    return scalar or is_text(kind)


def note_unusable(names: list[str], context: ReadingContext) -> None:
    if names:
        context.note("nested_columns", *names)


def from_arrow(values: pa.ChunkedArray, categorical: bool = False) -> Column:
    """Return a column of a usable type. Strings stay text, or categories if `categorical`."""
    if pa.types.is_dictionary(values.type):
        if values.type.ordered and is_text(values.type.value_type):
            return _ordered(values)
        values = values.cast(values.type.value_type)
    kind = values.type
    if pa.types.is_time(kind):
        return values.cast(pa.large_string())  # read like a time of day in any other file
    if is_text(kind):
        text = pd.Series(values.cast(pa.large_string()), dtype=TEXT)
        return text.astype("category") if categorical else text
    if pa.types.is_decimal(kind):
        values = values.cast(pa.string())  # the direct cast is off in the last digit
    if pa.types.is_decimal(kind) or pa.types.is_null(kind) or pa.types.is_float16(kind):
        values = values.cast(pa.float64())
    elif pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        values = values.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    column = values.to_pandas()
    return column.astype("boolean") if pa.types.is_boolean(kind) and values.null_count else column


def _ordered(values: pa.ChunkedArray) -> pd.Series:
    levels = (level for chunk in values.chunks for level in chunk.dictionary.to_pylist())
    kind = pd.CategoricalDtype(pd.Index(levels, dtype=TEXT).dropna().unique(), ordered=True)
    return pd.Series(values.cast(pa.large_string()), dtype=TEXT).astype(kind)
