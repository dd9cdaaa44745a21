"""Settling the options of `select` against a table, and laying out its folds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from antsift.checks.kinds import infer_kind
from antsift.checks.leaks import find_event_flag
from antsift.checks.plan import Plan, plan_evaluation
from antsift.checks.roles import (
    PlanOptions,
    resolve_roles,
    target_of,
    unused_columns,
    without_codes,
    without_unusable_rows,
    without_zero_weights,
)
from antsift.errors import InputError
from antsift.evaluation.metrics import METRICS, get_metric, metric_name
from antsift.findings import Finding
from antsift.inspection import is_skewed
from antsift.learning.heldout import HeldOut, rarer_class
from antsift.results.options import SelectOptions, Settings, find_class
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.names import find_column
from antsift.tables.table import Table
from antsift.tables.target import Task, check_target, infer_task
from antsift.targets import Target, TargetOptions

_ROLES = {"group", "time", "weight", "keep", "ignore", "by", "event", "exposure"}
_OF_FOLDS = {"folds", "independent_rows"}
_NEEDED_TASKS: dict[str, Task] = {"event": "survival", "exposure": "count", "order": "ordinal"}
# The most rows that a model learns from by default: beyond them it takes too long.
_MOST_ROWS, _MOST_CELLS = 200_000, 20_000_000
_MOST_ROWS_OF = {"neighbours": 50_000, "svm": 10_000, "forest": 20_000, "boosting": 100_000}


@dataclass(frozen=True, eq=False)
class SelectionPlan(Plan):
    """A plan with what is asked of it."""

    settings: Settings

    @cached_property
    def heldout(self) -> HeldOut:
        """What scores the folds' predictions in the metric that was asked for."""
        return self.held_out(self.settings.metric, self.settings.positive_code)

    @property
    def independent_selection(self) -> "SelectionPlan | None":
        """The plan as it would be with `independent_rows`, if that is another."""
        return _with_settings(self.independent, self.settings) if self.independent else None


def plan_selection(table: Table, options: SelectOptions, seed: int) -> SelectionPlan:
    """Settle the options and the kind of target, act on what the table shows, and split it."""
    given = options.model_dump(include={*_ROLES, *TargetOptions.model_fields, *_OF_FOLDS})
    # The task is not known yet: rows of weight 0 and missing codes must have no say in it.
    roles = resolve_roles(table, PlanOptions(task="regression", calendar=True, seed=seed, **given))
    table, codes = without_codes(without_zero_weights(table, roles), roles)
    roles, kind = _with_task(table, options, roles)
    check_target(table.y, roles.task, table.label)
    table = without_unusable_rows(table, roles)
    settings = _settle(table, options, roles)
    roles = roles.model_copy(update={"max_rows": _most_rows(table, options, roles)})
    laid_out = plan_evaluation(table, roles, [*kind, *codes])
    plan = _with_settings(laid_out, settings)
    if settings.positive is not None and settings.positive_code not in plan.heldout.truth:
        raise InputError(
            f"Too few rows of class {str(settings.positive)!r} come later in {settings.time!r} to "
            "test on. Name a column with more different times, or drop an option."
        )
    return plan


def _with_settings(plan: Plan, settings: Settings) -> SelectionPlan:
    roles = plan.options.model_dump(include={"group", "time", "series"})
    return SelectionPlan(**vars(plan), settings=settings.model_copy(update=roles))


