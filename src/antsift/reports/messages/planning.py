"""The roles of columns, the rows used and their folds, in words."""

from typing import Any

from antsift.errors import suggest
from antsift.findings import Finding
from antsift.reports.options import option
from antsift.reports.wording import Wording

_MORE_TIMES = "Name a column with more different times, or drop an option."
_CANNOT_LEARN = (
    "one fold has too few rows, or only one value of the target, to learn from. "
    "Add rows, or split by another column."
)


def _role_taken(finding: Finding, role: str) -> str:
    name = finding.columns[0]
    if role in ("event", "exposure"):
        return f"Column {name!r} is the {option(role)}, and can have no other part too."
    use = "weighs" if role == "weight" else "splits"
    return f"Column {name!r} {use} the rows; it cannot be the target, kept or ignored too."


def _cannot_group_by(finding: Finding, reason: Any) -> str:
    why = Finding.model_validate(reason) if reason else "the target"
    return f"Rows cannot be grouped by {finding.columns[0]!r} ({why}). Name another {option('by')}."


def _conflicting_tasks(_: Finding, options: list[str], task: str) -> str:
    given = " and ".join(option(name, task if name == "task" else None) for name in options)
    return f"{given} are for different kinds of target. Drop one."


def _too_few_groups(finding: Finding, groups: int, folds: int) -> str:
    what = f"groups in {finding.columns[0]!r}" if finding.columns else "different rows"
    return (
        f"There are too few {what}: {groups}, for {folds} folds. "
        f"Lower {option('folds')}, or add rows."
    )


def _too_few_later_rows(finding: Finding, grouped: bool) -> str:
    also = " in groups not met earlier" if grouped else ""
    return (
        f"Too few rows{also}, or too few values of the target, come later in "
        f"{finding.columns[0]!r} to test on. {_MORE_TIMES}"
    )


def _fold_cannot_learn(finding: Finding) -> str:
    if finding.columns:
        return f"Split by {finding.columns[0]!r}, {_CANNOT_LEARN}"
    return f"With duplicates kept together, {_CANNOT_LEARN}"


WORDING: Wording = {
    # Notes on the rows.
    "zero_weights": "{rows:# row} of weight 0 left out.",
    "no_event_value": "{rows:# row} without a value for {column!r} left out.",
    "no_exposure": "{rows:# row} with no exposure in {column!r} left out.",
    "undated": "{rows:# row} without a value for {column!r} left out.",
    "sampled": (
        "The columns were chosen and scored on {drawn:,} of the {rows:,} rows, drawn at random, "
        "and the model learnt from those. {--max-rows} uses more."
    ),
    "few_effective_rows": (
        "The weights in {column!r} are so uneven that the {rows:,} rows are worth about "
        "{effective:,.0f} equal ones. The intervals and q-values allow for that."
    ),
    "rare_class": "Too rare to learn well, with under {rows} rows: class {classes:list}.",
    "reversed_event": (
        "The event is where {column!r} is {marks:list}, since that name is for its absence: "
        "{events:,} of {rows:# row}."
    ),
    "event": (
        "The event is where {column!r} is {marks:list}: {events:,} of {rows:# row}. "
        "The others count as censored. {--positive} names another value."
    ),
    # Roles that cannot work.
    "role_taken": _role_taken,
    "splits_and_weighs": "Column {column!r} cannot both split and weigh the rows. Name it once.",
    "cannot_group_by": _cannot_group_by,
    "time_is_text": (
        "The time column {column!r} holds text such as {example!r}. "
        "Write it as numbers, or as dates like 2024-01-31."
    ),
    "time_is_ambiguous": (
        "The dates in {column!r} are ambiguous, and their order matters here. "
        "Pass {--date-order:day-first} or {--date-order:month-first}."
    ),
    "weights_not_numbers": "The weight column {column!r} must hold numbers. Name another.",
    "bad_weights": (
        "The weight column {column!r} is {fault} in {rows:# row}, first in data row {first}. "
        "Give every row 0 or more."
    ),
    "all_weights_zero": "Every weight in {column!r} is 0. Name another column.",
    "no_candidates": "{table} has no column left to learn from. Leave fewer out.",
    # Options that do not fit together, or do not fit the target.
    "conflicting_tasks": _conflicting_tasks,
    "horizon_without_event": "{--horizon} is for the time to an event. Add {--event}, or drop it.",
    "svm_for_task": "A support vector machine does not learn a {task} target. Drop {--model}.",
    "conditions_without_points": "Only a points score has conditions. Add {--model:points}.",
    "miss_cost_without_classes": (
        "{--miss-cost} is for a target of classes, and this one has none. Drop it."
    ),
    "kernel_without_svm": "Only a support vector machine has a kernel. Add {--model:svm}.",
    "keeps_too_many": (
        "{kept} columns must be kept, but {--max-features} is {most}. Raise it, or keep fewer."
    ),
    "positive_without_classes": (
        "A positive class needs classes. Add {--task:classification}, or drop it."
    ),
    "no_such_class": lambda _, label, classes: (
        f"The target has no class {label!r}. {suggest(label, classes)}"
    ),
    # Too few rows for the folds.
    "class_too_small": (
        "{table} has too few rows of class {label!r}: {rows}. "
        "Two classes need at least {least} rows each."
    ),
    "too_few_dated_rows": "Too few rows have a value for {column!r}. Name another {--time}.",
    "too_few_groups": _too_few_groups,
    "too_few_later_rows": _too_few_later_rows,
    "too_few_later_positives": (
        "Too few rows of class {label!r} come later in {column!r} to test on. " + _MORE_TIMES
    ),
    "fold_cannot_learn": _fold_cannot_learn,
}
