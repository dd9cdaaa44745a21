"""Estimates and metrics for times to an event, some of which are censored.

The truth has a row's time, 1 if the event ended it, and the horizon. At equal times events come
first: a row that is censored at some time is known to have had no event up to and at that time.
The scored rows themselves give the distribution of censoring.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from antsift._utils.compiling import kernel
from antsift.evaluation.intervals import effective_rows

Weights = np.ndarray | None


def _tallies(times: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    """Return the distinct times, and each column's sum at each."""
    distinct, places = np.unique(times, return_inverse=True)
    return [distinct, *(np.bincount(places, column) for column in columns)]


def kaplan_meier(times: np.ndarray, events: np.ndarray, weights: np.ndarray, at: Any) -> np.ndarray:
    """Return the share of rows that are still without the event at some times."""
    distinct, ended, leaving = _tallies(times, weights * events, weights)
    at_risk = np.maximum(leaving[::-1].cumsum()[::-1], 1e-300)
    curve = np.r_[1.0, np.cumprod((1 - ended / at_risk).clip(0))]
    return curve[np.searchsorted(distinct, at, "right")]


def is_followed_to(times: np.ndarray, events: np.ndarray, horizon: float) -> bool:
    """Tell whether the risk by a horizon is known: some row gets there, or the last ones end."""
    last = times.max()
    return bool(last >= horizon or events[times == last].all())


def _inverse_followed(
    times: np.ndarray, events: np.ndarray, weights: np.ndarray, at: Any
) -> np.ndarray:
    """Return 1 / G(t−), where G(t−) is the chance of not being censored before a time."""
    distinct, lost, leaving = _tallies(times, weights * (1 - events), weights)
    later = np.r_[leaving[:0:-1].cumsum()[::-1], 0.0]
    curve = np.r_[1.0, np.cumprod(1 - lost / np.maximum(lost + later, 1e-300))]
    followed = curve[np.searchsorted(distinct, at, "left")]
    return np.divide(1, followed, out=np.zeros_like(followed), where=followed > 0)


def harrell_c(truth: np.ndarray, risks: np.ndarray, *, sample_weight: Weights = None) -> float:
    """Return the share of comparable pairs in which the earlier event had the higher risk."""
    weights = np.ones(len(truth)) if sample_weight is None else sample_weight
    return _concordance(truth, risks, weights, weights * truth[:, 1])


def uno_c(truth: np.ndarray, risks: np.ndarray, *, sample_weight: Weights = None) -> float:
    """Return concordance up to the horizon, weighted for censoring (Uno et al., 2011)."""
    times, events, horizon = truth.T
    weights = np.ones(len(truth)) if sample_weight is None else sample_weight
    inverse = _inverse_followed(times, events, weights, times)
    return _concordance(truth, risks, weights, weights * events * (times <= horizon) * inverse**2)


def concordance_trials(truth: np.ndarray, weights: np.ndarray) -> float:
    """Return the trials of a share that varies as Harrell's C does: as an AUC of the events."""
    events, rows = effective_rows(weights * truth[:, 1]), effective_rows(weights)
    return 3 * events * rows / (events + rows)


def early_trials(truth: np.ndarray, weights: np.ndarray) -> float:
    """Return the same for Uno's C, in which only events up to the horizon count."""
    times, events, horizon = truth.T
    return concordance_trials(np.c_[times, events * (times <= horizon)], weights)


def _concordance(
    truth: np.ndarray, risks: np.ndarray, weights: np.ndarray, as_earlier: np.ndarray
) -> float:
    order, turns, levels = _lined_up(truth, risks)
    right, pairs = _count_pairs(turns, levels, weights[order], as_earlier[order])
    return right / pairs if pairs else float("nan")


def harrell_c_without_blocks(
    truth: np.ndarray, risks: np.ndarray, weights: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """Return the `jackknife` of `harrell_c`, sorting only once."""
    order, turns, levels = _lined_up(truth, risks)
    weights, events, blocks = weights[order], truth[order, 1], blocks[order]
    kept = (weights * (blocks != block) for block in [-1, *np.unique(blocks)])
    right, pairs = np.transpose([_count_pairs(turns, levels, w, w * events) for w in kept])
    return right / np.where(pairs, pairs, np.nan)


def _lined_up(truth: np.ndarray, risks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows from the last to the first, with the ranks of their times and risks."""
    # A row that is censored at an event's time outlasted it.
    turns = 2 * np.unique(truth[:, 0], return_inverse=True)[1] + (truth[:, 1] == 0)
    order = np.argsort(-turns)
    return order, turns[order], np.unique(risks, return_inverse=True)[1][order]


@kernel
def _count_pairs(
    turns: np.ndarray, levels: np.ndarray, weights: np.ndarray, as_earlier: np.ndarray
) -> tuple[float, float]:
    """Go back in time, with the weight of the later rows at each risk in a Fenwick tree."""
    tree, equal = np.zeros(len(turns) + 1), np.zeros(len(turns))
    right = pairs = later = 0.0
    entered = 0
    for row in range(len(turns)):
        while turns[entered] > turns[row]:
            node = levels[entered] + 1
            while node < len(tree):
                tree[node] += weights[entered]
                node += node & -node
            equal[levels[entered]] += weights[entered]
            later += weights[entered]
            entered += 1
        lower, node = equal[levels[row]] / 2, levels[row]
        while node:
            lower += tree[node]
            node -= node & -node
        right += as_earlier[row] * lower
        pairs += as_earlier[row] * later
    return right, pairs


def brier_at(
    times: np.ndarray, events: np.ndarray, risks: np.ndarray, horizon: float, weights: np.ndarray
) -> float:
    """Return the squared error of the risks by a horizon, weighted for censoring (Graf, 1999).

    It is NaN if follow-up stops short of the horizon, since no row then stands for the survivors.
    """
    if not is_followed_to(times, events, horizon):
        return float("nan")
    ended = events * (times <= horizon)
    lasted = (times >= horizon) * (1 - ended)
    inverse = _inverse_followed(times, events, weights, np.minimum(times, horizon))
    errors = ended * (1 - risks) ** 2 + lasted * risks**2
    return float(np.average(errors * inverse, weights=weights))


def horizon_brier(
    truth: np.ndarray, risks: np.ndarray, horizons: Sequence[Any], *, sample_weight: Weights = None
) -> float:
    """Return `brier_at` the first horizon. `risks` has a column for each."""
    weights = np.ones(len(truth)) if sample_weight is None else sample_weight
    return brier_at(truth[:, 0], truth[:, 1], risks[:, 0], truth[0, 2], weights)
