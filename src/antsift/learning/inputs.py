"""What a model remembers of the columns that it needs, so as to read new rows alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift._utils import frames
from antsift.errors import InputError
from antsift.findings import Finding
from antsift.learning.dataset import Dataset
from antsift.learning.rare import with_rare_pooled
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.forms import TEXT, ColumnForm, StoredColumn
from antsift.tables.names import match_names
from antsift.tables.new_rows import NewRows
from antsift.tables.preprocessing import OTHER_VALUES
from antsift.tables.profile import beyond_range, expects_new_categories, profile_column

#: Columns by name: a DataFrame, or for speed a dict of arrays.
Cells = Any

_MOST_CATEGORIES = 10_000


@dataclass(frozen=True)
class Inputs:
    """Each of the `columns` as a `StoredColumn`'s JSON, and the table's `Conventions`."""

    columns: list[dict[str, Any]] = field(default_factory=list)
    conventions: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, names: Iterable[str]) -> Self:
        # Free text is described as if empty: none of it may be stored.
        X = with_rare_pooled(replace(data, X=data.X[list(names)]))
        for name in {*data.free_text} & {*X}:
            X[name] = pd.Series(None, X.index, TEXT)
        columns = describe_columns(X)
        for each in columns:
            each["form"] = _without_rare_labels(data.schema.form(each["name"]), each).stored()
            each["profile"] = (
                {} if each["name"] in data.free_text else profile_column(X[each["name"]])
            )
        return cls(columns, data.schema.conventions.stored())

    @cached_property
    def _known(self) -> list[tuple[StoredColumn, set[str]]]:
        columns = (StoredColumn(**column) for column in self.columns)
        return [(column, set(column.categories)) for column in columns]

    def read(
        self, rows: Any, optional: Sequence[StoredColumn] = ()
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return `read_cells` as a frame, with the index of `rows` if that is a pandas one."""
        cells, notes = self.read_cells(rows, optional)
        return pd.DataFrame(cells, index_of(rows)), notes

    def read_cells(
        self, rows: Any, optional: Sequence[StoredColumn] = ()
    ) -> tuple[Cells, list[str]]:
        """Return the columns in their training types and spellings, and notes on what was assumed.

        `rows` is a path, a frame of any library, a dict of columns, or one or more dicts of cells.
        Most columns of a frame need no parsing, which would take milliseconds for each.
        The `optional` columns are read too, if they are there.
        """
        given: Any = rows if isinstance(rows, str | Path) else _as_columns(rows)
        cells: dict[str, Any] = {}
        for known, categories in () if isinstance(given, str | Path) else self._known:
            if known.name in given and known.form and not self._is_converted(known.form):
                values = np.asarray(given[known.name], object if known.kind == "text" else None)
                typed = values if known.is_free_text else _if_typed(values, known.kind, categories)
                cells |= {} if typed is None else {known.name: typed}
        unsettled = [column for column in self.columns if column["name"] not in cells]
        if not isinstance(given, str | Path):
            found = match_names([column.name for column in optional], [*map(str, given)])
            optional = [column for column in optional if column.name in found]
        if not unsettled and not optional:
            return cells, []
        new = NewRows(given, unsettled, self.conventions)
        read = {**new.rows, **read_optional(new, optional)}
        cells |= {name: column.to_numpy() for name, column in read.items()}
        return {name: cells[name] for name in self.names} | cells, list(map(str, new.notes))

    def open(
        self, rows: Any, optional: Sequence[StoredColumn] = (), **reading: Any
    ) -> tuple[NewRows, pd.DataFrame]:
        """Return all of a file or frame, and the columns that `read` gives of it."""
        given = rows if isinstance(rows, str | Path) else _as_columns(rows)
        new = NewRows(given, self.columns, self.conventions, **reading)
        return new, new.rows.assign(**read_optional(new, optional))

    @cached_property
    def names(self) -> list[str]:
        return [column["name"] for column in self.columns]

    def _is_converted(self, form: ColumnForm) -> bool:
        has_codes = any(mark.lstrip("+-")[:1].isdigit() for mark in form.missing)
        return bool(has_codes or form.unit or form.time_zone or self.conventions.get("na_values"))

    def unfamiliar(self, typed: Cells, unwatched: str | None) -> dict[str, np.ndarray]:
        """Mark the unseen categories and values out of range, in each column that has any."""
        marks = {}
        for known, categories in self._known:
            if known.is_free_text or expects_new_categories(known.profile):
                continue
            if known.kind == "text":
                places, cells = pd.factorize(typed[known.name])
                marks[known.name] = np.array([*(c not in categories for c in cells), False])[places]
            elif known.quantiles and known.name != unwatched:
                marks[known.name] = beyond_range(as_numbers(typed[known.name]), known.quantiles)
        return {name: marked for name, marked in marks.items() if marked.any()}


