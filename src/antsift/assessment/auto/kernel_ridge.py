"""Kernel ridge regression for several penalties at once, on landmark rows if rows are many."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from antsift.assessment.auto.solvers import ridge_path

Transform = Callable[[np.ndarray], np.ndarray]

ALPHAS = (10.0, 1.0, 0.1, 0.01)
_KNOTS = 50


def rank_transform(sample: np.ndarray) -> Transform:
    """Return what maps each column to its ranks in `sample`, with a standard deviation near 1.

    Long tails then no longer decide which rows are near. Columns of few values stay as they are.
    """
    ordered, knots = np.sort(sample, axis=0), {}
    for column in np.flatnonzero(np.count_nonzero(np.diff(ordered, axis=0), axis=0) > 2):
        values = ordered[:, column]
        at = np.unique(values[np.linspace(0, len(values) - 1, _KNOTS).astype(int)])
        ranks = (np.searchsorted(values, at) + np.searchsorted(values, at, "right")) / 2
        knots[column] = (at, (ranks / len(values) - 0.5) * np.sqrt(12))

    def transform(X: np.ndarray) -> np.ndarray:
        ranked = X.copy()
        for column, (at, ranks) in knots.items():
            ranked[:, column] = np.interp(X[:, column], at, ranks)
        return ranked

    return transform


def kernel_ridge(
    X: np.ndarray, Y: np.ndarray, weights: np.ndarray, relevance: np.ndarray, n_landmarks: int
) -> Transform:
    """Fit kernel ridge regression, by Nyström's approximation if rows are many.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
        In random order, since the first rows are the landmarks.
    Y : ndarray of shape (n_rows, n_outputs)
    weights : ndarray of shape (n_rows,)
    relevance : ndarray of shape (n_columns,)
        How much each column counts in the distance. Typical rows lie 1 apart.
    n_landmarks : int

    Returns
    -------
    callable
        From rows to an array of shape (len(ALPHAS), n_rows, n_outputs).
    """
    stretch = relevance**0.35
    stretch /= np.sqrt(2 * X.var(axis=0) @ stretch**2 + 1e-12)
    landmarks, mean = X[:n_landmarks] * stretch, np.average(Y, axis=0, weights=weights)
    similarities = matern(X * stretch, landmarks)
    if len(X) > n_landmarks:
        path = ridge_path(similarities, Y - mean, weights, similarities[:n_landmarks], ALPHAS)
    else:
        systems = (similarities + np.diag(alpha / weights) for alpha in ALPHAS)
        factors = (linalg.cho_factor(each.T, check_finite=False) for each in systems)
        path = [linalg.cho_solve(factor, Y - mean, check_finite=False) for factor in factors]
    coefficients = np.hstack(path)

    def predict(rows: np.ndarray) -> np.ndarray:
        outputs = matern(rows * stretch, landmarks) @ coefficients
        return np.stack(np.hsplit(outputs, len(ALPHAS))) + mean

    return predict


def matern(X: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Return Matérn's kernel with ν = 3/2 and a length scale of 1."""
    left = np.column_stack([X, (X**2).sum(axis=1), np.ones(len(X))])
    right = np.column_stack([-2 * landmarks, np.ones(len(landmarks)), (landmarks**2).sum(axis=1)])
    minus = left @ (3 * right.T)
    np.negative(np.sqrt(np.abs(minus, out=minus), out=minus), out=minus)
    similarities = np.exp(minus)
    similarities *= np.subtract(1, minus, out=minus)
    return similarities
