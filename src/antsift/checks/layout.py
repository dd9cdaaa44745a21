"""Which rows are used, in what order their columns stand, and how they are split into folds."""

import numpy as np
import pandas as pd

from antsift.checks.roles import PlanOptions
from antsift.checks.time_order import in_time_order
from antsift.errors import InputError
from antsift.evaluation.intervals import effective_rows
from antsift.evaluation.splits import Split, forward_folds
from antsift.findings import Finding
from antsift.learning.dataset import Dataset
from antsift.learning.splitter import MIN_TRAINING_ROWS, can_learn, draw_rows, sampling_weights
from antsift.tables.encoding import as_numbers
from antsift.tables.matrices import ordinal_matrix
from antsift.targets import Target

MIN_TESTED_ROWS = 10
# A panel stays one if a few series start late: up to this share of its rows could test new groups.
_NEWCOMERS = 0.05


def groups_are_series(X: pd.DataFrame, options: PlanOptions) -> bool:
    """Tell whether the groups run through the times, so that few later rows are of new ones."""
    if not (options.time_is_candidate and options.time and options.group):
        return False
    if X[options.group].dtype.kind in "mM":
        return False
    times = as_numbers(X[options.time])
    order = in_time_order(times)
    groups = X[options.group].factorize()[0][order]
    splits = forward_folds(groups, times[order], options.folds)
    return sum(len(test) for _, test in splits) < max(MIN_TESTED_ROWS, _NEWCOMERS * len(order))


def choose_rows(
    X: pd.DataFrame, target: Target, options: PlanOptions
) -> tuple[np.ndarray, np.ndarray | None, list[Finding]]:
    """Return the rows to use, their weights, and notes on the rows left out.

    Besides the user's, the weights undo any favour to a rare class in sampling the rows.
    """
    rows, weights, notes = np.arange(len(target)), None, []
    if options.time:
        rows = in_time_order(as_numbers(X[options.time]))
        if len(rows) < MIN_TRAINING_ROWS + MIN_TESTED_ROWS:
            raise InputError.of("too_few_dated_rows", options.time)
        if undated := len(target) - len(rows):
            notes.append(Finding.of("undated", options.time, rows=undated))
    if options.max_rows and len(rows) > options.max_rows:
        rng = np.random.default_rng(options.seed)
        drawn = np.sort(draw_rows(target.take(rows), options.max_rows, rng, least_of_class=25))
        values = {"drawn": len(drawn), "rows": len(rows)}
        notes.append(Finding(code="sampled", option="max_rows", values=values))
        rows, weights = rows[drawn], sampling_weights(target.take(rows), drawn)
    if options.weight:
        given = as_numbers(X[options.weight].iloc[rows])
        weights = given if weights is None else given * weights
    return rows, weights, notes


def uneven_weights(data: Dataset, options: PlanOptions) -> list[Finding]:
    """Note if the user's weights make the rows worth at most half as many."""
    if data.weights is None or not options.weight:
        return []
    effective = effective_rows(data.weights)
    if effective > len(data) / 2:
        return []
    return [Finding.of("few_effective_rows", options.weight, rows=len(data), effective=effective)]


def ordered_by_content(X: pd.DataFrame) -> pd.DataFrame:
    """Order the columns by their values, so that moving or renaming them changes no result."""
    orders = np.argsort(ordinal_matrix(X.iloc[:200]), axis=1, kind="stable").astype(np.uint8)
    keys = list(zip(map(bytes, orders), map(str.casefold, X.columns.tolist()), strict=True))
    return X.iloc[:, sorted(range(len(keys)), key=keys.__getitem__)]


def outer_folds(data: Dataset, options: PlanOptions) -> list[Split]:
    """Split the rows, or refuse if some fold could not learn or be scored."""
    groups = int(data.group_codes.max()) + 1
    if not options.time and groups < options.folds:
        named = filter(None, [options.group])
        raise InputError.of("too_few_groups", *named, groups=groups, folds=options.folds)
    splits = data.folds(options.folds, options.seed)
    tested = data.target.take(np.array([row for _, test in splits for row in test], dtype=int))
    if options.time and (len(tested) < MIN_TESTED_ROWS or not tested.varies):
        raise InputError.of("too_few_later_rows", options.time, grouped=bool(options.group))
    tested.check_tested()
    if not all(can_learn(data.target.take(train)) for train, _ in splits):
        raise InputError.of("fold_cannot_learn", *filter(None, [options.time or options.group]))
    return splits
