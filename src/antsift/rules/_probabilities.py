"""The counts and probabilities of finished rules, from the training rows that each decides."""

import numpy as np
from scipy.special import betaincinv

from antsift.rules._candidate_lists import LearntRules
from antsift.rules._json import Line
from antsift.rules.columns import Cells
from antsift.rules.expressions import ALWAYS, length

# A segment's probabilities take in this many imaginary rows with the table's class shares.
_PRIOR_ROWS = 3.0
# The log likelihood that the search may have won by luck with each condition.
_OPTIMISM = 2.0
_MOST_SHRINKAGE = 0.6


def describe_rules(
    learnt: LearntRules,
    cells: Cells,
    labels: np.ndarray,
    weights: np.ndarray,
    class_weights: np.ndarray,
) -> list[Line]:
    """Return a line for each rule, and last the default."""
    rules = [*learnt.rules, (ALWAYS, learnt.default)]
    shape = (len(rules), len(class_weights))
    groups = cells.first_matches([rule for rule, _ in learnt.rules]) * shape[1] + labels
    counts, totals = (
        np.bincount(groups, each, shape[0] * shape[1]).reshape(shape) for each in (None, weights)
    )
    prior = totals.sum(axis=0) * class_weights
    prior /= prior.sum()
    is_weighted = bool(np.any(weights != 1))
    lines = []
    for (expression, label), rows, total in zip(rules, counts, totals, strict=True):
        if label is None:
            # Of classes that tie in the segment, the commoner in the table leads.
            label = int(np.lexsort((prior, total))[-1])
            shares = _shrunk(total, rows.sum(), label, prior, length(expression))
        else:
            # One imaginary row keeps a small rule from claiming certainty.
            shares = total * class_weights + prior
        kept = tuple(total.tolist()) if is_weighted else ()
        lines.append(Line(expression, label, rows.tolist(), _led_by(label, shares).tolist(), kept))
    return lines


def share_intervals(total: np.ndarray, n_rows: int) -> np.ndarray:
    """Return the Clopper-Pearson 95% interval of each class's share, from its weight `total`."""
    hits = total * min(1.0, n_rows / total.sum()) if total.any() else total
    misses = np.maximum(hits.sum() - hits, 0)
    low, high = betaincinv(hits, misses + 1, 0.025), betaincinv(hits + 1, misses, 0.975)
    return np.column_stack([np.where(hits > 0, low, 0.0), np.where(misses > 0, high, 1.0)])


def _shrunk(
    total: np.ndarray, n_rows: int, label: int, prior: np.ndarray, n_conditions: int
) -> np.ndarray:
    """Return a segment's class shares, drawn towards `prior` as far as luck may explain them.

    The search picked the segment because its rows stood out, so new rows stand out less. But no
    share leaves its interval, and `label`, the segment's commonest class, is not overtaken.
    """
    if not total.any():
        return prior
    shares = (total + _PRIOR_ROWS * prior) / (total.sum() + _PRIOR_ROWS)
    evidence = max(float(total @ np.log(shares / prior)), 1e-9)
    luck = min(_OPTIMISM * n_conditions / evidence, _MOST_SHRINKAGE)
    pull = 1 - (1 - luck) * total.sum() / (total.sum() + _PRIOR_ROWS)

    observed = total / total.sum()
    way = prior - observed
    low, high = share_intervals(total, n_rows).T
    # Each limit is a distance, and the speed at which pulling covers it.
    room = np.r_[observed - low, high - observed, observed[label] - observed]
    speed = np.r_[-way, way, np.where(prior > prior[label], way - way[label], 0)]
    return observed + way * np.min(room[speed > 0] / speed[speed > 0], initial=pull)


def _led_by(label: int, shares: np.ndarray) -> np.ndarray:
    """Return probabilities in which `label` leads, by pooling it with the classes ahead of it.

    A published rule need not name the commonest class of the rows that reach it.
    """
    shares, pooled = shares.copy(), [label]
    for rival in np.argsort(-shares, kind="stable"):
        if rival != label and shares[rival] >= shares[label] * (1 - 1e-9):
            pooled.append(rival)
            shares[pooled] = shares[pooled].mean()
    if len(pooled) > 1:
        shares[label] *= 1 + 1e-9
    return shares / shares.sum()
