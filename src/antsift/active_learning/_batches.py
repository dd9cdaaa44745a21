"""Turning scores and distances into a batch of rows to ask about.

`space` has a row for each candidate, and `distances` holds each one's distance to the nearest
labelled row. Every function returns distinct positions in `space`, the most useful first.
"""

import warnings

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from antsift.active_learning._contribution import TIE_BREAKING_POWER

# Rows nearer than about this share of the typical distance count as near-copies.
_REACH = 0.5


def highest(scores: np.ndarray, size: int) -> np.ndarray:
    """Return the best scores, the earliest first among equals."""
    return np.argsort(-scores, kind="stable")[:size]


def spread_out(
    scores: np.ndarray, space: np.ndarray, distances: np.ndarray, size: int
) -> np.ndarray:
    """Return good scores, marking down rows that resemble a labelled or an already chosen one."""
    typical = np.median(distances) or distances.max() or 1.0
    worth = (scores - min(scores.min(), 0)) * (
        distances / (distances + typical)
    ) ** TIE_BREAKING_POWER
    chosen: list[int] = []
    for _ in range(size):
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        worth *= -np.expm1(-((_distances_to(space, space[chosen[-1]]) / (_REACH * typical)) ** 2))
    return np.array(chosen)


def unexplored(
    space: np.ndarray, distances: np.ndarray, density: np.ndarray, size: int
) -> np.ndarray:
    """Return rows far from every label and from each other, passing over lone outliers."""
    chosen: list[int] = []
    for _ in range(size):
        worth = distances * density
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        distances = np.minimum(distances, _distances_to(space, space[chosen[-1]]))
    return np.array(chosen, dtype=np.intp)


def cluster_medians(space: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    """Return the member nearest each k-means cluster's median, the largest cluster first.

    There are fewer than `n_clusters` if there are fewer distinct rows.
    """
    if len(space) <= n_clusters:
        return np.arange(len(space))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        clusters = KMeans(n_clusters, n_init=1, random_state=seed).fit_predict(space)
    names, sizes = np.unique(clusters, return_counts=True)
    chosen = []
    for name in names[highest(sizes, len(sizes))]:
        members = np.flatnonzero(clusters == name)
        median = np.median(space[members], axis=0)
        chosen.append(members[_distances_to(space[members], median).argmin()])
    return np.array(chosen)


def fill_up(chosen: np.ndarray, scores: np.ndarray, size: int) -> np.ndarray:
    """Trim `chosen` to `size`, or lengthen it with the best of the other rows."""
    ranked = highest(scores, len(scores))
    return np.concatenate([chosen, ranked[~np.isin(ranked, chosen)]])[:size]


def _distances_to(space: np.ndarray, point: np.ndarray) -> np.ndarray:
    return cdist(point[None], space)[0]
