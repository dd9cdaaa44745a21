"""What a plan is asked for: the columns with a special role, the classes and the row weights."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from antsift.checks.missing_codes import without_missing_codes
from antsift.errors import InputError
from antsift.findings import Finding
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.names import counted, find_column, find_columns
from antsift.tables.screening import personal_reason, screen_columns, subject_columns
from antsift.tables.table import Table
from antsift.tables.target import Task, check_magnitudes
from antsift.targets import KINDS, Target, TargetOptions

_MIN_CLASS_ROWS = 5
_LISTS = ("keep", "ignore", "by")
_USES = {
    "group": "the group column: it decides the folds",
    "time": "the time column: it decides the folds",
    "weight": "the weight column: it says how much each row counts",
    "event": "the event column: it is part of the target",
    "exposure": "the exposure column: it scales the prediction",
}
_COMPANIONS = ("event", "exposure")


class PlanOptions(TargetOptions):
    """The options that decide the rows, the candidate columns and the folds.

    With `calendar`, the time column stays a candidate, for its calendar or its trend. The
    `traits` mark the rows of one subject where no column names it.
    """

    task: Task
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    ignore: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)
    by: list[str] = Field(default_factory=list)
    folds: int = 5
    max_rows: int | None = None
    calendar: bool = False
    series: str | None = None
    traits: list[str] = Field(default_factory=list)
    independent_rows: bool = False
    seed: int = 0

    @property
    def subject_columns(self) -> list[str]:
        """The columns whose values mark the rows that never test each other."""
        return [self.group] if self.group else self.traits


def resolve_roles(table: Table, options: PlanOptions) -> PlanOptions:
    """Return `options` with the table's own column names, or refuse roles that cannot work.

    Weights that the file itself declares count, unless others are named or they are ignored.
    """
    known = [*table.X.columns, *table.ignored, str(table.y.name)]
    lists = {key: find_columns(getattr(options, key), known, table.label) for key in _LISTS}
    if not options.weight and table.weight in table.X and table.weight not in lists["ignore"]:
        options = options.model_copy(update={"weight": table.weight})
    roles = {
        role: find_column(name, known, table.label)
        for role in _USES
        if (name := getattr(options, role))
    }
    for role, name in roles.items():
        others = (*lists["keep"], *lists["ignore"], *(roles[r] for r in roles if r != role))
        if role in _COMPANIONS and (name in others or name not in table.X):
            raise InputError(f"Column {name!r} is the --{role}, and can have no other part too.")
        use = "weighs" if role == "weight" else "splits"
        if name in (*lists["keep"], *lists["ignore"]) or name not in table.X:
            raise InputError(
                f"Column {name!r} {use} the rows; it cannot be the target, kept or ignored too."
            )
        if role != "weight" and name == roles.get("weight"):
            raise InputError(f"Column {name!r} cannot both split and weigh the rows. Name it once.")
    for name in set(lists["by"]) - {*table.X}:
        reason = table.ignored.get(name, "the target")
        raise InputError(f"Rows cannot be grouped by {name!r} ({reason}). Name another --by.")
    if time := roles.get("time"):
        check_time(table, time)
    return options.model_copy(update=lists | roles)


def check_time(table: Table, time: str) -> None:
    """Refuse a column that does not put the rows in one order."""
    if is_categorical(table.X[time]) and table.X[time].count():
        raise InputError(
            f"The time column {time!r} holds text such as {table.X[time].dropna().iloc[0]!r}. "
            "Write it as numbers, or as dates like 2024-01-31."
        )
    if time in table.guessed_dates:
        raise InputError(
            f"The dates in {time!r} are ambiguous, and their order matters here. "
            "Pass --date-order day-first or --date-order month-first."
        )


def unused_columns(table: Table, options: PlanOptions) -> dict[str, str]:
    """Return the columns that are not candidates, each with the reason."""
    unused = table.ignored | {
        name: "left out on request" for name in options.ignore if name in table.X
    }
    for role, use in _USES.items():
        name = getattr(options, role)
        if name and not (role == "time" and options.calendar):
            unused[name] = use
    if options.calendar:
        # Taken unasked, a time or a series may have been screened out as an identifier.
        unused.pop(options.time or "", None)
    if options.series not in (*options.ignore, *subject_columns(table.ignored)):
        unused.pop(options.series or "", None)
    if options.series and (why := personal_reason(table.X[options.series])):
        unused[options.series] = why
    return unused


def without_zero_weights(table: Table, options: PlanOptions) -> Table:
    """Return the table as if its rows of weight 0 had never been in the file."""
    if not options.weight:
        return table
    column = table.X[options.weight]
    if is_categorical(column) or column.dtype.kind == "M":
        raise InputError(f"The weight column {options.weight!r} must hold numbers. Name another.")
    weights = as_numbers(column)
    for fault, bad in (("missing", np.isnan(weights)), ("negative", weights < 0)):
        if bad.any():
            raise InputError(
                f"The weight column {options.weight!r} is {fault} in {counted(bad.sum(), 'row')}, "
                f"first in data row {column.index[bad][0] + 1}. Give every row 0 or more."
            )
    if not weights.any():
        raise InputError(f"Every weight in {options.weight!r} is 0. Name another column.")
    return _only(table, options, weights > 0, "of weight 0")


def without_codes(table: Table, options: PlanOptions) -> tuple[Table, list[Finding]]:
    """Blank the far-off codes for missing values, in the target and the candidate columns."""
    spared = {*unused_columns(table, options), options.time or ""}
    table, found = without_missing_codes(table, spared)
    check_magnitudes(table.X.loc[:, ~table.X.columns.isin(spared)], table.label)
    return table, found


def without_unusable_rows(table: Table, options: PlanOptions) -> Table:
    """Return the table without the rows that lack an event's value, or have no exposure."""
    target = KINDS[options.task].read(table.y, table.X, options)
    what = "without a value for" if options.event else "with no exposure in"
    return _only(table, options, target.usable, f"{what} {target.companion!r}")


def _only(table: Table, options: PlanOptions, rows: np.ndarray, others: str) -> Table:
    if rows.all():
        return table
    X = table.X[rows]
    spared = {*options.keep, *table.ignored, *(getattr(options, role) for role in _USES)}
    return replace(
        table,
        X=X,
        y=table.y[rows],
        ignored=table.ignored | screen_columns(X, spared),
        notes=[*table.notes, f"{counted(len(rows) - len(X), 'row')} {others} left out."],
    )


def target_of(table: Table, options: PlanOptions) -> Target:
    """Return the target as models see it, or refuse classes that are too rare to score."""
    target = KINDS[options.task].read(table.y, table.X, options)
    if target.labels:
        counts = pd.Series(np.bincount(target.values), target.labels)
        counts = counts.sort_values(ascending=False, kind="stable")
        if counts.iloc[1] < _MIN_CLASS_ROWS or counts.iloc[0] < options.folds:
            raise InputError(
                f"{table.label} has too few rows of class {str(counts.index[1])!r}: "
                f"{counts.iloc[1]}. Two classes need at least "
                f"{max(_MIN_CLASS_ROWS, options.folds)} rows each."
            )
    return target
