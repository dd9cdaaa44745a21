"""What the guided ants know at the start: each feature's relevance, and a pool worth searching."""

import numpy as np
from sklearn.linear_model import RidgeCV

from antsift.selection import _relevance as relevance
from antsift.selection.problem import MAX_ROWS, Arrays, Problem
from antsift.tables.preprocessing import are_collinear

# Only the columns that do best alone are also tested for interactions.
SHORTLIST = 1024
INTERACTION_ROWS = 2000
_STEPWISE_CELLS = 4_000_000
_STEPS = 40
_LOCAL_COLUMNS = 32
_LOCAL_PASSES = 2
_CLEAR_EVIDENCE = 5.0
# Evidence that ignores the other columns, or is the best of many tests, counts for less.
_SINGLE_WEIGHT = 0.7
_PAIR_WEIGHT = 0.6


def guided_heuristic(problem: Problem, pool_size: int, copy_correlation: float) -> Arrays:
    """Return each feature's `relevance` as a z-score, and what follows from it.

    `ranked` has the features that are not `useless`, most relevant first; useless ones are
    constants, and near-copies of a cheaper or more relevant feature. `pool` is the head of that
    list, and `interacting` has those that clearly matter more together than alone.
    """
    rows = problem.sample(MAX_ROWS, problem.rng())
    single = relevance.single_scores(problem, rows)
    useless = np.isnan(single)
    scores = np.nan_to_num(single) * _SINGLE_WEIGHT
    needed = problem.constraints.required[problem.features]
    columns = np.lexsort((-scores, useless, ~needed))[: np.clip((~useless).sum(), 1, SHORTLIST)]
    rows = rows[: max(INTERACTION_ROWS, _STEPWISE_CELLS // len(columns))]
    X = problem.standardised(rows, columns)
    additive = np.maximum(
        scores[columns], relevance.stepwise_scores(X, relevance.targets_of(problem, rows), _STEPS)
    )
    scores[columns] = _with_interactions(
        X[:INTERACTION_ROWS], problem, rows[:INTERACTION_ROWS], additive
    )
    joint = columns[scores[columns] > np.maximum(2 * additive, _CLEAR_EVIDENCE / 2)]

    head = np.argsort(-scores[columns], kind="stable")[: 3 * pool_size]
    # Of two copies, the one that comes first here stays.
    owners = problem.features[columns[head]]
    head = head[
        np.lexsort((problem.constraints.prices[owners], ~problem.constraints.required[owners]))
    ]
    owners = problem.features[columns[head]]
    X, targets = X[:INTERACTION_ROWS, head], problem.targets[rows[:INTERACTION_ROWS]]
    copies = _near_copies(X, owners, copy_correlation)
    if not _differences_matter(X, targets, copies):
        useless[columns[head]] |= copies

    by_feature = np.zeros(problem.n_features)
    np.maximum.at(by_feature, problem.features, scores)
    required = problem.constraints.required
    useless = (np.bincount(problem.features, ~useless) == 0) & ~required
    ranked = np.lexsort((-by_feature, useless, ~required))
    ranked = ranked[: max((~useless).sum(), 1)]
    return {
        "relevance": by_feature,
        "useless": useless,
        "ranked": ranked,
        "pool": ranked[: required.sum() + pool_size],
        "interacting": np.unique(problem.features[joint]),
    }


def _with_interactions(
    X: np.ndarray, problem: Problem, rows: np.ndarray, additive: np.ndarray
) -> np.ndarray:
    pairs = relevance.pair_scores(X, relevance.targets_of(problem, rows))
    known = np.maximum(additive, _PAIR_WEIGHT * pairs)
    weights = np.ones(len(known))
    for _ in range(_LOCAL_PASSES):
        scores = np.maximum(known, relevance.local_scores(X, problem, rows, weights))
        # Clear evidence stands: among neighbours that all agree, the next pass would see none.
        known = np.where(scores > _CLEAR_EVIDENCE, scores, known)
        # The next pass finds neighbours in the columns that seem to matter.
        least = np.sort(scores)[::-1][:_LOCAL_COLUMNS][-1]
        weights = np.where(scores >= least, scores, 0) / (scores.max() or 1)
    return scores


def _differences_matter(X: np.ndarray, targets: np.ndarray, copies: np.ndarray) -> bool:
    """Tell whether ridge regression clearly needs the near-copies, as it does a spectrum's."""
    if not copies.any() or not are_collinear(X):
        return False
    ridge, X = RidgeCV(np.logspace(-6, 2, 5)), X.astype(np.float64)
    with_them = -ridge.fit(X, targets).best_score_
    without_them = -ridge.fit(X[:, ~copies], targets).best_score_
    return bool(with_them < 0.9 * without_them)


def _near_copies(X: np.ndarray, owners: np.ndarray, least: float) -> np.ndarray:
    """Mark each centred column that nearly equals an earlier, unmarked one of another feature."""
    products = X.T @ X
    norms = np.sqrt(products.diagonal())
    alike = np.triu(np.abs(products) > least * np.outer(norms, norms), 1)
    alike &= owners[:, None] != owners
    copies = np.zeros(len(alike), dtype=bool)
    for column in np.flatnonzero(alike.any(axis=1)):
        if not copies[column]:
            copies |= alike[column]
    return copies
