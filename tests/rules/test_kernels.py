from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antsift.rules import _chromosomes, _local_search, _search
from antsift.rules._chromosomes import (
    FITNESS,
    GENE,
    LABEL,
    LENGTH,
    NOT_GENE,
    ONE_POINT,
    TERMINAL,
    TWO_POINT,
    UNIFORM,
    Breeding,
)
from antsift.rules._fitness import (
    LIKELIHOOD,
    NET_GAIN,
    PRECISE_COVERAGE,
    SENSITIVITY_SPECIFICITY,
    Objective,
    log_gamma_table,
)
from antsift.rules._search import Search, decode
from antsift.rules._terminals import Terminals
from antsift.rules.columns import Cells
from antsift.rules.expressions import AT_LEAST, AT_MOST, EQUALS, length
from antsift.rules.settings import CoveringSettings
from tests.rules import naive
from tests.rules.samples import awkward

MEASURES = [SENSITIVITY_SPECIFICITY, PRECISE_COVERAGE, NET_GAIN, LIKELIHOOD]
GENES = 12
STARTS = np.array([0, 3, 4, 9])
seeds = st.integers(0, 2**31)


class Problem(NamedTuple):
    """Rows in random groups of random payoffs, both packed and plain."""

    X: pd.DataFrame
    terminals: Terminals
    search: Search
    bits: np.ndarray
    objective: Objective
    terminal_rows: list
    plain_measures: Callable

    def fitness(self, rows, n_conditions):
        values = self.plain_measures(rows)
        return {
            label: value - self.objective.cost * n_conditions for label, value in values.items()
        }


def problem(seed, measure, max_length):
    rng = np.random.default_rng(seed)
    X, _ = awkward(rng.integers(30, 500), 2, seed)
    terminals = Terminals.of(Cells.of(X), 8, published=False)
    group_of = rng.integers(6, size=len(X))
    payoffs = rng.integers(0, 3, (6, 2)).astype(float)
    payoffs[group_of[0]] = 1
    weights = rng.choice([1.0, 0.5, 2.25][: 1 + seed % 3], len(X))
    groups = [np.flatnonzero(group_of == group) for group in range(6)]
    evolution = CoveringSettings(population_size=10, n_genes=GENES, n_generations=12)
    packed = Search(terminals, groups, weights, evolution, max_length)
    cost = 0.0 if measure == SENSITIVITY_SPECIFICITY else 0.7
    if measure == LIKELIHOOD:
        prior = np.array([0.75, 2.0])
        objective = packed.likelihood_objective(prior, log_gamma_table(weights.sum() + 3), cost)
        plain = partial(naive.likelihood_gain, groups=group_of, weights=weights, prior=prior)
    else:
        objective = packed.class_objective(measure, payoffs, 2, cost)
        gains, penalties = payoffs[group_of].T * weights
        plain = partial(
            naive.measures,
            labels=group_of // 2,
            gains=gains,
            penalties=penalties,
            measure=measure,
            exponent=2,
        )
    terminal_rows = [naive.matches(condition, X) for condition in terminals.conditions]
    return Problem(X, terminals, packed, packed._bits, objective, terminal_rows, plain)


def drawn(size, starts=STARTS, seed=0):
    population = np.empty((size, GENES, 3), dtype=np.int64)
    _chromosomes.draw_population(population, starts, np.random.default_rng(seed))
    return population


def bred(parents, breeding, fitness=0.0, lengths=1.0, elite=0):
    scores = np.zeros((len(parents), 4))
    scores[:, FITNESS], scores[:, LENGTH] = fitness, lengths
    return _chromosomes.breed(parents, scores, elite, STARTS, breeding, np.random.default_rng(0))


def marked(size):
    """Chromosomes whose every gene tells which individual it came from."""
    return np.repeat(np.arange(size), GENES * 3).reshape(size, GENES, 3)


def assert_well_formed(population):
    for chromosome in population.tolist():
        for position, (kind, first, second) in enumerate(chromosome):
            if kind == TERMINAL:
                assert STARTS[first] <= second < STARTS[first + 1]
            else:
                assert 0 <= first < position
                assert kind == NOT_GENE or (0 <= second < position and second != first)


