"""Fitting a user's own estimator: with row weights, and on their own columns if it can."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from antsift import frames


def fit_weighted(estimator: Any, X: Any, y: np.ndarray, weights: np.ndarray | None) -> Any:
    """Fit a clone with row weights; if it takes none, on rows repeated in proportion to them."""
    model = clone(estimator)
    if weights is None:
        return model.fit(X, y)
    last, prefix = model, ""
    while isinstance(last, Pipeline):
        last, prefix = last[-1], f"{prefix}{last.steps[-1][0]}__"
    if has_fit_parameter(last, "sample_weight"):
        with config_context(enable_metadata_routing=False):
            return model.fit(X, y, **{f"{prefix}sample_weight": weights})
    copies = np.diff(np.rint(np.cumsum(weights / weights.mean())), prepend=0).astype(int)
    # Each class keeps a row, so that the model knows them all.
    firsts = np.unique(y, return_index=True)[1] if is_classifier(model) else np.empty(0, int)
    copies[firsts] = np.maximum(copies[firsts], 1)
    rows = np.repeat(np.arange(len(y)), copies)
    return model.fit(frames.take(X, rows), y[rows])


def can_fit(estimator: Any, X: Any, y: np.ndarray) -> bool:
    """Tell, by trying, whether an estimator takes a table as it is."""
    try:
        with warnings.catch_warnings(action="ignore"):
            clone(estimator).fit(X, y)
    except Exception:  # A true fault of the estimator's comes back when it gets numbers.
        return False
    return True


def held_constant(X: pd.DataFrame, kept: np.ndarray, source: pd.DataFrame) -> pd.DataFrame:
    """Return `X` with one value of `source` throughout each column that is not `kept`, a mask.

    That hides a column from an estimator that names its columns, and so cannot lose one.
    """
    table = X.copy()
    for position in np.flatnonzero(~kept):
        column = source.iloc[:, position]
        table.isetitem(position, column.array.take([column.notna().argmax()] * len(X)))
    return table
