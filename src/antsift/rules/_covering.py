"""The covering strategy: rules learnt on the rows still uncovered, then pruned and revised."""

from dataclasses import dataclass

import numpy as np

from antsift.rules._candidate_lists import CandidateList, Curves, LearntRules, TrainingRows
from antsift.rules._fitness import GAIN, NET_GAIN, PENALTY, PRECISE_COVERAGE
from antsift.rules._pruning import DescriptionLength, prune, reorder
from antsift.rules._search import MAX_RULE_LENGTH, Search
from antsift.rules._simplification import simplify
from antsift.rules._terminals import Terminals
from antsift.rules._thresholds import refine_rule
from antsift.rules._weights import quantise
from antsift.rules.columns import Cells
from antsift.rules.expressions import EQUALS, OR, Condition, Expression, Junction, length
from antsift.rules.settings import CoveringSettings

# Each start covers the table anew. It has an exponent (see `Objective`), and may leave the
# commonest class (0) or the next (1) to the default: some concepts are short only from one side.
_STARTS = ((1, 0), (3, 0), (8, 0), (3, 1), (8, 1), (3, None))
_STARTS_REVISED = 2
_REVISIONS = 2
_REVISING_EXPONENT = 2

# Covering is generous, as if the list would end with this error rate; pruning knows the real one.
_HOPED_ERROR_RATE = 0.02

_MOST_THRESHOLDS = 32
_MOST_TERMINALS = 16_000
_MOST_SEARCHED_ROWS = 32_768