@pytest.mark.parametrize("published", [True, False])
@pytest.mark.parametrize("rows", [1, 63, 64, 65, 300])
def test_packed_bits_are_the_rows_that_meet_each_terminal(rows, published):
    rng = np.random.default_rng(rows)
    X = awkward(rows + 20, 2, rows)[0].assign(fine=rng.normal(size=rows + 20))
    terminals = Terminals.of(Cells.of(X), 6, published=published)
    order = rng.permutation(len(X))
    groups = [order[:rows], order[:0], order[rows + 5 :]]
    bits, bounds = terminals.pack(groups, 2)
    unpacked = np.unpackbits(bits.view(np.uint8), axis=1, bitorder="little").astype(bool)
    plain = [naive.matches(condition, X) for condition in terminals.conditions]
    plain = np.array([*plain, *np.zeros((2, len(X)), bool), np.ones(len(X), bool)])
    expected = np.zeros_like(unpacked)
    for first, group in zip(bounds.tolist(), groups, strict=False):
        expected[:, 64 * first : 64 * first + len(group)] = plain[:, group]
    np.testing.assert_array_equal(unpacked, expected)


def test_published_terminals_compare_with_each_training_value():
    X = pd.DataFrame({"n": [3, 1, None, 3], "c": ["b", "a", None, "a"]})
    found = Terminals.of(Cells.of(X), 512, published=True).conditions
    numbers = {(0, operator, value, False) for operator in (AT_MOST, AT_LEAST) for value in (1, 3)}
    assert set(found) == numbers | {(1, EQUALS, "a", False), (1, EQUALS, "b", False)}


@given(seeds, st.sampled_from(MEASURES), st.sampled_from([1, 3, 100]))
def test_a_chromosome_scores_as_its_best_gene_for_its_best_class(seed, measure, max_length):
    task = problem(seed, measure, max_length)
    population, scores = drawn(6, task.terminals.starts, seed), np.empty((6, 4))
    known = np.full((len(task.terminal_rows), 2), np.nan)
    elite = _chromosomes.score_population(population, task.bits, task.objective, known, scores)
    for chromosome, score in zip(population, scores, strict=True):
        genes = naive.genes(chromosome, task.terminal_rows)
        allowed = [(max(task.fitness(*gene).values()), gene[1]) for gene in genes]
        allowed = [(fitness, size) for fitness, size in allowed if size <= max_length]
        best = pytest.approx(max(allowed)[0])
        rows, size = genes[int(score[GENE])]
        assert score[FITNESS] == best
        assert task.fitness(rows, size)[score[LABEL]] == best
        assert score[LENGTH] == size == min(size for fitness, size in allowed if fitness == best)
    assert scores[elite, FITNESS] == scores[:, FITNESS].max()


@given(seeds)
def test_a_decoded_gene_covers_the_rows_of_the_gene_and_is_no_longer(seed):
    task = problem(seed, NET_GAIN, 100)
    chromosome, cells = drawn(1, task.terminals.starts, seed)[0], Cells.of(task.X)
    for gene, (rows, size) in enumerate(naive.genes(chromosome, task.terminal_rows)):
        expression = decode(chromosome, gene, task.terminals.conditions)
        np.testing.assert_array_equal(cells.matches(expression), rows)
        assert length(expression) <= size


@given(seeds, st.sampled_from(MEASURES), st.integers(1, 4), st.integers(1, 5))
def test_a_local_search_step_is_the_best_of_all_neighbours(seed, measure, size, max_length):
    task, rng = problem(seed, measure, max_length), np.random.default_rng(seed)
    n_terminals = len(task.terminal_rows)
    parts = [[token] for token in rng.integers(2 * n_terminals, size=size).tolist()]
    while len(parts) > 1:
        rng.shuffle(parts)
        parts.append([*parts.pop(), *parts.pop(), -1 - int(rng.integers(2))])
    start = naive.tree_of(parts[0])
    trees = [start, *naive.neighbours(start, n_terminals)]
    rules = [naive.tree_rows(tree, task.terminal_rows) for tree in trees]
    best = max(max(task.fitness(*rule).values()) for rule in rules if rule[1] <= max_length)

    fitness, label, program = _local_search.best_step(
        np.array(parts[0]), task.bits, n_terminals, task.objective
    )
    result = naive.tree_rows(naive.tree_of(program.tolist()), task.terminal_rows)
    assert fitness == pytest.approx(best)
    assert task.fitness(*result)[label] == pytest.approx(best)


