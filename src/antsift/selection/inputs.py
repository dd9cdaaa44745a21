"""From what a user passes to `fit`, to a target, splits and an encoded table."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils import check_array, column_or_1d

from antsift.errors import InputError
from antsift.evaluation.metrics import Task
from antsift.evaluation.splits import Split, shuffled_folds
from antsift.tables.encoding import TableEncoder, is_categorical
from antsift.tables.target import MAX_CLASSES, infer_task

_FOLDS = 5
_REGRESSION_SCORERS = ("r2", "explained_variance", "neg_mean", "neg_median", "neg_root", "neg_max")


def as_table(X: Any) -> Any:
    """Return `X` as a DataFrame, an array or a CSR matrix, with at least two rows."""
    if not isinstance(X, pd.DataFrame):
        kind = None if getattr(X, "dtype", None) == object and _holds_text(X) else "numeric"  # noqa: E721
        return check_array(
            X, "csr", dtype=kind, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
    repeated = X.columns[X.columns.duplicated()].unique().tolist()
    if repeated:
        raise InputError(f"X has duplicate column names: {repeated}. Rename them.")
    if len(X) < 2 or X.shape[1] == 0:
        raise InputError(f"X has shape {X.shape}. At least two rows and one column are needed.")
    return X


def _holds_text(X: np.ndarray) -> bool:
    return any(isinstance(cell, str) for cell in X.flat)


def as_target(y: Any, n_rows: int) -> pd.Series:
    """Return `y` by position, whatever its index."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    target = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if len(target) != n_rows:
        raise InputError(f"X has {n_rows} rows and y has {len(target)}. They must be equally long.")
    target = target.reset_index(drop=True).infer_objects()
    gaps = target.isna().sum() + (np.isinf(target).sum() if target.dtype.kind == "f" else 0)
    if gaps:
        raise InputError(f"y holds NaN or infinity in {gaps} rows. Leave those rows out.")
    return target


def task_of(y: pd.Series, estimator: Any, scoring: Any) -> Task:
    """Tell the task from the estimator, or else from the scorer's name, or else from `y`."""
    if estimator is not None and (is_classifier(estimator) or is_regressor(estimator)):
        return "classification" if is_classifier(estimator) else "regression"
    if isinstance(scoring, str):
        return "regression" if scoring.startswith(_REGRESSION_SCORERS) else "classification"
    return infer_task(y)


def target_codes(y: pd.Series, task: Task) -> np.ndarray:
    """Return classes as codes from 0, or a quantity as floats."""
    if y.nunique() < 2:
        raise InputError(f"y has only one class or value, {y.tolist()[0]!r}. Pass a y that varies.")
    if task == "regression":
        if is_categorical(y):
            raise InputError("y holds text, and regression needs numbers. Use a classifier.")
        return y.to_numpy(dtype=np.float64)
    codes, classes = pd.factorize(y, sort=True)
    if len(classes) > max(MAX_CLASSES, len(y) / 2):
        raise InputError(f"y has {len(classes)} classes in {len(y)} rows. Use task='regression'.")
    lonely = classes[np.bincount(codes) == 1].tolist()
    if lonely:
        warnings.warn(
            f"These classes have only one row, so no score can tell of them: {lonely[:10]}",
            stacklevel=3,
        )
    return codes


def splits_of(cv: Any, X: Any, y: np.ndarray, groups: Any, seed: int) -> list[Split] | None:
    """Return the user's splits, or None if they set no terms. Groups are never split."""
    classify = y.dtype.kind != "f"
    if groups is not None:
        groups = pd.factorize(column_or_1d(groups), use_na_sentinel=False)[0]
        if len(groups) != len(y) or groups.max() < 1:
            raise InputError("groups must give each row's group, and hold at least two groups.")
    if cv is None or isinstance(cv, Integral):
        n_folds = _FOLDS if cv is None else int(cv)
        if groups is None:
            return None if cv is None else shuffled_folds(y, n_folds, seed, stratify=classify)
        cv = GroupKFold(min(n_folds, groups.max() + 1), shuffle=True, random_state=seed)
    rows = np.arange(len(y))
    splits = [
        (rows[a], rows[b]) for a, b in check_cv(cv, y, classifier=classify).split(X, y, groups)
    ]
    if not splits:
        raise InputError("cv gave no splits. A generator serves one fit only: pass list(cv).")
    return splits


def encoded(X: Any, *, scale: bool) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """Return finite numbers, the column of `X` that each came from, and which spell out text."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.data[np.isnan(X.data)] = 0.0
        return X, np.arange(X.shape[1]), None
    encoder = TableEncoder(scale=scale).fit(X)
    return encoder.transform(X), encoder.sources_, encoder.indicators_
