"""Which rows each strategy asks about, and which SSLCA labels itself."""

from collections.abc import Callable

import numpy as np

from antsift._utils import frames
from antsift.active_learning import _batches
from antsift.active_learning._committee import Committee
from antsift.active_learning._contribution import (
    ceal_contribution,
    margin_contribution,
    sslca_contribution,
    uncertainty,
)
from antsift.active_learning._pool import Pool
from antsift.errors import InputError
from antsift.semi_supervised.labels import NO_LABEL

Contribution = str | Callable[..., np.ndarray]

_VISIT_EVERY = 10
# In multiples of the median; a lone outlier stays below it, because its density is low.
_REMOTE = 2.0


def choose(
    pool: Pool,
    committee: Committee,
    size: int,
    strategy: str,
    contribution: Contribution,
    diverse: bool,
) -> np.ndarray:
    """Return the positions of at most `size` rows to ask about."""
    rows = pool.candidates(least=size)
    size = min(size, len(rows))
    if strategy == "random" or size == 0:
        return rows[:size]
    unguessed = rows[pool.guessed[rows] == NO_LABEL]
    if len(unguessed) >= size:
        rows = unguessed
    if len(pool.classes) < 2:
        return rows[_explore(pool, rows, size, committee.seed)]
    if strategy == "coactive":
        return rows[_coactive(pool, committee, rows, size, diverse)]
    scores = _scores(pool, committee, rows, strategy, contribution)
    if not diverse:
        return rows[_batches.highest(scores, size)]
    return rows[_varied(pool, rows, scores, size)]


def guess_surest(pool: Pool, committee: Committee, queried: np.ndarray) -> None:
    """Let each view label its surest rows, one for each row asked about.

    A guess is kept only if the nearest row with a given label has the same class.
    """
    rows = pool.candidates()
    rows = rows[(pool.guessed[rows] == NO_LABEL) & ~np.isin(rows, queried)]
    if not len(rows) or not len(queried):
        return
    for probabilities in committee.by_view(frames.take(committee.X, rows)):
        surest = _batches.highest(probabilities.max(axis=1), len(queried))
        guesses = probabilities[surest].argmax(axis=1)
        backed = guesses == pool.nearest_labelled(rows[surest])[0]
        pool.guessed[rows[surest[backed]]] = guesses[backed]


def _varied(pool: Pool, rows: np.ndarray, scores: np.ndarray, size: int) -> np.ndarray:
    """Spread a batch out, and now and then visit a group of rows that lies far from every label.

    Models are often sure of such a group, and it is where an unseen class would be.
    """
    space, distances, density = pool.space[rows], pool.nearest_labelled(rows)[1], pool.density[rows]
    n_queried = int(pool.closed.sum())
    n_visits = (n_queried + size) // _VISIT_EVERY - n_queried // _VISIT_EVERY
    visits = _batches.unexplored(space, distances, density, n_visits)
    remoteness = distances * density
    visits = visits[remoteness[visits] > _REMOTE * np.median(remoteness)]
    unsure = _batches.spread_out(scores, space, distances, size)
    return np.concatenate([unsure[~np.isin(unsure, visits)][: size - len(visits)], visits])


def _explore(pool: Pool, rows: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Look for classes, while there are too few for a model to be unsure of anything."""
    space, density = pool.space[rows], pool.density[rows]
    if len(pool.classes):
        return _batches.unexplored(space, pool.nearest_labelled(rows)[1], density, size)
    return _batches.fill_up(_batches.cluster_medians(space, size, seed), density, size)


def _coactive(
    pool: Pool, committee: Committee, rows: np.ndarray, size: int, diverse: bool
) -> np.ndarray:
    """Ask about each cluster of disputed rows, and then about the least certain."""
    first, second = committee.by_view(frames.take(committee.X, rows))
    disputed = np.flatnonzero(first.argmax(axis=1) != second.argmax(axis=1))
    n_clusters = max(size, len(pool.classes)) if diverse else len(pool.classes)
    medians = _batches.cluster_medians(pool.space[rows[disputed]], n_clusters, committee.seed)
    priority = uncertainty((first + second) / 2)
    priority[disputed] += 1
    return _batches.fill_up(disputed[medians], priority, size)


def _scores(
    pool: Pool, committee: Committee, rows: np.ndarray, strategy: str, contribution: Contribution
) -> np.ndarray:
    X = frames.take(committee.X, rows)
    if strategy == "uncertainty":
        return uncertainty(committee.by_all_features(X))
    (first, second), density = committee.by_view(X), pool.density[rows]
    if callable(contribution):
        scores = np.asarray(contribution(first, second, density), dtype=np.float64)
        if scores.shape != rows.shape or not np.isfinite(scores).all():
            raise InputError("contribution must return one finite score for each row.")
        return scores
    if contribution == "margin":
        # The model of all features sees what only shows across the two views.
        joint = (first + second) / 4 + committee.by_all_features(X) / 2
        return margin_contribution(joint, density)
    formula = ceal_contribution if strategy == "ceal" else sslca_contribution
    return formula(first, second, density)
