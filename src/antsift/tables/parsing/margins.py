"""Rows that belong to a sheet's layout and not to its data: totals, footers."""

import numpy as np
import pandas as pd

from antsift.tables.formats.context import ReadingContext, WholeFileNeededError
from antsift.tables.forms import TEXT
from antsift.tables.names import match_key
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.tables.parsing.numbers import fullmatch, parse_numbers

_SUMMARY_WORDS = {
    *("total", "totals", "grand total", "subtotal", "sum", "average", "mean", "overall"),
    *("toplam", "genel toplam", "ortalama", "summe", "gesamt", "totale", "totaal", "итого"),
    *("合计", "合計"),
}
#: A pattern for the cells that may name a row of totals.
SUMMARY_CELL = rf"(?i)^[^\pL]*(sub-|grand.*|genel.*)?({'|'.join(sorted(_SUMMARY_WORDS))})[^\pL]*$"
_ROWS_COMPARED = 30
#: The codes of the notes on rows that were left out.
MARGIN_CODES = ("totals_row", "footnote", "repeated_header", "inner_totals")


def drop_margins(cells: pd.DataFrame, context: ReadingContext, is_end: bool = True) -> pd.DataFrame:
    """Return `cells`, a table's first columns, without the rows that are not data."""
    cells = _without_repeated_header(cells, context)
    while is_end and len(cells) > 3 and (code := _closing_row(cells, context)):
        context.note(code, row=int(cells.index[-1]))
        cells = cells.iloc[:-1]
    return _without_inner_totals(cells, context)


def _filled(row: pd.Series) -> pd.Series:
    row = row.str.strip()
    return row[~row.isin(MISSING_MARKS)]


def _numbers(cells: pd.DataFrame, decimal: str) -> np.ndarray:
    flat = pd.Series(cells.to_numpy().ravel(), dtype=TEXT)
    return parse_numbers(flat, decimal).to_numpy().reshape(cells.shape)


def _without_repeated_header(cells: pd.DataFrame, context: ReadingContext) -> pd.DataFrame:
    named = [name for name in cells.columns if not name.startswith("Unnamed: ")]
    repeats = np.full(len(cells), len(named) > 1)
    for name in named:
        if not repeats.any():
            break
        repeats &= (cells[name].str.strip() == name).to_numpy()
    # Columns called 0 and 1 may well hold 0 and 1.
    if not repeats.any() or all(name.isdigit() for name in named):
        return cells
    context.note("repeated_header", rows=int(repeats.sum()), first=int(cells.index[repeats][0]))
    return cells[~repeats]


def _without_inner_totals(cells: pd.DataFrame, context: ReadingContext) -> pd.DataFrame:
    openers = cells.iloc[:, 0].str.lower().str.strip(" :")
    named = openers[fullmatch(openers, "(sub-?|grand )?totals?")]
    # A "total" that recurs may be a kind of operation.
    named = named[(named != "total") | ~named.duplicated(keep=False)]
    if named.empty or len(named) > len(cells) / 3:
        return cells
    rest = cells.loc[named.index].iloc[:, 1:]
    is_word = np.isnan(_numbers(rest, context.likely_decimal))
    is_word &= ~rest.isin(MISSING_MARKS).to_numpy()
    totals = named.index[~is_word.any(axis=1)]
    if len(totals):
        context.note("inner_totals", rows=len(totals), first=int(totals[0]))
    return cells.drop(totals)


def _closing_row(cells: pd.DataFrame, context: ReadingContext) -> str | None:
    """Return the code for what the last row is, unless it is data."""
    last, decimal = _filled(cells.iloc[-1]), context.likely_decimal
    for name, cell in last.items():
        if (
            match_key(cell).rstrip(":") in _SUMMARY_WORDS
            and (cells[name].str.strip() == cell).sum() == 1
        ):
            # "average" may be one row's rating; a summary's word opens a row of numbers.
            others = last.drop(name)
            if name == last.index[0] and parse_numbers(others, decimal).notna().all():
                return "totals_row"
    if len(last) == 1 and last.index[0] == cells.columns[0]:
        remark = last.iloc[0]
        is_remark = (
            remark.startswith(("```", "#", "*")) or len(remark.split()) > 2 or ": " in remark
        )
        # In a narrow table, a text beside a blank may well be a row, unless it is below numbers.
        if is_remark and (
            cells.shape[1] > 2 or remark == "```" or _is_below_numbers(cells, decimal)
        ):
            return "footnote"
    return "totals_row" if _sums_the_rest(cells, last, context) else None


def _is_below_numbers(cells: pd.DataFrame, decimal: str) -> bool:
    return bool(parse_numbers(cells.iloc[-_ROWS_COMPARED:-1, 0], decimal).notna().all())


def _sums_the_rest(cells: pd.DataFrame, last: pd.Series, context: ReadingContext) -> bool:
    decimal = context.likely_decimal
    totals = parse_numbers(last, decimal).dropna()
    names = totals.index[totals != 0]
    if names.empty:
        return False
    # Reading whole columns is only worth it when the row towers over its neighbours.
    nearby = np.abs(np.nan_to_num(_numbers(cells[names].iloc[-_ROWS_COMPARED:-1], decimal)))
    towering = names[totals[names].abs() / 2 > nearby.max(axis=0)]
    if len(towering) < len(names) / 2:
        return False
    if context.is_piece:
        raise WholeFileNeededError
    matches = 0
    for name in towering[:5]:
        above = parse_numbers(cells[name].iloc[:-1], decimal).dropna()
        adds_up = np.isclose(above.sum(), totals[name], rtol=1e-4)
        matches += bool(adds_up and np.count_nonzero(above) >= 5)
    return matches >= min(2, len(names))
