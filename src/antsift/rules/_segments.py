"""Lists of risk segments: rules chosen for their probabilities, not for the likeliest class."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.special import gammaln

from antsift.evaluation.splits import sample_rows
from antsift.rules._candidate_lists import Curves, LearntRules
from antsift.rules._fitness import STEPS, log_gamma_table
from antsift.rules._search import MAX_RULE_LENGTH, ScoredRule, Search
from antsift.rules._simplification import simplify
from antsift.rules._terminals import Terminals
from antsift.rules._thresholds import refine_rule
from antsift.rules._weights import quantise
from antsift.rules.columns import Cells
from antsift.rules.expressions import OR, Expression, Junction, length, shortenings
from antsift.rules.settings import CoveringSettings

_MOST_THRESHOLDS = 12
_MOST_TERMINALS = 4_000
_MOST_SEARCHED_ROWS = 20_000
# Passes over the list once it is full, or once no cheaper condition is allowed.
_FINAL_PASSES = 2
# The best of n useless conditions gains about log n, less because many say nearly the same.
_CHANCE_GAIN = 0.6
# Long rules fit noise most easily, so beyond this length a condition must gain several times that.
_USUAL_LENGTH = 3
_LONG_RULE_FACTOR = 3
# Each segment's Dirichlet prior is this many rows, with the table's class shares.
_PRIOR_ROWS = 4.0


class _Rows:
    """Labelled, weighted rows that remember which of them meet an expression."""

    def __init__(self, cells: Cells, labels: np.ndarray, weights: np.ndarray) -> None:
        self.cells, self.labels, self.weights = cells, labels, weights
        self.n_classes = int(labels.max()) + 1
        shares = np.bincount(labels, weights) / weights.sum()
        self.prior = np.ceil(_PRIOR_ROWS * shares * STEPS) / STEPS
        self.matches = lru_cache(maxsize=2**26 // cells.n_rows + 64)(cells.matches)


def _log_beta(counts: np.ndarray) -> np.ndarray:
    return gammaln(counts).sum(axis=-1) - gammaln(counts.sum(axis=-1))


class Segmentation:
    """Rules in order, each row's position among them, and each segment's weight by class.

    `loss` is the negative log marginal likelihood: the log loss of predicting each row from the
    earlier ones of its segment, so a segment of a few rows gains nothing.
    """

    def __init__(self, rows: _Rows, expressions: list[Expression]) -> None:
        # Simplifying can leave a rule that always or never holds, which divides nothing.
        expressions = [each for each in expressions if length(each)]
        self.rows, self.expressions = rows, expressions
        self.segments = np.zeros(len(rows.labels), dtype=np.int16)
        left = np.ones(len(rows.labels), dtype=bool)
        for expression in expressions:
            left &= ~rows.matches(expression)
            self.segments += left
        size = (len(expressions) + 1) * rows.n_classes
        self.totals = np.bincount(self.groups, rows.weights, size).reshape(-1, rows.n_classes)
        self.loss = float(np.sum(_log_beta(rows.prior) - _log_beta(self.totals + rows.prior)))
        self.length = sum(map(length, expressions))

    @property
    def groups(self) -> np.ndarray:
        """A number for each row's segment and class."""
        return self.segments.astype(np.int64) * self.rows.n_classes + self.rows.labels

    def penalised(self, cost: float) -> float:
        """Return the loss plus `cost` for each condition."""
        return self.loss + cost * self.length

    def spliced(self, start: int, stop: int, *new: Expression) -> "Segmentation":
        """Return the list with `new` in place of the rules from `start` to before `stop`."""
        return Segmentation(self.rows, [*self.expressions[:start], *new, *self.expressions[stop:]])

    def shorter(self) -> Iterator["Segmentation"]:
        """Yield the list without each rule, and without each part of a rule."""
        for position, expression in enumerate(self.expressions):
            yield self.spliced(position, position + 1)
            for rest, _ in shortenings(expression)[1:]:
                yield self.spliced(position, position + 1, rest)