def _without_rare_labels(form: ColumnForm, described: dict[str, Any]) -> ColumnForm:
    if described["kind"] != "text":
        return form
    named = set(described["categories"])
    spellings = {cell: label for cell, label in form.spellings.items() if label in named}
    order, code_order = ([x for x in each if x in named] for each in (form.order, form.code_order))
    kept = {"spellings": spellings, "order": order, "code_order": code_order}
    return form.model_copy(update=kept)


def read_optional(new: NewRows, columns: Sequence[StoredColumn]) -> dict[str, pd.Series]:
    """Return those of the columns that the rows have. A fault in one must not cost predictions."""
    found, read = match_names([column.name for column in columns], new.names), {}
    for column in (column for column in columns if column.name in found):
        try:
            read[column.name] = new.read_as(found[column.name], column)
        except InputError:
            new.notes.append(Finding.of("past_unreadable", column.name))
    return read


def index_of(rows: Any) -> pd.Index | None:
    return rows.index if isinstance(rows, pd.DataFrame) else None


def _as_columns(rows: Any) -> Any:
    if isinstance(rows, Mapping | pd.Series):
        rows = dict(rows)
        if all(map(pd.api.types.is_scalar, rows.values())):
            return {name: [cell] for name, cell in rows.items()}
    elif frames.is_frame(rows):
        rows = frames.to_pandas(rows)
    elif not (isinstance(rows, list) and all(isinstance(row, Mapping) for row in rows)):
        raise InputError.of("rows_without_names")
    try:
        frame = pd.DataFrame(rows)
    except ValueError as error:
        raise InputError.of("rows_of_unequal_columns") from error
    if not len(frame):
        raise InputError.of("no_rows_to_predict")
    return frame


def _if_typed(values: np.ndarray, kind: str, categories: set[str]) -> np.ndarray | None:
    """Return a column that is in its training form already; else None."""
    if values.ndim > 1:
        return None
    if values.dtype.kind not in "OU" and kind != "text":
        is_typed = values.dtype.kind in ("M" if kind == "date" else "biuf")
        return values if is_typed and not np.isinf(values).any() else None
    cells = values.astype(object)
    present = cells[~pd.isna(cells)].tolist()
    if kind == "text":
        return cells if all(isinstance(c, str) and c in categories for c in present) else None
    if not present:
        return np.full(len(cells), np.nan).astype("datetime64[us]" if kind == "date" else float)
    if kind == "date" and len(present) == len(cells) and all(map(_is_iso_date, present)):
        with suppress(ValueError):  # the parser will name the impossible date
            return np.array(present, dtype="datetime64[us]")
    return None


def _is_iso_date(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", cell))
    return isinstance(cell, date) and getattr(cell, "tzinfo", None) is None


def describe_columns(X: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each column's name and kind (number, date or text), and a text column's values."""
    described: list[dict[str, Any]] = []
    for name, column in X.items():
        if is_categorical(column):
            counts = column.dropna().astype(TEXT).value_counts()
            commonest = counts.index.drop(OTHER_VALUES, errors="ignore")[:_MOST_CATEGORIES]
            described.append({"name": name, "kind": "text", "categories": sorted(commonest)})
        else:
            described.append(
                {"name": name, "kind": "date" if column.dtype.kind == "M" else "number"}
            )
    return described
