"""The search for one rule: evolution, and hill climbing from what it finds."""

from typing import NamedTuple

import numpy as np

from antsift.rules import _chromosomes
from antsift.rules._chromosomes import FITNESS, GENE, LABEL, LENGTH
from antsift.rules._fitness import LIKELIHOOD, PENALTY, STRATUM, Objective
from antsift.rules._local_search import AND_TOKEN, OR_TOKEN, SPARE, best_step
from antsift.rules._simplification import simplify
from antsift.rules._terminals import Terminals
from antsift.rules.expressions import AND, OR, Condition, Expression, Junction, negate
from antsift.rules.settings import PublishedSettings

# Words of bit sets that one call of a kernel may work through, so that Ctrl-C is heard.
_WORDS_A_CALL = 200_000_000

MAX_RULE_LENGTH = 6
_LOCAL_SEARCH_ROOM = SPARE + MAX_RULE_LENGTH
_UNUSED = np.empty(0)


class ScoredRule(NamedTuple):
    expression: Expression
    label: int
    fitness: float


class Search:
    """Rows in `groups` (see `Objective`), packed for finding rules; `weights` take few values."""

    def __init__(
        self,
        terminals: Terminals,
        groups: list[np.ndarray],
        weights: np.ndarray,
        evolution: PublishedSettings,
        max_length: int,
    ) -> None:
        self._terminals, self._evolution, self._max_length = terminals, evolution, max_length
        strata = [
            (group, rows[weights[rows] == weight], weight)
            for group, rows in enumerate(groups)
            for weight in np.unique(weights[rows])
        ]
        spare = evolution.n_genes + _LOCAL_SEARCH_ROOM
        self._bits, bounds = terminals.pack([rows for _, rows, _ in strata], spare)
        self._strata = np.array(
            [(group, *bounds[i : i + 2], weight) for i, (group, _, weight) in enumerate(strata)],
            dtype=STRATUM,
        )
        self._sizes = np.array([weights[rows].sum() for rows in groups])

    def class_objective(
        self, measure: int, payoffs: np.ndarray, exponent: int = 0, cost: float = 0.0
    ) -> Objective:
        """Return an objective for a rule that names a class."""
        totals = (payoffs * self._sizes[:, None]).reshape(-1, 2, 2).sum(axis=1)
        totals[:, PENALTY] = totals[:, PENALTY].sum() - totals[:, PENALTY]
        return Objective(
            self._strata, payoffs, totals, _UNUSED, measure, exponent, float(cost), self._max_length
        )

    def likelihood_objective(
        self, prior: np.ndarray, log_gamma: np.ndarray, cost: float
    ) -> Objective:
        """Return an objective for a rule that takes a new segment from the later ones."""
        payoffs = np.zeros((len(self._sizes), 2))
        totals = np.vstack([self._sizes.reshape(-1, len(prior)) + prior, prior])
        return Objective(
            self._strata, payoffs, totals, log_gamma, LIKELIHOOD, 0, float(cost), self._max_length
        )

    def evolve(
        self, objective: Objective, rng: np.random.Generator
    ) -> tuple[ScoredRule, np.ndarray]:
        """Return the best rule of a run, and the best fitness in each generation."""
        settings, starts = self._evolution, self._terminals.starts
        population = np.empty((settings.population_size, settings.n_genes, 3), dtype=np.int64)
        _chromosomes.draw_population(population, starts, rng)
        curve = np.empty(settings.n_generations)
        work = settings.population_size * settings.n_genes * (self._bits.shape[1] + 32)
        step = max(1, _WORDS_A_CALL // work)
        for done in range(0, len(curve), step):
            stretch = curve[done : done + step]
            population, scores = _chromosomes.run_generations(
                population, self._bits, objective, starts, settings.breeding(), stretch, rng
            )
        best = np.lexsort((scores[:, LENGTH], -scores[:, FITNESS]))[0]
        expression = decode(population[best], int(scores[best, GENE]), self._terminals.conditions)
        return ScoredRule(expression, int(scores[best, LABEL]), scores[best, FITNESS]), curve

    def hill_climb(self, expression: Expression, objective: Objective) -> ScoredRule:
        """Change one part of a rule at a time, for as long as that makes it fitter."""
        conditions = self._terminals.conditions
        program = np.array(_to_program(expression, self._terminals.index), dtype=np.int64)
        while True:
            fitness, label, better = best_step(program, self._bits, len(conditions), objective)
            if np.array_equal(better, program):
                return ScoredRule(_from_program(program, conditions), label, fitness)
            program = better


def decode(chromosome: np.ndarray, gene: int, conditions: list[Condition]) -> Expression:
    """Return the simplified expression of one gene."""
    decoded: dict[int, Expression] = {}

    # Simplifying each gene once keeps shared genes from doubling the expression at every level.
    def expression_of(position: int) -> Expression:
        if position not in decoded:
            kind, first, second = chromosome[position].tolist()
            if kind == _chromosomes.TERMINAL:
                decoded[position] = conditions[second]
            elif kind == _chromosomes.NOT_GENE:
                decoded[position] = negate(expression_of(first))
            else:
                parts = (expression_of(first), expression_of(second))
                operator = AND if kind == _chromosomes.AND_GENE else OR
                decoded[position] = simplify(Junction(operator, parts))
        return decoded[position]

    return simplify(expression_of(gene))


def _to_program(expression: Expression, index: dict[Condition, int]) -> list[int]:
    if isinstance(expression, Condition):
        return [2 * index[expression._replace(negated=False)] + expression.negated]
    if not expression.parts:
        # "Always" and "never", spelt with the first terminal and its negation.
        return [0, 1, OR_TOKEN if expression.operator == AND else AND_TOKEN]
    joint = AND_TOKEN if expression.operator == AND else OR_TOKEN
    program = _to_program(expression.parts[0], index)
    for part in expression.parts[1:]:
        program += [*_to_program(part, index), joint]
    return program


def _from_program(program: np.ndarray, conditions: list[Condition]) -> Expression:
    stack: list[Expression] = []
    for token in program.tolist():
        if token >= 0:
            stack.append(conditions[token >> 1]._replace(negated=bool(token & 1)))
        else:
            operator = AND if token == AND_TOKEN else OR
            stack.append(Junction(operator, (stack.pop(), stack.pop())))
    return simplify(stack[0])
