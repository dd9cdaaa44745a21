"""Deciding what a column holds, and saying so when that was in doubt."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from antsift.errors import InputError
from antsift.tables.formats.context import Column, Columns, ReadingContext
from antsift.tables.forms import FEWEST_ROWS_NAMED, TEXT, StoredColumn, training_form
from antsift.tables.names import match_name, tidy, undefused
from antsift.tables.parsing import dates, numbers
from antsift.tables.parsing.dates import HOURS, USUAL_YEARS
from antsift.tables.parsing.labels import label_key, usual_spellings
from antsift.tables.parsing.missing import (
    MISSING_AMONG_NUMBERS,
    MISSING_MARKS,
    SPREADSHEET_ERRORS,
    DeclaredMissing,
)
from antsift.tables.parsing.quantities import FEW_VALUES, QuantityParser

_MARKS = pa.array(MISSING_MARKS, pa.large_string())
_NO_CELL = pa.scalar(None, pa.large_string())
_MOST_REMEMBERED = 1_000
_MOST_SHAPES = 30
# Codes like A4 and genotypes like 0/1 are labels at a glance.
_HAS_QUANTITY = re.compile(r"(?i)^(?![a-z]+\d{1,3}$|\d[/|]\d$).*\d|^(true|false)$")


class _DistinctCells:
    """A column's different cells, so that everything is worked out once for each."""

    def __init__(self, column: pa.ChunkedArray, declared: DeclaredMissing) -> None:
        encoded = pc.fill_null(column, "").combine_chunks().dictionary_encode()
        self.array = encoded.dictionary
        self.written: list[str] = self.array.to_pylist()
        self.codes = encoded.indices.to_numpy()  # each row's place in `written`
        self.rows = np.bincount(self.codes)  # how many rows have each
        tidied = enumerate(undefused(tidy(cell)) for cell in self.written)
        self._present = {code: cell for code, cell in tidied if cell and cell not in declared}

    def without(self, marks: Collection[str]) -> dict[int, str]:
        """Return the tidied cells by their codes, but for `marks` and declared missing values."""
        return {code: cell for code, cell in self._present.items() if cell not in marks}