def test_drawn_genes_point_to_distinct_earlier_genes_and_half_are_terminals():
    population = drawn(500)
    assert_well_formed(population)
    shares = np.bincount(population[:, 2:, 0].ravel()) / population[:, 2:, 0].size
    np.testing.assert_allclose(shares, [1 / 2, 1 / 6, 1 / 6, 1 / 6], atol=0.03)


def test_the_elite_is_carried_over_unchanged():
    parents = drawn(10)
    children = bred(parents, Breeding(UNIFORM, 1.0, 1.0, True), elite=7)
    np.testing.assert_array_equal(children[0], parents[7])


@pytest.mark.parametrize(
    "scores",
    [{"fitness": np.arange(3001)}, {"lengths": -np.arange(3001)}],
    ids=["fitter", "shorter"],
)
def test_each_parent_is_the_better_of_two(scores):
    chosen = bred(marked(3001), Breeding(ONE_POINT, 0.0, 0.0, False), **scores)[1:, 0, 0]
    # The larger of two uniform draws lies in the upper half three times in four.
    assert np.mean(chosen > 1500) == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    ("crossover", "cuts"), [(ONE_POINT, 1), (TWO_POINT, 2), (UNIFORM, (GENES - 1) / 2)]
)
def test_crossover_gives_two_complementary_children(crossover, cuts):
    origins = bred(marked(2001), Breeding(crossover, 0.9, 0.0, False))[1:, :, 0]
    couples = np.sort(origins.reshape(-1, 2, GENES), axis=1)
    assert (couples == couples[:, :, :1]).all()
    switches = np.count_nonzero(np.diff(origins), axis=1)
    assert np.mean(switches > 0) == pytest.approx(0.9, abs=0.03)
    assert switches[switches > 0].mean() == pytest.approx(cuts, abs=0.2 * (crossover == UNIFORM))


@pytest.mark.parametrize("redraw", [False, True])
def test_only_redrawing_changes_a_terminals_column_or_the_kind_of_a_gene(redraw):
    parents = np.repeat(drawn(1), 300, axis=0)
    children = bred(parents, Breeding(ONE_POINT, 0.9, 1.0, redraw))
    assert_well_formed(children)
    was_terminal, is_terminal = parents[..., 0] == TERMINAL, children[..., 0] == TERMINAL
    assert (was_terminal != is_terminal).any() == redraw
    assert (parents != children)[was_terminal & is_terminal, 1].any() == redraw
    assert (parents != children)[was_terminal, 2].any()
    assert (parents != children)[~was_terminal].any(axis=0).all()


def test_the_mutation_rate_is_for_each_gene():
    parents = np.full((500, GENES, 3), -1)
    changed = (bred(parents, Breeding(ONE_POINT, 0.9, 0.2, True))[1:] != -1).any(axis=2)
    assert changed.mean() == pytest.approx(0.2, abs=0.02)
    assert changed.any(axis=1).mean() == pytest.approx(1 - 0.8**GENES, abs=0.04)


def test_a_run_never_loses_its_best_and_is_the_same_in_stretches(monkeypatch):
    task = problem(3, PRECISE_COVERAGE, 6)
    found, curve = task.search.evolve(task.objective, np.random.default_rng(0))
    assert (np.diff(curve) >= 0).all()
    assert curve[0] < curve[-1] == found.fitness
    monkeypatch.setattr(_search, "_WORDS_A_CALL", 1)
    again, same_curve = task.search.evolve(task.objective, np.random.default_rng(0))
    assert again == found
    np.testing.assert_array_equal(same_curve, curve)
