"""A decision tree with C4.5's pruning, which needs no rows set aside."""

from typing import Any, Self

import numpy as np
from scipy.special import betaincinv
from sklearn.tree import DecisionTreeClassifier

from antsift.learning.validation import check_numbers, check_share
from antsift.semi_supervised.base import ProbabilityClassifier


class PrunedTreeClassifier(ProbabilityClassifier):
    """CART with two rows or more in a leaf, cut back by Quinlan's (1993) error-based pruning.

    A subtree becomes a leaf when that does not raise the pessimistic count of its errors.

    Parameters
    ----------
    confidence : float, default=0.25
        The tail of the binomial bound on a leaf's error rate. Smaller prunes more.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    n_leaves_ : int

    References
    ----------
    .. [1] J. R. Quinlan, C4.5: Programs for Machine Learning (1993).
    """

    def __init__(self, *, confidence: float = 0.25, random_state: Any = None) -> None:
        self.confidence = confidence
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree, then prune it.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            Finite numbers, in any units.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Only ratios matter, and zero leaves a row out.

        Returns
        -------
        self
        """
        check_share("confidence", self.confidence)
        weights, X, labels = self._training_rows(X, y, sample_weight)
        self._grown = DecisionTreeClassifier(min_samples_leaf=2, random_state=self.random_state)
        tree = self._grown.fit(
            X, labels, None if weights is None else weights / weights.mean()
        ).tree_
        self.classes_ = self._grown.classes_
        shares, sizes = tree.value[:, 0], tree.weighted_n_node_samples
        right = shares.max(axis=1) * sizes
        errors = sizes * betaincinv(sizes - right + 1, right, 1 - self.confidence)

        # Children come after their parent.
        children = np.column_stack([tree.children_left, tree.children_right])
        inner = np.flatnonzero(children[:, 0] >= 0)
        is_cut = np.zeros(len(sizes), dtype=bool)
        for node in inner[::-1]:
            below = errors[children[node]].sum()
            is_cut[node], errors[node] = errors[node] <= below, min(errors[node], below)
        answers = np.arange(len(sizes))
        for node in inner:
            if is_cut[answers[node]]:
                answers[children[node]] = answers[node]
        self._shares = shares[answers]
        self.n_leaves_ = len(np.unique(answers[children[:, 0] < 0]))
        return self

    def _probabilities(self, X: Any) -> np.ndarray:
        X = check_numbers(self, X, reset=False).astype(np.float32)
        return self._shares[self._grown.tree_.apply(X)]
