"""A column's distinct cells as booleans, dates, hours or numbers, if that is what they are."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.tables.formats.context import ReadingContext
from antsift.tables.forms import FEWEST_ROWS_NAMED, StoredColumn, training_form
from antsift.tables.parsing import dates, numbers
from antsift.tables.parsing.labels import TRUTHS
from antsift.tables.parsing.missing import MISSING_AMONG_NUMBERS
from antsift.tables.parsing.numbers import fullmatch

FEW_VALUES = 20
_FEW_UNITS = 4


@dataclass
class QuantityParser:
    """Reads one column's distinct cells. `known` is that column in a result's training table.

    Cells that the file declares to be text stay so, unless they are dates or varied fractions.
    Notes are stored and shared, so they point to a row and never quote its cell.
    """

    name: str
    context: ReadingContext
    known: StoredColumn | None = None
    declared_text: bool = False
    declared_number: bool = False

    def parse(self, found: pd.DataFrame) -> pd.Series | None:
        """Return the value of each "cell" of `found`, or None if they are labels.

        `found` also has each cell's number of "rows", and the "first" of them.
        """
        found = found[~found["cell"].str.lower().isin(MISSING_AMONG_NUMBERS)]
        cells = found["cell"]
        if cells.empty:
            return None
        if self.declared_number:
            return self._numbers(found)
        if _share(found, dates.looks_like_date(cells)) >= (0.5 if self.known else 0.8):
            return self._dates(found)
        if self.declared_text and not (
            len(cells) > max(FEW_VALUES, found["rows"].sum() / 2)
            and fullmatch(cells, r"-?\d+[.,]\d+").mean() > 0.5
        ):
            return None
        if cells.str.lower().isin(["true", "false"]).all():
            return (cells.str.lower() == "true").astype("boolean")
        hours = dates.parse_hours(cells, expected=training_form(self.known).unit == dates.HOURS)
        if _share(found, hours.notna()) >= 0.8:
            self.context.forms[self.name] |= {"unit": dates.HOURS, "plain": False}
            if self.known is None:
                self._note("read_as_hours")
            self._note_strays(found[hours.isna()], "times")
            return hours
        return None if self.known is None and self._are_codes(found) else self._numbers(found)

    def _note(self, code: str, /, **values: Any) -> None:
        self.context.note(code, self.name, **values)

    def _are_codes(self, found: pd.DataFrame) -> bool:
        """Tell whether a number would lose these cells' leading zeros or last digits."""
        cells = found["cell"]
        # 01.21 and 12.20 may be months, whose order is not that of decimals.
        are_months = fullmatch(cells, r"(0[1-9]|1[0-2])\.\d\d").all()
        digits = cells if are_months else cells[fullmatch(cells, r"[0-9]+")]
        if len(digits) < fullmatch(cells, r"[-+]?[\d.,]+").sum():
            return False
        padded = digits[digits.str.match("0.")]
        if len(padded) and (are_months or len(cells) > FEW_VALUES):
            self._note("leading_zeros", first=int(found["first"][padded.index[0]]))
        return len(padded) > 0 or bool((digits.astype("float64") >= 2**53).any())

    def _numbers(self, found: pd.DataFrame) -> pd.Series | None:
        digits, units = self._without_units(found)
        if digits is None:
            return None
        values, mark, doubt = self._with_decimal_mark(digits)
        form = self.context.forms[self.name]
        # In a workbook, 0.5 beside cells shown as percentages is 50%.
        values = values.where(units != "", values * form.get("scale", 1.0))
        if self.known:
            values = values.fillna(found["cell"].str.lower().map(TRUTHS).astype("float64"))
        if not self._mostly_numbers(found, values):
            return None
        unit = next(iter(units[(units != "") & values.notna()]), None)
        plain = fullmatch(found["cell"][values.notna()], r"[-+]?\d*\.?\d*([eE][-+]?\d+)?").all()
        form |= {"unit": unit, "decimal": mark, "plain": bool(plain) and mark == "."}
        if unit and self.known is None and any(map(str.isalpha, unit)):
            self._note("unit_dropped", unit=unit)
        if doubt is not None:
            written = "," if "," in found["cell"][doubt] else "."
            self._note(
                "doubtful_decimal", first=int(found["first"][doubt]), written=written, mark=mark
            )
        return values

    def _without_units(self, found: pd.DataFrame) -> tuple[pd.Series | None, pd.Series]:
        """Return the cells less their one unit, and who had it; None if they mix units."""
        cells = found["cell"]
        digits, units = numbers.split_units(cells)
        worded = (units != "") & ~fullmatch(units, numbers.SYMBOL)
        if self.declared_number and worded.any():
            remarked = found[worded]
            self._note(
                "remarks_passed_over", rows=int(remarked["rows"].sum()), first=_first_row(remarked)
            )
            units, worded = units.mask(worded, ""), worded & False
        # A few values such as 3G, 4G and 5G are labels, and a rare "12 approx" is a slip.
        measured = worded.mean() > 0.5 and bool(self.known or len(cells) > FEW_VALUES)
        spaced = worded.mean() > 0.5 and cells[worded].str.contains(" ").all()
        expected = training_form(self.known).unit
        counted_units = units if measured or spaced or expected else units.mask(worded, "")
        keys = counted_units[counted_units != ""].map(numbers.unit_key)
        rows = found["rows"].groupby(keys).sum().sort_values(ascending=False, kind="stable")
        if len(rows) > 1 and (self.known or rows.iloc[0] < 0.9 * rows.sum()):
            shown = units[keys.drop_duplicates().index].tolist()
            if self.known:
                raise InputError.of("new_rows_mix_units", self.name, units=shown)
            if len(rows) <= _FEW_UNITS or spaced or not worded.any():
                # Many or rare words after numbers may be the streets of addresses.
                are_common = len(rows) <= _FEW_UNITS and rows.min() >= FEWEST_ROWS_NAMED
                named = shown if are_common or not worded.any() else []
                self._note("mixed_units", units=named, worded=bool(worded.any()))
            return None, units
        main = keys.reindex(cells.index).isin(rows.index[:1])
        if not (measured or expected):
            main &= ~worded
        return digits.where(main | (units == "")), units.where(main, "")

    def _with_decimal_mark(self, digits: pd.Series) -> tuple[pd.Series, str, int | None]:
        """Return the numbers, the mark that they were read with, and a cell that is in doubt."""
        shown = numbers.decimal_mark(digits) or self.context.decimal
        mark = shown or self.context.likely_decimal
        values = numbers.parse_numbers(digits, mark)
        unsure = digits.index[fullmatch(numbers.bare(digits), numbers.AMBIGUOUS) & (not shown)]
        if len(unsure) and self.known and self.known.quantiles:
            low, *_, high = self.known.quantiles
            other = "," if mark == "." else "."
            otherwise = numbers.parse_numbers(digits, other)
            fits = [each[unsure].between(low, high).mean() for each in (values, otherwise)]
            if fits[1] > fits[0]:
                return otherwise, other, unsure[0]
            if fits[0] > fits[1]:
                return values, mark, None
        return values, mark, next(iter(unsure), None)

    def _mostly_numbers(self, found: pd.DataFrame, values: pd.Series) -> bool:
        words = found[values.isna()]
        strays, total = words["rows"].sum(), found["rows"].sum()
        # "more" beside 1, 2 and 3 is an answer; beside many different numbers it is a slip.
        if self.declared_number:
            are_slips = strays < total or bool(self.known)
        elif self.known:
            are_slips = strays <= max(2, total / 2)
        elif values.nunique() > FEW_VALUES:
            are_slips = strays <= 0.2 * total or len(words) <= 3
        else:
            are_slips = strays <= max(2, 0.02 * total) and strays < total / 2
        if are_slips:
            self._note_strays(words, "numbers")
        elif strays <= total / 2 or values.nunique() > FEW_VALUES:
            self._note("numbers_and_words", first=_first_row(words))
        return bool(are_slips)

    def _dates(self, found: pd.DataFrame) -> pd.Series | None:
        cells, known = found["cell"], self.known
        shown = dates.shown_order(cells, self.name) or self.context.date_order
        earlier = training_form(known).date_order or self.context.usual.date_order
        order = shown or earlier or "day-first"
        last_year = None if known is None else dates.century_around(known.quantiles)
        written_out, years = dates.with_centuries(cells, last_year)
        values = dates.parse_dates(written_out, order)
        if _share(found, values.notna()) < (0.5 if known else 0.8):
            return None

        form = self.context.forms[self.name]
        form["plain"] = bool(cells[values.notna()].str.match(r"\d{4}-\d\d-\d\d").all())
        form["time_zone"] = "UTC" if cells.str.contains(dates.UTC_OFFSET).any() else None
        if len(unsure := dates.needing_order(cells)):
            form["date_order"] = order
        if len(unsure) and not shown:
            self.context.guessed_dates.append(self.name)
            first = int(found["first"][unsure.index[0]])
            self._note("ambiguous_dates", first=first, order=order, as_trained=bool(earlier))
        if ((years - date.today().year).abs() > 10).any():
            self._note("century_assumed", first=int(years.min()), last=int(years.max()))
        self._note_strays(found[values.isna()], "dates")
        return values

    def _note_strays(self, words: pd.DataFrame, kind: str) -> None:
        if cells := int(words["rows"].sum()):
            self._note("stray_cells", kind=kind, first=_first_row(words), cells=cells)


def _first_row(found: pd.DataFrame) -> int:
    return int(found["first"].iloc[0])


def _share(found: pd.DataFrame, marked: pd.Series) -> float:
    return found["rows"][marked].sum() / found["rows"].sum()
