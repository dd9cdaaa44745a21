"""The default learner of the few-label methods."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from antsift.semi_supervised._labels import centres_and_scales, check_count
from antsift.semi_supervised._trees import add_votes, grow_trees

# These keep each kernel call well under a second.
_WORK_PER_CALL = 1_000_000
_ROWS_PER_CALL = 4096


class ObliqueForestClassifier(ClassifierMixin, BaseEstimator):
    """Extremely randomised trees in which half the candidate splits are oblique.

    A candidate takes two rows of different classes and cuts, at a random point, along their
    difference in one feature or in three. A node keeps the purest of `2 * sqrt(n_features)`
    candidates. The trees are compiled, so a fit on a hundred rows takes milliseconds.

    Parameters
    ----------
    n_estimators : int, default=200
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    """

    def __init__(self, n_estimators: int = 200, *, random_state: Any = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the trees on `X`, a finite matrix in any units."""
        check_count("n_estimators", self.n_estimators)
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._centres, self._scales = centres_and_scales(X)
        columns = self._columns(X)
        n_candidates = int(2 * np.sqrt(X.shape[1]))
        state = check_random_state(self.random_state).randint(2**63, size=1, dtype=np.uint64)
        per_call = max(1, _WORK_PER_CALL // (len(X) * n_candidates))
        self._groves = []
        for trees in gen_batches(self.n_estimators, per_call):
            n_trees = trees.stop - trees.start
            nodes = grow_trees(columns, codes, len(self.classes_), n_trees, n_candidates, state)
            # Copies let go of the room that the trees did not need.
            self._groves.append((n_trees, *(part.copy() for part in nodes)))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each class's share of the trees' votes."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        votes = np.zeros((len(X), len(self.classes_)))
        for rows in gen_batches(len(X), _ROWS_PER_CALL):
            columns = self._columns(X[rows])
            for grove in self._groves:
                add_votes(columns, *grove, votes[rows])
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class with the most votes."""
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def _columns(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(((X - self._centres) / self._scales).T, dtype=np.float32)
