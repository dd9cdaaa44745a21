"""The rows, candidate columns and folds on which `select` and `rules` score a table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from antsift.checks import extreme_values
from antsift.checks.findings import DataWarning
from antsift.checks.related_rows import relate_rows
from antsift.checks.roles import (
    Label,
    PlanOptions,
    coded_target,
    resolve_roles,
    unused_columns,
    without_zero_weights,
)
from antsift.errors import InputError
from antsift.evaluation.heldout import HeldOut
from antsift.evaluation.splits import Split, forward_folds, sample_rows, shuffled_folds
from antsift.tables.encoding import as_numbers
from antsift.tables.leaks import find_giveaways
from antsift.tables.matrices import ordinal_matrix
from antsift.tables.names import counted, listing
from antsift.tables.screening import shared_identifiers
from antsift.tables.table import Table
from antsift.tables.target import check_target

__all__ = ["EvaluationPlan", "PlanOptions", "Sample", "can_learn", "plan_evaluation"]

_ROWS_KEPT_OF_RARE_CLASS = 25
_MIN_TRAINING_ROWS = 6
_MIN_LATER_ROWS = 10


@dataclass(frozen=True, kw_only=True)
class Sample(Table):
    """The candidate columns and the coded target of the rows used, in time order if there is one.

    Attributes
    ----------
    options : PlanOptions
        With the table's own column names.
    classes : list
        The target's values; `y` holds positions here. Empty for regression.
    rows : int
        How many rows the table has.
    suspicious : dict
        The columns that give the target away, each with the evidence.
    duplicate_rows : int
    warnings : list of DataWarning
        About wild values and codes for missing values.
    hidden : dict
        For "group" and "time", if suspected, the columns that show it.
    """

    options: PlanOptions
    classes: list[Label]
    rows: int
    suspicious: dict[str, str]
    duplicate_rows: int
    warnings: list[DataWarning]
    hidden: dict[str, list[str]]


@dataclass(frozen=True)
class EvaluationPlan:
    """A sample of a table with its folds, in the two parts that the catalog stores.

    Attributes
    ----------
    sample : Sample
    layout : dict of ndarray
        The masks "train" and "test", one row for each fold, and the arrays with a value for each
        row of the sample, which the properties return.
    """

    sample: Sample
    layout: dict[str, np.ndarray]

    @classmethod
    def from_entries(cls, sample: Table, layout: dict[str, np.ndarray]) -> Self:
        """Return the plan that `to_entries` took apart.

        Parameters
        ----------
        sample : Table
        layout : dict of ndarray

        Returns
        -------
        EvaluationPlan
        """
        if not isinstance(sample, Sample):
            raise InputError("An earlier antsift stored these folds. Run the whole pipeline again.")
        return cls(sample, layout)

    def to_entries(self) -> tuple[Table, dict[str, np.ndarray]]:
        """Return the plan as two catalog entries.

        Returns
        -------
        sample : Table
        layout : dict of ndarray
        """
        return self.sample, self.layout

    @cached_property
    def X(self) -> pd.DataFrame:
        """The candidate columns, marked so that encoders take no trend from the time column."""
        X = self.sample.X.copy(deep=False)
        X.attrs = {"trend_free": self.calendar_only} if self.calendar_only else {}
        return X

    @property
    def y(self) -> np.ndarray:
        """Class codes, or quantities."""
        return self.sample.y.to_numpy()

    @cached_property
    def splits(self) -> list[Split]:
        """The positions of each fold's training and test rows."""
        masks = zip(self.layout["train"], self.layout["test"], strict=True)
        return [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in masks]

    @property
    def units(self) -> np.ndarray:
        """A number for each row, equal for rows that share a fold."""
        return self.layout["units"]

    @property
    def weights(self) -> np.ndarray | None:
        """Each row's weight, above 0."""
        return self.layout.get("weights")

    @property
    def times(self) -> np.ndarray | None:
        """Each row's time, ascending."""
        return self.layout["times"] if self.options.time else None

    @property
    def hidden_groups(self) -> np.ndarray | None:
        """Each row's group, if there seem to be groups that the folds ignore."""
        return self.layout.get("hidden_group")

    @property
    def hidden_times(self) -> np.ndarray | None:
        """Each row's time or NaN, if there seems to be a drift that the folds ignore."""
        return self.layout.get("hidden_time")

    @property
    def calendar_only(self) -> list[str]:
        """The time column, if it is a candidate."""
        time = self.options.time
        return [time] if time and time in self.sample.X else []

    @property
    def options(self) -> PlanOptions:
        """What was asked for."""
        return self.sample.options

    @property
    def classes(self) -> list[Label]:
        """The target's values; empty for regression."""
        return self.sample.classes

    @property
    def n_rows(self) -> int:
        """How many rows there were before sampling."""
        return self.sample.rows

    @property
    def ignored(self) -> dict[str, str]:
        """Why each other column is not a candidate."""
        return self.sample.ignored

    @property
    def suspicious(self) -> dict[str, str]:
        """The columns that give the target away."""
        return self.sample.suspicious

    @property
    def duplicate_rows(self) -> int:
        """How many rows equal an earlier one."""
        return self.sample.duplicate_rows

    @property
    def notes(self) -> list[str]:
        """What was done to the table."""
        return self.sample.notes

    def held_out(self, metric: str, positive: int | None = None) -> HeldOut:
        """Return what scores predictions for the test rows of `splits`.

        Parameters
        ----------
        metric : str
        positive : int, optional
            The code of the class that the metric is about.

        Returns
        -------
        HeldOut
        """
        return HeldOut(
            self.y,
            self.splits,
            metric=metric,
            positive=positive,
            units=self.units,
            weights=self.weights,
            grouped=bool(self.options.group),
            ordered=bool(self.options.time),
            seed=self.options.seed,
        )


