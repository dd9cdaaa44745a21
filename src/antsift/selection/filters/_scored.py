"""Filters that score each column by itself."""

from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import Tags

from antsift.evaluation.feature_scores import gain_ratio, information_gain
from antsift.learning.validation import check_count, check_range
from antsift.selection.filters._base import FilterSelector, Weights, centred, highest_first


class TermVarianceSelector(FilterSelector):
    """Keep the columns with the largest variance. Standardising first makes this meaningless.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.

    References
    ----------
    .. [1] S. Tabakhi, P. Moradi and F. Akhlaghian, An unsupervised feature selection algorithm
       based on ant colony optimization (2014).

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> TermVarianceSelector(2).fit(load_iris().data).ranking_
    array([2, 4, 1, 3])
    """

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        return highest_first(np.average(centred(X, weights) ** 2, axis=0, weights=weights))


class LaplacianScoreSelector(FilterSelector):
    """Keep the columns that change least between neighbouring rows (He, Cai and Niyogi, 2005).

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.
    n_neighbors : int, default=5
        Two rows are linked if either is among the other's nearest. Row weights multiply a link's.
    bandwidth : float or "auto", default=100.0
        The t of the weights ``exp(-distance**2 / t)``. Where squared distances are far larger,
        a few of the closest rows decide everything; "auto" takes the links' mean instead.

    References
    ----------
    .. [1] X. He, D. Cai and P. Niyogi, Laplacian score for feature selection (2005).
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_neighbors: int = 5,
        bandwidth: float | str = 100.0,
    ) -> None:
        super().__init__(n_features_to_select)
        self.n_neighbors = n_neighbors
        self.bandwidth = bandwidth

    def check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors, 1)
        if self.bandwidth != "auto":
            check_range("bandwidth", self.bandwidth, 1e-100)

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        bandwidth = None if self.bandwidth == "auto" else float(self.bandwidth)
        scores = laplacian_scores(X, self.n_neighbors, bandwidth, weights)
        return highest_first(-scores.round(12))


def laplacian_scores(
    X: np.ndarray, n_neighbors: int, bandwidth: float | None, row_weights: Weights = None
) -> np.ndarray:
    """Return g'Lg / g'Dg for each column: lower is better, and an undefined one is infinite."""
    search = NearestNeighbors(n_neighbors=min(n_neighbors, len(X) - 1)).fit(X - X.mean(axis=0))
    nearest = search.kneighbors(return_distance=False)
    ends = np.column_stack([np.arange(len(X)).repeat(nearest.shape[1]), nearest.ravel()])
    links = np.unique(np.sort(ends, axis=1), axis=0)
    changes = (X[links[:, 0]] - X[links[:, 1]]) ** 2
    squared = changes.sum(axis=1)
    # A common factor cancels, and taking it out keeps the weights from all underflowing to 0.
    weights = np.exp((squared.min() - squared) / (bandwidth or squared.mean() or 1.0))
    if row_weights is not None:
        weights *= row_weights[links].prod(axis=1)
    degrees = np.bincount(links.ravel(), weights.repeat(2), minlength=len(X))
    shifted = X - X[degrees.argmax()]
    variation = degrees @ (shifted - degrees @ shifted / degrees.sum()) ** 2
    undefined = np.full(X.shape[1], np.inf)
    return np.divide(weights @ changes, variation, out=undefined, where=variation > 0)


class InformationGainSelector(FilterSelector):
    """Keep the columns that give the most bits about the class.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.
    bins : int, default=10
        How many equal-frequency bins a column with more values than that is cut into.

    References
    ----------
    .. [1] J. R. Quinlan, Induction of decision trees (1986).
    """

    def __init__(self, n_features_to_select: int | float | None = None, *, bins: int = 10) -> None:
        super().__init__(n_features_to_select)
        self.bins = bins

    def check_parameters(self) -> None:
        check_count("bins", self.bins, 2)

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        return highest_first(information_gain(X, y, bins=self.bins, sample_weight=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class GainRatioSelector(InformationGainSelector):
    """Keep the columns whose information gain is largest for their own entropy.

    The parameters and the reference are those of `InformationGainSelector`.
    """

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        return highest_first(gain_ratio(X, y, bins=self.bins, sample_weight=weights))
