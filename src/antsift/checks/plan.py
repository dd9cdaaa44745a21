"""The rows, candidate columns and folds on which `select` and `rules` score a table."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from antsift.checks.extreme_values import set_wild_values_aside
from antsift.checks.leaks import find_leaks
from antsift.checks.quick_model import Suspicion
from antsift.checks.related_rows import relate_rows
from antsift.checks.roles import PlanOptions, check_time, target_of, unused_columns
from antsift.errors import InputError
from antsift.evaluation.intervals import effective_rows
from antsift.evaluation.splits import Split, forward_folds
from antsift.findings import Finding
from antsift.learning.dataset import Dataset, Schema
from antsift.learning.heldout import HeldOut
from antsift.learning.splitter import MIN_TRAINING_ROWS, can_learn, draw_rows, sampling_weights
from antsift.storage.records import Array
from antsift.tables.encoding import as_numbers
from antsift.tables.matrices import ordinal_matrix
from antsift.tables.names import listing
from antsift.tables.screening import subject_columns
from antsift.tables.stored_frames import Frame
from antsift.tables.table import Table
from antsift.tables.target import check_target
from antsift.targets import Survival, Target

MIN_TESTED_ROWS = 10
_GIVES_AWAY = "it gives the target away"


@dataclass(frozen=True)
class Origin:
    """What a report says of the table that the rows were taken from; see `Table`."""

    label: str
    credit: str
    rows: int
    unlabelled_rows: int
    ignored: dict[str, str]
    missing_shares: dict[str, float]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Plan:
    """The candidate columns of the rows used, and their outer folds.

    `assumed` is what was done unasked, and `hidden` the "group" or "time" that the folds still seem
    to ignore. `warnings` are about values that could mislead, and `notes` about the rest.
    """

    data: Dataset
    splits: list[tuple[Array, Array]]
    options: PlanOptions
    origin: Origin
    assumed: list[Finding]
    duplicate_rows: int
    hidden: dict[str, Suspicion]
    warnings: list[Finding]
    notes: list[Finding]
    #: The columns by whose values the scores are broken down, candidates or not.
    by: Frame
    #: The rows left out because their target is wild.
    wild_rows: Dataset | None = field(default=None, kw_only=True)
    #: If subjects or a time were assumed, the plan without them.
    independent: "Plan | None" = field(default=None, kw_only=True)

    @property
    def suspicious(self) -> dict[str, str]:
        """The columns that give the target away, whether they were left out or kept on request."""
        found = [*self.assumed, *self.warnings]
        return {each.columns[0]: _GIVES_AWAY for each in found if each.code.endswith("leak")}

    def held_out(self, metric: str, positive: int | None = None) -> HeldOut:
        """Return what scores predictions for the test rows of `splits`."""
        return HeldOut(
            self.data.target,
            self.splits,
            metric=metric,
            positive=positive,
            units=self.data.groups,
            weights=self.data.weights,
            grouped=bool(self.options.subject_columns),
            ordered=bool(self.options.time),
            seed=self.options.seed,
        )


def plan_evaluation(table: Table, options: PlanOptions, assumed: list[Finding]) -> Plan:
    """Leave leaks out, and lay out folds that keep subjects apart and follow any drift.

    The `options` have been resolved against the table, which has had what is `assumed` done to it.
    """
    check_target(table.y, options.task, table.label)
    table, leaks = _without_leaks(table, options)
    options = with_series(table, options)
    plan = _lay_out(table, options, [*assumed, *leaks])
    if options.independent_rows:
        return plan
    for roles, found in _safer_roles(table, plan):
        try:
            safer = _lay_out(table, roles, [*assumed, *leaks, *found])
        except InputError:
            continue  # too few subjects or times for such folds
        return safer if roles.series else replace(safer, independent=plan)
    return plan


def with_series(table: Table, options: PlanOptions) -> PlanOptions:
    """Take groups that all run through the times for series, each to be predicted later on."""
    if not (options.calendar and options.time and options.group):
        return options
    if table.X[options.group].dtype.kind in "mM":
        return options
    times = as_numbers(table.X[options.time])
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    groups = table.X[options.group].factorize()[0][order]
    splits = forward_folds(groups, times[order], options.folds)
    if sum(len(test) for _, test in splits) >= MIN_TESTED_ROWS:
        return options
    return options.model_copy(update={"group": None, "series": options.group})


def _without_leaks(table: Table, options: PlanOptions) -> tuple[Table, list[Finding]]:
    unused = unused_columns(table, options)
    X = table.X.loc[:, ~table.X.columns.isin([*unused, options.time])]
    found = find_leaks(X, target_of(table, options), np.random.default_rng(options.seed))
    leaks = [each for each in found if each.columns[0] not in options.keep]
    names = [each.columns[0] for each in leaks]
    kept = [
        Finding(code="kept_leak", columns=each.columns, option="keep", headline=True)
        for each in found
        if each not in leaks
    ]
    if table.X.columns.isin([*unused, *names]).all():
        if names:
            raise InputError(
                f"{table.label} has no column to learn from but {listing(names)}, which gives the "
                "target away. If it is known in advance, name it with --keep."
            )
        raise InputError(f"{table.label} has no column left to learn from. Leave fewer out.")
    # Out of the table altogether, so that no leak is taken for a time or a subject.
    left = table.X.drop(columns=[name for name in names if name not in options.by])
    return replace(
        table, X=left, ignored=table.ignored | dict.fromkeys(names, f"leak: {_GIVES_AWAY}")
    ), [*leaks, *kept]


def _safer_roles(table: Table, plan: Plan) -> list[tuple[PlanOptions, list[Finding]]]:
    """Return the roles that the plan's clear suspicions call for: all, then each by itself."""
    options, undo = plan.options, {"independent_rows": True}
    choices: list[tuple[dict, list[Finding]]] = []
    for kind, suspicion in plan.hidden.items():
        names = suspicion.columns
        if not suspicion.is_clear or (kind == "group" and {*names} & {*options.keep}):
            continue
        if kind == "time":
            check_time(table, names[0])
        role = {kind: names[0]} if len(names) == 1 else {"traits": names}
        code = "subjects" if kind == "group" else "drift"
        choices.append((role, [Finding(code=code, columns=names, undo=undo)]))
    if len(choices) == 2:
        (subjects, about_subjects), (time, about_time) = choices
        choices.insert(0, (subjects | time, about_subjects + about_time))

    safer = []
    for role, found in choices:
        roles = with_series(table, options.model_copy(update=role))
        if roles.series and not options.time:
            continue  # a series is a known subject, which is safe only for those who ask for it
        if roles.series and not options.series:
            found = [Finding(code="series", columns=[roles.series], undo=undo)]
        safer.append((roles, found))
    return safer


