"""The scikit-learn estimators behind `--model NAME`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from antsift.assessment.question import Question

NEIGHBOURS = 5


def make_estimator(question: Question, rows: int) -> Any:
    """Return the unfitted estimator for about `rows` rows.

    Results of format 1 are refitted with these settings, which therefore cannot change.
    """
    classify, seed = question.task == "classification", question.seed
    if question.model == "svm":
        return _svm(question)
    if question.model == "neighbours":
        # Trees only beat brute force in very few dimensions, and break ties differently.
        kind = KNeighborsClassifier if classify else KNeighborsRegressor
        return kind(min(NEIGHBOURS, rows), algorithm="brute")
    if question.model == "linear":
        return LogisticRegression(max_iter=300) if classify else Ridge()
    if question.model == "forest":
        kind = RandomForestClassifier if classify else RandomForestRegressor
        return kind(100, max_features="sqrt" if classify else 0.5, random_state=seed)
    kind = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    # The default leaf of 20 rows leaves a small table without a single split.
    leaf = int(np.clip(rows // 20, 2, 20))
    return kind(min_samples_leaf=leaf, early_stopping=False, random_state=seed)


def _svm(question: Question) -> Any:
    # Without an offset a cubic kernel has no linear or square terms.
    kernel = {"kernel": question.kernel, "coef0": float(question.kernel == "poly")}
    # libsvm's linear kernel is a hundred times slower than liblinear.
    if question.task == "classification":
        class_weight = "balanced" if question.metric == "balanced_accuracy" else None
        if question.kernel == "linear":
            return LinearSVC(dual=False, class_weight=class_weight)
        return SVC(**kernel, class_weight=class_weight)
    if question.kernel == "linear":
        model = LinearSVR(dual=False, loss="squared_epsilon_insensitive")
    else:
        model = SVR(**kernel)
    return TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)


class WeightedNeighbours:
    """Nearest neighbours whose votes count by row weights, which scikit-learn's do not take.

    `Y` holds one-hot classes, or one column with a quantity.
    """

    def __init__(self, X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> None:
        self._index = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(X)), algorithm="brute")
        self._index.fit(X)
        self._Y, self._weights, self.classes_ = Y, weights, np.arange(Y.shape[1])

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the weighted mean of the neighbours' `Y`."""
        near = self._index.kneighbors(X, return_distance=False)
        votes = self._weights[near, None]
        return (votes * self._Y[near]).sum(axis=1) / votes.sum(axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the quantity."""
        return self.predict_proba(X)[:, 0]


@contextmanager
def quiet_fitting() -> Iterator[None]:
    """Silence advice to programmers, as on convergence; the held-out score is the check."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        yield


def class_scores(estimator: Any, X: np.ndarray, n_classes: int) -> np.ndarray:
    """Return each class's probability, or for a support vector machine its decision value."""
    if hasattr(estimator, "predict_proba") and not isinstance(estimator, SVC):
        known, absent = estimator.predict_proba(X), 0.0
    else:
        known = estimator.decision_function(X)
        known = np.column_stack([-known, known]) if known.ndim == 1 else known
        absent = known.min() - 1
    # A rare class may be absent from the training rows.
    scores = np.full((len(X), n_classes), absent)
    scores[:, estimator.classes_] = known
    return scores
