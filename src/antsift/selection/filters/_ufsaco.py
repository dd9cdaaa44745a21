"""UFSACO (Tabakhi, Moradi and Akhlaghian, 2014).

In the paper's symbols, `pheromone` is tau, `visits` is FC, `evaporation` is rho, `greediness`
is q0 and `appeal` is (1 / sim) ** beta.
"""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from antsift._utils.compiling import kernel
from antsift.learning.validation import check_count, check_range
from antsift.selection.filters._base import (
    FilterSelector,
    Weights,
    highest_first,
    weighted_cosines,
)

_FIRST_PHEROMONE = 0.2
# The authors' implementation adds this, so that no similarity is zero.
_SIMILARITY_OFFSET = 1e-4


class UFSACOSelector(FilterSelector):
    """Keep the features that ants visit most when drawn to dissimilar ones. Labels are unused.

    Every default is the published value. A path has as many features as are kept, and at least
    two; its start earns no pheromone.

    Parameters
    ----------
    n_features_to_select : int or float, optional
        A count, or a share of the features; half of them by default.
    n_cycles : int, default=50
    max_ants : int, default=100
        There is one ant for each feature, up to this many.
    evaporation : float, default=0.2
    greediness : float, default=0.7
        The chance that an ant takes the heaviest move instead of drawing one by weight.
    beta : float, default=1.0
        The exponent of the inverse similarity.
    random_state : int or RandomState, optional

    References
    ----------
    .. [1] S. Tabakhi, P. Moradi and F. Akhlaghian, An unsupervised feature selection algorithm
       based on ant colony optimization (2014).

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> UFSACOSelector(5, random_state=0).fit_transform(load_wine().data).shape
    (178, 5)
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        n_cycles: int = 50,
        max_ants: int = 100,
        evaporation: float = 0.2,
        greediness: float = 0.7,
        beta: float = 1.0,
        random_state: Any = None,
    ) -> None:
        super().__init__(n_features_to_select)
        self.n_cycles = n_cycles
        self.max_ants = max_ants
        self.evaporation = evaporation
        self.greediness = greediness
        self.beta = beta
        self.random_state = random_state

    def check_parameters(self) -> None:
        check_count("n_cycles", self.n_cycles, 1)
        check_count("max_ants", self.max_ants, 1)
        check_range("evaporation", self.evaporation, 0, 1)
        check_range("greediness", self.greediness, 0, 1)
        check_range("beta", self.beta, 0, 10)

    def _order(self, X: np.ndarray, y: Any, weights: Weights, count: int) -> np.ndarray:
        self._refuse_too_wide(X)
        rng = check_random_state(self.random_state)
        appeal = (weighted_cosines(X, weights) + _SIMILARITY_OFFSET) ** -self.beta
        pheromone = np.full(X.shape[1], _FIRST_PHEROMONE)
        for _ in range(self.n_cycles):
            starts = rng.permutation(len(pheromone))[: self.max_ants]
            shape = len(starts), max(count, 2) - 1
            greedy, draws = rng.random(shape) < self.greediness, rng.random(shape)
            moves = [
                ant_moves(appeal, pheromone, *ant)
                for ant in zip(starts, greedy, draws, strict=True)
            ]
            visits = np.bincount(np.concatenate(moves), minlength=len(pheromone))
            pheromone = (1 - self.evaporation) * pheromone + visits / visits.sum()
        return highest_first(pheromone)


@kernel
def ant_moves(
    appeal: np.ndarray, pheromone: np.ndarray, start: int, greedy: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """Return the features one ant moves to; each move is `greedy` or uses its uniform draw."""
    moves = np.empty(len(draws), dtype=np.int64)
    unvisited = np.ones(len(pheromone), dtype=np.bool_)
    here = start
    for step in range(len(draws)):
        unvisited[here] = False
        row = appeal[here]
        total, heaviest = 0.0, -1.0
        for feature in range(len(row)):
            if unvisited[feature]:
                weight = pheromone[feature] * row[feature]
                total += weight
                if weight > heaviest:
                    heaviest, here = weight, feature
        if not greedy[step]:
            remaining = draws[step] * total
            for feature in range(len(row)):
                if unvisited[feature]:
                    remaining -= pheromone[feature] * row[feature]
                    if remaining < 0:
                        here = feature
                        break
        moves[step] = here
    return moves
