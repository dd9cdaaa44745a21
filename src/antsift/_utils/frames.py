"""pandas, polars and Arrow frames through one interface."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from antsift.errors import InputError

_ARROW_FRAMES = pa.Table | pa.RecordBatch
_HUGE_INTEGERS = (nw.Int128, nw.UInt128)  # which neither Arrow nor pandas has


def is_frame(X: Any) -> bool:
    """Tell whether `X` is a table with named columns, of any library. A lazy one is refused."""
    if isinstance(X, pd.DataFrame | _ARROW_FRAMES):
        return True
    wrapped = nw.from_native(X, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise InputError("X is a lazy frame. Load it first, as with X.collect().")
    return isinstance(wrapped, nw.DataFrame)


def names(frame: Any) -> pd.Index:
    if isinstance(frame, pd.DataFrame):
        return frame.columns.to_flat_index()
    is_arrow = isinstance(frame, _ARROW_FRAMES)
    return pd.Index(frame.column_names if is_arrow else nw.from_native(frame).columns)


def to_pandas(frame: Any) -> pd.DataFrame:
    """Return a frame as pandas, unchanged itself, with date objects as times, in UTC if zoned."""
    if isinstance(frame, _ARROW_FRAMES):
        # The metadata would turn some columns into an index.
        frame = frame.to_pandas(ignore_metadata=True, date_as_object=False)
    elif not isinstance(frame, pd.DataFrame):
        frame = nw.from_native(frame)
        huge = [name for name, kind in frame.schema.items() if kind in _HUGE_INTEGERS]
        frame = frame.with_columns(frame[name].cast(nw.Float64) for name in huge).to_pandas()
    typed = frame
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OmM" and (times := _as_times(frame.iloc[:, position])) is not None:
            typed = frame.copy(deep=False) if typed is frame else typed
            typed.isetitem(position, times.array)
    return typed


def to_series(values: Any) -> pd.Series | np.ndarray:
    """Return a column of any library as a pandas Series, and anything else as an array."""
    if isinstance(values, pd.Series | pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values.to_pandas()
    wrapped = nw.from_native(values, pass_through=True, allow_series=True)
    if not isinstance(wrapped, nw.Series):
        return np.asarray(values)
    return (wrapped.cast(nw.Float64) if wrapped.dtype in _HUGE_INTEGERS else wrapped).to_pandas()


def take(X: Any, rows: Any = None, columns: Any = None) -> Any:
    """Return `rows` and `columns` (positions or masks) of any table or array, in its own type."""
    rows, columns = _positions(rows), _positions(columns)
    if isinstance(X, pd.DataFrame | pd.Series):
        X = X if columns is None else X.iloc[:, columns]
        return X if rows is None else X.iloc[rows]
    if isinstance(X, _ARROW_FRAMES):
        X = X if columns is None else X.select(columns.tolist())
        if rows is None:
            return X
        # Arrow cannot take rows from string views.
        fields = [
            f.with_type(pa.large_string()) if f.type == pa.string_view() else f for f in X.schema
        ]
        return X.cast(pa.schema(fields)).take(rows)
    if is_frame(X):
        frame = nw.from_native(X)
        frame = frame if columns is None else frame[:, columns.tolist()]
        return (frame if rows is None else frame[rows]).to_native()
    X = X if hasattr(X, "tocsr") else np.asarray(X)
    X = X if rows is None else X[rows]
    return X if columns is None else X[:, columns]


def _positions(chosen: Any) -> Any:
    if chosen is None:
        return None
    chosen = np.asarray(chosen)
    return np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp, copy=False)


def _as_times(column: pd.Series) -> pd.Series | None:
    """Return dates or durations in pandas' own types; None if they are, or for other values."""
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind in "mM":
        return pa.array(column).to_pandas(date_as_object=False)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    held = pd.api.types.infer_dtype(column, skipna=True) if column.dtype == object else None
    if held == "timedelta":
        return pd.to_timedelta(column)
    if held not in ("date", "datetime", "datetime64"):
        return None
    # One by one, because pandas 2 converts a whole column to nanoseconds, which end in 2262.
    codes, distinct = pd.factorize(column)
    moments = [pd.Timestamp(moment).to_datetime64() for moment in distinct]
    times = pd.Series(np.array([*moments, "NaT"], dtype="datetime64[us]")[codes])
    has_zones = any(getattr(moment, "tzinfo", None) for moment in distinct)
    return times.dt.tz_localize("UTC") if has_zones else times
