"""Resolving the options against a table: its task, classes, metric and column names."""

from typing import Any

import pandas as pd

from antsift.assessment.question import Label, Question, SelectOptions
from antsift.errors import InputError, suggest
from antsift.evaluation.metrics import METRICS, get_metric
from antsift.tables.encoding import is_categorical
from antsift.tables.names import find_column, find_columns, match_key, match_name
from antsift.tables.table import Table
from antsift.tables.target import check_target, infer_task

_MIN_CLASS_ROWS = 5


def source_of(table: Table) -> str:
    """Return the table's name for a message."""
    return table.details.get("source", table.name)


def resolve_options(table: Table, options: SelectOptions, seed: int) -> Question:
    """Return `options` in the table's own terms, or refuse what cannot be answered."""
    task = infer_task(table.y) if options.task == "auto" else options.task
    if options.task == "auto" and options.metric in METRICS and not is_categorical(table.y):
        task = METRICS[options.metric].task
    check_target(table.y, task, source_of(table))
    metric = options.metric or ("accuracy" if task == "classification" else "r2")
    get_metric(metric, task)
    if options.kernel and options.model != "svm":
        raise InputError("Only a support vector machine has a kernel. Add --model svm.")
    classes = _classes(table, options.folds) if task == "classification" else []
    settled = {
        "task": task,
        "metric": metric,
        "kernel": (options.kernel or "rbf") if options.model == "svm" else None,
        "classes": classes,
        "positive": _positive(options.positive, classes),
        "seed": seed,
    }
    asked = options.model_dump(include=set(SelectOptions.model_fields))
    return Question.model_validate(asked | _column_roles(table, options) | settled)


def _classes(table: Table, folds: int) -> list[Label]:
    counts = table.y.value_counts()
    if counts.iloc[1] < _MIN_CLASS_ROWS or counts.iloc[0] < folds:
        raise InputError(
            f"{source_of(table)} has too few rows of class {str(counts.index[1])!r}: "
            f"{counts.iloc[1]}. Two classes need at least {max(_MIN_CLASS_ROWS, folds)} rows each."
        )
    labels = counts.index.tolist()
    if is_categorical(table.y):
        return sorted(labels, key=lambda label: (match_key(label), label))
    return sorted(labels)


def _positive(asked: Label | None, classes: list[Label]) -> Label | None:
    if asked is None:
        return None
    if not classes:
        raise InputError("A positive class needs classes. Add --task classification, or drop it.")
    by_name = {str(label): label for label in classes}
    found = match_name(asked, by_name) or match_name(str(asked).removesuffix(".0"), by_name)
    if found is None:
        raise InputError(f"The target has no class {str(asked)!r}. {suggest(asked, by_name)}")
    return by_name[found]


def _column_roles(table: Table, options: SelectOptions) -> dict[str, Any]:
    known = [*table.X.columns, *table.details.get("ignored", ()), str(table.y.name)]

    def find(name: str) -> str:
        return find_column(name, known, source_of(table))

    group, time = (name and find(name) for name in (options.group, options.time))
    keep = find_columns(options.keep, known, source_of(table))
    ignore = find_columns(options.ignore, known, source_of(table))
    if clash := {group, time} & {*keep, *ignore}:
        raise InputError(
            f"Column {clash.pop()!r} splits the rows; it cannot be kept or ignored too."
        )
    if time and is_categorical(table.X[time]):
        raise InputError(
            f"The time column {time!r} holds text such as {table.X[time].dropna().iloc[0]!r}. "
            "Write it as numbers, or as dates like 2024-01-31."
        )
    if time in table.details.get("guessed_dates", ()):
        raise InputError(
            f"The dates in {time!r} are ambiguous, and their order matters here. "
            "Pass --date-order day-first or --date-order month-first."
        )
    if options.max_features is not None and len(keep) > options.max_features:
        raise InputError(
            f"{len(keep)} columns must be kept, but --max-features is {options.max_features}. "
            "Raise it, or keep fewer."
        )
    costs = {find(name): cost for name, cost in options.costs.items()}
    return {"group": group, "time": time, "keep": keep, "ignore": ignore, "costs": costs}


def class_codes(y: pd.Series, question: Question) -> pd.Series:
    """Return the target as models see it: positions in `question.classes`, or floats."""
    if question.task == "regression":
        return y.astype("float64")
    return pd.Series(pd.Index(question.classes).get_indexer(y), index=y.index, name=y.name)
