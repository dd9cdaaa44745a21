"""Finding a table's target, and tables from which nothing can be learnt."""

from typing import Any

from antsift.errors import suggest
from antsift.findings import Finding
from antsift.reports.messages.left_out import UNSAVED, reason_kind
from antsift.reports.options import option
from antsift.reports.wording import Wording, fill
from antsift.tables.names import counted, listing

_TARGET = "The target {column!r} of {table} "
_TOO_LARGE = (
    "holds numbers beyond {limit:g}, too large to compute with. Correct them, or write the column "
    "in larger units or as a logarithm."
)
_NAME_ONCE = " and cannot also be kept or split by. Name it once."


def _unknown_column(_: Finding, table: str, wanted: str, choices: list[str]) -> str:
    return f"{table} has no column {wanted!r}. {suggest(wanted, choices)}"


def _unknown_target(finding: Finding, hints: list[dict[str, Any]], **facts: Any) -> str:
    return " ".join([_unknown_column(finding, **facts), *(str(Finding(**hint)) for hint in hints)])


def _only_the_target(finding: Finding, table: str, reasons: list[dict[str, Any]]) -> str:
    start = f"{table} has no column to learn from besides {finding.columns[0]!r}"
    if not reasons:
        return f"{start}. Check its {option('sep')}."
    kinds = "; ".join(_is_kind(Finding(**reason)) for reason in reasons[:3])
    return f"{start} ({kinds}). Bring one back with {option('keep')}."


def _is_kind(reason: Finding) -> str:
    kind = reason if reason.code == "ignored" else reason_kind(reason)
    return f"{reason.columns[0]!r} is {kind}"


def _unlabelled_rows(finding: Finding, rows: int, possible_class: str | None) -> str:
    note = f"{counted(rows, 'row')} without a value for {finding.columns[0]!r} left out."
    if possible_class:
        return f"{note} If {possible_class!r} is a class, pass {option('keep_na')}."
    return note


def _unused_na_values(finding: Finding, unused: list[str]) -> str:
    where = f" of {finding.columns[0]!r}" if finding.columns else ""
    return f"No cell{where} is {listing(unused)}, which was declared to be missing."


def _target_too_varied(finding: Finding, is_text: bool, **facts: Any) -> str:
    fault = "has {classes:,} different values in {rows:,} rows: too many to be classes. "
    fix = "Name another column." if is_text else "Use {--task:regression}."
    return fill(_TARGET + fault + fix, column=finding.columns[0], **facts)


WORDING: Wording = {
    "unknown_column": _unknown_column,
    "unknown_target": _unknown_target,
    "may_lack_header": "If the file has no header, pass {--no-header} and a name like column_1.",
    "may_need_separator": "If it has more than one column, name their separator with {--sep}.",
    "header_is_data": (
        "The header of {table} ({columns:list}) looks like data. If the file has no header, pass "
        "{--no-header}; if it has, name the {--target} or the {--header-row}."
    ),
    "last_column_is_target": "No target was named, so the last column, {column!r}, is the target.",
    "target_and_kept": "Column {column!r} is the target" + _NAME_ONCE,
    "ignored_and_kept": "Column {column!r} is ignored" + _NAME_ONCE,
    "only_the_target": _only_the_target,
    "unlabelled_rows": _unlabelled_rows,
    "unused_na_values": _unused_na_values,
    "infinite_cell": (
        "Column {column!r} of {table} holds infinity in data row {row}. "
        "Replace it, or pass {--na-values:inf}."
    ),
    "column_too_large": "Column {column!r} of {table} " + _TOO_LARGE,
    "too_few_labelled": (
        "{table} has too few rows: {rows:# row} with a target, where at least {needed} are needed."
    ),
    "target_na_in_doubt": (
        "In the target {column!r} of {table}, 'NA' may be a class or a missing value. If it is a "
        "class, pass {--keep-na}; if not, pass {--na-values:{column}=NA}."
    ),
    "target_empty": "Column {column!r} of {table} has no values: name another target.",
    "target_unsaved": "Column {column!r} of {table} has no values: " + UNSAVED + ".",
    "target_one_class": (
        _TARGET + "has only one class, {labels:list}, so there is nothing to predict. "
        "Name another column."
    ),
    "target_is_time": _TARGET + "holds dates or durations. Turn it into a number of days.",
    "target_is_text": (
        _TARGET + "holds text such as {cells:list}, and regression needs numbers. "
        "Leave {--task} out, or name another column."
    ),
    "target_too_large": _TARGET + _TOO_LARGE,
    "target_too_small": (
        _TARGET + "varies by under {limit:g}, too little to compute with. "
        "Write it in smaller units, or as a logarithm."
    ),
    "target_too_varied": _target_too_varied,
}
