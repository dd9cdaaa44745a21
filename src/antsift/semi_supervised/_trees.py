"""Kernels that grow randomised oblique trees and route rows down them.

A node tests `sum(weights * row[features]) <= threshold`. Its children are `child` and
`child + 1`; a leaf holds `-1 - class` there instead. The first nodes are the roots.
Matrices come transposed, one row for each feature.
"""

import numpy as np

from antsift._utils.compiling import kernel

TERMS = 3


@kernel
def _uniform(state: np.ndarray) -> float:
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) / 2.0**53


@kernel
def _project(
    columns: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    first, second, third = columns[features[0]], columns[features[1]], columns[features[2]]
    a, b, c = weights[0], weights[1], weights[2]
    for place in range(len(rows)):
        row = rows[place]
        out[place] = a * first[row] + b * second[row] + c * third[row]


@kernel
def _partition(rows: np.ndarray, values: np.ndarray, threshold: float) -> int:
    """Move the rows at or below `threshold` to the front, without branching; count them."""
    n_left = 0
    for place in range(len(rows)):
        rows[place], rows[n_left] = rows[n_left], rows[place]
        n_left += values[place] <= threshold
    return n_left


@kernel
def _draw_direction(
    columns: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray,
    n_terms: int,
    deck: np.ndarray,
    state: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Point from one row to a row of another class, along features in which they differ."""
    one, place = rows[int(_uniform(state) * len(rows))], int(_uniform(state) * len(rows))
    while codes[rows[place]] == codes[one]:
        place = place + 1 if place + 1 < len(rows) else 0
    other, found = rows[place], 0
    for term in range(TERMS):
        features[term], weights[term] = 0, 0.0
    for dealt in range(len(deck)):
        pick = dealt + int(_uniform(state) * (len(deck) - dealt))
        deck[dealt], deck[pick] = deck[pick], deck[dealt]
        difference = columns[deck[dealt], one] - columns[deck[dealt], other]
        if difference != 0:
            features[found], weights[found] = deck[dealt], difference
            found += 1
            if found == n_terms:
                return


@kernel
def _purity(
    codes: np.ndarray, rows: np.ndarray, values: np.ndarray, threshold: float, counts: np.ndarray
) -> float:
    """Return a split's Gini purity, or -1 if one side is empty. `counts` is scratch space."""
    counts[:] = 0
    n_left = np.int64(0)
    for place in range(len(rows)):
        left = np.int64(values[place] <= threshold)
        counts[left, codes[rows[place]]] += 1
        n_left += left
    if n_left == 0 or n_left == len(rows):
        return -1.0
    on_left, on_right = 0, 0
    for code in range(counts.shape[1]):
        on_left += counts[1, code] ** 2
        on_right += counts[0, code] ** 2
    return on_left / n_left + on_right / (len(rows) - n_left)


@kernel
def grow_trees(
    columns: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    n_trees: int,
    n_candidates: int,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Grow trees until their leaves are pure; return features, weights, thresholds, children."""
    n_features, n_rows = columns.shape
    room = n_trees * 2 * n_rows
    features, weights = np.zeros((room, TERMS), np.int32), np.zeros((room, TERMS), np.float32)
    thresholds, children = np.zeros(room, np.float32), np.zeros(room, np.int32)
    tried_features, tried_weights = np.zeros(TERMS, np.int32), np.zeros(TERMS, np.float32)
    values, best_values = np.zeros(n_rows, np.float32), np.zeros(n_rows, np.float32)
    order, deck = np.arange(n_rows), np.arange(n_features)
    counts = np.zeros((2, n_classes), np.int64)
    n_nodes = n_trees
    pending = [(root, 0, n_rows) for root in range(n_trees)]
    while pending:
        node, start, end = pending.pop()
        rows = order[start:end]
        mixed = False
        for row in rows:
            mixed |= codes[row] != codes[rows[0]]
        best = -1.0
        for candidate in range(n_candidates if mixed else 0):
            n_terms = 1 if candidate % 2 else TERMS
            _draw_direction(
                columns, codes, rows, n_terms, deck, state, tried_features, tried_weights
            )
            _project(columns, rows, tried_features, tried_weights, values)
            low = high = values[0]
            for place in range(len(rows)):
                low, high = min(low, values[place]), max(high, values[place])
            threshold = np.float32(low + (high - low) * _uniform(state))
            purity = _purity(codes, rows, values, threshold, counts)
            if purity > best:
                best, thresholds[node] = purity, threshold
                for term in range(TERMS):
                    features[node, term] = tried_features[term]
                    weights[node, term] = tried_weights[term]
                values, best_values = best_values, values
        if best < 0:
            # Equal rows may differ in class: a random one gives their shares over the forest.
            children[node] = -1 - codes[rows[int(_uniform(state) * len(rows))]]
            continue
        middle = start + _partition(rows, best_values, thresholds[node])
        children[node] = n_nodes
        pending.append((n_nodes, start, middle))
        pending.append((n_nodes + 1, middle, end))
        n_nodes += 2
    return features[:n_nodes], weights[:n_nodes], thresholds[:n_nodes], children[:n_nodes]


@kernel
def add_votes(
    columns: np.ndarray,
    n_trees: int,
    features: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add each tree's vote to `votes`, of shape (n_rows, n_classes)."""
    n_rows = columns.shape[1]
    order, values = np.arange(n_rows), np.zeros(n_rows, np.float32)
    pending = [(root, 0, n_rows) for root in range(n_trees)]
    while pending:
        node, start, end = pending.pop()
        rows, child = order[start:end], int(children[node])
        if child < 0:
            for row in rows:
                votes[row, -1 - child] += 1
        elif end > start:
            _project(columns, rows, features[node], weights[node], values)
            middle = start + _partition(rows, values, thresholds[node])
            pending.append((child, start, middle))
            pending.append((child + 1, middle, end))
