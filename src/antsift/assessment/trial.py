"""The rows, columns and folds on which a question is tried."""

import shlex
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from antsift.assessment.models import NEIGHBOURS, model_label, row_budget
from antsift.assessment.posing import class_codes, pose_question, source_of
from antsift.assessment.question import Question, Request
from antsift.errors import InputError
from antsift.evaluation.splits import Split, forward_folds, join_units, shuffled_folds
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.leaks import find_giveaways, repeats_are_chance, row_patterns
from antsift.tables.names import counted, listing, match_key
from antsift.tables.screening import shared_identifiers
from antsift.tables.table import Table

_MOST_CELLS = 20_000_000
_ROWS_KEPT_OF_RARE_CLASS = 25
_MIN_TRAINING_ROWS = NEIGHBOURS + 1


@dataclass(frozen=True)
class Trial:
    """A sample of the table, with its folds.

    Attributes
    ----------
    sample : Table
        The candidate columns and the coded target; in time order if there is a time column. Its
        `details` gain "question", "rows", "task_inferred", "suspicious" and "duplicate_rows".
    layout : dict of ndarray
        "units" numbers the rows so that those which must stay together are equal; "train" and
        "test" have one mask of rows for each fold; "times" is empty without a time column.
    """

    sample: Table
    layout: dict[str, np.ndarray]

    @cached_property
    def question(self) -> Question:
        """What is asked."""
        return Question(**self.sample.details["question"])

    @property
    def splits(self) -> list[Split]:
        """The positions of each fold's training and test rows."""
        masks = zip(self.layout["train"], self.layout["test"], strict=True)
        return [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in masks]


def plan_trial(table: Table, request: Request, seed: int) -> Trial:
    """Settle the question, sample a large table, look for leaks and lay out the folds."""
    question = pose_question(table, request, seed)
    rng = np.random.default_rng(seed)
    notes = list(table.notes)
    ignored = _unused_columns(table, question)
    candidates = [name for name in table.X.columns if name not in ignored]
    if not candidates:
        raise InputError(f"{source_of(table)} has no column left to learn from. Leave fewer out.")

    if not question.group and (shared := shared_identifiers(ignored)):
        notes.insert(
            0,
            f"Rows share values of {shared[0]!r}. If such rows belong together, this score "
            f"flatters: run again with --group {shlex.quote(shared[0])}.",
        )

    y = class_codes(table.y, question)
    rows, times = _choose_rows(table, y.to_numpy(), question, len(candidates), rng, notes)
    X = table.X[candidates].iloc[rows].reset_index(drop=True)
    X, y = X[_by_content(X)], y.iloc[rows].reset_index(drop=True)

    copies = _copies(X, rng, notes)
    units = copies
    if question.group:
        groups = table.X[question.group].iloc[rows].factorize()[0]
        # A row with no group is a group of its own.
        groups[groups < 0] = groups.max() + 1 + np.arange(np.count_nonzero(groups < 0))
        units = join_units(groups, copies)
    splits = _splits(units, times, y.to_numpy(), question)
    _note_rare_classes(y, question, notes)

    once = np.unique(copies, return_index=True)[1]
    details = {
        "question": question.model_dump(),
        "task_inferred": request.task == "auto",
        "rows": len(table.X),
        "ignored": ignored,
        "suspicious": find_giveaways(X.iloc[once], y.to_numpy()[once], question.task, rng),
        "duplicate_rows": len(X) - len(once),
    }
    masks = np.zeros((2, len(splits), len(X)), dtype=bool)
    for number, (train, test) in enumerate(splits):
        masks[0, number, train] = masks[1, number, test] = True
    return Trial(
        replace(table, X=X, y=y, notes=notes, test_rows=0, details=table.details | details),
        {"units": units, "times": times, "train": masks[0], "test": masks[1]},
    )


def _unused_columns(table: Table, question: Question) -> dict[str, str]:
    ignored = dict(table.details.get("ignored", {}))
    ignored |= {name: "left out on request" for name in question.ignore if name in table.X}
    if question.group:
        ignored[question.group] = "the group column: it decides the folds"
    if question.time:
        ignored[question.time] = "the time column: it decides the folds"
    return ignored


