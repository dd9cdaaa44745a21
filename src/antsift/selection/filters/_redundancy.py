"""Filters that drop columns for being like other columns, as Tabakhi et al. (2014) ran them."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from antsift.learning.validation import check_count, check_range
from antsift.selection.filters._base import (
    FilterSelector,
    Weights,
    centred,
    highest_first,
    weighted_cosines,
)


def elimination_order(correlations: np.ndarray) -> np.ndarray:
    """Remove the column most correlated with the other survivors, to the end; last out first."""
    totals = correlations.sum(axis=1) - correlations.diagonal()
    order = np.empty(len(totals), dtype=np.int64)
    for place in reversed(range(len(totals))):
        order[place] = np.flatnonzero(totals >= totals.max() - 1e-10)[-1]
        totals -= correlations[order[place]]
        totals[order[place]] = -np.inf
    return order


class MutualCorrelationSelector(FilterSelector):
    """Drop, one at a time, the column most correlated with the rest (Haindl et al., 2006).

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.

    References
    ----------
    .. [1] M. Haindl, P. Somol, D. Ververidis and C. Kotropoulos, Feature selection based on
       mutual correlation (2006).
    """

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        self._refuse_too_wide(X)
        return elimination_order(weighted_cosines(centred(X, weights), weights))


class RandomSubspaceSelector(FilterSelector):
    """Keep the columns that most often survive mutual correlation in random subsets (RSM).

    After Lai et al. (2006). A subset has half the columns, and at least one more than are kept.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.
    n_subspaces : int, default=50
    random_state : int or RandomState, optional

    References
    ----------
    .. [1] C. Lai, M. Reinders and L. Wessels, Random subspace method for multivariate feature
       selection (2006).
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_subspaces: int = 50,
        random_state: Any = None,
    ) -> None:
        super().__init__(n_features_to_select)
        self.n_subspaces = n_subspaces
        self.random_state = random_state

    def check_parameters(self) -> None:
        check_count("n_subspaces", self.n_subspaces, 1)

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        self._refuse_too_wide(X)
        rng = check_random_state(self.random_state)
        correlations = weighted_cosines(centred(X, weights), weights)
        votes = np.zeros(X.shape[1])
        size = max(count + 1, (len(votes) + 1) // 2)
        for _ in range(self.n_subspaces):
            drawn = np.sort(rng.permutation(len(votes))[:size])
            votes[drawn[elimination_order(correlations[np.ix_(drawn, drawn)])[:count]]] += 1
        return highest_first(votes)


class RRFSSelector(FilterSelector):
    """Relevance-redundancy selection (Ferreira and Figueiredo, 2012).

    Columns are taken by falling mean absolute deviation, each only if it is unlike the last one
    kept. Fewer than `n_features_to_select` may pass.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.
    threshold : float, default=0.8
        The absolute cosine at which two columns are too alike.

    References
    ----------
    .. [1] A. Ferreira and M. Figueiredo, An unsupervised approach to feature discretization and
       selection (2012).
    """

    def __init__(
        self, n_features_to_select: int | float | None = None, *, threshold: float = 0.8
    ) -> None:
        super().__init__(n_features_to_select)
        self.threshold = threshold

    def check_parameters(self) -> None:
        check_range("threshold", self.threshold, 0, 1)

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        first, *later = highest_first(np.average(np.abs(centred(X, weights)), 0, weights))
        kept = [first]
        for column in later:
            if weighted_cosines(X[:, [kept[-1], column]], weights)[0, 1] < self.threshold:
                kept.append(column)
        return np.array(kept)
