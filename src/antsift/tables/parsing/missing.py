"""The ways in which a missing value is written."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from antsift.tables.names import match_name
from antsift.tables.parsing.labels import label_key
from antsift.tables.parsing.numbers import as_number

SPREADSHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
)
MISSING_MARKS = (
    *("", "?", "NA", "N/A", "n/a", "N/a", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>"),
    *("NULL", "null", "Null", r"\N", *SPREADSHEET_ERRORS),
)
# Among numbers or dates these are missing too, in any letter case; among words they may be answers.
MISSING_AMONG_NUMBERS = ("-", "--", "–", "—", ".", "na", "none")


def declarations(na_values: Any) -> list[str]:
    """Return a value, a list, or a dict of columns' values, as VALUE and COLUMN=VALUE."""
    if isinstance(na_values, Mapping):
        return [f"{name}={each}" for name in na_values for each in declarations(na_values[name])]
    if isinstance(na_values, Iterable) and not isinstance(na_values, str):
        return [each for item in na_values for each in declarations(item)]
    return [str(na_values)]


def split_declaration(text: str, columns: Collection[str]) -> tuple[str | None, str]:
    """Return the column that COLUMN=VALUE names, if any, and the value. Either may hold a "="."""
    for sign in reversed(list(re.finditer("=", text))):
        if column := match_name(text[: sign.start()], columns):
            return column, text[sign.end() :].strip()
    return None, text


class DeclaredMissing:
    """Values that were declared to be missing, however a file spells them: -999 is also -999.0."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values = list(values)
        self._keys = {label_key(value) or value for value in self.values}
        self.numbers = [number for number in map(as_number, self.values) if number is not None]
        days = (re.match(r"\d{4}-(0[1-9]|1[0-2])-([0-2]\d|3[01])", value) for value in self.values)
        self.days = [day[0] for day in days if day]

    def __contains__(self, cell: str) -> bool:
        return bool(self.values) and (
            (label_key(cell) or cell) in self._keys or as_number(cell) in self.numbers
        )

    def among(self, values: np.ndarray) -> np.ndarray:
        """Mark the declared ones in an array of numbers or of dates."""
        if values.dtype.kind == "M" and self.days:
            return np.isin(np.datetime_as_string(values, "D"), self.days)
        if values.dtype.kind in "iuf" and self.numbers:
            kind = values.dtype if values.dtype.kind == "f" else np.float64
            return np.isin(values, np.array(self.numbers, dtype=kind))
        return np.zeros(values.shape, dtype=bool)
