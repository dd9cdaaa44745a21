"""Multi-expression chromosomes: drawing, scoring and breeding them.

A population is an integer array of shape (individuals, genes, 3). A gene is its kind and two
numbers: a terminal's column and its index among all terminals, or the earlier genes that a
function points to. Every gene is a candidate rule.
"""

from typing import NamedTuple

import numpy as np

from antsift._utils.compiling import kernel
from antsift.rules._fitness import LIKELIHOOD, Objective, best_class, count_groups, likelihood_gain

TERMINAL, NOT_GENE, AND_GENE, OR_GENE = range(4)
ONE_POINT, TWO_POINT, UNIFORM = range(3)

# The columns of a population's scores: each individual's best gene.
FITNESS, LENGTH, GENE, LABEL = range(4)


class Breeding(NamedTuple):
    """How one generation gives the next. With `redraw`, mutation may change all of a gene."""

    crossover: int
    crossover_rate: float
    mutation_rate: float
    redraw: bool


@kernel
def _below(limit: int, rng: np.random.Generator) -> int:
    return int(rng.random() * limit)


@kernel
def _draw_gene(
    position: int, kind: int, column: int, starts: np.ndarray, rng: np.random.Generator
) -> tuple[int, int, int]:
    """Draw a terminal on `column`, or a function; -1 leaves the kind and the column open."""
    if kind < 0:
        kind = TERMINAL if position == 0 or rng.random() < 0.5 else NOT_GENE
        column = _below(len(starts) - 1, rng)
    if kind == TERMINAL:
        return TERMINAL, column, starts[column] + _below(starts[column + 1] - starts[column], rng)
    if position == 1:
        return NOT_GENE, 0, 0
    first, second = _below(position, rng), _below(position - 1, rng)
    return NOT_GENE + _below(3, rng), first, second + (second >= first)


@kernel
def draw_population(population: np.ndarray, starts: np.ndarray, rng: np.random.Generator) -> None:
    unset = np.int64(-1)
    for individual in range(population.shape[0]):
        for gene in range(population.shape[1]):
            drawn = _draw_gene(gene, unset, unset, starts, rng)
            for field in range(3):
                population[individual, gene, field] = drawn[field]


@kernel
def _is_fitter(fitness: float, length: float, rival_fitness: float, rival_length: float) -> bool:
    return fitness > rival_fitness or (fitness == rival_fitness and length < rival_length)


@kernel
def score_population(
    population: np.ndarray,
    bits: np.ndarray,
    objective: Objective,
    known: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Find each individual's best gene, and return the best individual.

    The spare bit sets of `bits` hold the rows of the function genes. `known` remembers each
    terminal's measure and class, and is NaN until then.
    """
    strata, payoffs, totals, log_gamma, measure, exponent, cost, max_length = objective
    n_genes, everything = population.shape[1], len(bits) - 1
    slots, lengths = np.empty(n_genes, np.int64), np.empty(n_genes, np.int64)
    counts = np.empty(len(payoffs))
    elite = 0
    for individual in range(len(population)):
        best, shortest = -np.inf, np.inf
        for gene in range(n_genes):
            kind = population[individual, gene, 0]
            first, second = population[individual, gene, 1], population[individual, gene, 2]
            if kind == TERMINAL:
                slot, lengths[gene] = second, 1
            else:
                slot = len(known) + gene
                lengths[gene] = lengths[first] + (0 if kind == NOT_GENE else lengths[second])
                if lengths[gene] > max_length:
                    lengths[gene] = max_length + 1
                    continue
                _combine(bits, slot, kind, slots[first], slots[second])
            slots[gene] = slot
            if kind == TERMINAL and not np.isnan(known[slot, 0]):
                value, label = known[slot, 0], int(known[slot, 1])
            else:
                count_groups(bits, slot, everything, strata, counts)
                if measure == LIKELIHOOD:
                    value, label = likelihood_gain(counts, totals, log_gamma)
                else:
                    value, label = best_class(counts, payoffs, totals, measure, exponent)
                if kind == TERMINAL:
                    known[slot, 0], known[slot, 1] = value, label
            fitness, length = value - cost * lengths[gene], float(lengths[gene])
            if _is_fitter(fitness, length, best, shortest):
                best, shortest = fitness, length
                scores[individual, GENE], scores[individual, LABEL] = gene, label
        scores[individual, FITNESS], scores[individual, LENGTH] = best, shortest
        if _is_fitter(best, shortest, scores[elite, FITNESS], scores[elite, LENGTH]):
            elite = individual
    return elite


@kernel
def _combine(bits: np.ndarray, target: int, kind: int, first: int, second: int) -> None:
    # NOT also sets the padding, which counting masks out.
    if kind == NOT_GENE:
        for word in range(bits.shape[1]):
            bits[target, word] = ~bits[first, word]
    elif kind == AND_GENE:
        for word in range(bits.shape[1]):
            bits[target, word] = bits[first, word] & bits[second, word]
    else:
        for word in range(bits.shape[1]):
            bits[target, word] = bits[first, word] | bits[second, word]


@kernel
def _tournament(scores: np.ndarray, rng: np.random.Generator) -> int:
    one, other = _below(len(scores), rng), _below(len(scores), rng)
    wins = _is_fitter(
        scores[other, FITNESS], scores[other, LENGTH], scores[one, FITNESS], scores[one, LENGTH]
    )
    return other if wins else one


@kernel
def breed(
    parents: np.ndarray,
    scores: np.ndarray,
    elite: int,
    starts: np.ndarray,
    breeding: Breeding,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the next generation: the elite unchanged, then children of tournament winners."""
    size, n_genes, _ = parents.shape
    children = np.empty_like(parents)
    for gene in range(n_genes):
        for field in range(3):
            children[0, gene, field] = parents[elite, gene, field]
    for first_child in range(1, size, 2):
        couple = (_tournament(scores, rng), _tournament(scores, rng))
        crossed = n_genes > 1 and rng.random() < breeding.crossover_rate
        begin, end = 1 + _below(n_genes - 1, rng), n_genes
        if breeding.crossover == TWO_POINT and n_genes > 2:
            cut = 1 + _below(n_genes - 2, rng)
            begin, end = (begin, cut + 1) if cut >= begin else (cut, begin)
        for gene in range(n_genes):
            inside = rng.random() < 0.5 if breeding.crossover == UNIFORM else begin <= gene < end
            for child in range(first_child, min(first_child + 2, size)):
                parent = couple[(child - first_child) ^ int(crossed and inside)]
                kind, first = parents[parent, gene, 0], parents[parent, gene, 1]
                drawn = (kind, first, parents[parent, gene, 2])
                if rng.random() < breeding.mutation_rate:
                    drawn = _draw_gene(gene, -1 if breeding.redraw else kind, first, starts, rng)
                for field in range(3):
                    children[child, gene, field] = drawn[field]
    return children


@kernel
def run_generations(
    population: np.ndarray,
    bits: np.ndarray,
    objective: Objective,
    starts: np.ndarray,
    breeding: Breeding,
    curve: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Breed once for each entry of `curve`, which gets that generation's best fitness.

    Return the last generation and its scores.
    """
    known = np.full((starts[-1], 2), np.nan)
    scores = np.empty((len(population), 4))
    elite = score_population(population, bits, objective, known, scores)
    for generation in range(len(curve)):
        population = breed(population, scores, elite, starts, breeding, rng)
        elite = score_population(population, bits, objective, known, scores)
        curve[generation] = scores[elite, FITNESS]
    return population, scores
