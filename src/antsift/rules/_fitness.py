"""How good a set of rows is as a rule, and for which class."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from scipy.special import gammaln

from antsift._utils.compiling import intrinsic, kernel

# Their product; what is won times precision ** `exponent`; what is won less what is lost; and the
# rise in log marginal likelihood if the covered rows form a segment.
SENSITIVITY_SPECIFICITY, PRECISE_COVERAGE, NET_GAIN, LIKELIHOOD = range(4)

# The columns of `Objective.payoffs`.
GAIN, PENALTY = range(2)

# Entries of `log_gamma_table` for each unit.
STEPS = 4

# The rows of one group that have one weight, as a span of words in every bit set.
STRATUM = np.dtype([("group", "u8"), ("start", "u8"), ("stop", "u8"), ("weight", "f8")])


class Objective(NamedTuple):
    """What a search maximises: a measure of the rows that a rule covers, less its cost.

    Rows come in groups. For LIKELIHOOD there is one for each later segment and class. Otherwise
    there are two for each class, and a rule for a class wins the gains of the rows of that class
    that it covers, and loses the penalties of the other rows that it covers.
    """

    strata: np.ndarray  # of STRATUM: where the groups lie in a bit set
    payoffs: np.ndarray  # the GAIN and PENALTY of a unit of weight in each group
    # What a rule for each class would win and lose by covering every row. For LIKELIHOOD, each
    # segment's class weights plus the Dirichlet prior, and last the prior alone.
    totals: np.ndarray
    log_gamma: np.ndarray  # from `log_gamma_table`
    measure: int
    exponent: int
    cost: float  # for each condition
    max_length: int


def log_gamma_table(largest: float) -> np.ndarray:
    """Tabulate the log of the gamma function, from one step up to `largest`."""
    return gammaln(np.arange(largest * STEPS + 3).clip(1) / STEPS)


@intrinsic
def _count_bits(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@kernel
def count_groups(
    bits: np.ndarray, one: int, other: int, strata: np.ndarray, counts: np.ndarray
) -> None:
    """Weigh, for each group, the rows that are in both of two bit sets."""
    for group in range(len(counts)):
        counts[group] = 0.0
    for index in range(len(strata)):
        stratum, count = strata[index], 0
        for word in range(stratum.start, stratum.stop):
            count += _count_bits(bits[one, word] & bits[other, word])
        counts[stratum.group] += count * stratum.weight


@kernel
def _log_gamma(table: np.ndarray, value: float) -> float:
    place = np.uint32(max(value, 0.0) * STEPS)
    return table[place] + (value * STEPS - place) * (table[place + 1] - table[place])


@kernel
def likelihood_gain(counts: np.ndarray, totals: np.ndarray, table: np.ndarray) -> tuple[float, int]:
    """Return LIKELIHOOD for a rule that covers `counts`, and the heaviest class of its rows."""
    n_segments, n_classes = len(totals) - 1, totals.shape[1]
    gain = 0.0
    for segment in range(n_segments):
        size, taken = 0.0, 0.0
        for label in range(n_classes):
            total, count = totals[segment, label], counts[segment * n_classes + label]
            size, taken = size + total, taken + count
            if count > 0:
                gain += _log_gamma(table, total - count) - _log_gamma(table, total)
        if taken > 0:
            gain += _log_gamma(table, size) - _log_gamma(table, size - taken)
    size, taken, most, commonest = 0.0, 0.0, -1.0, 0
    for label in range(n_classes):
        prior, count = totals[n_segments, label], 0.0
        for segment in range(n_segments):
            count += counts[segment * n_classes + label]
        size, taken = size + prior, taken + count
        gain += _log_gamma(table, prior + count) - _log_gamma(table, prior)
        if count > most:
            most, commonest = count, label
    return gain + _log_gamma(table, size) - _log_gamma(table, size + taken), commonest


@kernel
def best_class(
    counts: np.ndarray, payoffs: np.ndarray, totals: np.ndarray, measure: int, exponent: int
) -> tuple[float, int]:
    """Return the highest measure of a rule that covers `counts`, and the class it is for."""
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
        own = counts[one] * payoffs[one, PENALTY] + counts[other] * payoffs[other, PENALTY]
        lost = penalties - own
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


@kernel
def measure_rule(counts: np.ndarray, objective: Objective) -> tuple[float, int]:
    """Return the measure of a rule that covers `counts` of each group, and the rule's class.

    Inner loops choose for themselves: passing `objective` costs more than the measure does.
    """
    _, payoffs, totals, log_gamma, measure, exponent, _, _ = objective
    if measure == LIKELIHOOD:
        return likelihood_gain(counts, totals, log_gamma)
    return best_class(counts, payoffs, totals, measure, exponent)
