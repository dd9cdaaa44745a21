"""The default learner of the few-label methods."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state, gen_batches

from antsift.learning.validation import check_count, check_numbers
from antsift.semi_supervised._trees import add_votes, grow_trees
from antsift.semi_supervised.base import ProbabilityClassifier, centres_and_scales
from antsift.tables.target import encode_labels

# These keep each kernel call well under a second.
_WORK_PER_CALL = 1_000_000
_ROWS_PER_CALL = 4096
_TREES_PER_SAMPLE = 4


class ObliqueForestClassifier(ProbabilityClassifier):
    """Extremely randomised trees in which half the candidate splits are oblique.

    A candidate takes two rows of different classes and cuts, at a random point, along their
    difference in one feature or in three. A node keeps the purest of `2 * sqrt(n_features)`
    candidates. The trees are compiled, so a fit on a hundred rows takes milliseconds.
    A probability is a share of their votes.

    Parameters
    ----------
    n_estimators : int, default=200
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)

    References
    ----------
    .. [1] P. Geurts, D. Ernst and L. Wehenkel, Extremely randomized trees (2006).
    """

    def __init__(self, n_estimators: int = 200, *, random_state: Any = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            Finite numbers, in any units.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Only ratios matter, and zero leaves a row out. A tree with pure leaves would
            hardly notice weights, so each is grown on rows drawn by them.

        Returns
        -------
        self
        """
        check_count("n_estimators", self.n_estimators)
        weights, X, labels = self._training_rows(X, y, sample_weight)
        codes, self.classes_ = encode_labels(labels)
        self._centres, self._scales = centres_and_scales(X)
        columns = self._columns(X)
        n_candidates = int(2 * np.sqrt(X.shape[1]))
        rng = check_random_state(self.random_state)
        state = rng.randint(2**63, size=1, dtype=np.uint64)
        per_call = max(1, _WORK_PER_CALL // (len(X) * n_candidates))
        weighted = weights is not None and np.ptp(weights) > 0
        if weighted:
            per_call = min(per_call, _TREES_PER_SAMPLE)
        self._groves = []
        for trees in gen_batches(self.n_estimators, per_call):
            n_trees, sample = trees.stop - trees.start, (columns, codes)
            if weighted:
                rows = _weighted_rows(weights, rng)
                sample = columns.take(rows, axis=1), codes[rows]
            nodes = grow_trees(*sample, len(self.classes_), n_trees, n_candidates, state)
            # Copies let go of the room that the trees did not need.
            self._groves.append((n_trees, *(part.copy() for part in nodes)))
        return self

    def _probabilities(self, X: Any) -> np.ndarray:
        X = check_numbers(self, X, reset=False)
        votes = np.zeros((len(X), len(self.classes_)))
        for rows in gen_batches(len(X), _ROWS_PER_CALL):
            columns = self._columns(X[rows])
            for grove in self._groves:
                add_votes(columns, *grove, votes[rows])
        return votes / votes.sum(axis=1, keepdims=True)

    def _columns(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(((X - self._centres) / self._scales).T, dtype=np.float32)


def _weighted_rows(weights: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Repeat rows in proportion to their weights, to a total of Kish's effective sample size."""
    weights = weights / weights.max()
    # The heaviest row is expected at least once, so the sample is never empty.
    expected = weights * (weights.sum() / (weights @ weights))
    copies = np.floor(expected + rng.random_sample(len(weights))).astype(np.intp)
    return np.repeat(np.arange(len(weights)), copies)