def _lay_out(table: Table, options: PlanOptions, found: list[Finding]) -> Plan:
    """Choose the rows, set wild values aside, relate the rows and split them."""
    target, ignored = target_of(table, options), unused_columns(table, options)
    rows, stands_for, notes = _choose_rows(table.X, target, options)
    spared = {*ignored, *table.conventions.declared}
    frame, tame, extremes = set_wild_values_aside(table.X.iloc[rows], target.take(rows), spared)
    weights = as_numbers(frame[options.weight]) if options.weight else None
    if stands_for is not None:
        weights = stands_for if weights is None else weights * stands_for
    weights, wild_weights = (None, None) if weights is None else (weights[tame], weights[~tame])
    wild, wild_target = frame[~tame].reset_index(drop=True), target.take(rows[~tame])
    frame, target = frame if tame.all() else frame[tame], target.take(rows[tame])
    frame = frame.reset_index(drop=True)
    is_unused = frame.columns.isin(ignored)
    X, unused = _by_content(frame.loc[:, ~is_unused]), _by_content(frame.loc[:, is_unused])
    relations = relate_rows(X, unused, target, options, subject_columns(ignored))
    times = as_numbers(frame[options.time]) if options.time else None
    trend_free = tuple(X.columns[X.columns.isin([options.time])])
    schema = Schema(table.conventions, table.forms)
    data = Dataset(X, target, weights, relations.together, times, trend_free, schema)
    if options.series:
        codes = frame[options.series].factorize(use_na_sentinel=False)[0]
        data = replace(data, series=options.series, series_codes=codes)

    found, events = [*found, *extremes], _event(target, options)
    suspected = {"group": relations.groups, "time": relations.time}
    counts = (len(table.X), table.unlabelled_rows)
    return Plan(
        data,
        _outer_folds(data, options),
        options,
        Origin(table.label, table.credit, *counts, ignored, table.missing_shares, table.notes),
        assumed=[each for each in [*found, *events] if each.undo],
        duplicate_rows=len(X) - len(relations.originals),
        hidden={
            kind: each
            for kind, each in suspected.items()
            if each and each.columns != [options.series]
        },
        by=frame[options.by],
        warnings=[each for each in found if not each.undo],
        notes=[
            *notes,
            *relations.findings,
            *_uneven(weights, options),
            *_rare_classes(target, options.folds),
            *(each for each in events if not each.undo),
        ],
        wild_rows=None if tame.all() else Dataset(wild[X.columns], wild_target, wild_weights),
    )