def learn_segments(
    cells: Cells,
    labels: np.ndarray,
    weights: np.ndarray,
    evolution: CoveringSettings,
    max_conditions: int,
    rng: np.random.Generator,
) -> LearntRules:
    """Return the list of least penalised log loss that the search finds.

    A condition is dear at first, so that the list begins with its broadest rules, and costs half
    as much in each pass until the list is full or chance alone would pay for one.
    """
    searched = _search_sample(cells, labels, weights, rng)
    most_thresholds = int(np.clip(_MOST_TERMINALS // len(cells.columns), 4, _MOST_THRESHOLDS))
    terminals = Terminals.of(searched.cells, most_thresholds, published=False)
    best = Segmentation(searched, [])
    if not terminals.conditions or searched.n_classes < 2:
        return LearntRules([], None, [])
    chance = _CHANCE_GAIN * math.log(2 * len(terminals.conditions))
    least = max(chance * searched.weights.mean(), evolution.min_gain * best.loss)
    learner = _Learner(searched, terminals, evolution, max_conditions, least, rng)
    cost, passes = max(least, learner.best_rule(best, 0, least).fitness / 4), 0
    while passes < _FINAL_PASSES:
        grown = learner.improve(best, cost)
        pruned = _prune(grown, least, max_conditions)
        best = min(best, pruned, key=lambda each: each.penalised(least))
        if cost == least or grown.length > max_conditions:
            passes += 1
        else:
            cost = max(least, cost / 2)
    final = _refine(Segmentation(_Rows(cells, labels, weights), best.expressions))
    decisive = np.flatnonzero(final.totals[:-1].any(axis=1))
    return LearntRules([(final.expressions[each], None) for each in decisive], None, learner.curves)


def _search_sample(
    cells: Cells, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> _Rows:
    """Return the rows to search: of a large table a sample, in which rare classes stay whole."""
    if cells.n_rows > _MOST_SEARCHED_ROWS:
        sizes = np.bincount(labels)
        least = _MOST_SEARCHED_ROWS // (2 * len(sizes))
        rows = np.sort(sample_rows(labels, _MOST_SEARCHED_ROWS, rng, least_of_class=least))
        cells, labels = cells.take(rows), labels[rows]
        weights = weights[rows] * (sizes / np.bincount(labels))[labels]
    return _Rows(cells, labels, quantise(weights))


class _Learner:
    def __init__(
        self,
        rows: _Rows,
        terminals: Terminals,
        evolution: CoveringSettings,
        max_conditions: int,
        least_cost: float,
        rng: np.random.Generator,
    ) -> None:
        self.terminals, self.evolution, self.rng = terminals, evolution, rng
        self.max_conditions, self.least_cost = max_conditions, least_cost
        self.log_gamma = log_gamma_table(rows.weights.sum() + rows.prior.sum())
        self.curves: Curves = []

    def improve(self, current: Segmentation, cost: float) -> Segmentation:
        """Go down the list once: revise each rule, and put a new one before it if that pays."""
        position = 0
        while position <= len(current.expressions):
            if old := current.expressions[position : position + 1]:
                without = current.spliced(position, position + 1)
                revised = self.best_rule(without, position, cost, old[0]).expression
                changed = (without.spliced(position, position, *new) for new in _splits(revised))
                current = min(current, without, *changed, key=lambda each: each.penalised(cost))
            # Overshooting the limit gives pruning something to choose from.
            if current.length < 1.5 * self.max_conditions:
                found = self.best_rule(current, position, cost)
                if found.fitness > 0:
                    current = current.spliced(position, position, found.expression)
                    position += bool(old)
            position += 1
        return _reorder(current)

    def best_rule(
        self, current: Segmentation, position: int, cost: float, start: Expression | None = None
    ) -> ScoredRule:
        """Return the rule that gains most at `position`, climbing from `start` or evolving one."""
        rows, numbers = current.rows, current.groups
        first, last = position * rows.n_classes, current.totals.size
        groups = [np.flatnonzero(numbers == group) for group in range(first, last)]
        usual = min(self.max_conditions, max(_USUAL_LENGTH, length(start) if start else 0))
        search = Search(self.terminals, groups, rows.weights, self.evolution, usual)
        objective = search.likelihood_objective(rows.prior, self.log_gamma, cost)
        if start is None:
            evolved, curve = search.evolve(objective, self.rng)
            found = search.hill_climb(evolved.expression, objective)
            if found.fitness > 0:
                self.curves.append((evolved.label, curve / current.loss))
            return found
        found = search.hill_climb(start, objective)
        if length(found.expression) < usual:
            return found
        strict = objective._replace(
            cost=float(max(cost, _LONG_RULE_FACTOR * self.least_cost)),
            max_length=min(self.max_conditions, MAX_RULE_LENGTH),
        )
        longer = search.hill_climb(found.expression, strict)
        return longer if length(longer.expression) > usual else found


def _splits(rule: Expression) -> Iterator[tuple[Expression, ...]]:
    """Yield the rule, and "a or b" as two rules, which have a segment more at no cost."""
    yield (rule,)
    if isinstance(rule, Junction) and rule.operator == OR:
        for part in rule.parts:
            rest = simplify(Junction(OR, tuple(each for each in rule.parts if each != part)))
            yield from ((part, rest), (rest, part))


def _reorder(current: Segmentation) -> Segmentation:
    """Move each rule to the place where the loss is least."""
    for rule in current.expressions:
        position = current.expressions.index(rule)
        without = current.spliced(position, position + 1)
        moved = (without.spliced(place, place, rule) for place in range(len(current.expressions)))
        current = min(current, *moved, key=lambda each: round(each.loss, 6))
    return current


def _prune(current: Segmentation, cost: float, max_conditions: int) -> Segmentation:
    """Drop what gains least for its length, until the list fits and all of it pays."""
    while current.expressions:
        cuts = [
            ((each.loss - current.loss) / (current.length - each.length), each)
            for each in current.shorter()
        ]
        lost, shorter = min(cuts, key=lambda cut: cut[0])
        if lost > cost and current.length <= max_conditions:
            break
        current = Segmentation(current.rows, [*map(simplify, shorter.expressions)])
    return current


def _refine(current: Segmentation) -> Segmentation:
    """Move each threshold to its best place among all training values, and round it."""
    rows = current.rows
    for position in reversed(range(len(current.expressions))):
        smoothed = current.totals + rows.prior
        logs = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        later = current.spliced(position, position + 1).segments + 1
        gains = (logs[position, rows.labels] - logs[later, rows.labels]) * rows.weights
        gains[later <= position] = 0.0
        rule = refine_rule(current.expressions[position], rows.cells, gains, are_log_odds=True)
        current = current.spliced(position, position + 1, rule)
    return current
