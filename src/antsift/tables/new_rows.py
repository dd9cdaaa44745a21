"""New rows, brought into line with the table that a stored result came from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from antsift.errors import InputError
from antsift.findings import Finding
from antsift.tables.forms import (
    FEWEST_ROWS_NAMED,
    TEXT,
    ColumnForm,
    Conventions,
    StoredColumn,
    training_form,
)
from antsift.tables.names import match_names, undefused
from antsift.tables.parsing.dates import HOURS
from antsift.tables.parsing.labels import match_labels
from antsift.tables.parsing.missing import MISSING_MARKS, DeclaredMissing
from antsift.tables.parsing.numbers import as_typed, unit_key, with_points
from antsift.tables.parsing.raw_table import RawTable
from antsift.tables.profile import expects_new_categories
from antsift.tables.reading import open_table

_EMPTY = {"text": TEXT, "number": "float64", "date": "datetime64[us]"}
AS_WRITTEN: dict[str, Any] = {"keep_case": True, "keep_na": True}  # the stored categories decide


def unseen_note(name: str, rows: pd.Series) -> Finding:
    """Describe a column's new labels, given the `rows` of each."""
    named = sorted(rows.index) if rows.min() >= FEWEST_ROWS_NAMED else []
    return Finding.of("unseen_labels", name, labels=named, values=len(rows), rows=int(rows.sum()))