def plan_evaluation(table: Table, options: PlanOptions) -> EvaluationPlan:
    """Choose the rows, set wild values aside, look for leaks and lay out the folds.

    Parameters
    ----------
    table : Table
    options : PlanOptions

    Returns
    -------
    EvaluationPlan
    """
    options = resolve_roles(table, options)
    table = without_zero_weights(table, options)
    check_target(table.y, options.task, table.label)
    y, classes = coded_target(table, options)
    ignored, notes = unused_columns(table, options), list(table.notes)
    if table.X.columns.isin(ignored).all():
        raise InputError(f"{table.label} has no column left to learn from. Leave fewer out.")

    rows = _choose_rows(table.X, y, options, notes)
    frame, target, warnings = _without_wild_values(table, rows, y, ignored, options)
    y, unused = target.to_numpy(), frame.loc[:, frame.columns.isin(ignored)]
    X = _by_content(frame.loc[:, ~frame.columns.isin(ignored)])
    relations = relate_rows(X, _by_content(unused), y, options, shared_identifiers(ignored))
    suspected = {"group": relations.groups, "time": relations.time}
    hidden = {kind: each for kind, each in suspected.items() if each}

    times = as_numbers(frame[options.time]) if options.time else np.empty(0)
    layout = {"units": relations.units, "times": times}
    layout |= {f"hidden_{kind}": each.values for kind, each in hidden.items()}
    if options.weight:
        layout["weights"] = as_numbers(frame[options.weight])
    splits = _splits(relations.units, times, y, options)
    layout["train"], layout["test"] = np.zeros((2, len(splits), len(y)), dtype=bool)
    for fold, (train, test) in enumerate(splits):
        layout["train"][fold, train] = layout["test"][fold, test] = True

    rng, once = np.random.default_rng(options.seed), relations.originals
    once = rng.permutation(once)[:5_000]
    trending = [options.time] if options.time in X else []
    sample = replace(table, ignored=ignored).extended(
        Sample,
        X=X,
        y=target,
        notes=[*notes, *relations.notes, *_rare_class_notes(y, classes, options.folds)],
        test_rows=0,
        options=options,
        classes=classes,
        rows=len(table.X),
        suspicious=find_giveaways(X.iloc[once].drop(columns=trending), y[once], options.task, rng),
        duplicate_rows=len(X) - len(relations.originals),
        warnings=warnings,
        hidden={kind: each.columns for kind, each in hidden.items()},
    )
    return EvaluationPlan(sample, layout)


def can_learn(y: np.ndarray) -> bool:
    """Tell whether a model can be fitted to rows with these targets.

    Parameters
    ----------
    y : ndarray

    Returns
    -------
    bool
    """
    return bool(len(y) >= _MIN_TRAINING_ROWS and np.ptp(y) > 0)


