"""How far a selection can be relied on: its stability, its stand-ins, and what was sampled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from antsift.findings import Finding
from antsift.selection._heuristic import INTERACTION_ROWS, SHORTLIST
from antsift.selection.guided import GuidedColony
from antsift.selection.problem import Problem, Strategy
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
    features = Features.of(problem.frame(rows, columns))
    weights = None if problem.data.weights is None else problem.data.weights[rows]
    found: dict[Any, list[tuple[Any, float]]] = {name: [] for name in names[kept]}
    for own, other, similarity in most_alike(features, [*range(len(kept))], weights, 5, 0.7):
        found[names[kept[own]]].append((names[columns[other]], similarity))
    return found


def findings(problem: Problem, strategy: Strategy, n_rows: int, n_kept: int) -> Iterator[Finding]:
    """Yield what was sampled of a table's `n_rows`, and whether no small subset would do."""
    used = len(problem.data)
    if n_rows > used:
        by_class = problem.data.target.has_classes
        yield Finding.of("selected_on_sample", used=used, rows=n_rows, by_class=by_class)
    if isinstance(strategy, GuidedColony) and used > INTERACTION_ROWS:
        yield Finding.of("interactions_on_sample", rows=INTERACTION_ROWS)
    if isinstance(strategy, GuidedColony) and problem.X.shape[1] > SHORTLIST:
        yield Finding.of("interactions_on_shortlist", tested=SHORTLIST)
    if problem.max_columns is not None:
        return
    n_columns = len(problem.data_features)
    if n_kept == problem.column_limit < n_columns:
        yield Finding.of("kept_default_limit", kept=n_kept)
    elif n_kept > max(10, min(n_columns / 2, 50)):
        yield Finding.of("kept_many", kept=n_kept)