def _most_rows(table: Table, options: SelectOptions, roles: PlanOptions) -> int:
    width = max(1, _candidates(table, roles).shape[1])
    by_default = min(_MOST_ROWS_OF.get(options.model, _MOST_ROWS), max(1_000, _MOST_CELLS // width))
    return options.max_rows or by_default


def _candidates(table: Table, roles: PlanOptions) -> pd.DataFrame:
    return table.X.loc[:, ~table.X.columns.isin(unused_columns(table, roles))]


def _with_task(
    table: Table, options: SelectOptions, roles: PlanOptions
) -> tuple[PlanOptions, list[Finding]]:
    """Return the roles with the kind of target, and what was assumed in order to know it."""
    if task := _named_task(table, options):
        form = table.form(str(table.y.name))
        order = roles.order or (form.order or form.code_order if task == "ordinal" else [])
        return roles.model_copy(update={"task": task, "order": order}), []
    plain = infer_task(table.y)
    check_target(table.y, plain, table.label)
    if not _suits_any_kind(options):
        return roles.model_copy(update={"task": plain}), []
    X = _candidates(table, roles)
    if flag := find_event_flag(X.drop(columns=roles.keep), table.y):
        return roles.model_copy(update={"task": "survival", "event": flag.columns[0]}), [flag]
    task, order, found = infer_kind(table, X, np.random.default_rng(roles.seed))
    return roles.model_copy(update={"task": task, "order": order}), found


def _suits_any_kind(options: SelectOptions) -> bool:
    """These options are for classes or a plain quantity, and so say what the target is."""
    return not (
        options.metric or options.positive is not None or options.model in ("svm", "points")
    )


def _named_task(table: Table, options: SelectOptions) -> Task | None:
    """Return the task that was named, or that an option or the metric implies."""
    implied = {f"--{name}": task for name, task in _NEEDED_TASKS.items() if getattr(options, name)}
    if options.task != "auto":
        implied[f"--task {options.task}"] = options.task
    if len(set(implied.values())) > 1:
        raise InputError(f"{' and '.join(implied)} are for different kinds of target. Drop one.")
    if options.horizon and not options.event:
        raise InputError("--horizon is for the time to an event. Add --event, or drop it.")
    named = options.metric and metric_name(options.metric)
    if not implied and named in METRICS and not is_categorical(table.y):
        return METRICS[named].task
    return next(iter(implied.values()), None)


def _default_metric(table: Table, target: Target, roles: PlanOptions) -> str:
    """Accuracy says little where guessing the commonest class is usually right."""
    if target.default_metric != "accuracy":
        return target.default_metric
    weights = as_numbers(table.X[roles.weight]) if roles.weight else None
    return "roc_auc" if is_skewed(np.bincount(target.values, weights)) else "accuracy"


def _settle(table: Table, options: SelectOptions, roles: PlanOptions) -> Settings:
    task, target = roles.task, target_of(table, roles)
    metric = metric_name(options.metric or _default_metric(table, target, roles))
    get_metric(metric, task, target.metrics)
    if options.model == "svm" and target.ratio:
        raise InputError(f"A support vector machine does not learn a {task} target. Drop --model.")
    if options.max_conditions and options.model != "points":
        raise InputError("Only a points score has conditions. Add --model points.")
    if options.kernel and options.model != "svm":
        raise InputError("Only a support vector machine has a kernel. Add --model svm.")
    if options.max_features is not None and len(roles.keep) > options.max_features:
        raise InputError(
            f"{len(roles.keep)} columns must be kept, but --max-features is "
            f"{options.max_features}. Raise it, or keep fewer."
        )
    positive = None if roles.event else find_class(options.positive, target.labels)
    if positive is None and metric == "average_precision" and len(target.labels) == 2:
        positive = target.labels[rarer_class(target.values)]
    known = [*table.X.columns, *table.ignored, target.name]
    settled = {
        "task": task,
        "task_inferred": _named_task(table, options) is None,
        "metric": metric,
        "metric_named": options.metric is not None,
        "kernel": (options.kernel or "rbf") if options.model == "svm" else None,
        "classes": target.labels,
        "positive": positive,
        "costs": {
            find_column(name, known, table.label): cost for name, cost in options.costs.items()
        },
        "seed": roles.seed,
        "order": roles.order,
    }
    given = options.model_dump(include=set(SelectOptions.model_fields))
    return Settings.model_validate(given | roles.model_dump(include=_ROLES) | settled)
