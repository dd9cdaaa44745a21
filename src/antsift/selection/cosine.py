"""The published colony (U. Akcan, MSc thesis, Bursa Uludağ University, 2022).

In the thesis's symbols, `similarity` is d, `pheromone` is tau and `appeal` is eta ** beta.
"""

import time
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse, special, stats

from antsift._utils.compiling import kernel
from antsift.errors import InputError
from antsift.selection.problem import Arrays, Count, Problem, Strategy, count_runs
from antsift.tables.bins import equal_frequency_bins

MAX_COLUMNS = 5000
# Keeps weights and route lengths above zero.
_LEAST_SIMILARITY = 1e-9
_LEAST_WEIGHT = 1e-300


class CosineColony(Strategy):
    """Ants walk through all features, drawn by cosine similarity. Labels play no part.

    Every default is the published value.

    Parameters
    ----------
    alpha, beta : float
        The exponents of the pheromone and of the heuristic.
    rho : float
        The share of the pheromone that evaporates in each iteration.
    ants, iterations, runs : int
    initial_pheromone : float
    share_counted : float
        The first share of a route that counts towards a feature's frequency.
    eta : {"d", "1/d"}
        Whether ants prefer similar features, as published, or dissimilar ones.
    route : {"pheromone", "shortest"}
        Which of the iterations' best routes a run returns: that with the most pheromone at the
        end, as published, or the shortest.
    scale : bool
        Whether columns are standardised first.
    similarity : {"cosine", "pearson", "spearman", "mutual_information"}
        What `d` measures; the thesis proposes to try others than the cosine. Correlations are
        absolute, and mutual information is a share of the two columns' mean entropy.
    count : {"sweep", "selector", "own"}
        How the studies choose the number of features.

    References
    ----------
    U. Akcan, MSc thesis, Bursa Uludağ University, 2022.
    """

    alpha: float = Field(default=0.4, ge=0, le=10)
    beta: float = Field(default=0.6, ge=0, le=10)
    rho: float = Field(default=0.9, ge=0, le=1)
    ants: int = Field(default=10, ge=1)
    iterations: int = Field(default=10, ge=1)
    initial_pheromone: float = Field(default=10.0, gt=0)
    runs: int = Field(default=5, ge=1)
    share_counted: float = Field(default=0.8, gt=0, le=1)
    eta: Literal["d", "1/d"] = "d"
    route: Literal["pheromone", "shortest"] = "pheromone"
    scale: bool = False
    similarity: Literal["cosine", "pearson", "spearman", "mutual_information"] = "cosine"
    count: Count = "sweep"

    def heuristic(self, problem: Problem) -> Arrays:
        """Return the `similarity` of every two features; of their most similar columns."""
        refuse_too_wide(problem.X.shape[1])
        similarity = _SIMILARITIES[self.similarity](problem.X)
        columns = problem.columns_of(np.arange(problem.n_features))
        starts = np.cumsum(problem.widths) - problem.widths
        for axis in (0, 1):
            similarity = np.maximum.reduceat(similarity.take(columns, axis), starts, axis)
        return {"similarity": similarity}

    def run(self, problem: Problem, heuristic: Arrays, number: int) -> Arrays:
        """Run the colony once. The `losses` are the ants' mean route length in each iteration."""
        rng, deadline = problem.rng(number), time.monotonic() + problem.run_seconds
        similarity = np.maximum(heuristic["similarity"], _LEAST_SIMILARITY)
        n_features = len(similarity)
        appeal = similarity ** (self.beta if self.eta == "d" else -self.beta)
        pheromone = np.full_like(similarity, self.initial_pheromone)
        best_routes, best_lengths, losses = [], [], []
        for _ in range(self.iterations):
            weights = np.maximum(pheromone**self.alpha * appeal, _LEAST_WEIGHT)
            routes = walk(weights, rng.random((self.ants, n_features)))
            lengths = similarity[routes[:, :-1], routes[:, 1:]].sum(axis=1)
            route, length = routes[lengths.argmin()], max(lengths.min(), _LEAST_SIMILARITY)
            pheromone *= 1 - self.rho
            np.maximum(pheromone, _LEAST_WEIGHT, out=pheromone)
            pheromone[route[:-1], route[1:]] += 1 / length
            pheromone[route[1:], route[:-1]] += 1 / length
            losses.append(lengths.mean())
            best_routes.append(route)
            best_lengths.append(length)
            if time.monotonic() > deadline:
                break
        if self.route == "shortest":
            best = np.argmin(best_lengths)
        else:
            best = np.argmax([pheromone[route[:-1], route[1:]].sum() for route in best_routes])
        n_counted = max(1, int(self.share_counted * n_features + 1e-9))
        return {
            "route": best_routes[best],
            "chosen": np.argsort(best_routes[best]) < n_counted,
            "length": np.array(best_lengths[best]),
            "losses": np.array(losses),
        }

    def frequency_list(self, runs: list[Arrays], seed: int) -> pd.DataFrame:
        """Sort by frequency, then by mean position, then at random: never by column order."""
        shuffled = count_runs(runs).sample(frac=1, random_state=seed)
        return shuffled.sort_values(
            ["frequency", "mean_position"], ascending=[False, True], ignore_index=True
        )


