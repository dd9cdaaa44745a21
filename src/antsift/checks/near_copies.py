"""Rows that are almost equal: far closer to each other than to any other row."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import digamma
from sklearn.neighbors import NearestNeighbors

from antsift.checks.quick_model import sample_positions, target_matrix
from antsift.tables.encoding import is_categorical
from antsift.tables.matrices import ordinal_matrix
from antsift.targets import Target

_MOST_CELLS = 20_000_000
_MOST_COLUMNS = 500
_CATEGORY_DIMENSIONS = 4
_BLOCK_ROWS = 2_000
_PASSES = 3
_MOST_COPIES = 20
_OUTER_NEIGHBOURS = 8
# A copy is at most this share of the way to the next row, and chance would seldom put it there.
_CLOSENESS = 1 / 3
_SIGNIFICANCE = 0.01
# Below this share of the rows, near-copies cannot move a score.
_LEAST_SHARE = 0.03
_LARGE_SHARE = 0.25
_FURTHEST = 40
# How much more the nearest neighbours must agree: in standard errors, and where any two rows
# disagree by 2.
_OWED = (2.5, 0.2)


def find_near_copies(X: pd.DataFrame, y: Target, rng: np.random.Generator) -> np.ndarray:
    """Number the rows of `X`, which has no exact duplicates, so that near-copies share a number.

    All differ, unless there are clearly more near-copies than the same columns give when each is
    shuffled, and they are many or share their target more than other neighbours.
    """
    alone = np.arange(len(X))
    if len(X) < 2 * _OUTER_NEIGHBOURS:
        return alone
    points, sources = _as_points(X, rng)
    if not _are_worth_joining(points, sources, y, next(_blocks(points, alone, rng)), rng):
        return alone
    passes = _PASSES if len(X) > _BLOCK_ROWS else 1
    links = np.hstack(
        [
            rows[_links(points[rows])[:2]]
            for _ in range(passes)
            for rows in _blocks(points, alone, rng)
        ]
    )
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), shape=(len(X), len(X)))
    units = connected_components(graph, directed=False)[1]
    # Where each small class is one tight cluster, being alike is what there is to learn.
    if y.has_classes and pd.Series(units).groupby(y.values).nunique().median() < 3:
        return alone
    return units


def find_loose_copies(X: pd.DataFrame, y: Target, rng: np.random.Generator) -> np.ndarray:
    """Number the rows by cluster, if the target owes too much to each row's nearest neighbours.

    No single row need stand out as a copy, so the test is as strong as the leak is large.
    """
    clusters = np.arange(len(X))
    # In a class of fewer rows, the further neighbours must disagree.
    if len(X) < 2 * _FURTHEST or (y.has_classes and np.median(np.bincount(y.values)) < _FURTHEST):
        return clusters
    points = _as_points(X, rng)[0]
    blocks = list(_blocks(points, clusters, rng))
    # Copies are everywhere, where a rough patch of the target is in one place.
    copies = min(_telling_neighbours(points[rows], y.take(rows)) for rows in blocks[:3])
    for rows in blocks if copies else ():
        # Loose copies cannot be told one by one, so a cluster takes about two cases.
        wanted = len(rows) // (2 * (copies + 1))
        clusters[rows] = rows[fcluster(ward(points[rows]), wanted, "maxclust")]
    return np.unique(clusters, return_inverse=True)[1]


def _telling_neighbours(points: np.ndarray, y: Target) -> int:
    """Return how many of each row's neighbours share its target more than separate cases would.

    Among separate cases, disagreement in a smooth target rises with the log of the neighbour's
    rank, or more slowly at first. So a line through the further neighbours bounds the nearest.
    """
    search = NearestNeighbors(n_neighbors=_FURTHEST, algorithm="brute").fit(points)
    target, neighbours = target_matrix(y), search.kneighbors(return_distance=False)
    disagreement = ((target[:, None] - target[neighbours]) ** 2).sum(axis=2)
    line = np.c_[np.ones(_FURTHEST), digamma(np.arange(1, _FURTHEST + 1))]
    least_z, least_owed = _OWED
    evidence = {0: least_z}
    for copies in range(1, _OUTER_NEIGHBOURS):
        further = slice(copies + 3, None)
        expected = disagreement[:, further] @ (
            line[:copies].mean(0) @ np.linalg.pinv(line[further])
        )
        owed = expected - disagreement[:, :copies].mean(axis=1)
        if owed.mean() > least_owed:
            # Two rows that are each other's neighbour are one observation.
            evidence[copies] = owed.mean() / (owed.std() * np.sqrt(2 / len(owed)) + 1e-12)
    return max(evidence, key=evidence.__getitem__)


def _are_worth_joining(
    points: np.ndarray,
    sources: np.ndarray,
    y: Target,
    rows: np.ndarray,
    rng: np.random.Generator,
) -> bool:
    points, target = points[rows], target_matrix(y.take(rows))
    links = _links(points)
    row, copy, beyond = links[:, np.unique(links[0], return_index=True)[1]]
    if len(row) < max(4, _LEAST_SHARE * len(rows)):
        return False
    to_copy, to_next = (((target[row] - target[each]) ** 2).sum(axis=1) for each in (copy, beyond))
    gains = to_next - to_copy
    leaks = gains.mean() > max(to_copy.mean(), 2 * gains.std() / np.sqrt(len(row)))
    if not leaks and len(row) < _LARGE_SHARE * len(rows):
        return False
    shuffled = np.hstack([rng.permutation(points[:, sources == each]) for each in set(sources)])
    return len(row) >= 4 * len(np.unique(_links(shuffled)[0]))


def _as_points(X: pd.DataFrame, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return coordinates in which every column has about the same spread, and their sources."""
    width = min(_MOST_COLUMNS, max(20, _MOST_CELLS // len(X)))
    coordinates = []
    X = X.iloc[:, sample_positions(X.shape[1], width, rng)]
    for position, values in enumerate(ordinal_matrix(X)):
        missing = np.isnan(values)
        if is_categorical(X.iloc[:, position]):
            codes = np.nan_to_num(values + 1).astype(int)
            places = rng.standard_normal((codes.max() + 1, _CATEGORY_DIMENSIONS))
            scaled = (places / np.linalg.norm(places, axis=1, keepdims=True))[codes]
        else:
            scaled = np.where(missing, -2.0, _scaled(values, values[~missing]))[:, None]
        coordinates.append(scaled.astype(np.float32))
    widths = [each.shape[1] for each in coordinates]
    return np.hstack(coordinates), np.repeat(np.arange(len(widths)), widths)


def _scaled(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    if not len(known) or not np.ptp(known):
        return np.zeros(len(values))
    low, middle, high = np.quantile(known, [0.02, 0.5, 0.98])
    # The inverse sine draws in a long tail without making its values equal.
    return np.arcsinh(3 * (values - middle) / (high - low or np.ptp(known)))


def _blocks(points: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the rows along random directions, which seldom parts two that are close."""
    if len(rows) <= _BLOCK_ROWS:
        yield rows
        return
    along = points[rows] @ rng.standard_normal(points.shape[1], dtype=np.float32)
    for half in np.array_split(rows[np.argsort(along, kind="stable")], 2):
        yield from _blocks(points, half, rng)


def _links(points: np.ndarray) -> np.ndarray:
    """Return rows, their near-copies, and the nearest rows that are not, of shape (3, pairs).

    Among evenly scattered points in d dimensions, the j-th neighbour is under r times as far as
    the next with probability r^(jd). Each row's d is estimated from the neighbours beyond.
    """
    most = max(1, min(_MOST_COPIES, len(points) // 10))
    search = NearestNeighbors(n_neighbors=most + _OUTER_NEIGHBOURS + 1, algorithm="brute")
    distances, neighbours = search.fit(points.astype(np.float64)).kneighbors()
    steps = np.diff(np.log(distances + 1e-6), axis=1)
    spacings = steps * np.arange(1, steps.shape[1] + 1)
    windows = np.lib.stride_tricks.sliding_window_view(spacings[:, 1:], _OUTER_NEIGHBOURS, axis=1)
    p = (1 + spacings[:, :most] / (windows.sum(axis=2) + 1e-9)) ** -_OUTER_NEIGHBOURS
    jumps = (steps[:, :most] > -np.log(_CLOSENESS)) & (p < _SIGNIFICANCE)
    if jumps.any(axis=1).mean() > _LARGE_SHARE:
        # Once many copies show how close they lie, less proof will do for others as close.
        near = distances[:, :most] < 2 * np.median(distances[:, :most][jumps])
        jumps |= near & (steps[:, :most] > np.log(2))
    copies = (jumps * np.arange(1, most + 1)).max(axis=1)
    row, rank = np.nonzero(np.arange(most) < copies[:, None])
    other = neighbours[row, rank]
    mutual = copies[other] > 0
    return np.stack([row, other, neighbours[row, copies[row]]])[:, mutual]
