"""The stages around a strategy's own, which `AntColonySelector.fit` and the pipelines share.

A selection is `make_problem`, then the strategy's `heuristic`, `run` and `frequency_list`, then
`choose_subset`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel
from scipy import sparse
from sklearn.utils import check_random_state

from antsift.evaluation.splits import sample_rows
from antsift.selection._constraints import Constraints
from antsift.selection._count import Sweep, counts_to_try
from antsift.selection._elimination import eliminate
from antsift.selection._subset_search import SubsetSearch
from antsift.selection.feedback.base import Feedback
from antsift.selection.feedback.families import RANKING_FAMILIES, feedback_for
from antsift.selection.guided import GuidedColony
from antsift.selection.problem import MAX_ROWS, N_FOLDS, Arrays, Problem, Strategy, TreeColumns
from antsift.tables.preprocessing import TreeEncoder

TOLERANCE = 0.01
# The share of the baseline's loss that is charged for each typical cost beyond the first.
_CHARGE = 0.002
# Beyond this size, the gain from one swap fades into the noise of scoring it.
_SMALL_SUBSET = 8
_LEAST_RERANKED = 24
_LEAST_LIMIT = 200


@dataclass(frozen=True)
class Subset:
    """Every feature in `order`, the `n_kept` ones first, and what they were chosen by."""

    order: np.ndarray
    n_kept: int
    sweep: pd.DataFrame
    feedback: str
    runs: list[Arrays]


def seed_of(random_state: Any) -> int:
    """Return the seed of a fit with this `random_state`."""
    return int(check_random_state(random_state).randint(2**31 - 2**16))


def sampled_rows(y: np.ndarray, n_classes: int, seed: int) -> np.ndarray:
    """Return the rising positions of the rows that columns are chosen on; all, if they are few."""
    least = MAX_ROWS // (4 * n_classes) if n_classes else 0
    drawn = sample_rows(y, MAX_ROWS, np.random.default_rng(seed), least_of_class=least)
    return np.sort(drawn[:MAX_ROWS])


def make_problem(
    X: Any, y: np.ndarray, strategy: Strategy, seed: int, features: Any = None, **terms: Any
) -> tuple[Problem, np.ndarray]:
    """Encode a checked table for a strategy.

    Parameters
    ----------
    X : DataFrame, array or sparse matrix of shape (n_rows, n_columns)
    y : ndarray of shape (n_rows,)
        Class codes from 0, or floats.
    features : ndarray of shape (n_columns,), optional
        The feature that each column belongs to; by default each is its own.
    **terms
        Further fields of `Problem`.

    Returns
    -------
    problem : Problem
    sources : ndarray of int
        The column of `X` that each of the problem's came from.
    """
    features = np.arange(X.shape[1]) if features is None else features
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.data[np.isnan(X.data)] = 0.0
        return Problem(X, y, features, seed, **terms), np.arange(X.shape[1])
    encoder, coder = strategy.encoder().fit(X), TreeEncoder().fit(X)
    trees = TreeColumns(coder.transform(X), features[coder.sources_], coder.categorical_)
    numbers, sources = encoder.transform(X), encoder.sources_
    problem = Problem(
        numbers, y, features[sources], seed, encoder.indicators_, trees=trees, **terms
    )
    return problem, sources


def default_limit(problem: Problem, constraints: Constraints) -> int:
    """Return the most columns to keep: all, or a tenth of a table with more columns than rows."""
    n_columns, sizes = len(constraints.features), constraints.sizes
    if n_columns <= len(problem.y):
        return n_columns
    least = max(sizes[constraints.required].sum(), sizes.min(), _LEAST_LIMIT)
    return int(min(n_columns, max(n_columns // 10, least)))


def choose_subset(
    problem: Problem,
    strategy: Strategy,
    heuristic: Arrays,
    runs: list[Arrays],
    order: np.ndarray,
    *,
    tolerance: float = TOLERANCE,
    constraints: Constraints | None = None,
    max_columns: int | None = None,
    deadline: float = np.inf,
    n_jobs: int | None = None,
) -> Subset:
    """Take a count from a sweep of the runs' routes, then search for the best subset of that size.

    Parameters
    ----------
    order : ndarray of int
        The features of the frequency list, best first.
    tolerance : float
        The share of the best lead over the baseline that may be given up for fewer features.
    constraints : Constraints, optional
        Which columns form a feature; by default each is its own.
    max_columns : int, optional
        By default `default_limit`. If the problem has a `wanted_size`, so many are kept.
    deadline : float
        The `time.monotonic` by which to finish.
    """
    everything = np.arange(problem.n_features)
    required, prices = problem.requires(everything), problem.price_of(everything)
    constraints = constraints or Constraints(everything, required, prices)
    max_columns = max_columns or default_limit(problem, constraints)
    useless = heuristic.get("useless", np.zeros(problem.n_features, dtype=bool))
    order = order[np.lexsort((useless[order], ~required[order]))]
    heuristic = {"ranked": order[: max(1, np.sum(~useless))]} | heuristic
    ants = feedback_for(problem, heuristic)
    judge = ants if problem.judge is None else feedback_for(problem, heuristic, "estimator")

    def allowed(route: np.ndarray) -> np.ndarray:
        route = route[np.lexsort((~np.isin(route, ants.pool), ~required[route]))]
        fitting = constraints.within(route, max_columns)
        return (
            fitting if problem.wanted_size else fitting[: max(np.isin(fitting, ants.pool).sum(), 1)]
        )

    listed = allowed(order)
    held_out = all("unseen" in run for run in runs)
    routes = [allowed(run["route"]) for run in runs] if held_out else [listed] * N_FOLDS
    charges = _CHARGE * np.maximum(prices - 1, 0)
    # The kernels release the GIL; an estimator may not.
    workers = Parallel(n_jobs, prefer="threads" if problem.judge is None else "processes")
    sweep = Sweep(judge, routes, problem.run_splits(len(routes)), charges, workers)
    counts = counts_to_try(min(problem.least_size, len(listed)), len(listed), ants.SHRINK)
    likely = np.mean([run["chosen"].sum() for run in runs])
    # The likeliest counts go first, so that they are the ones tried if time runs out.
    counts = counts[np.argsort(abs(np.log(counts / likely)), kind="stable")]
    table = sweep.run(counts, tolerance, deadline)
    n_kept = (
        len(listed)
        if problem.wanted_size
        else int(table["n_features"][table["criterion"].argmin()])
    )
    table["n_features"] = np.cumsum(constraints.sizes[listed])[table["n_features"] - 1]

    name = "estimator" if judge is ants and problem.judge else heuristic.get("feedback")
    name = str(name or ("neighbours" if problem.feedback == "auto" else problem.feedback))
    kept = listed[:n_kept]
    if isinstance(strategy, GuidedColony) and np.isin(kept, ants.pool).all():
        starts = [listed, *routes]
        if name in RANKING_FAMILIES:
            order = _reranked(strategy, ants, order, n_kept)
            starts.insert(0, allowed(order))
        size = constraints.sizes[kept].sum()
        starts = [r[:n_kept] for r in starts if constraints.sizes[r[:n_kept]].sum() == size]
        kept = starts[0]
        # Where the sweep chose the size freely, swaps gain nothing but for costs and groups.
        fixed = size == max_columns or problem.wanted_size > 0
        if fixed or charges.any() or problem.rows_are_related:
            if not fixed or name == "estimator":
                strategy = strategy.model_copy(update={"swaps": strategy.swaps // 4})
            search = SubsetSearch(ants, problem.run_splits(N_FOLDS), charges, constraints.sizes)
            kept = _searched(strategy, ants, search, order, starts, deadline)
    if held_out and name in RANKING_FAMILIES:
        # These runs rank without choosing a size, so their agreement is taken at the common one.
        runs = [run | {"chosen": np.argsort(run["route"]) < n_kept} for run in runs]
    return Subset(np.concatenate([kept, order[~np.isin(order, kept)]]), n_kept, table, name, runs)


def _reranked(
    colony: GuidedColony, feedback: Feedback, order: np.ndarray, n_kept: int
) -> np.ndarray:
    """Eliminate once more among the list's leaders, on all rows.

    Runs that each take another of several like features put them all high in the merged list.
    """
    problem, rows = feedback.problem, np.arange(len(feedback.problem.y))
    head = order[np.isin(order, feedback.pool)][: max(_LEAST_RERANKED, n_kept * 3 // 2)]
    # Test rows count only where rows are related.
    splits = [(rows, rows[:1])] if not problem.rows_are_related else problem.run_splits(N_FOLDS)
    head = eliminate(
        feedback.thorough(),
        head,
        splits,
        problem.rng(0, 5),
        pool=len(head),
        iterations=colony.iterations,
        ants=0,
        rho=colony.rho,
    )[0]
    return np.concatenate([head, order[~np.isin(order, head)]])


def _searched(
    colony: GuidedColony,
    feedback: Feedback,
    search: SubsetSearch,
    order: np.ndarray,
    starts: list[np.ndarray],
    deadline: float,
) -> np.ndarray:
    """Return the best subset found, in the list's order. A large one gets fewer iterations."""
    size, places = len(starts[0]), np.argsort(order)
    iterations = min(colony.iterations, colony.iterations * _SMALL_SUBSET**2 // size**2)
    if not colony.swaps or not iterations or size == len(feedback.pool):
        return starts[0]
    best = search.run(
        starts,
        size / (size + places),
        feedback.problem.rng(0, 4),
        ants=colony.swaps,
        iterations=iterations,
        patience=colony.patience,
        deadline=deadline,
    )
    return best[np.argsort(places[best])]
