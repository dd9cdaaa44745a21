"""How far a selection can be relied on: its stability, and what could replace each column."""

import numpy as np

from antsift.selection.problem import Problem

_LEAST_SIMILARITY = 0.7
_MOST_STAND_INS = 5
_ROWS = 1000
# A column much like a useful one is relevant itself, and so stands early in the ranking.
_MOST_CANDIDATES = 4096
_COLUMNS_AT_ONCE = 1024


def stability(supports: np.ndarray) -> float:
    """Return how well subsets agree: 1 if they are all the same, about 0 if drawn at random.

    This is the estimator of Nogueira, Sechidis and Brown (JMLR 18, 2018).
    """
    if (supports == supports[0]).all():
        return 1.0
    share = supports.mean()
    return float(1 - supports.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def stand_ins(
    problem: Problem, sources: np.ndarray, support: np.ndarray, ranking: np.ndarray
) -> dict[int, list[tuple[int, float]]]:
    """Return, for each kept column, the dropped ones most like it, with their similarity.

    `sources` gives the user's column for each column of the problem. Similarity is the absolute
    correlation; for text, each category's best, averaged by the categories' variances.
    """
    rows = problem.sample(_ROWS, problem.rng())
    kept, dropped = (
        np.flatnonzero(support[sources]),
        np.flatnonzero((~support & (ranking <= _MOST_CANDIDATES))[sources]),
    )
    own = problem.standardised(rows, kept)
    norms = np.linalg.norm(own, axis=0)
    owners = sources[kept][:, None] == np.flatnonzero(support)
    shares = owners * norms[:, None] ** 2
    shares /= np.maximum(shares.sum(axis=0), 1e-12)
    found: dict[int, list[tuple[int, float]]] = {int(c): [] for c in np.flatnonzero(support)}
    # Cut between the user's columns, never within one.
    cuts = np.unique(np.searchsorted(sources[dropped], sources[dropped][::_COLUMNS_AT_ONCE]))
    for columns in np.split(dropped, cuts)[1:]:
        other = problem.standardised(rows, columns)
        lengths = np.outer(norms, np.linalg.norm(other, axis=0))
        correlations = np.abs(own.T @ other) / np.maximum(lengths, 1e-12)
        candidates, starts = np.unique(sources[columns], return_index=True)
        similarities = shares.T @ np.maximum.reduceat(correlations, starts, axis=1)
        for column, row in zip(found, np.minimum(similarities, 1), strict=True):
            near = np.flatnonzero(row >= _LEAST_SIMILARITY)
            found[column] += zip(candidates[near].tolist(), row[near].tolist(), strict=True)
    return {
        column: sorted(near, key=lambda pair: -pair[1])[:_MOST_STAND_INS]
        for column, near in found.items()
    }
