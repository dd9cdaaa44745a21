"""From a user's file to a `Table`: the target found, and unfit rows and columns left out."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.formats.openml import is_openml
from antsift.tables.forms import Conventions
from antsift.tables.names import counted, file_name, find_column, find_columns
from antsift.tables.reading import TABLE_SUFFIXES, check_path, read_table
from antsift.tables.screening import screen_columns, shared_identifiers
from antsift.tables.table import Table


def holds_several(path: str | Path) -> bool:
    """Tell whether `path` is a folder of tables."""
    return Path(path).is_dir()


def list_tables(path: str | Path) -> dict[str, str]:
    """Return the tables at `path`, a file, a folder or `openml:ID`, by name.

    The names are distinct and hold only letters, digits, "_" and "-", so they can name files
    and Kedro namespaces. The values are what `load_table` takes.
    """
    if is_openml(path):
        return {file_name(str(path).lower().replace(":", "-")): str(path)}
    path = Path(path)
    check_path(path)
    if not path.is_dir():
        return {file_name(path.stem): str(path)}
    files = [
        file
        for file in sorted(path.glob("*"))
        # Excel and macOS leave lock and metadata files beside the real ones.
        if file.suffix.lower() in TABLE_SUFFIXES and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise InputError(f"{path} holds no CSV, TSV, Excel, Parquet or ARFF file. Name a table.")
    for file in files:
        check_path(file)
    stems = [file.stem.casefold() for file in files]
    return {
        file_name(file.stem if stems.count(stem) == 1 else file.name): str(file)
        for file, stem in zip(files, stems, strict=True)
    }


def load_table(
    path: str | Path,
    target: str | None,
    *,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
    keep_unlabelled: bool = False,
    keep_ignored: bool = False,
    **reading: Any,
) -> Table:
    """Read a table and split it into features and a target.

    Parameters
    ----------
    path : str or Path
        A file, or `openml:ID`.
    target : str or None
        The column to predict, whatever its letter case; None takes the last column.
    ignore : collection of str
        Columns to leave out.
    keep : collection of str
        Columns to keep even if they look like row numbers, identifiers, constants or free text.
    keep_unlabelled : bool, default=False
        Whether rows without a target stay.
    keep_ignored : bool, default=False
        Whether the columns that may group the rows stay in `X`, though listed as ignored: those
        left out on request, and identifiers that several rows share.
    **reading
        `encoding` and the other options of `read_table`.

    Returns
    -------
    Table
        Its `details` hold "ignored" (column: reason), "unlabelled_rows" (a count), "source",
        "conventions" and "guessed_dates". The index of `X` and `y` is that of `read_table`.
    """
    frame = read_table(path, target=target, **reading)
    facts, frame.attrs = frame.attrs, {}
    notes = facts.pop("notes")
    label = str(path) if is_openml(path) else Path(path).name
    assumed = target is None and not (is_openml(path) or label.lower().endswith(".arff"))
    target = frame.columns[-1] if target is None else _find_target(target, frame, label, notes)
    if assumed:
        notes.append(f"No target was named, so the last column, {target!r}, is the target.")
    ignore = find_columns(ignore, frame.columns, label)
    keep = find_columns(keep, frame.columns, label)
    for name in keep:
        if name in ignore or name == target:
            role = "the target" if name == target else "ignored"
            raise InputError(
                f"Column {name!r} is {role} and cannot also be kept or split by. Name it once."
            )

    unlabelled = frame[target].isna()
    if unlabelled.all() and not keep_unlabelled:
        raise InputError(f"Column {target!r} of {label} has no values. Name another target.")
    ignored = {name: "left out on request" for name in ignore if name != target}
    # Row numbers are plainest before any row is dropped.
    ignored |= screen_columns(frame, keep={target, *keep, *ignored})
    names = [name for name in frame.columns if name not in ignored and name != target]
    if not names:
        why = "; ".join(
            f"{name!r} is {why.split(':')[0]}" for name, why in list(ignored.items())[:3]
        )
        fix = f" ({why}). Bring one back with --keep." if why else ". Check its separator."
        raise InputError(f"{label} has no column to learn from besides {target!r}{fix}")
    for name in [*names, target]:
        _refuse_infinity(frame[name], label)
    if keep_ignored:
        stay = {*names, *ignore, *shared_identifiers(ignored)} - {target}
        names = [name for name in frame.columns if name in stay]
    X, y = frame[names], frame[target]
    if unlabelled.any() and not keep_unlabelled:
        X, y = X[~unlabelled], _without_gaps(y)
        notes.append(f"{counted(unlabelled.sum(), 'row')} without a value for {target!r} left out.")
    details = {"ignored": ignored, "unlabelled_rows": int(unlabelled.sum()), "source": label}
    name = label if is_openml(path) else Path(path).stem
    return Table(
        name,
        X,
        y,
        notes=notes,
        details=details | facts,
        **details,  # type: ignore[arg-type]
        guessed_dates=facts["guessed_dates"],
        conventions=Conventions(**facts["conventions"]),
    )


def _find_target(target: str, frame: pd.DataFrame, label: str, notes: list[str]) -> str:
    try:
        return find_column(target, frame.columns, label)
    except InputError as error:
        hints = [note for note in notes if "--encoding" in note or "--sheet" in note]
        if pd.to_numeric(frame.columns, errors="coerce").notna().mean() > 0.5:
            hints.append("If the file has no header, pass --no-header and a name like column_1.")
        raise InputError(" ".join([str(error), *hints])) from None


def _refuse_infinity(column: pd.Series, label: str) -> None:
    if column.dtype.kind == "f" and (infinite := np.isinf(column)).any():
        raise InputError(
            f"Column {column.name!r} of {label} holds infinity in data row "
            f"{infinite.argmax() + 1}. Replace it with a number or a blank."
        )


def _without_gaps(y: pd.Series) -> pd.Series:
    """Drop the gaps, and give labels like 1 back the type that the gaps took from them."""
    y = y.dropna()
    if y.dtype.kind == "f" and (y == y.round()).all() and y.abs().max() < 2**53:
        return y.astype("int64")
    return y.astype(bool) if y.dtype.kind == "b" else y
