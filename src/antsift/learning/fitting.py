"""Fitting a user's own estimator: with row weights, and on their own columns if it can."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from antsift._utils import frames

_ENSEMBLES = VotingClassifier | VotingRegressor | StackingClassifier | StackingRegressor


def fit_weighted(estimator: Any, X: Any, y: np.ndarray, weights: np.ndarray | None) -> Any:
    """Fit a clone with row weights; if it takes none, on rows repeated in proportion to them."""
    model = clone(estimator)
    if weights is None:
        return model.fit(X, y)
    if keyword := _weight_keyword(model):
        with config_context(enable_metadata_routing=False):
            return model.fit(X, y, **{keyword: weights})
    rows = repeated_rows(weights, y if is_classifier(model) else None)
    return model.fit(frames.take(X, rows), y[rows])


def repeated_rows(weights: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Return about as many rows, each in proportion to its weight. Every class keeps one."""
    copies = np.diff(np.rint(np.cumsum(weights / weights.mean())), prepend=0).astype(int)
    firsts = np.empty(0, int) if classes is None else np.unique(classes, return_index=True)[1]
    copies[firsts] = np.maximum(copies[firsts], 1)
    return np.repeat(np.arange(len(weights)), copies)


def _weight_keyword(model: Any) -> str | None:
    """Return the argument of `fit` that takes row weights, here or in the estimators within."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return (keyword := _weight_keyword(last)) and f"{name}__{keyword}"
    if isinstance(model, TransformedTargetRegressor):
        return "sample_weight" if model.regressor is None else _weight_keyword(model.regressor)
    if isinstance(model, GridSearchCV | RandomizedSearchCV):
        return _weight_keyword(model.estimator)
    if isinstance(model, _ENSEMBLES):
        members = [*dict(model.estimators).values(), getattr(model, "final_estimator", None)]
        keywords = {_weight_keyword(each) for each in members if hasattr(each, "fit")}
        return "sample_weight" if keywords == {"sample_weight"} else None
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None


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
