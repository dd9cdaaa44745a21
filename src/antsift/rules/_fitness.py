"""How good a set of rows is as a rule, and for which class."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from antsift.compiling import intrinsic, kernel

SENSITIVITY_SPECIFICITY, PRECISE_COVERAGE, NET_GAIN = range(3)

# The columns of `Objective.payoffs`.
GAIN, PENALTY = range(2)


class Objective(NamedTuple):
    """What a search maximises.

    Rows come in groups, two for each class. A rule for a class wins the gains of the rows of
    that class that it covers, and loses the penalties of the other rows that it covers.

    Attributes
    ----------
    bounds : ndarray of shape (2 * n_classes + 1,)
        The word of a bit set at which each group begins.
    payoffs : ndarray of shape (2 * n_classes, 2)
        The gain and the penalty of one row of each group.
    totals : ndarray of shape (n_classes, 2)
        What a rule for each class would win and lose by covering every row.
    measure : int
        SENSITIVITY_SPECIFICITY is their product. PRECISE_COVERAGE is what is won, times the
        precision to the power of `exponent`. NET_GAIN is what is won less what is lost.
    exponent : int
        See `measure`.
    cost : float
        Taken from the measure for each condition.
    max_length : int
        Rules with more conditions are unfit.
    """

    bounds: np.ndarray
    payoffs: np.ndarray
    totals: np.ndarray
    measure: int
    exponent: int
    cost: float
    max_length: int


@intrinsic
def _count_bits(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@kernel
def count_groups(
    bits: np.ndarray, one: int, other: int, bounds: np.ndarray, counts: np.ndarray
) -> None:
    """Count, for each group, the rows that are in both of two bit sets."""
    for group in range(len(counts)):
        count = 0
        for word in range(bounds[group], bounds[group + 1]):
            count += _count_bits(bits[one, word] & bits[other, word])
        counts[group] = count


@kernel
def best_class(
    counts: np.ndarray, payoffs: np.ndarray, totals: np.ndarray, measure: int, exponent: int
) -> tuple[float, int]:
    """Return the highest measure of a rule that covers `counts` rows, and the class it is for."""
    penalties = 0.0
    for group in range(len(counts)):
        penalties += counts[group] * payoffs[group, PENALTY]
    best, best_label = -np.inf, -1
    for label in range(len(totals)):
        one, other = 2 * label, 2 * label + 1
        won = counts[one] * payoffs[one, GAIN] + counts[other] * payoffs[other, GAIN]
        # No measure exceeds what is won.
        if won <= best or totals[label, GAIN] == 0:
            continue
        lost = (
            penalties
            - counts[one] * payoffs[one, PENALTY]
            - counts[other] * payoffs[other, PENALTY]
        )
        if measure == NET_GAIN:
            value = won - lost
        elif won == 0 or (measure == SENSITIVITY_SPECIFICITY and totals[label, PENALTY] == 0):
            value = 0.0
        elif measure == SENSITIVITY_SPECIFICITY:
            spared = totals[label, PENALTY] - lost
            value = won * spared / (totals[label, GAIN] * totals[label, PENALTY])
        else:
            value, precision = won, won / (won + lost)
            for _ in range(exponent):
                value *= precision
        if value > best:
            best, best_label = value, label
    return best, best_label
