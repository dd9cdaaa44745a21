"""Which unlabelled rows join the training rows next."""

import numpy as np
from scipy import sparse
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import StandardScaler, normalize

from antsift.semi_supervised.base import distance_space
from antsift.semi_supervised.labels import NO_LABEL

FIXED_ORDERS = ("random", "from_random_row", "from_centre")

_NEIGHBOUR_WEIGHT = 0.3
_SMOOTHING_STEPS = 3
# A few labels give only rough class shares, so balancing may flip close calls but no others.
_LARGEST_CLASS_WEIGHT = 1.5
_BALANCING_STEPS = 20


def rows_in_share(share: float, n_rows: int) -> int:
    """Return `share` of `n_rows`, rounded up."""
    return int(np.ceil(round(share * n_rows, 9)))


def fixed_order(X: np.ndarray, order: str, rng: np.random.RandomState) -> np.ndarray:
    """Return all row positions in one of the published `FIXED_ORDERS`."""
    if order == "random":
        return rng.permutation(len(X))
    scaled = StandardScaler().fit_transform(X)
    anchor = (scaled**2).sum(axis=1).argmin() if order == "from_centre" else rng.randint(len(X))
    return np.argsort(((scaled - scaled[anchor]) ** 2).sum(axis=1), kind="stable")


def neighbour_graph(X: np.ndarray, n_neighbors: int) -> sparse.csr_matrix:
    """Return the matrix that averages a value over each row's neighbours."""
    links = kneighbors_graph(distance_space(X), min(n_neighbors, len(X) - 1))
    return normalize(links + links.T, norm="l1")


def smooth(probabilities: np.ndarray, graph: sparse.csr_matrix, given: np.ndarray) -> np.ndarray:
    """Mix each row's probabilities with its neighbours'. Rows with a `given` label keep it."""
    labelled = given != NO_LABEL
    smoothed = probabilities.copy()
    for _ in range(_SMOOTHING_STEPS):
        smoothed[labelled] = np.eye(probabilities.shape[1])[given[labelled]]
        smoothed = (1 - _NEIGHBOUR_WEIGHT) * probabilities + _NEIGHBOUR_WEIGHT * (graph @ smoothed)
    return smoothed


def class_shares(given: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Estimate each class's share from the labelled rows, with half a row added to each."""
    labelled = given != NO_LABEL
    sizes = None if weights is None else weights[labelled] / weights[labelled].mean()
    counts = np.bincount(given[labelled], sizes) + 0.5
    return counts / counts.sum()


def rebalance(probabilities: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Weigh the classes, within limits, so that each one's mean probability is its share."""
    positive, weights = probabilities + 1e-12, np.ones(len(shares))
    for _ in range(_BALANCING_STEPS):
        weighted = positive * weights
        weighted /= weighted.sum(axis=1, keepdims=True)
        weights *= shares / weighted.mean(axis=0)
        weights /= np.exp(np.log(weights) @ shares)
        weights = weights.clip(1 / _LARGEST_CLASS_WEIGHT, _LARGEST_CLASS_WEIGHT)
    return weighted


def most_confident(probabilities: np.ndarray, size: int, shares: np.ndarray | None) -> np.ndarray:
    """Return at most `size` positions, surest first; with `shares`, each class has a quota."""
    surest = np.argsort(-probabilities.max(axis=1), kind="stable")
    if shares is None:
        return surest[:size]
    guesses = probabilities.argmax(axis=1)[surest]
    within_quota = np.zeros(len(surest), dtype=bool)
    for code, share in enumerate(shares):
        within_quota[np.flatnonzero(guesses == code)[: rows_in_share(share, size)]] = True
    return surest[within_quota][:size]
