"""What each column predicts on its own."""

from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split
from antsift.learning.checked_rows import TaskOption, check_rows, checked_folds
from antsift.learning.dataset import Dataset
from antsift.tables.bins import Features, batches, bin_sums
from antsift.tables.frame_types import with_types

# A bin's mean is drawn towards the overall mean as if by this many further rows.
_PRIOR_ROWS = 1.0


def single_column_scores(
    X: Any,
    y: Any,
    *,
    cv: int = 5,
    task: TaskOption = "auto",
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
    random_state: int = 0,
) -> pd.Series:
    """Cross-validate each column alone, predicting the training mean of its bin or category.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,)
    cv : int, default=5
        The number of folds.
    task : {"auto", "classification", "regression"}, default="auto"
    sample_weight, groups, times : array-like of shape (n_rows,), optional
        Folds keep each group together, and with times predict later rows from earlier ones.
    random_state : int, default=0

    Returns
    -------
    Series of float
        Indexed by column, and named "roc_auc" (the mean over classes) or "r2". A date has the
        best score of its trend, weekday, hour and season.

    Examples
    --------
    >>> X = pd.DataFrame({"plan": ["basic", "gold"] * 20, "site": "web"})
    >>> single_column_scores(X, X["plan"] == "gold").to_dict()
    {'plan': 1.0, 'site': 0.5}
    """
    data = check_rows(X, y, task, sample_weight, groups, times)
    scores = scores_alone(
        data, Features.of(with_types(data.X)), checked_folds(data, cv, random_state)
    )
    return pd.Series(scores, data.X.columns, name="roc_auc" if data.target.has_classes else "r2")


def scores_alone(data: Dataset, features: Features, splits: list[Split]) -> np.ndarray:
    """Return each column's held-out ROC AUC or R²; NaN if the test rows cannot tell."""
    targets, weights = data.target.matrix, data.row_weights
    tested = np.concatenate([test for _, test in splits])
    if classify := data.target.has_classes:
        targets = targets[:, int(targets.shape[1] == 2) :]
        spread = 0.0
    else:
        targets = targets - np.average(targets[tested], axis=0, weights=weights[tested])
        spread = weights[tested] @ targets[tested, 0] ** 2
    # For each target: the pairs of rows put in the right order and all pairs, or squared errors.
    merits = np.zeros((len(features.sources), targets.shape[1]))
    totals = np.full(targets.shape[1], spread)
    for train, test in splits:
        codes = features.bins(fitted_on=train)
        if classify:
            totals += (weights[test] @ targets[test]) * (weights[test] @ (1 - targets[test]))
        for places, n_levels in batches(codes):
            known, unknown = codes[np.ix_(train, places)], codes[np.ix_(test, places)]
            sizes = bin_sums(known, weights[train], n_levels) + _PRIOR_ROWS
            test_sizes = bin_sums(unknown, weights[test], n_levels)
            for number, target in enumerate(targets.T):
                mean = np.average(target[train], weights=weights[train])
                sums = bin_sums(known, weights[train] * (target[train] - mean), n_levels)
                means = mean + sums / sizes
                found = bin_sums(unknown, weights[test] * target[test], n_levels)
                if classify:
                    above = (1 + np.sign(means[:, :, None] - means[:, None, :])) / 2
                    merit = np.einsum("fa,fab,fb->f", found, above, test_sizes - found)
                else:
                    merit = (2 * means * found - means**2 * test_sizes).sum(axis=1)
                merits[places, number] += merit
    scores = np.full(data.X.shape[1], np.nan)
    if totals.any():
        np.fmax.at(scores, features.sources, (merits[:, totals > 0] / totals[totals > 0]).mean(1))
    return scores
