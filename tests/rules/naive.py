"""Slow, plain twins of the rule kernels, on masks of rows and lists of genes."""

import math

import numpy as np
import pandas as pd

from antsift.rules._chromosomes import AND_GENE, NOT_GENE, TERMINAL
from antsift.rules._fitness import NET_GAIN, SENSITIVITY_SPECIFICITY
from antsift.rules._local_search import AND_TOKEN, OR_TOKEN
from antsift.rules.expressions import AND, AT_MOST, EQUALS, MISSING, Condition


def holds(expression, row):
    """Tell whether one row, a sequence of cells, meets an expression."""
    if not isinstance(expression, Condition):
        joint = all if expression.operator == AND else any
        return joint(holds(part, row) for part in expression.parts)
    column, operator, value, negated = expression
    cell = row[column]
    if pd.isna(cell) or operator == MISSING:
        met = pd.isna(cell) and operator == MISSING
    elif operator == EQUALS:
        met = cell == value
    else:
        if isinstance(cell, pd.Timestamp):
            cell = cell.value / 1000
        met = cell <= value if operator == AT_MOST else cell >= value
    return bool(met) != negated


def matches(expression, frame):
    return np.array([holds(expression, row) for row in frame.itertuples(index=False)], dtype=bool)


def measures(covered, labels, gains, penalties, measure, exponent):
    """Return a rule's measure for each class that has something to gain."""
    values = {}
    for label in np.unique(labels):
        own = labels == label
        if not gains[own].any():
            continue
        won, lost = gains[covered & own].sum(), penalties[covered & ~own].sum()
        if measure == NET_GAIN:
            values[label] = won - lost
        elif measure == SENSITIVITY_SPECIFICITY:
            others = penalties[~own].sum()
            values[label] = won / gains[own].sum() * (1 - lost / others) if others else 0.0
        else:
            values[label] = won * (won / (won + lost)) ** exponent if won else 0.0
    return values


def likelihood_gain(covered, groups, weights, prior):
    """Return the covered rows' heaviest class, and the gain if they leave their segments."""
    segments, labels = np.divmod(groups, len(prior))

    def by_class(rows):
        return np.array([weights[rows & (labels == label)].sum() for label in range(len(prior))])

    def log_beta(counts):
        return sum(map(math.lgamma, counts)) - math.lgamma(sum(counts))

    def likelihood(parts):
        return sum(
            log_beta(prior + by_class(parts == part)) - log_beta(prior) for part in set(parts)
        )

    gain = likelihood(np.where(covered, -1, segments)) - likelihood(segments)
    return {by_class(covered).argmax(): gain}


def genes(chromosome, terminal_rows):
    """Return each gene's rows and number of conditions."""
    found = []
    for kind, first, second in chromosome:
        if kind == TERMINAL:
            found.append((terminal_rows[second], 1))
        elif kind == NOT_GENE:
            found.append((~found[first][0], found[first][1]))
        else:
            (one, one_length), (other, other_length) = found[first], found[second]
            rows = one & other if kind == AND_GENE else one | other
            found.append((rows, one_length + other_length))
    return found


def tree_of(program):
    """Turn a postfix program into nested (joint, left, right), with tokens as leaves."""
    stack = []
    for token in program:
        stack.append(token if token >= 0 else (token, stack.pop(), stack.pop()))
    return stack[0]


def tree_rows(tree, terminal_rows):
    """Return a tree's rows and number of conditions."""
    if not isinstance(tree, tuple):
        return terminal_rows[tree // 2] ^ bool(tree % 2), 1
    (one, one_length), (other, other_length) = (tree_rows(t, terminal_rows) for t in tree[1:])
    return one & other if tree[0] == AND_TOKEN else one | other, one_length + other_length


def neighbours(tree, n_terminals):
    """Yield every tree with one part dropped, replaced by a terminal, or joined to one."""
    for token in range(2 * n_terminals):
        yield from (token, (AND_TOKEN, tree, token), (OR_TOKEN, tree, token))
    if isinstance(tree, tuple):
        joint, left, right = tree
        yield from (left, right)
        yield from ((joint, changed, right) for changed in neighbours(left, n_terminals))
        yield from ((joint, left, changed) for changed in neighbours(right, n_terminals))