def _choose_rows(
    X: pd.DataFrame, target: Target, options: PlanOptions
) -> tuple[np.ndarray, np.ndarray | None, list[Finding]]:
    """Return the rows to use, and weights that undo any favour to a rare class in sampling them."""
    rows, weights, notes = np.arange(len(target)), None, []
    if options.time:
        times = as_numbers(X[options.time])
        if undated := int(np.isnan(times).sum()):
            notes.append(Finding(code="undated", columns=[options.time], values={"rows": undated}))
        rows = np.argsort(times, kind="stable")[: len(target) - undated]
        if len(rows) < MIN_TRAINING_ROWS + MIN_TESTED_ROWS:
            raise InputError(
                f"Too few rows have a value for {options.time!r}. Name another --time."
            )
    if options.max_rows and len(rows) > options.max_rows:
        rng = np.random.default_rng(options.seed)
        drawn = np.sort(draw_rows(target.take(rows), options.max_rows, rng, least_of_class=25))
        values = {"drawn": len(drawn), "rows": len(rows)}
        notes.append(Finding(code="sampled", option="max_rows", values=values))
        rows, weights = rows[drawn], sampling_weights(target.take(rows), drawn)
    return rows, weights, notes


def _by_content(X: pd.DataFrame) -> pd.DataFrame:
    """Order the columns by their values, so that moving or renaming them changes no result."""
    orders = np.argsort(ordinal_matrix(X.iloc[:200]), axis=1, kind="stable").astype(np.uint8)
    keys = list(zip(map(bytes, orders), map(str.casefold, X.columns.tolist()), strict=True))
    return X.iloc[:, sorted(range(len(keys)), key=keys.__getitem__)]


def _outer_folds(data: Dataset, options: PlanOptions) -> list[Split]:
    if not options.time and (n_groups := data.group_codes.max() + 1) < options.folds:
        what = f"groups in {options.group!r}" if options.group else "different rows"
        raise InputError(
            f"There are too few {what}: {n_groups}, for {options.folds} folds. "
            "Lower --folds, or add rows."
        )
    splits = data.folds(options.folds, options.seed)
    tested = data.target.take(np.array([row for _, test in splits for row in test], dtype=int))
    if options.time and (len(tested) < MIN_TESTED_ROWS or not tested.varies):
        also = " in groups not met earlier" if options.group else ""
        raise InputError(
            f"Too few rows{also}, or too few values of the target, come later in "
            f"{options.time!r} to test on. "
            "Name a column with more different times, or drop an option."
        )
    if isinstance(tested, Survival) and tested.varies:
        tested.check_horizons(" of the rows that are tested")
    if not all(can_learn(data.target.take(train)) for train, _ in splits):
        apart = options.time or options.group
        cause = f"Split by {apart!r}" if apart else "With duplicates kept together"
        raise InputError(
            f"{cause}, one fold has too few rows, or only one value of the target, to learn "
            "from. Add rows, or split by another column."
        )
    return splits


def _uneven(weights: np.ndarray | None, options: PlanOptions) -> list[Finding]:
    if (
        weights is None
        or not options.weight
        or (effective := effective_rows(weights)) > len(weights) / 2
    ):
        return []
    values = {"rows": len(weights), "effective": effective}
    return [Finding(code="few_effective_rows", columns=[str(options.weight)], values=values)]


def _event(target: Target, options: PlanOptions) -> list[Finding]:
    if not isinstance(target, Survival):
        return []
    values = {"marks": target.marks, "events": int(target.events.sum()), "rows": len(target)}
    columns = [str(target.companion)]
    if target.is_reversed and options.positive is None:
        return [
            Finding(code="reversed_event", columns=columns, values=values, undo={"positive": 1})
        ]
    return [Finding(code="event", columns=columns, option="positive", values=values)]


def _rare_classes(target: Target, folds: int) -> list[Finding]:
    counts = target.matrix.sum(axis=0)
    rare = [label for label, rows in zip(target.labels, counts, strict=False) if rows < folds]
    return [Finding(code="rare_class", values={"classes": rare, "rows": folds})] * bool(rare)
