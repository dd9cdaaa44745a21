"""What a condition must earn, and cutting a list down to the conditions that earn it."""

import math
from collections.abc import Iterator

import numpy as np

from antsift.rules._candidate_lists import CandidateList
from antsift.rules._simplification import simplify
from antsift.rules.expressions import Expression

# Many conditions say nearly the same, so naming one takes fewer bits than their number suggests.
_REDUNDANCY = 0.75
_FEWEST_BITS_AN_ERROR = 0.05
# A condition that puts one row right only remembers that row.
_FEWEST_ROWS_A_CONDITION = 1.05


class DescriptionLength:
    """The exchange rate between errors and conditions, by description length.

    A condition costs the bits that name it. Putting a row right saves the bits that name it as
    an exception: many where errors are rare, few where the data is noisy. So clean data gets
    rules for a few rows, and noise gets none. `min_gain` is the least that a condition must put
    right, as a share of the `empty` list's errors.
    """

    def __init__(self, empty: CandidateList, n_terminals: int, min_gain: float) -> None:
        training = empty.training
        # A condition is a terminal, whether it is negated, and how it is joined.
        condition_bits = _REDUNDANCY * (math.log2(n_terminals) + 2)
        self._errors = np.expm1(np.linspace(0, np.log1p(empty.errors), 256))
        rates = (self._errors + 1) / (training.weigh(training.everything) + 2)
        error_bits = np.log2((1 - rates) / rates * (len(training.classes) - 1))
        self._costs = np.maximum(
            condition_bits / np.maximum(error_bits, _FEWEST_BITS_AN_ERROR),
            max(_FEWEST_ROWS_A_CONDITION, min_gain * empty.errors),
        )
        steps = np.diff(self._errors) * (1 / self._costs[1:] + 1 / self._costs[:-1]) / 2
        self._in_conditions = np.append(0.0, np.cumsum(steps))

    def cost(self, errors: float) -> float:
        """Return how many rows one more condition must put right in a list with `errors`."""
        return float(np.interp(errors, self._errors, self._costs))

    def of_errors(self, errors: float) -> float:
        """Return how many conditions it is worth to put all `errors` right."""
        return float(np.interp(errors, self._errors, self._in_conditions))

    def of(self, candidate: CandidateList) -> float:
        """Return a list's conditions plus its errors, counted in conditions. Less is better."""
        return candidate.length + self.of_errors(candidate.errors)


def prune(
    candidate: CandidateList, criterion: DescriptionLength, max_conditions: int
) -> CandidateList:
    """Drop the least useful rule or part again and again; return the best list on the way."""
    best = CandidateList(candidate.training, [])
    while candidate.rules and criterion.of_errors(candidate.errors) < criterion.of(best):
        if candidate.length <= max_conditions and criterion.of(candidate) < criterion.of(best):
            best = candidate
        candidate = _cut_once(candidate)
    return best


def reorder(candidate: CandidateList, criterion: DescriptionLength) -> CandidateList:
    """Exchange neighbouring rules where that pays.

    A rule may spend conditions on keeping out rows that the next one would take.
    """
    position = len(candidate.rules) - 2
    while position >= 0:
        (first, first_label), (second, second_label) = candidate.rules[position : position + 2]
        if first_label != second_label:
            exchanged = _trim(candidate.spliced(position, position + 2, second, first), criterion)
            if criterion.of(exchanged) < criterion.of(candidate):
                candidate = exchanged
        position = min(position - 1, len(candidate.rules) - 2)
    return candidate


def _trim(candidate: CandidateList, criterion: DescriptionLength) -> CandidateList:
    """Like `prune`, but stop at the first cut that does not pay."""
    while candidate.rules and criterion.of(shorter := _cut_once(candidate)) < criterion.of(
        candidate
    ):
        candidate = shorter
    return candidate


def _cut_once(candidate: CandidateList) -> CandidateList:
    _, position, rest = min(_cuts(candidate), key=lambda cut: cut[0])
    return candidate.spliced(position, position + 1, simplify(rest))


def _cuts(candidate: CandidateList) -> Iterator[tuple[float, int, Expression]]:
    """Yield each way to shorten a rule, with the errors it adds for each condition saved."""
    rows, weigh = candidate.training.rows, candidate.training.weigh
    for position, expression in enumerate(candidate.expressions):
        good, bad = candidate.affected_rows(position)
        gain = weigh(rows(expression) & good) - weigh(rows(expression) & bad)
        for rest, saved in candidate.training.shortenings(expression):
            covered = rows(rest)
            yield (gain - weigh(covered & good) + weigh(covered & bad)) / saved, position, rest