def _choose_rows(
    X: pd.DataFrame, y: np.ndarray, options: PlanOptions, notes: list[str]
) -> np.ndarray:
    rows = np.arange(len(y))
    if options.time:
        times = as_numbers(X[options.time])
        if undated := int(np.isnan(times).sum()):
            notes.append(
                f"{counted(undated, 'row')} without a value for {options.time!r} left out."
            )
        rows = np.argsort(times, kind="stable")[: len(y) - undated]
        if len(rows) < _MIN_TRAINING_ROWS + _MIN_LATER_ROWS:
            raise InputError(
                f"Too few rows have a value for {options.time!r}. Name another --time."
            )
    if options.max_rows and len(rows) > options.max_rows:
        rng = np.random.default_rng(options.seed)
        drawn = sample_rows(y[rows], options.max_rows, rng, least_of_class=_ROWS_KEPT_OF_RARE_CLASS)
        notes.append(
            f"The columns were chosen and scored on {len(drawn):,} of the {len(rows):,} rows, "
            "drawn at random, and the model will learn from those. --max-rows uses more."
        )
        rows = rows[np.sort(drawn)]
    return rows


def _without_wild_values(
    table: Table, rows: np.ndarray, y: np.ndarray, ignored: dict[str, str], options: PlanOptions
) -> tuple[pd.DataFrame, pd.Series, list[DataWarning]]:
    """Leave out the rows whose target is wild, and blank the wild cells of the candidates."""
    frame, target = table.X.iloc[rows], table.y.iloc[rows].to_frame()
    frame, target = (each.set_axis(each.index + 1) for each in (frame, target))
    in_target = extreme_values.find_extremes(target, target=True)
    in_features = extreme_values.find_extremes(frame.loc[:, ~frame.columns.isin(ignored)])
    codes = in_target.codes | in_features.codes
    holders = pd.concat([target, frame[list(in_features.codes)]], axis=1)
    warnings = extreme_values.code_warnings(holders, codes)
    tame = np.ones(len(rows), dtype=bool)
    if options.task == "regression":
        warnings += extreme_values.wild_warning(target, in_target.wild, target=True)
        tame[in_target.wild.get(str(table.y.name), [])] = False
        warnings += extreme_values.dominant_row_warning(target.iloc[tame, 0])
    warnings += extreme_values.wild_warning(frame, in_features.wild)
    for name, cells in in_features.wild.items():
        frame[name] = frame[name].mask(np.isin(np.arange(len(rows)), cells))
    frame = (frame if tame.all() else frame[tame]).reset_index(drop=True)
    return frame, pd.Series(y[rows][tame], name=table.y.name), warnings


def _by_content(X: pd.DataFrame) -> pd.DataFrame:
    """Order the columns by their values, so that moving or renaming them changes no result."""
    orders = np.argsort(ordinal_matrix(X.iloc[:200]), axis=1, kind="stable").astype(np.uint8)
    keys = list(zip(map(bytes, orders), map(str.casefold, X.columns.tolist()), strict=True))
    return X.iloc[:, sorted(range(len(keys)), key=keys.__getitem__)]


def _splits(
    units: np.ndarray, times: np.ndarray, y: np.ndarray, options: PlanOptions
) -> list[Split]:
    if options.time:
        splits = forward_folds(units, times, options.folds)
        tested = y[[row for _, test in splits for row in test]]
        if len(tested) < _MIN_LATER_ROWS or np.ptp(tested) == 0:
            also = " in groups not met earlier" if options.group else ""
            raise InputError(
                f"Too few rows{also}, or too few values of the target, come later in "
                f"{options.time!r} to test on. "
                "Name a column with more different times, or drop an option."
            )
    elif units.max() + 1 < options.folds:
        what = f"groups in {options.group!r}" if options.group else "different rows"
        raise InputError(
            f"There are too few {what}: {units.max() + 1}, for {options.folds} folds. "
            "Lower --folds, or add rows."
        )
    else:
        splits = shuffled_folds(y, options.folds, options.seed, groups=units)
    if not all(can_learn(y[train]) for train, _ in splits):
        apart = options.time or options.group
        cause = f"Split by {apart!r}" if apart else "With duplicates kept together"
        raise InputError(
            f"{cause}, one fold has too few rows, or only one value of the target, to learn "
            "from. Add rows, or split by another column."
        )
    return splits


def _rare_class_notes(y: np.ndarray, classes: list[Label], folds: int) -> list[str]:
    counts = np.bincount(y, minlength=len(classes)) if classes else np.empty(0)
    rare = [label for label, rows in zip(classes, counts, strict=True) if rows < folds]
    return [f"Too rare to learn well, with under {folds} rows: class {listing(rare)}."] * bool(rare)
