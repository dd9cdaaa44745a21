"""Which rows the folds must keep together, and which relations between rows they still ignore."""

import shlex
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antsift.checks.groups import find_hidden_groups, group_codes, is_name
from antsift.checks.near_copies import find_near_copies
from antsift.checks.quick_model import Suspicion
from antsift.checks.roles import PlanOptions
from antsift.checks.time_order import find_hidden_time
from antsift.evaluation.splits import join_units
from antsift.tables.leaks import repeats_are_chance, row_patterns
from antsift.tables.names import counted


@dataclass(frozen=True)
class Relations:
    """How the rows of a table are related.

    Attributes
    ----------
    units : ndarray of int
        Equal for copies, near-copies and the rows of a named group.
    originals : ndarray of int
        The positions of the rows that repeat no earlier row.
    groups, time : Suspicion or None
        What the cheap tests found besides.
    notes : list of str
    """

    units: np.ndarray
    originals: np.ndarray
    groups: Suspicion | None
    time: Suspicion | None
    notes: list[str]


def relate_rows(
    X: pd.DataFrame, unused: pd.DataFrame, y: np.ndarray, options: PlanOptions, shared: list[str]
) -> Relations:
    """Find the copies and near-copies, and test for hidden groups and time.

    Parameters
    ----------
    X : DataFrame
        The candidate columns.
    unused : DataFrame
        The other columns, with the same rows.
    y : ndarray of shape (rows,)
    options : PlanOptions
    shared : list of str
        The identifiers that several rows share.

    Returns
    -------
    Relations
    """
    rng, notes = np.random.default_rng(options.seed), []
    # Copies made at different times are still copies.
    compared = X.drop(columns=options.time) if options.time in X and X.shape[1] > 1 else X
    copies = row_patterns(compared)
    originals = np.unique(copies, return_index=True)[1]
    repeats = len(X) - len(originals)
    if repeats and repeats_are_chance(compared, copies, rng):
        notes.append(
            f"{counted(repeats, 'row')} duplicate another, about as many as these few different "
            "values must give by chance, so they count as separate cases. If they are copies, "
            "name a --group."
        )
        near = copies = originals = np.arange(len(X))
    else:
        if repeats:
            notes.append(
                f"Duplicate rows: {repeats:,}, each equal to an earlier row in every column used. "
                "No row was scored by a model that had seen its copy."
            )
        near = find_near_copies(compared.iloc[originals], y[originals], rng)[copies]

    units = join_units(group_codes(unused[options.group]), copies) if options.group else copies
    keys = unused.drop(columns=[options.group, options.time, options.weight], errors="ignore")
    groups = find_hidden_groups(X, keys, y, units, rng)
    if near.max() < copies.max() and not _names_the_copies(groups, near, X, keys):
        notes.append(
            f"Near-copies: {counted(copies.max() - near.max(), 'row')} almost equal to an earlier "
            "one, and far from the rest. No row was scored by a model that had seen its near-copy."
        )
        units = join_units(units, near)
        groups = groups and find_hidden_groups(X, keys, y, units, rng)
    if shared and not (options.group or groups):
        notes.append(
            f"Rows share values of {shared[0]!r}. If such rows belong together, run again with "
            f"--group {shlex.quote(shared[0])} to keep them in one fold."
        )
    time = None if options.time else find_hidden_time(X, keys, y, units, groups, rng)
    return Relations(units, originals, groups, time, notes)


def _names_the_copies(
    groups: Suspicion | None, near: np.ndarray, X: pd.DataFrame, keys: pd.DataFrame
) -> bool:
    """Alike rows under one name are a person's visits, and a score for known people is wanted."""
    if groups is None or len(groups.columns) > 1:
        return False
    (name,) = groups.columns
    sizes, copies = np.bincount(groups.values), np.bincount(near)
    inside = join_units(groups.values, near).max() >= 0.8 * groups.values.max()
    alike = sizes[sizes > 1].mean() <= 3 * copies[copies > 1].mean()
    return bool(inside and alike and is_name(X[name] if name in X else keys[name]))