class NewRows:
    """A file of rows for a stored result, whose `conventions` hold where it shows none of its own.

    `rows` has the result's `columns` under their stored names, spellings and scales. They came from
    those of the file's `names` that are in `used`. `notes` say what was assumed or not matched.
    """

    def __init__(
        self,
        path: str | Path | RawTable,
        columns: Sequence[dict[str, Any]],
        conventions: dict[str, Any] | None = None,
        **reading: Any,
    ) -> None:
        needed = [StoredColumn(**column) for column in columns]
        expected = [column.name for column in needed]
        if not isinstance(path, RawTable):
            path = open_table(path, expected, conventions=conventions, **reading | AS_WRITTEN)
        self._file = path
        self.unseen: dict[str, pd.Series] = {}  # the rows of each new label, by column
        self.repointed: set[str] = set()  # copies whose decimal commas became points
        self._context = self._file.context
        self._copies: dict[str, pd.Series] = {}
        self.names, self.notes = list(self._file.columns), self._context.notes
        found = match_names(expected, self.names)
        if missing := [name for name in expected if name not in found]:
            raise self._lacking(missing, set(found.values()), Conventions(**conventions or {}))
        self.used = [found[name] for name in expected]
        matched = {column.name: self.read_as(found[column.name], column) for column in needed}
        self.rows = pd.DataFrame(matched, index=pd.RangeIndex(len(self._context.rows)))
        for name in self.rows.columns[self.rows.isna().all()]:
            if found[name] in self._context.unsaved_formulas:
                raise InputError.of("new_column_unsaved", name)
            self._context.note("new_column_empty", name)

    def read_as(self, name: str, known: StoredColumn) -> pd.Series:
        """Return one of the file's columns in the terms of a stored one."""
        return self._labels(name, known) if known.kind == "text" else self._quantities(name, known)

    def copy_of(self, names: Sequence[str]) -> pd.DataFrame:
        """Return some of the file's columns as it has them, so that 007 stays 007."""
        copies = {name: self._as_written(name) for name in names if name not in self._copies}
        return pd.DataFrame(copies | self._copies, index=self.rows.index)[list(names)]

    def _as_written(self, name: str) -> pd.Series:
        column = self._file.columns[name]
        if not isinstance(column, pa.ChunkedArray):
            return column
        cells = pd.Series(column, dtype=TEXT).str.strip()
        defused = cells.str.startswith("'")
        cells = cells.mask(defused, cells[defused].map(undefused)).mask(cells == "")
        # The predictions beside them have decimal points.
        pointed = with_points(cells) if self._context.likely_decimal == "," else cells
        if pointed is not cells:
            self.repointed.add(name)
        return pointed

    def _lacking(self, missing: list[str], used: set[str], usual: Conventions) -> InputError:
        context = self._context
        spare = [name for name in self.names if name not in used]
        layout = None
        if usual.transpose and not context.transpose:
            layout = "transpose"
        elif context.header and not usual.header:
            layout = "no_header"
        return InputError.of(
            "lacking_columns", *missing, table=context.name, spare=spare, layout=layout
        )

    def _codes(self, name: str) -> dict[str, str]:
        """Return the code behind each value label, if the file has such labels."""
        labelled = isinstance(getattr(self._file.columns[name], "dtype", None), pd.CategoricalDtype)
        spellings = self._file.form(name).spellings if labelled else {}
        return {label: code for code, label in spellings.items()}

    def _labels(self, name: str, known: StoredColumn) -> pd.Series:
        parser = self._file.parser_of(name)
        cells = pd.Series(parser.parse(name, self._file.columns[name], as_text=True))
        if cells.dtype != TEXT:
            cells = cells.map(as_typed, na_action="ignore").astype(TEXT)
        if known.is_free_text:
            return cells.mask(cells.isin(MISSING_MARKS))
        form, codes = training_form(known), self._codes(name)
        distinct, categories = cells.dropna().unique().tolist(), set(known.categories)
        missing = DeclaredMissing(cell for cell in form.missing if cell not in MISSING_MARKS)
        present = [
            cell
            for cell in distinct
            if cell in categories or not (cell in MISSING_MARKS or cell in missing)
        ]
        direct = match_labels(present, categories)
        by_spelling = match_labels(present, form.spellings)
        by_code = match_labels(codes.values(), categories)
        labels = {
            cell: direct[cell]
            or form.spellings.get(by_spelling[cell] or "")
            or by_code.get(codes.get(cell, ""))
            or cell
            for cell in present
        }
        text = cells.map(labels).astype(TEXT)
        unseen = set(labels.values()) - categories
        if unseen and not expects_new_categories(known.profile):
            self.unseen[name] = text[text.isin(unseen)].value_counts()
            self.notes.append(unseen_note(name, self.unseen[name]))
        return text

    def _quantities(self, name: str, known: StoredColumn) -> pd.Series:
        column, parser = self._file.columns[name], self._file.parser_of(name)
        if codes := self._codes(name):
            column = column.astype(TEXT).map(codes).astype(TEXT)
        declared = DeclaredMissing([*parser.declared.values, *training_form(known).missing])
        parser = replace(parser, declared=declared, keep_na=False)
        values = pd.Series(parser.parse(name, column, known=known))
        if values.isna().all():
            return pd.Series(None, index=values.index, dtype=_EMPTY[known.kind])
        if values.dtype.kind not in ("M" if known.kind == "date" else "biuf"):
            cells = [str(cell) for cell in values.dropna().unique()]
            raise InputError.of("wrong_kind", name, kind=known.kind, cells=cells)
        if values.dtype.kind == "f" and np.isinf(values).any():
            raise InputError.of("new_infinity", name)
        form = self._file.form(name)
        is_recast = form.unit or form.time_zone or form.date_digits
        if isinstance(column, pa.ChunkedArray) and not is_recast:
            empty = pc.utf8_trim_whitespace(column.filter(pa.array(values.isna()))).unique()
            if {*empty.to_pylist()} <= {*MISSING_MARKS, None, ""}:
                self._copies[name] = values  # typed, for a format that has types
        if known.kind == "date":
            return self._in_zone(values, name, form, known)
        return self._in_unit(values, name, form, known)

    def _in_unit(
        self, values: pd.Series, name: str, form: ColumnForm, known: StoredColumn
    ) -> pd.Series:
        if known.form is None:
            # With no unit to go by, a workbook's 80% is 0.8, and durations are in days.
            return values / (24 if form.unit == HOURS else form.scale) if form.unit else values
        old, new = known.form.unit or "", form.unit or ""
        if unit_key(old) == unit_key(new):
            return values
        if old and new:
            raise InputError.of("other_unit", name, old=old, new=new)
        factor = 1.0
        if "%" in (old, new) and known.quantiles:
            # A bare number may be the percentage or the fraction; the training values tell which.
            sizes = np.mean(np.abs(known.quantiles)), values.abs().mean()
            other = 100.0 if old else 0.01
            if min(sizes) > 0 and np.log(sizes[0] / sizes[1]) / np.log(other) > 0.5:
                factor = other
        self._context.note("unit_assumed", name, old=old, new=new, factor=factor)
        return values if factor == 1 else (values * factor).round(12)

    def _in_zone(
        self, values: pd.Series, name: str, form: ColumnForm, known: StoredColumn
    ) -> pd.Series:
        old, new = known.form and known.form.time_zone, form.time_zone
        if known.form is None or bool(old) == bool(new):
            return values
        self._context.note("zone_assumed" if old else "zone_dropped", name, zone=old or new)
        if new:
            return values.dt.tz_localize("UTC").dt.tz_convert(new).dt.tz_localize(None)
        winter = np.zeros(len(values), dtype=bool)
        local = values.dt.tz_localize(old, ambiguous=winter, nonexistent="shift_forward")
        return local.dt.tz_convert(None)
