"""A linear SVM that is solved exactly, whatever the columns' scales, and can start warm."""

from typing import Any, Self

import numpy as np
from scipy.linalg.lapack import dposv
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from antsift._utils.compiling import kernel
from antsift.errors import InputError

_MAX_STEPS = 1000


class LinearSVM(ClassifierMixin, BaseEstimator):
    """One-against-rest linear SVM with the squared hinge loss.

    It minimises ``|w|²/2 + C Σ max(0, 1 - y w·x)²``, the intercept being the weight of a
    constant column. That is the problem of scikit-learn's `LinearSVC`, solved here by the finite
    Newton method. A fit that does not reach the optimum is an error.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the loss.

    References
    ----------
    S. S. Keerthi and D. DeCoste, "A modified finite Newton method for fast solution of large
    scale linear SVMs", Journal of Machine Learning Research 6, 2005.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        """Fit `coef_` and `intercept_`."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        design = _with_constant(X)
        weights = np.array(
            [_solve(design, signs, np.zeros(design.shape[1]), self.C) for signs in _signs(codes)]
        )
        self.intercept_, self.coef_ = weights[:, 0], weights[:, 1:]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the margins: one column for each class, or a vector for two classes."""
        check_is_fitted(self)
        margins = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict(self, X: Any) -> np.ndarray:
        """Predict the class with the largest margin."""
        margins = self.decision_function(X)
        return self.classes_[_winners(margins.reshape(len(margins), -1), len(self.classes_))]


def svm_predictions(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, sizes: np.ndarray, C: float
) -> np.ndarray:
    """Predict from the first `size` columns for each of the rising `sizes`, each fit warm."""
    classes, codes = np.unique(y_train, return_inverse=True)
    design, queries = _with_constant(X_train), _with_constant(X_test)
    all_signs = _signs(codes)
    weights = np.zeros((len(all_signs), design.shape[1]))
    predictions = np.empty((len(sizes), len(queries)), dtype=classes.dtype)
    for position, width in enumerate(sizes + 1):
        prefix = np.ascontiguousarray(design[:, :width])
        for signs, row in zip(all_signs, weights, strict=True):
            row[:width] = _solve(prefix, signs, row[:width], C)
        margins = queries[:, :width] @ weights[:, :width].T
        predictions[position] = classes[_winners(margins, len(classes))]
    return predictions


def _with_constant(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def _signs(codes: np.ndarray) -> np.ndarray:
    positives = [1] if codes.max() == 1 else range(codes.max() + 1)
    return np.array([np.where(codes == code, 1.0, -1.0) for code in positives])


def _winners(margins: np.ndarray, n_classes: int) -> np.ndarray:
    return (margins[:, 0] > 0).astype(int) if n_classes == 2 else margins.argmax(axis=1)


def _solve(design: np.ndarray, signs: np.ndarray, weights: np.ndarray, C: float) -> np.ndarray:
    """Step towards the ridge fit to the rows inside the margin, until those rows stay the same."""
    ridge = 1 / (2 * C)
    slack = 1 - signs * (design @ weights)
    for _ in range(_MAX_STEPS):
        inside = slack > 0
        proposal = _ridge_fit(design[inside], signs[inside], ridge)
        proposed_slack = 1 - signs * (design @ proposal)
        if np.where(inside, -proposed_slack, proposed_slack).max() < 1e-9:
            return proposal
        direction, change = proposal - weights, proposed_slack - slack
        step = _best_step(
            slack, change, ridge * (weights @ direction), ridge * (direction @ direction)
        )
        if step * np.abs(change).max() < 1e-11:
            return weights
        weights, slack = weights + step * direction, slack + step * change
    raise InputError("The linear SVM did not converge on these columns. Standardise them.")


def _ridge_fit(rows: np.ndarray, signs: np.ndarray, ridge: float) -> np.ndarray:
    if len(rows) == 0:
        return np.zeros(rows.shape[1])
    # With fewer rows than columns the dual system is the smaller one.
    dual = len(rows) < rows.shape[1]
    gram = rows @ rows.T if dual else rows.T @ rows
    gram.flat[:: len(gram) + 1] += ridge
    _, solution, failed = dposv(gram.T, signs if dual else signs @ rows, overwrite_a=True)
    if failed:
        raise InputError("These columns are too large for the linear SVM. Standardise them.")
    return solution @ rows if dual else solution


@kernel
def _best_step(slack: np.ndarray, change: np.ndarray, slope: float, curvature: float) -> float:
    """Return the exact minimum along a line, where the objective is piecewise quadratic."""
    low, high, step = 0.0, np.inf, 1.0
    for _ in range(100):
        first, second = slope + step * curvature, curvature
        for row in range(len(slack)):
            moved = slack[row] + step * change[row]
            if moved > 0:
                first += moved * change[row]
                second += change[row] * change[row]
        if abs(first) <= 1e-12 * second * step:
            break
        if first > 0:
            high = step
        else:
            low = step
        step -= first / second
        if not low < step < high:
            step = (low + min(high, 2 * low + 2)) / 2
    return step
