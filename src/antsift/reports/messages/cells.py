"""How a column's cells were read, in a training table or in new rows."""

from difflib import get_close_matches

from antsift.findings import Finding
from antsift.reports.messages.left_out import UNSAVED
from antsift.reports.options import option
from antsift.reports.wording import Wording, fill
from antsift.tables.names import counted, listing

_IF_QUANTITY = "If it is a quantity, pass {--number}."


def _declared_twice(finding: Finding, kinds: list[str]) -> str:
    return f"Column {finding.columns[0]!r} cannot be {' and '.join(map(option, kinds))}. Drop one."


def _doubtful_decimal(finding: Finding, first: int, written: str, mark: str) -> str:
    return (
        f"In {finding.columns[0]!r}, a number like 1{written}234, as in row {first}, was read as "
        f"{'1.234' if mark == written else '1234'}. "
        f"If that is wrong, name the {option('decimal')} mark."
    )


def _mixed_units(finding: Finding, units: list[str], worded: bool) -> str:
    named = f" ({listing(units, 4)})" if units else ""
    remarks = f" If those are remarks, pass {option('number')}." if worded else ""
    return (
        f"{finding.columns[0]!r} mixes units{named}, so it is not one quantity and was read as "
        f"text. To use it as a number, convert it to one unit.{remarks}"
    )


def _ambiguous_dates(finding: Finding, first: int, order: str, as_trained: bool) -> str:
    other = "month" if order == "day-first" else "day"
    why = ", as in the training table" if as_trained else ""
    return (
        f"The dates in {finding.columns[0]!r} are ambiguous: the one in row {first} was read "
        f"{order.replace('-', ' ')}{why}. "
        f"If the {other} comes first, pass {option('date_order', f'{other}-first')}."
    )


def _lacking_columns(finding: Finding, table: str, spare: list[str], layout: str | None) -> str:
    missing, by_folded = finding.columns, {name.casefold(): name for name in spare}
    if layout == "transpose":
        fix = fill("If it is laid out like the training table, pass {--transpose}.")
    elif layout == "no_header":
        fix = fill("If it has no header, like the training table, pass {--no-header}.")
    elif near := get_close_matches(missing[0].casefold(), by_folded, n=1):
        fix = f"Is it {by_folded[near[0]]!r}?"
    else:
        fix = "Add what is missing."
    return (
        f"{table} lacks {counted(len(missing), 'column')} that the result needs: "
        f"{listing(missing, 8)}. {fix}"
    )


def _unseen_labels(finding: Finding, labels: list[str], values: int, rows: int) -> str:
    what = listing(labels) if labels else counted(values, "value")
    return (
        f"{finding.columns[0]!r} has {what} in {counted(rows, 'row')}, which the result has not "
        "seen, or too seldom to name; they count as none of the known categories."
    )


def _unit_assumed(finding: Finding, old: str, new: str, factor: float) -> str:
    had, has = (f"the unit {unit!r}" if unit else "no unit" for unit in (old, new))
    return (
        f"{finding.columns[0]!r} has {has} here, but had {had} in the training table, so "
        f"{_with_unit(1, new)} was read as {_with_unit(factor, old)}. "
        "If that is wrong, write it as it was there."
    )


def _with_unit(value: float, unit: str) -> str:
    return f"{value:g}{unit}" if unit in ("", "%") else f"{value:g} {unit}"


_ANY_TABLE: Wording = {
    "declared_twice": _declared_twice,
    "error_cells": (
        "{column!r} has an error, {errors:list}, in {cells:,} of {rows:# row}; "
        "those cells count as missing."
    ),
    "stray_cells": (
        "{column!r} holds {kind}, but row {first} has something else; "
        "{cells:# such cell} counted as missing."
    ),
    "na_label": (
        "In {column!r}, 'NA' was read as a label like the others. "
        "If it means missing, pass {--na-values:{column}=NA}."
    ),
    "spellings_joined": (
        "In {column!r}, labels that differ only in letter case or a full stop were read as one, "
        "which changed {cells:# cell}. {--keep-case} keeps them apart."
    ),
    "partly_labelled": (
        "Only some values of {column!r} have labels, as in row {first}, so the values were kept. "
        "If such a value stands for a missing one, name it with {--na-values}."
    ),
    "not_numbers": (
        "Column {column!r} holds no numbers of one kind, but {cells:list}. "
        "Mend it, or drop {--number}."
    ),
    "leading_zeros": (
        "{column!r} has leading zeros, as in row {first}, so it was read as codes. " + _IF_QUANTITY
    ),
    "numbers_and_words": (
        "{column!r} mixes numbers with words, as in row {first}, so it was read as categories. "
        "If it is a quantity, pass {--number}, or name those cells with {--na-values}."
    ),
    "remarks_passed_over": (
        "In {column!r}, what follows a number was passed over in {rows:# row}, first row {first}."
    ),
    "doubtful_decimal": _doubtful_decimal,
    "unit_dropped": "{column!r} was read as numbers, without the unit {unit!r}.",
    "mixed_units": _mixed_units,
    "read_as_hours": "{column!r} was read as hours, so that 1:30 is 1.5.",
    "read_as_months": "{column!r} was read as months, written MM.YYYY. " + _IF_QUANTITY,
    "read_as_dates": "{column!r} was read as dates, written {digits}. " + _IF_QUANTITY,
    "ambiguous_dates": _ambiguous_dates,
    "two_date_orders": (
        "Column {column!r} has dates in two orders, {cells[0]!r} and {cells[1]!r}. "
        "Write them all one way, best as 2024-01-31."
    ),
    "century_assumed": (
        "The years in {column!r} have two digits, so their century was assumed: {first} to {last}. "
        "If that is wrong, save them with four."
    ),
    "far_dates": (
        "{column!r} has a far-off date in {rows:# row}, first row {first}. "
        "If it stands for no date, pass {--na-values:{day}}."
    ),
}
_NEW_ROWS: Wording = {
    "lacking_columns": _lacking_columns,
    "new_column_empty": (
        "{column!r} has no values, so these predictions are less sure than reported."
    ),
    "new_column_unsaved": "Column {column!r} has no values: " + UNSAVED + ".",
    "unseen_labels": _unseen_labels,
    "wrong_kind": (
        "Column {column!r} should hold {kind}s, but has {cells:list}. "
        "Write it as in the training table."
    ),
    "new_infinity": "Column {column!r} holds infinity. Replace it, or pass {--na-values:inf}.",
    "new_rows_mix_units": "Column {column!r} mixes units: {units:list4}. Convert it to one.",
    "other_unit": (
        "Column {column!r} is in {new!r} here, but was in {old!r} in the training table. "
        "Convert it to {old!r}."
    ),
    "unit_assumed": _unit_assumed,
    "zone_assumed": (
        "The times in {column!r} have no zone here, so they were taken to be in {zone}, as in the "
        "training table."
    ),
    "zone_dropped": (
        "The times in {column!r} have a zone here but had none in the training table, so they were "
        "read as clocks show them in {zone}."
    ),
}
WORDING = _ANY_TABLE | _NEW_ROWS
