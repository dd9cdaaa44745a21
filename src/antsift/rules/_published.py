"""MEPAR-Miner as published: one rule for each class, by sensitivity times specificity."""

import numpy as np

from antsift.rules._candidate_lists import LearntRules
from antsift.rules._fitness import GAIN, SENSITIVITY_SPECIFICITY
from antsift.rules._search import Search
from antsift.rules._terminals import Terminals
from antsift.rules._weights import quantise
from antsift.rules.columns import Cells
from antsift.rules.expressions import Expression, length
from antsift.rules.settings import PublishedSettings

_MOST_THRESHOLDS = 512
_MOST_BITS = 2**32
_ANY_LENGTH = 2**40


def learn_published(
    cells: Cells,
    labels: np.ndarray,
    weights: np.ndarray,
    evolution: PublishedSettings,
    max_conditions: int | None,
    rng: np.random.Generator,
) -> LearntRules:
    """Evolve a rule for each class on all rows, and order the rules by precision.

    Each run may spend an equal share of the conditions still allowed.
    """
    affordable = _MOST_BITS // (2 * cells.n_rows * len(cells.columns))
    terminals = Terminals.of(cells, int(np.clip(affordable, 4, _MOST_THRESHOLDS)), published=True)
    sizes = np.bincount(labels, weights)
    groups = [
        rows
        for label in range(len(sizes))
        for rows in (np.flatnonzero(labels == label), np.empty(0, dtype=np.int64))
    ]
    payoffs = np.ones((len(groups), 2))
    allowed = _ANY_LENGTH if max_conditions is None else max_conditions
    rules: list[tuple[Expression, int]] = []
    curves = []
    while terminals.conditions and allowed > 0 and len(rules) < len(sizes):
        share = max(1, allowed // (len(sizes) - len(rules)))
        search = Search(terminals, groups, quantise(weights), evolution, share)
        found, curve = search.evolve(search.class_objective(SENSITIVITY_SPECIFICITY, payoffs), rng)
        rules.append((found.expression, found.label))
        curves.append((found.label, curve))
        allowed -= length(found.expression)
        payoffs[2 * found.label, GAIN] = 0.0

    def precision(rule: tuple[Expression, int]) -> float:
        covered = weights * cells.matches(rule[0])
        return float(covered[labels == rule[1]].sum() / covered.sum()) if covered.any() else 0.0

    return LearntRules(sorted(rules, key=precision, reverse=True), int(sizes.argmax()), curves)
