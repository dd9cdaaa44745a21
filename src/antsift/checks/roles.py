"""What a plan is asked for: the columns with a special role, the classes and the row weights."""

from dataclasses import replace
from typing import ClassVar, TypeVar

import numpy as np
from pydantic import Field

from antsift.checks.missing_codes import without_missing_codes
from antsift.errors import InputError
from antsift.findings import Finding
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.names import find_column, find_columns
from antsift.tables.screening import personal_reason, screen_columns, subject_columns
from antsift.tables.table import Table
from antsift.tables.target import Task, check_magnitudes
from antsift.targets import KINDS, Target, TargetOptions

_MIN_CLASS_ROWS = 5
_LISTS = ("keep", "ignore", "by")
_ROLES = ("group", "time", "weight", "event", "exposure")
_COMPANIONS = ("event", "exposure")


class RoleOptions(TargetOptions):
    """What users can say of a table's rows, and of the columns that have a role."""

    ignore: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)
    group: str | None = None
    time: str | None = None
    independent_rows: bool = False
    weight: str | None = None
    by: list[str] = Field(default_factory=list)
    folds: int = Field(default=5, ge=2)
    max_rows: int | None = Field(default=None, ge=100)

    #: Whether the time column may also be selected, for its calendar or its trend.
    time_is_candidate: ClassVar[bool] = False


Options = TypeVar("Options", bound=RoleOptions)


class PlanOptions(RoleOptions):
    """All that decides the rows, the candidate columns and the folds."""

    task: Task
    seed: int = 0
    #: The group column, if its groups are series that all run through the times.
    series: str | None = None
    #: The columns that together mark the rows of one subject, where no column names it.
    traits: list[str] = Field(default_factory=list)

    @property
    def subject_columns(self) -> list[str]:
        """The columns whose values mark the rows that never test each other."""
        return [self.group] if self.group else self.traits


def resolve_roles(table: Table, options: Options) -> Options:
    """Return `options` with the table's own column names, or refuse roles that cannot work.

    Weights that the file itself declares count, unless others are named or they are ignored.
    """
    known = [*table.X.columns, *table.ignored, str(table.y.name)]
    lists = {key: find_columns(getattr(options, key), known, table.label) for key in _LISTS}
    if not options.weight and table.weight in table.X and table.weight not in lists["ignore"]:
        options = options.model_copy(update={"weight": table.weight})
    roles = {
        role: find_column(name, known, table.label)
        for role in _ROLES
        if (name := getattr(options, role))
    }
    for role, name in roles.items():
        is_taken = name in (*lists["keep"], *lists["ignore"]) or name not in table.X
        others = [roles[other] for other in roles if other != role]
        if is_taken or (role in _COMPANIONS and name in others):
            raise InputError.of("role_taken", name, role=role)
        if role != "weight" and name == roles.get("weight"):
            raise InputError.of("splits_and_weighs", name)
    for name in set(lists["by"]) - {*table.X}:
        reason = table.ignored[name].model_dump() if name in table.ignored else None
        raise InputError.of("cannot_group_by", name, reason=reason)
    if time := roles.get("time"):
        check_time(table, time)
    return options.model_copy(update=lists | roles)


def check_time(table: Table, time: str) -> None:
    """Refuse a column that does not put the rows in one order."""
    column = table.X[time]
    if is_categorical(column) and column.count():
        raise InputError.of("time_is_text", time, example=str(column.dropna().iloc[0]))
    if time in table.guessed_dates:
        raise InputError.of("time_is_ambiguous", time)


def unused_columns(
    table: Table, options: RoleOptions, series: str | None = None
) -> dict[str, Finding]:
    """Return the columns that are not candidates, each with the reason."""
    unused = table.ignored | {
        name: Finding.of("ignored", name) for name in options.ignore if name in table.X
    }
    for role in _ROLES:
        name = getattr(options, role)
        if name and not (role == "time" and options.time_is_candidate):
            unused[name] = Finding.of("role_column", name, role=role)
    if options.time_is_candidate:
        # Taken unasked, a time or a series may have been screened out as an identifier.
        unused.pop(options.time or "", None)
    if series and series not in (*options.ignore, *subject_columns(table.ignored)):
        unused.pop(series, None)
    if series and (why := personal_reason(table.X[series])):
        unused[series] = why
    return unused


def without_zero_weights(table: Table, options: RoleOptions) -> Table:
    """Return the table as if its rows of weight 0 had never been in the file."""
    if not options.weight:
        return table
    column = table.X[options.weight]
    if is_categorical(column) or column.dtype.kind == "M":
        raise InputError.of("weights_not_numbers", options.weight)
    weights = as_numbers(column)
    for fault, is_bad in (("missing", np.isnan(weights)), ("negative", weights < 0)):
        if is_bad.any():
            where = {"rows": int(is_bad.sum()), "first": int(column.index[is_bad][0]) + 1}
            raise InputError.of("bad_weights", options.weight, fault=fault, **where)
    if not weights.any():
        raise InputError.of("all_weights_zero", options.weight)
    return _only(table, options, weights > 0, "zero_weights", options.weight)


def without_codes(table: Table, options: RoleOptions) -> tuple[Table, list[Finding]]:
    """Blank the far-off codes for missing values, in the target and the candidate columns."""
    spared = {*unused_columns(table, options), options.time or ""}
    table, found = without_missing_codes(table, spared)
    check_magnitudes(table.X.loc[:, ~table.X.columns.isin(spared)], table.label)
    return table, found


def without_unusable_rows(table: Table, task: Task, options: RoleOptions) -> Table:
    """Return the table without the rows that lack an event's value, or have no exposure."""
    target = KINDS[task].read(table.y, table.X, options)
    code = "no_event_value" if options.event else "no_exposure"
    return _only(table, options, target.usable, code, str(target.companion))


def _only(table: Table, options: RoleOptions, rows: np.ndarray, code: str, column: str) -> Table:
    """Keep some rows, and note under `code` that `column` ruled the others out."""
    if rows.all():
        return table
    X = table.X[rows]
    spared = {*options.keep, *table.ignored, *(getattr(options, role) for role in _ROLES)}
    return replace(
        table,
        X=X,
        y=table.y[rows],
        ignored=table.ignored | screen_columns(X, spared),
        notes=[*table.notes, Finding.of(code, column, rows=len(rows) - len(X))],
    )


def read_target(table: Table, task: Task, options: RoleOptions) -> Target:
    """Return the target as models see it, or refuse classes that are too rare to score."""
    target = KINDS[task].read(table.y, table.X, options)
    if not target.has_classes:
        return target
    sizes = np.bincount(target.values)
    largest, second = np.argsort(-sizes, kind="stable")[:2]
    if sizes[second] < _MIN_CLASS_ROWS or sizes[largest] < options.folds:
        raise InputError.of(
            "class_too_small",
            table=table.label,
            label=str(target.labels[second]),
            rows=int(sizes[second]),
            least=max(_MIN_CLASS_ROWS, options.folds),
        )
    return target
