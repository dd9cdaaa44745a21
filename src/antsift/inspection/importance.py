"""The held-out score that is lost without each column."""

from typing import Any

import pandas as pd

from antsift.evaluation.intervals import Estimate
from antsift.inspection.refits import ColumnSet, Refits


def drop_column_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    metric: str | None = None,
    cv: int = 5,
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
    n_jobs: int | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Refit a model without each column in turn, and measure the cross-validated score lost.

    Columns that can replace each other all get an importance near zero.

    Parameters
    ----------
    estimator : scikit-learn estimator
        It is cloned and given the other columns. If it holds a `ColumnTransformer` it gets them
        all, the dropped one made constant.
    X : DataFrame or array of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,)
    metric : str, optional
        Any metric of `antsift select`; by default "accuracy" or "r2". Of two classes, "f1",
        "precision" and "recall" are those of class 1, or else of the last in order.
    cv : int, default=5
        The number of folds.
    sample_weight, groups, times : array-like of shape (n_rows,), optional
        Folds keep each group together, and with times predict later rows from earlier ones.
    n_jobs : int, optional
    random_state : int, default=0
        Deals the folds.

    Returns
    -------
    DataFrame
        Indexed by column, most important first: `value`, which is positive for a loss in any
        metric, and the `low` and `high` ends of its paired 95% interval.

    References
    ----------
    J. Lei, M. G'Sell, A. Rinaldo, R. Tibshirani and L. Wasserman, "Distribution-free predictive
    inference for regression", JASA 113, 2018, where it is called leave-one-covariate-out.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> drop_column_importance(LinearRegression(), X, y).index[0]
    'bmi'
    """
    row_options = {"sample_weight": sample_weight, "groups": groups, "times": times}
    refits = Refits.of_estimator(estimator, X, y, metric, cv, n_jobs, random_state, **row_options)
    names = refits.data.X.columns
    positions = range(len(names))
    losses = losses_without(refits, frozenset(positions), [frozenset({each}) for each in positions])
    table = pd.DataFrame(losses, names)[["value", "low", "high"]]
    table.attrs["metric"] = refits.heldout.metric
    return table.sort_values("value", ascending=False, kind="stable")


def losses_without(refits: Refits, kept: ColumnSet, dropped: list[ColumnSet]) -> list[Estimate]:
    """Return the score that `kept` loses without each of `dropped`."""
    refits.fit([kept, *(kept - each for each in dropped)])
    return [refits.loss(kept, kept - each) for each in dropped]
