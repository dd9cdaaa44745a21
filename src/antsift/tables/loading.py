"""From a user's file to a `Table`: the target found, and unfit rows and columns left out."""

import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.formats.context import ReadingContext
from antsift.tables.formats.header import sideways
from antsift.tables.formats.openml import is_openml
from antsift.tables.formats.parquet import is_parquet_folder
from antsift.tables.names import (
    counted,
    file_name,
    find_column,
    find_columns,
    listing,
    match_name,
    table_stem,
)
from antsift.tables.parsing.missing import MISSING_MARKS, DeclaredMissing
from antsift.tables.reading import check_path, is_path, is_table_name, open_table
from antsift.tables.screening import free_text_forms, screen_columns, shared_identifiers
from antsift.tables.table import Table


def holds_several(path: str | Path) -> bool:
    """Tell whether `path` is a folder of tables, and not of one table's parts."""
    return Path(path).is_dir() and not is_parquet_folder(Path(path))


def list_tables(path: str | Path) -> dict[str, str]:
    """Return the tables of a file, folder or `openml:ID`, under names fit for files and nodes."""
    if is_openml(path):
        return {file_name(str(path).lower().replace(":", "-")): str(path)}
    path = Path(path)
    check_path(path)
    if not holds_several(path):
        return {file_name(table_stem(path)): str(path)}
    files = [
        file
        for file in sorted(path.glob("*"))
        # Excel and macOS leave lock and metadata files beside the real ones.
        if is_table_name(file) and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise InputError(f"{path} holds no CSV, Excel, Parquet or other table. Name a file.")
    for file in files:
        check_path(file)
    stems = [table_stem(file).casefold() for file in files]
    return {
        file_name(table_stem(file) if stems.count(stem) == 1 else file.name): str(file)
        for file, stem in zip(files, stems, strict=True)
    }


def load_table(
    table: Any,
    target: str | None,
    *,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
    keep_unlabelled: bool = False,
    keep_ignored: bool = False,
    free_text: bool = False,
    text_columns: Collection[str] = (),
    **reading: Any,
) -> Table:
    """Read a table with the options of `open_table`, and split it into features and a target.

    `target` is the last column by default. Columns in `keep` escape the screening. With
    `keep_ignored`, those that may group or order the rows stay in `X` though listed as ignored: the
    ones in `ignore`, shared identifiers and row numbers. With `free_text`, that stays too, and its
    form says so. The index counts the file's rows of data from 0.
    """
    target = None if target is None else str(target)
    file = open_table(table, [] if target is None else [target], **reading)
    context, label, notes = file.context, file.context.name, file.context.notes
    name = match_name(target, file.columns) if target else list(file.columns)[-1]
    kind = getattr(file.columns.get(name or ""), "dtype", None)
    if name and isinstance(kind, pd.CategoricalDtype) and kind.categories.dtype.kind in "biuf":
        # Classes keep their type, so that predictions can be compared with them.
        file.columns[name] = pd.Series(np.asarray(file.columns[name]))
    frame = file.parse(target, text_columns)
    target = _find_target(target, frame, context)
    ignore = find_columns(ignore, frame.columns, label)
    keep = find_columns(keep, frame.columns, label)
    for name in keep:
        if name in ignore or name == target:
            role = "the target" if name == target else "ignored"
            raise InputError(
                f"Column {name!r} is {role} and cannot also be kept or split by. Name it once."
            )

    if target in context.doubtful_na and not keep_unlabelled:
        raise InputError(
            f"In the target {target!r} of {label}, 'NA' may be a class or a missing value. If it "
            f"is a class, pass --keep-na; if not, pass --na-values {shlex.quote(f'{target}=NA')}."
        )

    described = (name for name in frame if context.forms.get(name) or name in file.na_values)
    forms = {name: file.form(name) for name in described}
    worded = free_text_forms(frame.drop(columns=[target, *ignore]), forms) if free_text else {}
    keep += [*file.conventions.declared, *worded]
    unlabelled = frame[target].isna()
    if unlabelled.all() and not keep_unlabelled:
        fix = context.unreadable.get(target, "name another target")
        raise InputError(f"Column {target!r} of {label} has no values: {fix}.")
    weight = None if context.weight in (target, *ignore) else context.weight
    # Row numbers are plainest before any row is dropped.
    ignored = _left_out(frame, target, ignore, keep, weight, context)
    names = set(frame.columns) - {target, *ignored}
    _refuse_infinity(frame, {*names, target}, label)
    if keep_ignored:
        counters = [name for name, why in ignored.items() if why.startswith("row number")]
        names |= {*ignore, *shared_identifiers(ignored), *counters, *filter(None, [weight])}
        names -= {target}
    X, y = frame.loc[:, frame.columns.isin(names)], frame[target]
    if unlabelled.any() and not keep_unlabelled:
        X, y = X[~unlabelled], _without_missing(y)
        declared = file.parser_of(target).declared
        marks = [cell for cell in file.form(target).missing if cell not in declared]
        notes.append(_unlabelled_note(int(unlabelled.sum()), y, marks))
    _note_unused(file.conventions.na_values, context.forms, "", context)
    for name, values in file.na_values.items():
        _note_unused(values, [name], f" of {name!r}", context)

    return Table(
        table_stem(table) if is_path(table) and not is_openml(table) else label,
        X,
        y,
        notes=notes,
        source=label,
        ignored=ignored,
        missing_shares=frame[list(ignored)].isna().mean().to_dict(),
        unlabelled_rows=int(unlabelled.sum()),
        guessed_dates=context.guessed_dates,
        conventions=file.conventions,
        forms={
            name: form for name, form in (forms | worded).items() if name in X or name == target
        },
        weight=weight,
    )


def _left_out(
    frame: pd.DataFrame,
    target: str,
    ignore: list[str],
    keep: list[str],
    weight: str | None,
    context: ReadingContext,
) -> dict[str, str]:
    """Return why each column is not to be learnt from, and refuse a table with none left."""
    ignored = {name: "left out on request" for name in ignore if name != target}
    if weight:
        ignored[weight] = "the row weights that the file declares"
    for name, why in screen_columns(frame, keep={target, *keep, *ignored}).items():
        ignored[name] = f"empty: {context.unreadable[name]}" if name in context.unreadable else why
    if len(ignored) + 1 < frame.shape[1]:
        return ignored
    reasons = "; ".join(f"{n!r} is {why.split(':')[0]}" for n, why in list(ignored.items())[:3])
    fix = f" ({reasons}). Bring one back with --keep" if ignored else ". Check its --sep"
    raise InputError(f"{context.name} has no column to learn from besides {target!r}{fix}.")


def _find_target(target: str | None, frame: pd.DataFrame, context: ReadingContext) -> str:
    label = context.name
    if target is None:
        if context.header_is_data:
            raise InputError(
                f"The header of {label} ({listing(frame.columns)}) looks like data. If the "
                "file has no header, pass --no-header; if it has, name the --target or the "
                "--header-row."
            )
        # These formats put the target last by convention.
        if not (is_openml(label) or ".arff" in label.lower()):
            context.notes.append(
                f"No target was named, so the last column, {frame.columns[-1]!r}, is the target."
            )
        return frame.columns[-1]
    try:
        return find_column(target, frame.columns, label)
    except InputError as error:
        first = frame.iloc[:, 0].dropna()
        if not context.transpose and first.is_unique and match_name(target, map(str, first)):
            raise sideways(label, target) from None
        hints = [note for note in context.notes if re.search("--(encoding|sheet|header-)", note)]
        if context.header_is_data or pd.to_numeric(frame.columns, errors="coerce").notna().all():
            hints.append("If the file has no header, pass --no-header and a name like column_1.")
        if frame.shape[1] == 1:
            hints.append("If it has more than one column, name their separator with --sep.")
        raise InputError(" ".join([str(error), *hints])) from None


def _refuse_infinity(frame: pd.DataFrame, names: set[str], label: str) -> None:
    infinite = np.isinf(frame.select_dtypes(np.floating)).any()
    if name := next((name for name in infinite.index[infinite] if name in names), None):
        raise InputError(
            f"Column {name!r} of {label} holds infinity in data row "
            f"{np.isinf(frame[name]).argmax() + 1}. Replace it, or pass --na-values inf."
        )


def _unlabelled_note(rows: int, y: pd.Series, missing: list[str]) -> str:
    note = f"{counted(rows, 'row')} without a value for {y.name!r} left out."
    words = [cell for cell in missing if cell in MISSING_MARKS and cell[:1].isalpha()]
    if words and y.dtype.kind not in "biuf":
        note += f" If {words[0]!r} is a class, pass --keep-na."
    return note


def _note_unused(
    na_values: list[str], columns: Collection[str], where: str, context: ReadingContext
) -> None:
    met = {cell for name in columns for cell in context.forms[name].get("missing", ())}
    unused = [
        each for each in na_values if not any(cell in DeclaredMissing([each]) for cell in met)
    ]
    # A date may be declared in one spelling and written in another.
    if unused := [each for each in unused if not DeclaredMissing([each]).days]:
        context.notes.append(
            f"No cell{where} is {listing(unused)}, which was declared to be missing."
        )


def _without_missing(y: pd.Series) -> pd.Series:
    """Drop the missing values, and give labels like 1 back the type that those took from them."""
    y = y.dropna()
    if y.dtype.kind == "f" and (y == y.round()).all() and y.abs().max() < 2**53:
        return y.astype("int64")
    return y.astype(bool) if y.dtype.kind == "b" else y
