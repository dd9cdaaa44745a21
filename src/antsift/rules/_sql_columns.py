"""SQL that reads the cells of a user's own table as `antsift apply` reads those of a file.

A database may hold any column as text or under a type of its own choosing, so every test starts
from the cell's text. One expression serves both SQLite and DuckDB. A translator between dialects
could not write it, since SQLite has no safe cast, no regular expressions and no Unicode case.
"""

import re
import string
from collections.abc import Iterable
from typing import Any

import numpy as np

from antsift.findings import Finding
from antsift.rules._sql import quoted, safe_number, threshold_text
from antsift.rules.expressions import AT_MOST, Condition
from antsift.tables.forms import ColumnForm, Conventions, StoredColumn
from antsift.tables.names import tidy, undefused
from antsift.tables.parsing.labels import TRUTHS, case_bound, label_key, match_labels
from antsift.tables.parsing.missing import MISSING_MARKS

_SPACES = " \t\u00a0"
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_WORDS = [word for word in TRUTHS if word.isalpha()]
_PLAIN_NUMBER = re.compile(r" *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)? *")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]* ?(Z|UTC|[+-][\d:]+)?)?")
_DAY = 86_400
_DAY_DIGITS = ("YYYYMM", "YYYYMMDD")


def _listed(texts: Iterable[str]) -> str:
    return f"({', '.join(map(quoted, sorted(set(texts))))})"


def _numbers(cells: Iterable[str]) -> list[float]:
    return sorted({float(cell) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)})


class SqlColumn:
    """One column of the user's table, as a stored result describes it."""

    def __init__(self, described: dict[str, Any], conventions: Conventions) -> None:
        self.described, self.form = described, ColumnForm(**described.get("form", {}))
        name, header = described["name"], self.form.header
        # A repeated or blank header cell names no one column.
        self.is_named = header is None or undefused(tidy(header)) == name
        self.header: str = header if header and self.is_named else name
        self.sql = quoted(self.header, '"')
        self.text = f"TRIM(CAST({self.sql} AS TEXT), {quoted(_SPACES)})"
        self.declared = conventions.na_values
        self.marks = [cell.strip(_SPACES) for cell in (*self.form.missing, *self.declared)]

    def limit(self) -> Finding | None:
        """Say what the user must convert first, if SQL cannot read the column as it was written."""
        return None

    def unreadable(self) -> str | None:
        """Return a test for cells that `apply` may read and SQL cannot."""
        return None

    def _has_digit(self) -> str:
        strays = [mark for mark in self.marks if re.search(r"\d", mark)]
        known = f" AND {self.text} NOT IN {_listed(strays)}" if strays else ""
        return f"{self.text} GLOB '*[0-9]*'{known}"


class SqlCategories(SqlColumn):
    """Labels, whatever their case, stray spaces or closing full stop."""

    def is_missing(self) -> str:
        marks = {*MISSING_MARKS, *self.marks}.difference(self.described.get("categories", ()))
        test = f"COALESCE({self.text}, '') IN {_listed(marks)}"
        codes = [mark for mark in self.marks if mark not in MISSING_MARKS or mark in self.declared]
        declared = {key for mark in codes for key in _case_keys(mark)}
        declared |= {each for number in _numbers(codes) for each in _typed_forms(repr(number))}
        return f"({test} OR LOWER({self.text}) IN {_listed(declared)})" if declared else test

    def among(self, values: list[Any]) -> str:
        """Return a test that holds for the cells that `apply` takes for one of `values`."""
        labels = [str(value) for value in values]
        categories = self.described.get("categories", ["False", "True"])
        others = [each for each in categories if each not in labels]
        own = self._cells(labels)
        # Where two labels differ only in case, neither may have the other's cells.
        taken = {label_key(cell) for cell in (*self._cells(others), *case_bound(categories))}
        exact = {cell for cell in own if label_key(cell) in taken}
        forms = own | _retyped(own, labels, categories)
        loose = {cell for cell in forms if label_key(cell) not in taken}
        tests = [f"{self.text} IN {_listed(exact)}"] if exact else []
        if loose:
            tests.append(self._loosely_among(loose, own))
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _loosely_among(self, cells: set[str], own: set[str]) -> str:
        """Match `cells` in any case, but no mark for a missing value that is not one's `own`."""
        keys = {key for cell in cells for key in _case_keys(cell)}
        key = f"RTRIM(LOWER({self.text}), '.')"
        if any(" " in each for each in keys):
            key = f"REPLACE(REPLACE({key}, '  ', ' '), '  ', ' ')"
            keys = {each.replace("  ", " ").replace("  ", " ") for each in keys}
        test = f"{key} IN {_listed(keys)}"
        marks = {*MISSING_MARKS, *self.marks} - own
        alike = [mark for mark in marks if _case_keys(mark) & keys]
        return f"({test} AND {self.text} NOT IN {_listed(alike)})" if alike else test

    def _cells(self, labels: list[str]) -> set[str]:
        wanted = set(labels)
        respelt = (cell for cell, label in self.form.spellings.items() if label in wanted)
        return wanted | {cell.strip(_SPACES) for cell in respelt}