def _choose_rows(
    table: Table,
    y: np.ndarray,
    question: Question,
    width: int,
    rng: np.random.Generator,
    notes: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the rows to use, and their times if there is a time column."""
    rows, times = np.arange(len(y)), np.empty(0)
    if question.time:
        times = as_numbers(table.X[question.time])
        if undated := int(np.isnan(times).sum()):
            notes.append(
                f"{counted(undated, 'row')} without a value for {question.time!r} left out."
            )
        rows = np.argsort(times, kind="stable")[: len(y) - undated]
    budget = question.max_rows or min(row_budget(question), max(1_000, _MOST_CELLS // width))
    if len(rows) > budget:
        shuffled = rng.permutation(len(rows))
        chosen = np.arange(len(rows)) < budget
        if question.classes:
            # Each class keeps its share, but a tiny one keeps enough rows to be scored.
            labels = pd.Series(y[rows[shuffled]])
            share = np.rint(np.bincount(labels) * budget / len(rows))
            quota = np.maximum(share, _ROWS_KEPT_OF_RARE_CLASS)[labels]
            chosen = labels.groupby(labels).cumcount().to_numpy() < quota
        notes.append(
            f"The columns were chosen and scored on {chosen.sum():,} of the {len(rows):,} rows, "
            f"drawn at random, and {model_label(question)} will predict from those. "
            "--max-rows uses more."
        )
        rows = rows[np.sort(shuffled[chosen])]
    return rows, times[rows] if question.time else times


def _by_content(X: pd.DataFrame) -> list[str]:
    """Order the columns by their values, so that moving or renaming them changes no result."""

    def key(name: str) -> tuple[list[int], str]:
        column = head[name]
        values = column.factorize()[0] if is_categorical(column) else as_numbers(column)
        return np.argsort(values, kind="stable").tolist(), match_key(name)

    head = X.iloc[:200]
    return sorted(X.columns, key=key)


def _copies(X: pd.DataFrame, rng: np.random.Generator, notes: list[str]) -> np.ndarray:
    patterns = row_patterns(X)
    repeats = len(X) - patterns.max() - 1
    if not repeats:
        return patterns
    if repeats_are_chance(X, patterns, rng):
        notes.append(
            f"{counted(repeats, 'row')} duplicate another, about as many as these few different "
            "values must give by chance, so they count as separate cases. If they are copies, "
            "name a --group."
        )
        return np.arange(len(X))
    notes.append(
        f"Duplicate rows: {repeats:,}, each equal to an earlier row in every column used. "
        "No row was scored by a model that had seen its copy."
    )
    return patterns


def _splits(units: np.ndarray, times: np.ndarray, y: np.ndarray, question: Question) -> list[Split]:
    if question.time:
        splits = forward_folds(units, times, question.folds)
        tested = y[[row for _, test in splits for row in test]]
        lacks_positive = question.positive is not None and question.positive_code not in tested
        if len(tested) < 10 or np.ptp(tested) == 0 or lacks_positive:
            also = " in groups not met earlier" if question.group else ""
            raise InputError(
                f"Too few rows{also}, or too few values of the target, come later in "
                f"{question.time!r} to test on. "
                "Name a column with more different times, or drop an option."
            )
    elif units.max() + 1 < question.folds:
        what = f"groups in {question.group!r}" if question.group else "different rows"
        raise InputError(
            f"There are too few {what}: {units.max() + 1}, for {question.folds} folds. "
            "Lower --folds, or add rows."
        )
    else:
        splits = shuffled_folds(y, question.folds, question.seed, groups=units)
    for train, _ in splits:
        if len(train) < _MIN_TRAINING_ROWS or np.ptp(y[train]) == 0:
            apart = question.time or question.group
            cause = f"Split by {apart!r}" if apart else "With duplicates kept together"
            raise InputError(
                f"{cause}, one fold has too few rows, or only one value of the target, to learn "
                "from. Add rows, or split by another column."
            )
    return splits


def _note_rare_classes(y: pd.Series, question: Question, notes: list[str]) -> None:
    if not question.classes:
        return
    counts = np.bincount(y, minlength=len(question.classes))
    rare = [label for label, n in zip(question.classes, counts, strict=True) if n < question.folds]
    if rare:
        notes.append(
            f"Too rare to learn well, with under {question.folds} rows: class {listing(rare)}."
        )
