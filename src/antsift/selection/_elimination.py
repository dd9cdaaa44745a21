"""Backward elimination in which ants bring dropped features back for another trial."""

import time
from itertools import cycle

import numpy as np

from antsift.evaluation.splits import Split
from antsift.selection.feedback.base import Feedback
from antsift.selection.problem import N_FOLDS

_SMALLEST = 3
# The dropped features that an ant brings back, as a share of the subset.
_CHALLENGE = 0.25
# Only subsets this small are worth more than one ant a step.
_CHEAP_SIZE = 12
_LEAST_RERANKED = 24


def eliminate(
    feedback: Feedback,
    features: np.ndarray,
    splits: list[Split],
    rng: np.random.Generator,
    *,
    pool: int,
    iterations: int,
    ants: int,
    rho: float,
    alpha: float = 1.0,
    deadline: float = np.inf,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Order `features`, best first, by how long they survive in a shrinking subset.

    The subset is cut in large steps to `pool` features, then shrinks over the `iterations`. In
    each step an ant adds some dropped features, drawn by what they explain of the residuals, fits
    them all on the next split, and lays on each feature its share of the fit. The pheromone picks
    the survivors. Without `ants`, each step is one fit of the subset alone.

    Also return each feature's last pheromone, and the ants' mean loss in each iteration.
    """
    problem, turns = feedback.problem, cycle(splits)
    prices, required = np.maximum(problem.constraints.prices, 0.1), problem.constraints.required
    pheromone, gains = np.full(problem.n_features, np.nan), np.zeros(problem.n_features)
    route, losses = features, []
    # The subset changes with every step, so a trail goes stale fast.
    retained = (1 - rho) ** (3 / alpha) if alpha else 0.0
    for size in _sizes(len(features), pool, iterations, feedback.SHRINK):
        deposits = np.full((max(ants, 1) if size <= _CHEAP_SIZE else 1, problem.n_features), np.nan)
        dropped, step_losses = route[size:], []
        for deposit in deposits:
            n_drawn = min(int(np.ceil(_CHALLENGE * size)), len(dropped)) if ants else 0
            odds = (np.maximum(gains[dropped], 0) + 0.1) ** 2 / prices[dropped]
            waits = rng.exponential(size=len(odds)) / odds
            drawn = dropped[np.argpartition(waits, n_drawn - 1)[:n_drawn]]
            subset = np.concatenate([route[:size], drawn])
            gains, loss = feedback.worth(subset, next(turns))
            deposit[subset] = gains[subset] / (np.abs(gains[subset]).sum() or 1)
            gains[subset] = 0
            step_losses.append(loss)
        tried = np.isfinite(deposits).any(axis=0)
        laid = np.nanmean(deposits.compress(tried, axis=1), axis=0)
        before = np.where(np.isnan(pheromone[tried]), laid, pheromone[tried])
        pheromone[tried] = laid + retained * (before - laid)
        rivals = route[tried[route]]
        merit = np.where(required[rivals], np.inf, pheromone[rivals] / prices[rivals])
        rivals = rivals[np.argsort(-merit, kind="stable")]
        # A challenger that beats no member goes back to its place.
        survivors = rivals[: np.flatnonzero(problem.mask(route[:size])[rivals])[-1] + 1]
        route = np.concatenate([survivors, route[~problem.mask(survivors)[route]]])
        losses += [np.mean(step_losses)] * int(size <= pool)
        if time.monotonic() > deadline:
            break
    return route, pheromone, np.array(losses[:iterations])


def rerank(
    feedback: Feedback, order: np.ndarray, size: int, iterations: int, rho: float
) -> np.ndarray:
    """Eliminate once more, thoroughly and on all rows, among the best of a merged list.

    Runs that each take another of several like features put them all high in that list.
    """
    problem, rows = feedback.problem, np.arange(len(feedback.problem.y))
    head = order[problem.mask(feedback.pool)[order]][: max(_LEAST_RERANKED, size * 3 // 2)]
    # Test rows count only where rows are related.
    splits = problem.run_splits(N_FOLDS) if problem.rows_are_related else [(rows, rows[:1])]
    head = eliminate(
        feedback.thorough(),
        head,
        splits,
        problem.rng(0, 5),
        pool=len(head),
        iterations=iterations,
        ants=0,
        rho=rho,
        deadline=problem.deadline,
    )[0]
    return np.concatenate([head, order[~problem.mask(head)[order]]])


def _sizes(n_features: int, pool: int, iterations: int, shrink: float) -> np.ndarray:
    first = min(n_features, pool)
    n_cuts = int(np.ceil(np.log(n_features / first) / np.log(shrink)))
    cuts = np.geomspace(n_features, first, n_cuts + 1)
    steps = np.geomspace(first, min(first, _SMALLEST), min(iterations, 4 * first))
    return np.unique(np.round([*cuts, *steps]).astype(int))[::-1]