def _retyped(cells: set[str], labels: list[str], categories: list[str]) -> set[str]:
    """Return the text that the `cells` of some `labels` have once a database has typed them."""
    matched = match_labels({each for cell in cells for each in _typed_forms(cell)}, categories)
    forms = {cell for cell, label in matched.items() if label in labels}
    # A database may store a yes as a boolean, and the code behind a value label as a float.
    forms |= {str(bool(TRUTHS[key])) for key in map(label_key, cells) if key in _WORDS}
    return forms | {f"{cell}.0" for cell in cells if cell.isdigit() and cell not in labels}


def _typed_forms(cell: str) -> set[str]:
    """Return what a cell may become in a column of booleans or numbers, or be saved as."""
    truth = TRUTHS.get(label_key(cell))
    forms = {word for word, value in TRUTHS.items() if value == truth}
    for number in _numbers([cell, *forms]):
        forms |= {repr(number), repr(number).removesuffix(".0")}
    return forms


def _case_keys(cell: str) -> set[str]:
    """Return what LOWER makes of a cell in its usual cases; SQLite lowers only A to Z."""
    cases = {cell, cell.lower(), cell.upper(), cell.title(), cell.capitalize()}
    ascii_only = {each.translate(_ASCII_LOWER) for each in cases}
    in_full = {"".join(letter.lower()[0] for letter in each) for each in cases}
    return {key.rstrip(".") for key in ascii_only | in_full}


class SqlNumbers(SqlColumn):
    """Numbers, once the `changes` have taken out the file's unit and marks."""

    def __init__(self, described: dict[str, Any], conventions: Conventions) -> None:
        super().__init__(described, conventions)
        form = self.form
        decimal = form.decimal or conventions.decimal or "."
        changes = {form.unit or "": "", ("." if decimal == "," else ","): "", decimal: "."}
        changes |= dict.fromkeys(f"$€£¥₺₹%'’){_SPACES}\u202f", "") | {"(": "-", "−": "-"}
        met = [*form.examples, *form.spellings]
        self.changes = {
            old: new
            for old, new in changes.items()
            if old and old != new and not form.plain
            if old in (form.unit, ",", ".") or any(old in cell for cell in met)
        }

    def limit(self) -> Finding | None:
        for cell in self.form.examples:
            bare = cell
            for old, new in self.changes.items():
                bare = bare.replace(old, new)
            if not _PLAIN_NUMBER.fullmatch(bare):
                return Finding.of("sql_numbers", self.header, example=cell, unit=self.form.unit)
        return None

    def unreadable(self) -> str | None:
        return f"{self._has_digit()} AND {self._number()} IS NULL" if self.limit() else None

    def is_missing(self) -> str:
        return f"{self._value()} IS NULL"

    def compared(self, condition: Condition) -> str:
        return f"{self._value()} {condition.operator} {threshold_text(condition)}"

    def _value(self) -> str:
        value = self._number()
        for code in _numbers(self.marks):
            value = f"NULLIF({value}, {code!r})"
        if self.form.scale == 1:
            return value
        scale = f"CASE WHEN {self.text} LIKE '%!%' ESCAPE '!' THEN 1 ELSE {self.form.scale!r} END"
        return f"ROUND({value} * {scale}, 10)"

    def _number(self) -> str:
        """Return the cell as a number, or NULL."""
        text, cell, typed = f"CAST({self.sql} AS TEXT)", self.sql, ""
        if self.changes:
            for old, new in self.changes.items():
                text = f"REPLACE({text}, {quoted(old)}, {quoted(new)})"
            is_typed = f"LOWER(TYPEOF({self.sql})) NOT IN ('text', 'varchar')"
            cell, typed = text, f"WHEN {is_typed} THEN CAST({self.sql} AS DOUBLE) "
        if (values := StoredColumn(**self.described).quantiles) and set(values) <= {0, 1}:
            typed += f"WHEN LOWER({self.text}) IN ('true', 'yes') THEN 1 "
            typed += f"WHEN LOWER({self.text}) IN ('false', 'no') THEN 0 "
        # DuckDB would cast "nan" too.
        return f"CASE {typed}WHEN {self.text} GLOB '*[0-9]*' THEN{safe_number(cell)} END"


