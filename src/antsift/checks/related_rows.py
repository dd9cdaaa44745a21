"""Which rows the folds must keep together, and which relations between rows they still ignore."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from antsift.checks.groups import find_hidden_groups, group_codes, is_name
from antsift.checks.near_copies import find_loose_copies, find_near_copies
from antsift.checks.quick_model import Suspicion
from antsift.checks.roles import PlanOptions
from antsift.checks.subjects import are_subjects, is_shared, named_subject
from antsift.checks.time_order import find_hidden_time
from antsift.findings import Finding
from antsift.tables.row_groups import join_units, repeats_are_chance, row_patterns
from antsift.targets import Target

# Copies always share a fold. Fewer than this share of the rows call for no action, and get no note.
_NOTED_SHARE = 0.25


@dataclass(frozen=True)
class Relations:
    """`together` are equal for copies, near-copies and the rows of a named group.

    `hidden` has the "group" and the "time" that the cheap tests found besides.
    """

    together: np.ndarray
    duplicate_rows: int
    hidden: dict[str, Suspicion]
    findings: list[Finding]


def relate_rows(
    X: pd.DataFrame, unused: pd.DataFrame, target: Target, options: PlanOptions, people: list[str]
) -> Relations:
    """Find the copies and near-copies, and test for hidden groups and time.

    `unused` has the columns that are no candidates, and `people` those that name a person.
    """
    rng, findings = np.random.default_rng(options.seed), []
    # Rows of different times are different cases, unless the test for near-copies says otherwise.
    compared = X.join(unused[options.time]) if options.time in unused else X
    timeless = X.drop(columns=options.time) if options.time in X and X.shape[1] > 1 else X
    copies = row_patterns(compared)
    originals = np.unique(copies, return_index=True)[1]
    repeats = len(X) - len(originals)
    if repeats and repeats_are_chance(compared, copies, rng):
        findings.append(Finding(code="chance_repeats", option="group", values={"rows": repeats}))
        near = copies = originals = np.arange(len(X))
    else:
        if repeats >= _NOTED_SHARE * len(X):
            findings.append(Finding.of("duplicates", rows=repeats))
        near = find_near_copies(timeless.iloc[originals], target.take(originals), rng)[copies]

    together = copies
    if options.subject_columns:
        together = join_units(_subject_codes(X, unused, options.subject_columns), copies)
    keys = unused.drop(columns=[options.group, options.time, options.weight], errors="ignore")

    def hidden_groups(units: np.ndarray) -> Suspicion | None:
        # Traits that a named group's rows share are no further group.
        is_open = not (options.subject_columns or options.series)
        whole = pd.concat([keys, X], axis=1)
        if is_open and (named := named_subject(whole, people, copies)):
            return replace(named, values=join_units(named.values, units))
        found = find_hidden_groups(X, keys, target, units, rng, by_traits=is_open)
        return found and replace(found, is_clear=is_open and are_subjects(found, whole))

    groups = hidden_groups(together)
    if near.max() < copies.max() and not _names_the_copies(groups, near, X, keys):
        if (joined := int(copies.max() - near.max())) >= _NOTED_SHARE * len(X):
            findings.append(Finding.of("near_copies", rows=joined))
        together = join_units(together, near)
        groups = groups and hidden_groups(together)
    time = None if options.time else find_hidden_time(X, keys, target, together, groups, rng)
    # Groups and drift make neighbours alike too, and have scores of their own.
    if not (options.time or groups or time):
        firsts = np.unique(together, return_index=True)[1]
        clusters = find_loose_copies(X.iloc[firsts], target.take(firsts), rng)
        if clusters.max() < together.max():
            together = clusters[together]
            findings = [each for each in findings if each.code != "near_copies"]
            findings.append(Finding.of("loose_copies"))
    if groups and is_shared(groups):
        findings.append(Finding(code="shared_values", columns=groups.columns, option="group"))
        groups = None
    suspected = {"group": groups, "time": time}
    hidden = {
        kind: each for kind, each in suspected.items() if each and each.columns != [options.series]
    }
    return Relations(together, len(X) - len(originals), hidden, findings)


def _subject_codes(X: pd.DataFrame, unused: pd.DataFrame, names: list[str]) -> np.ndarray:
    return group_codes(unused[names[0]]) if len(names) == 1 else row_patterns(X.join(unused)[names])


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
