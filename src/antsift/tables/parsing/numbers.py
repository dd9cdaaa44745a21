"""Numbers as different countries write them."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SYMBOL = r"[$€£¥₺₹₩₽%‰]"
_WORD = r"[^\d\s.,]{1,12}|[^\d\s.,]+/[^\d\s.,]+[23]"
# The value of 1,234 depends on which mark is the decimal one.
AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_NOT_FINITE = r"(?i)[+-]?inf(inity)?"


def fullmatch(cells: pd.Series, pattern: str) -> pd.Series:
    """Mark whole matches. pandas 3 is slow at it, and pandas 2 anchors only one alternative."""
    found = pc.match_substring_regex(pa.array(cells, pa.large_string()), f"^(?:{pattern})$")
    return pd.Series(found.fill_null(False).to_numpy(zero_copy_only=False), index=cells.index)


def _pattern(decimal: str) -> str:
    thousands = "[, '’]" if decimal == "." else "[. '’]"
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({thousands}[0-9]{{2,3}})*{thousands}[0-9]{{3}})"
    return rf"[+-]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][+-]?[0-9]+)?"


def bare(cells: pd.Series) -> pd.Series:
    cells = cells.str.normalize("NFKC").str.replace("−", "-").str.strip()
    cells = cells.str.replace(r"^\((.*[.,].*)\)$", r"-\1", regex=True)  # as accountants write
    cells = cells.str.replace(r"^([0-9.,]+)-$", r"-\1", regex=True)
    return cells.str.replace(rf"^(-?){SYMBOL} ?| ?{SYMBOL}$", r"\1", regex=True)


def as_number(cell: str) -> float | None:
    """Return the number in a cell like 02, 2.0 or 2,5; None if it holds anything else."""
    is_number = re.fullmatch(r"[-+]?\d{1,15}(\.\d*|,\d\d?)?([eE][-+]?\d+)?|-?inf", cell.strip())
    return float(cell.replace(",", ".")) if is_number else None


def as_typed(value: object) -> str:
    """Return a value as a person would type it: 2, and not 2.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def split_units(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return the numbers and the units of cells like "5.2 mg" and "$3"; other units are ""."""
    parts = bare(cells).str.extract(rf"^([-+]?\.?[0-9][0-9., '’]*?) ?({_WORD})?$")
    symbols = cells.str.normalize("NFKC").str.extract(f"({SYMBOL})", expand=False)
    units = symbols.where(parts[0].notna()).fillna("") + parts[1].fillna("")
    return parts[0].fillna(cells), units


def unit_key(unit: str) -> str:
    """Return what the spellings of one unit share: "KG" is "kg", and "days" is "day"."""
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()


def decimal_mark(cells: pd.Series) -> str | None:
    """Return the mark that more of `cells` can only be read with; None if they do not tell."""
    cells = bare(cells[cells.str.contains("[.,]", na=False)])
    point, comma = (fullmatch(cells, _pattern(mark)) for mark in ".,")
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return None if lead == 0 else "." if lead > 0 else ","


def with_points(cells: pd.Series) -> pd.Series:
    """Rewrite a column of numbers like 1.234,5 kg as 1234.5 kg; leave any other as it is."""
    written = cells[cells.str.contains(r"\d", na=False)]
    digits, _ = split_units(written)
    fits = fullmatch(digits, _pattern(","))
    # Without a comma, 10.120.200.101 is more likely an address than a sum.
    is_shown = digits.str.contains(",").any() or fullmatch(digits, AMBIGUOUS).any()
    if not (is_shown and fits.mean() >= 0.8):
        return cells
    ungrouped = written[fits].str.replace("([0-9])[. '’\u00a0\u202f]([0-9])", r"\1\2", regex=True)
    return ungrouped.str.replace(",", ".").reindex(cells.index).fillna(cells)


def parse_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Return `cells` as floats, NaN for words. `decimal` decides where both marks would fit."""
    cells = bare(cells)
    plain = cells.where(fullmatch(cells, _NOT_FINITE))
    for mark in ("," if decimal == "." else ".", decimal):
        fits = fullmatch(cells, _pattern(mark))
        digits = cells[fits].str.replace(f"[^0-9eE+{mark}-]", "", regex=True)
        plain[fits] = digits.str.replace(",", ".")
    return plain.astype("float64")