class SqlDates(SqlColumn):
    """Dates as ISO text, which is what both databases make of their date types."""

    def __init__(self, described: dict[str, Any], conventions: Conventions) -> None:
        super().__init__(described, conventions)
        self.text = f"TRIM(CAST({self.sql} AS TEXT))"
        if self.form.date_digits in _DAY_DIGITS:
            self.text = self._digits_as_iso(self.text)
        self.zone = f"LTRIM(SUBSTR({self.text}, 11), 'T :.0123456789')"

    def _digits_as_iso(self, text: str) -> str:
        size = len(self.form.date_digits or "")
        day = f"SUBSTR({text}, 7, 2)" if size == len("YYYYMMDD") else "'01'"
        iso = f"SUBSTR({text}, 1, 4) || '-' || SUBSTR({text}, 5, 2) || '-' || {day}"
        # A column with gaps may be stored as floats.
        fits = f"{text} || '.' GLOB '[12]{'[0-9]' * (size - 1)}.*'"
        code = f"REPLACE({text}, '.0', '') IN {_listed(['', *self.marks])}"
        return f"(CASE WHEN {code} THEN NULL WHEN {fits} THEN {iso} ELSE {text} END)"

    def limit(self) -> Finding | None:
        for cell in () if self.form.date_digits in _DAY_DIGITS else self.form.examples:
            if not _ISO_DATE.fullmatch(cell.strip()):
                return Finding.of("sql_dates", self.header, example=cell)
        return None

    def unreadable(self) -> str:
        return f"{self._has_digit()} AND NOT ({self._is_iso()})"

    def is_missing(self) -> str:
        return f"({self._is_date()}) IS NOT TRUE"

    def compared(self, condition: Condition) -> str:
        moment = np.datetime64(int(condition.value), "us")
        if self.form.time_zone:
            day = moment.astype("datetime64[D]")
            # Half a microsecond keeps a time that equals the threshold clear of rounding.
            seconds = (moment - day) / np.timedelta64(1, "s")
            bound = seconds + (5e-7 if condition.operator == AT_MOST else -5e-7)
            test = f"{self._seconds_since(day)} {condition.operator} {bound:.7f}"
        else:
            # As text, a time sorts after the same time written with fewer zeros.
            day, clock = str(moment).split("T")
            clock = f"{clock}000" if condition.operator == AT_MOST else clock.rstrip("0:.")
            text = f"REPLACE(RTRIM({self.text}, 'Z'), 'T', ' ')"
            test = f"{text} {condition.operator} {quoted(f'{day} {clock}'.strip())}"
        return f"CASE WHEN {self._is_date()} THEN {test} END"

    def _is_iso(self) -> str:
        shape = f"({self.text} LIKE '____-__-__' OR {self.text} LIKE '____-__-_____:__%')"
        # SQL has no table of zones to place a time that lacks its offset.
        zone = self.form.time_zone
        zones = ["Z", *("U+-" if zone else ""), *([""] if zone in (None, "UTC") else [])]
        return f"{shape} AND SUBSTR({self.zone}, 1, 1) IN {_listed(zones)}"

    def _is_date(self) -> str:
        days = [mark[:10] for mark in self.marks if re.match(r"....-..-..", mark)]
        known = f" AND SUBSTR({self.text}, 1, 10) NOT IN {_listed(days)}" if days else ""
        return f"{self.text} LIKE '____-__-__%'{known}"

    def _seconds_since(self, day: np.datetime64) -> str:
        """Return the seconds from a day's start in UTC, which are exact within a day of it."""
        text, zone = self.text, self.zone
        near = " ".join(f"WHEN '{day + shift}' THEN {shift * _DAY}" for shift in (-1, 0, 1))
        far = f"CASE WHEN {text} < '{day}' THEN {-3 * _DAY} ELSE {3 * _DAY} END"
        sign, minutes = f"SUBSTR({zone}, 1, 1)", f"SUBSTR(REPLACE({zone}, ':', '') || '00', 4, 2)"
        offset = f"CAST(SUBSTR({zone}, 1, 3) AS INTEGER) * 3600"
        offset += f" + CAST({sign} || {minutes} AS INTEGER) * 60"
        terms = (
            f"CASE SUBSTR({text}, 1, 10) {near} ELSE {far} END",
            f"+ CAST('0' || SUBSTR({text}, 12, 2) AS INTEGER) * 3600",
            f"+ CAST('0' || SUBSTR({text}, 15, 2) AS INTEGER) * 60",
            f"+ CAST('0' || SUBSTR(REPLACE(SUBSTR({text}, 12), {zone}, ''), 7) AS DOUBLE)",
            f"- CASE WHEN {sign} IN ('+', '-') THEN {offset} ELSE 0 END",
        )
        return "\n        ".join(terms)
