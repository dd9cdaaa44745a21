"""How far a selection can be relied on: its stability, and what could replace each column."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from antsift._utils import frames
from antsift.selection.problem import Problem
from antsift.tables.bins import Features
from antsift.tables.similarity import most_alike

_ROWS = 1000
# Rows times pairs of columns; a fraction of a second.
_MOST_COMPARED = 100_000_000


def stability(supports: np.ndarray) -> float:
    """Return how well subsets agree: 1 if they are all the same, about 0 if drawn at random.

    This is the estimator of Nogueira, Sechidis and Brown (JMLR 18, 2018).
    """
    if (supports == supports[0]).all():
        return 1.0
    share = supports.mean()
    return float(1 - supports.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def stand_ins(
    problem: Problem, names: pd.Index, support: np.ndarray, by_relevance: np.ndarray
) -> dict[Any, list[tuple[Any, float]]]:
    """Return, for each kept column's name, the dropped ones most like it, with their similarity.

    A column much like a useful one is relevant itself, so a wide table's least relevant are spared.
    """
    rows, kept = problem.sample(_ROWS, problem.rng()), np.flatnonzero(support)
    most = max(min(_MOST_COMPARED // (len(rows) * len(kept)), 4096), len(kept))
    columns = np.concatenate([kept, by_relevance[~support[by_relevance]][:most]])
    part = frames.take(problem.X if problem.table is None else problem.table, rows, columns)
    features = Features.of(pd.DataFrame(part.toarray() if sparse.issparse(part) else part))
    weights = None if problem.weights is None else problem.weights[rows]
    found: dict[Any, list[tuple[Any, float]]] = {name: [] for name in names[kept]}
    for own, other, similarity in most_alike(features, [*range(len(kept))], weights, 5, 0.7):
        found[names[kept[own]]].append((names[columns[other]], similarity))
    return found