def learn_covering(
    cells: Cells,
    labels: np.ndarray,
    weights: np.ndarray,
    class_weights: np.ndarray,
    evolution: CoveringSettings,
    max_conditions: int | None,
    rng: np.random.Generator,
) -> LearntRules:
    """Return the list with the best balance of errors and conditions that the search finds."""
    most_thresholds = int(np.clip(_MOST_TERMINALS // len(cells.columns), 4, _MOST_THRESHOLDS))
    terminals = Terminals.of(cells, most_thresholds, published=False)
    training = TrainingRows(cells, labels, quantise(weights), class_weights)
    empty = CandidateList(training, [])
    if not terminals.conditions or not empty.errors:
        return LearntRules([], empty.default, [])

    criterion = DescriptionLength(empty, len(terminals.conditions), evolution.min_gain)
    limit = cells.n_rows * MAX_RULE_LENGTH if max_conditions is None else max_conditions
    learner = _Learner(training, terminals, evolution, criterion, limit, rng)
    commonest = np.argsort(-np.bincount(labels, weights), kind="stable")
    attempts = []
    for exponent, rank in _STARTS:
        candidate, curves = learner.cover(exponent, None if rank is None else commonest[rank])
        attempts.append((prune(candidate, criterion, limit), curves))
    attempts = sorted(attempts, key=lambda attempt: criterion.of(attempt[0]))[:_STARTS_REVISED]
    for _ in range(_REVISIONS):
        attempts = [
            (prune(learner.revise(candidate), criterion, limit), c) for candidate, c in attempts
        ]
    candidate, curves = min(attempts, key=lambda attempt: criterion.of(attempt[0]))

    parts = [part for expression in candidate.expressions for part in _alternatives(expression)]
    candidate = prune(_refine(CandidateList(training, parts)), criterion, limit)
    return LearntRules(candidate.rules, candidate.default, curves)


def _refine(candidate: CandidateList) -> CandidateList:
    """Refine the rules' thresholds until the errors stop falling."""
    training, errors = candidate.training, np.inf
    weights = training.weights * training.class_weights[training.labels]
    # Moving one threshold changes the rows that the others decide.
    while candidate.errors < errors - 1e-9:
        errors = candidate.errors
        for position in reversed(range(len(candidate.rules))):
            good, bad = map(training.mask, candidate.affected_rows(position))
            gains = weights * (1.0 * good - bad)
            rule = refine_rule(candidate.expressions[position], training.cells, gains)
            candidate = candidate.spliced(position, position + 1, rule)
    return candidate


def _alternatives(expression: Expression) -> list[Expression]:
    """Split "a or b" into rules of their own, but keep one column's categories together."""
    if isinstance(expression, Condition) or expression.operator != OR:
        return [expression]
    together: dict[Expression | int, list[Expression]] = {}
    for part in expression.parts:
        if isinstance(part, Condition) and part.operator == EQUALS:
            together.setdefault(part.column, []).append(part)
        else:
            together[part] = [part]
    return [simplify(Junction(OR, tuple(parts))) for parts in together.values()]


@dataclass
class _Learner:
    training: TrainingRows
    terminals: Terminals
    evolution: CoveringSettings
    criterion: DescriptionLength
    max_conditions: int
    rng: np.random.Generator

    def cover(self, exponent: int, left_to_default: int | None) -> tuple[CandidateList, Curves]:
        """Add rules, each evolved on the rows that the earlier ones leave, while they pay."""
        training = self.training
        cost = self.criterion.cost(_HOPED_ERROR_RATE * training.weigh(training.everything))
        expressions: list[Expression] = []
        curves: Curves = []
        uncovered = training.everything
        # Overshooting the limit gives pruning something to choose from.
        while sum(map(length, expressions)) < 3 * self.max_conditions:
            left = training.by_class(uncovered)
            search, payoffs = self._search(uncovered, None, self.max_conditions, left_to_default)
            objective = search.class_objective(PRECISE_COVERAGE, payoffs, exponent, cost)
            if np.count_nonzero(left) < 2 or objective.totals[:, GAIN].max() <= cost:
                break
            evolved, curve = search.evolve(objective, self.rng)
            found = search.hill_climb(evolved.expression, objective)
            if found.fitness <= 0:
                break
            expressions.append(found.expression)
            curves.append((evolved.label, curve / left[evolved.label]))
            uncovered &= ~training.rows(found.expression)
        return CandidateList(training, expressions), curves

    def revise(self, candidate: CandidateList) -> CandidateList:
        """Relearn each rule in view of the others, then add rules at both ends while they pay."""
        candidate = reorder(candidate, self.criterion)
        position = 0
        while position < len(candidate.rules):
            candidate = self._relearn(candidate, position, position + 1)
            position += 1
        position = len(candidate.rules)
        while (longer := self._relearn(candidate, position, position)) is not candidate:
            candidate, position = longer, len(longer.rules)
        while (longer := self._relearn(candidate, 0, 0)) is not candidate:
            candidate = longer
        return candidate

    def _relearn(self, candidate: CandidateList, start: int, stop: int) -> CandidateList:
        """Put one better rule in place of those from `start` to before `stop`, if there is one."""
        old = candidate.expressions[start:stop]
        room = self.max_conditions - candidate.length + sum(map(length, old))
        if room < 1:
            return candidate
        cost = self.criterion.cost(candidate.errors)
        search, payoffs = self._search(candidate.reaching[start], candidate.right_from[stop], room)
        objective = search.class_objective(NET_GAIN, payoffs, cost=cost)
        if objective.totals[:, GAIN].max() <= cost:
            return candidate
        # By net gain, covering nothing beats most random rules, and evolution would settle there.
        guide = search.class_objective(PRECISE_COVERAGE, payoffs, _REVISING_EXPONENT, cost)
        evolved, _ = search.evolve(guide, self.rng)
        candidates = [search.hill_climb(rule, objective) for rule in (*old, evolved.expression)]
        best = max(candidates, key=lambda found: found.fitness)
        changed = candidate.spliced(start, stop, best.expression)
        return changed if changed.loss(cost) < candidate.loss(cost) - 1e-9 else candidate

    def _search(
        self, rows: int, right: int | None, max_length: int, barred: int | None = None
    ) -> tuple[Search, np.ndarray]:
        """Pack `rows` for a search, and return it with the payoffs of its groups.

        A rule gains nothing from the rows that later rules get `right`, and risks only those.
        With None there are no later rules, and every row counts both ways.
        """
        training = self.training
        already_right = right or 0
        sets = [
            rows & members & part
            for members in training.classes
            for part in (~already_right, already_right)
        ]
        most = _MOST_SEARCHED_ROWS // max(1, sum(map(bool, sets)))
        groups, payoffs = [], np.zeros((len(sets), 2))
        for group, members in enumerate(sets):
            label, is_right = divmod(group, 2)
            numbers, weight = np.flatnonzero(training.mask(members)), training.class_weights[label]
            if len(numbers) > most:
                weight *= len(numbers) / most
                numbers = np.sort(self.rng.choice(numbers, most, replace=False))
            groups.append(numbers)
            payoffs[group, GAIN] = 0.0 if is_right or label == barred else weight
            payoffs[group, PENALTY] = weight if is_right or right is None else 0.0
        longest = min(max_length, MAX_RULE_LENGTH)
        return Search(self.terminals, groups, training.weights, self.evolution, longest), payoffs