def refuse_too_wide(n_columns: int) -> None:
    """Refuse a table whose columns × columns matrices would not fit in memory."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The cosine strategy takes at most {MAX_COLUMNS:,} columns, and this table has "
            f"{n_columns:,}. Use the guided strategy."
        )


def cosine_similarity(X: np.ndarray) -> np.ndarray:
    """Return the absolute cosine of every two columns; 0 where either is all zeros."""
    products = X.T @ X
    products = products.toarray() if sparse.issparse(products) else products
    norms = np.sqrt(products.diagonal())
    norms[norms == 0] = np.inf
    return np.minimum(np.abs(products) / np.outer(norms, norms), 1.0)


def _dense(X: np.ndarray) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X  # type: ignore[attr-defined]


def _pearson(X: np.ndarray) -> np.ndarray:
    # Less its first value, a constant column is exactly zero; less its mean, only nearly.
    shifted = _dense(X) - _dense(X[:1])
    return cosine_similarity(shifted - shifted.mean(axis=0))


def _spearman(X: np.ndarray) -> np.ndarray:
    return _pearson(stats.rankdata(_dense(X), axis=0))


def _symmetric_uncertainty(X: np.ndarray, bins: int = 10) -> np.ndarray:
    """Return 2 I(a, b) / (H(a) + H(b)) of every two columns, cut into equal-frequency bins."""
    n_rows, n_columns = X.shape
    codes = np.array([equal_frequency_bins(column, bins) for column in _dense(X).T])
    cells = (codes + bins * np.arange(n_columns)[:, None]) * bins
    joint = np.zeros((n_columns, n_columns))
    for place, column in enumerate(codes):
        counts = np.bincount((cells[: place + 1] + column).ravel(), minlength=(place + 1) * bins**2)
        entropies = special.entr(counts / n_rows).reshape(place + 1, -1).sum(axis=1)
        joint[place, : place + 1] = joint[: place + 1, place] = entropies
    apart = np.add.outer(joint.diagonal(), joint.diagonal())
    return (2 * (apart - joint) / np.where(apart > 0, apart, 1)).clip(0, 1)


_SIMILARITIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cosine": cosine_similarity,
    "pearson": _pearson,
    "spearman": _spearman,
    "mutual_information": _symmetric_uncertainty,
}


@kernel
def walk(weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Return a route for each row of uniform `draws`: one for the start, and one for each step."""
    n_ants, n_features = draws.shape
    routes = np.empty((n_ants, n_features), dtype=np.int64)
    for ant in range(n_ants):
        # The route so far, followed by the unvisited features.
        route = routes[ant]
        for feature in range(n_features):
            route[feature] = feature
        start = int(draws[ant, 0] * n_features)
        route[0], route[start] = route[start], route[0]
        for step in range(1, n_features):
            here = weights[route[step - 1]]
            total = 0.0
            for place in range(step, n_features):
                total += here[route[place]]
            remaining = draws[ant, step] * total
            place = step
            while place < n_features - 1 and remaining >= here[route[place]]:
                remaining -= here[route[place]]
                place += 1
            route[step], route[place] = route[place], route[step]
    return routes