@dataclass
class ColumnParser:
    """Types one table's columns, and leaves in `context` how each was written."""

    context: ReadingContext
    declared: DeclaredMissing = field(default_factory=DeclaredMissing)
    keep_na: bool = False

    def parse(
        self, name: str, column: Column, as_text: bool = False, known: StoredColumn | None = None
    ) -> Any:
        """Return a column as an array of numbers, booleans, times or tidy text.

        `known` describes the same column in an earlier table, which settles what is in doubt.
        """
        values = self._values(name, column, as_text, known)
        return self.reviewed(name, column, values, known, as_text)

    def reviewed(
        self,
        name: str,
        column: Column,
        values: Any,
        known: StoredColumn | None,
        as_text: bool = False,
    ) -> Any:
        """Return a column's parsed `values`, after a note on any that are not what they seem."""
        form = self.context.forms[name]
        if errors := [cell for cell in form.get("missing", ()) if cell in SPREADSHEET_ERRORS]:
            count = int(pd.Series(column, dtype=TEXT).isin(errors).sum())
            if count:
                self.context.note("error_cells", name, errors=errors, cells=count, rows=len(values))
        is_open = known.kind == "date" if known else not ("declared" in form or form.get("unit"))
        if is_open and not as_text:
            values = self._as_months(name, values, known)
            values = self._as_digit_dates(name, column, values, known)
        if values.dtype.kind == "M" and known is None:
            self._note_far_dates(name, values)
        return values

    def _as_months(self, name: str, values: Any, known: StoredColumn | None) -> Any:
        months = dates.as_months(values, bool(known)) if values.dtype == np.float64 else None
        if months is None:
            return values
        self.context.forms[name] |= {"plain": False, "examples": ["00.0000"]}
        if known is None:
            self.context.note("read_as_months", name)
        return months

    def _as_digit_dates(
        self, name: str, column: Column, values: Any, known: StoredColumn | None
    ) -> Any:
        is_categorical = isinstance(getattr(column, "dtype", None), pd.CategoricalDtype)
        is_time = bool(self.context.time and match_name(self.context.time, [name]))
        written = _as_whole_numbers(values) if is_time or not is_categorical else None
        if written is None:
            return values
        digits = training_form(known).date_digits
        if not digits or np.isnat(dates.from_digits(written, digits)).all():
            digits = dates.date_digits(written, name, expected=is_time or bool(known))
        if digits is None:
            return values
        times = dates.from_digits(written, digits)
        form = {"date_digits": digits, "plain": False, "examples": ["0" * len(digits)]}
        self.context.forms[name] |= form
        if known is None:
            self.context.note("read_as_dates", name, digits=digits)
        if (strays := np.isnat(times) & ~np.isnan(written)).any():
            codes = np.intersect1d(written[strays], dates.NO_DATE).tolist()
            self._remember_missing(name, list(map(numbers.as_typed, codes)))
            first = int(self.context.rows[strays.argmax()])
            self.context.note(
                "stray_cells", name, kind="dates", first=first, cells=int(strays.sum())
            )
        return times

    def _note_far_dates(self, name: str, values: np.ndarray) -> None:
        years = values.astype("datetime64[Y]").astype(np.int64) + 1970
        is_far = ~np.isnat(values) & ((years < USUAL_YEARS[0]) | (years > USUAL_YEARS[1]))
        if is_far.any():
            days = pd.Series(np.datetime_as_string(values[is_far], "D")).value_counts()
            day = days.index[0] if days.iloc[0] >= FEWEST_ROWS_NAMED else "YYYY-MM-DD"
            first = int(self.context.rows[is_far.argmax()])
            self.context.note("far_dates", name, rows=int(is_far.sum()), first=first, day=day)

    def _values(self, name: str, column: Column, as_text: bool, known: StoredColumn | None) -> Any:
        form = self.context.forms[name]
        if declared := training_form(known).declared:
            form.setdefault("declared", declared)
        is_number = form.get("declared") == "number"
        is_label = "declared" in form and not is_number
        as_text |= is_label and (known is None or known.kind == "text")
        if isinstance(column, pa.ChunkedArray):
            bare = None if as_text else self.bare_numbers({name: column}).get(name)
            return self._cells(name, column, as_text, known) if bare is None else bare
        if column.dtype.kind in "biufmM":
            if not (as_text and is_label):
                return self._typed(name, column)
            column = column.astype("category")
        is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
        if is_categorical:
            # A number that has a value label is its code.
            codes = {label: code for code, label in form.get("spellings", {}).items() if is_number}
            labels = [*(codes.get(c, numbers.as_typed(c)) for c in column.cat.categories), None]
            column = pd.Series(pd.array(labels, dtype=TEXT).take(column.cat.codes))
        cells = pa.chunked_array([pa.array(column.astype(TEXT), pa.large_string())])
        as_declared = known is None and not is_number
        if is_categorical and as_declared:
            # Declared categories are taken at their word.
            spellings = form.get("spellings", {})
            coded = {label for code, label in spellings.items() if code in self.declared}
            missing = [c for c in column.dropna().unique() if c in self.declared or c in coded]
            self._remember_missing(name, missing)
            return column.mask(column.isin(missing)).array
        return self._cells(name, cells, as_text, known, declared_text=as_declared)

    def bare_numbers(self, columns: Columns) -> dict[str, np.ndarray]:
        """Return those of `columns` that are bare numbers. Many at once is the quick way."""
        text = {
            name: cells for name, cells in columns.items() if isinstance(cells, pa.ChunkedArray)
        }
        if not text:
            return {}
        chunks = [chunk for cells in text.values() for chunk in cells.chunks]
        written = pa.chunked_array(chunks, pa.large_string()).combine_chunks()
        digits = pc.ascii_trim_whitespace(written)
        digits = pc.if_else(pc.is_in(digits, _MARKS), _NO_CELL, digits)

        def any_cell(test: Callable[..., Any], pattern: str, wanted: Any) -> np.ndarray:
            if not np.any(wanted):
                return np.zeros(len(text), dtype=bool)
            found = test(digits, pattern).fill_null(False).to_numpy(zero_copy_only=False)
            return wanted & found.reshape(len(text), -1).any(axis=1)

        commas = any_cell(pc.match_substring, ",", self.context.decimal == ",")
        try:
            pointed = pc.replace_substring(digits, ",", ".") if commas.any() else digits
            values = pointed.cast(pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            return {}
        values = values.reshape(len(text), -1)
        missing = np.isnan(values) | self.declared.among(values)
        whole = ((values == np.rint(values)) | missing).all(axis=1)
        # Unless the table shows its decimal point, 1.250 may be a thousand; 007 is a code.
        doubtful = any_cell(pc.match_substring, ".", self.context.decimal != ".")
        like_months = (missing | ((values >= 1) & (values < 13))).all(axis=1)
        doubtful |= any_cell(pc.match_substring_regex, r"^(0\d|\d{16})", whole | like_months)
        values, rows, bare = np.where(missing, np.nan, values), values.shape[1], {}
        for position, (name, lacks) in enumerate(zip(text, missing.any(axis=1), strict=True)):
            if doubtful[position]:
                continue
            bare[name] = _narrowed(values[position]) if whole[position] else values[position]
            if lacks:
                cells = written.slice(position * rows, rows).filter(missing[position])
                self._remember_missing(name, cells.unique().to_pylist())
            if commas[position]:
                self.context.forms[name] |= {"decimal": ",", "plain": False}
                self._remember_shapes(name, digits.slice(position * rows, rows).drop_null())
        return bare

    def _typed(self, name: str, column: pd.Series) -> Any:
        form = self.context.forms[name]
        form["stored_as"] = "typed"
        if column.dtype.kind == "m":
            form |= {"unit": HOURS, "plain": False}
            column = column.dt.total_seconds() / 3600
        elif isinstance(column.dtype, pd.DatetimeTZDtype):
            form["time_zone"] = str(column.dt.tz)
            column = column.dt.tz_convert(None)
        if not isinstance(column.dtype, np.dtype):
            return column.array
        if (missing := self.declared.among(column.to_numpy())).any():
            self._remember_missing(name, sorted(set(map(numbers.as_typed, column[missing]))))
            column = column.mask(missing)
        return column.to_numpy()

    def _cells(
        self,
        name: str,
        column: pa.ChunkedArray,
        as_text: bool,
        known: StoredColumn | None,
        declared_text: bool = False,
    ) -> Any:
        distinct = _DistinctCells(column, self.declared)
        declared = self.context.forms[name].get("declared")
        unmarked = distinct.without(MISSING_MARKS)
        if not as_text and (known or declared or any(map(_HAS_QUANTITY.search, unmarked.values()))):
            parser = QuantityParser(name, self.context, known, declared_text, declared == "number")
            if (values := self._quantities(distinct, unmarked, parser)) is not None:
                return values
            if declared == "number" and unmarked:
                raise InputError.of("not_numbers", name, cells=list(unmarked.values()))
        labels = distinct.without(SPREADSHEET_ERRORS) if declared_text or self.keep_na else unmarked
        if declared != "text":
            labels = self._one_spelling_each(name, labels, distinct.rows)
        return self._labels(name, distinct, labels)

    def _quantities(
        self, distinct: _DistinctCells, cells: dict[int, str], parser: QuantityParser
    ) -> Any:
        """Return the column as numbers, booleans or times; None if its `cells` are labels."""
        found = pd.DataFrame({"cell": pd.Series(cells, dtype=TEXT)})
        first_rows = self.context.rows[np.unique(distinct.codes, return_index=True)[1]]
        found["rows"], found["first"] = distinct.rows[found.index], first_rows[found.index]
        if (values := parser.parse(found)) is None:
            return None
        strays = found.index.difference(values.dropna().index)
        private = {code for code in strays if _is_private(cells[code], distinct.rows[code])}
        values = values.mask(self.declared.among(values.to_numpy()))
        values = values.reindex(range(len(distinct.written)))
        missing = [code for code in np.flatnonzero(values.isna()) if code not in private]
        self._remember_missing(parser.name, [distinct.written[code] for code in missing])
        self._remember_shapes(parser.name, distinct.array.filter(values.notna().to_numpy()))
        return _narrowed(values.array.take(distinct.codes))

    def _labels(self, name: str, distinct: _DistinctCells, labels: dict[int, str]) -> Any:
        written = distinct.written
        self._remember_missing(name, [cell for n, cell in enumerate(written) if n not in labels])
        respelt = [(written[n], label) for n, label in labels.items() if written[n] != label]
        if respelt:
            self.context.forms[name]["spellings"] = dict(respelt[:_MOST_REMEMBERED])
        by_code = pa.array(map(labels.get, range(len(written))), pa.large_string())
        return pd.array(by_code.take(distinct.codes), dtype=TEXT)

    def _remember_missing(self, name: str, cells: list[str]) -> None:
        if cells:
            form = self.context.forms[name]
            form["missing"] = list(dict.fromkeys([*form.get("missing", ()), *cells]))
            del form["missing"][_MOST_REMEMBERED:]

    def _remember_shapes(self, name: str, cells: pa.Array) -> None:
        form = self.context.forms[name]
        if not form.get("plain", True):
            shapes = pc.replace_substring_regex(cells, r"\d+", "0")
            firsts = pc.index_in(shapes.unique()[:_MOST_SHAPES], shapes)
            examples = (_shape(cell, form) for cell in cells.take(firsts).to_pylist())
            form["examples"] = list(dict.fromkeys(examples))

    def _one_spelling_each(
        self, name: str, labels: dict[int, str], rows: np.ndarray
    ) -> dict[int, str]:
        # Where most cells differ they are codes or sentences, in which case may matter.
        if self.context.keep_case or len(labels) > max(FEW_VALUES, rows[list(labels)].sum() / 2):
            return labels
        counts: Counter[str] = Counter()
        for code, label in labels.items():
            counts[label] += rows[code]
        if len(set(map(label_key, counts))) == len(counts):
            return labels
        if usual := usual_spellings(pd.Series(counts)):
            respelt = int(sum(counts[other] for other in usual))
            self.context.note("spellings_joined", name, cells=respelt)
        return {code: usual.get(label, label) for code, label in labels.items()}


def _is_private(stray: str, rows: int) -> bool:
    """Tell whether a word among numbers or dates may be a remark about someone."""
    is_mark = stray.lower() in MISSING_AMONG_NUMBERS or re.fullmatch(r"\d{4}-\d\d-\d\d", stray)
    return rows < FEWEST_ROWS_NAMED and not is_mark


def _shape(cell: str, form: dict[str, Any]) -> str:
    """Return how a cell is written, without its value or any remark after it."""
    if form.get("declared") == "number":
        cell = re.sub(r"[^\W\d]{2,}|[^\W\deE]", "x", cell)
    return re.sub(r"\d", "0", cell)


def _as_whole_numbers(values: Any) -> np.ndarray | None:
    """Return numbers, or text that is all long numbers, as floats; else None."""
    if values.dtype == TEXT:
        cells = pd.Series(values).dropna()
        if cells.empty or not all(
            numbers.fullmatch(c, r"\d{6,14}").all() for c in (cells[:1], cells)
        ):
            return None
        return pd.Series(values).astype("float64").to_numpy()
    return np.asarray(values, dtype=np.float64) if values.dtype.kind in "iuf" else None


def _narrowed(values: Any) -> Any:
    """Return whole numbers and booleans in their own type, unless some are missing."""
    if values.dtype.kind == "b":
        return values if pd.isna(values).any() else np.asarray(values, dtype=bool)
    values = np.asarray(values)
    if values.dtype.kind == "f" and (np.abs(values) < 2**53).all():
        whole = values.astype(np.int64)
        return whole if (whole == values).all() else values
    return values
