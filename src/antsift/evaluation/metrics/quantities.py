"""Metrics of predicted quantities."""

import numpy as np
from numpy.typing import ArrayLike

Weights = np.ndarray | None


def mae(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the mean absolute error."""
    return float(np.average(np.abs(np.subtract(y_true, y_pred)), weights=sample_weight))


def mse(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the mean squared error."""
    return float(np.average(np.subtract(y_true, y_pred) ** 2, weights=sample_weight))


def rmse(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the root of the mean squared error."""
    return mse(y_true, y_pred, sample_weight=sample_weight) ** 0.5


def r2(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the share of variance explained; NaN for a single row."""
    truth = np.asarray(y_true, dtype=np.float64)
    if len(truth) < 2:
        return float("nan")
    error = mse(truth, y_pred, sample_weight=sample_weight)
    if np.ptp(truth) == 0:
        return float(error == 0)
    mean = np.average(truth, weights=sample_weight)
    return 1 - error / mse(truth, mean, sample_weight=sample_weight)
