"""Nearest-neighbour predictions for every prefix of a list of columns, in one pass."""

import numpy as np

from antsift._utils.compiling import kernel

_BLOCK = 128
_QUERIES_AT_ONCE = 8
_UPDATES_PER_CALL = 10**9


def tie_order(n_rows: int) -> np.ndarray:
    """Return the order in which equally distant training rows are preferred.

    It is a fixed shuffle, so a file sorted by label favours no class.
    """
    return np.random.default_rng(0).permutation(n_rows)


def neighbour_predictions(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, n_neighbours: int, n_classes: int
) -> np.ndarray:
    """Predict the test rows (across) from the first 1, 2, … columns (down).

    The Euclidean neighbours vote, and the lowest code wins a tie. If `n_classes` is 0, their mean.
    """
    n_train, n_columns = X_train.shape
    order = tie_order(n_train)
    # Padding rows lie infinitely far away, so that every block is full.
    columns = np.full((n_columns, -(-n_train // _BLOCK) * _BLOCK), np.inf)
    columns[:, :n_train] = X_train[order].T
    targets = np.asarray(y_train, dtype=np.float64)[order]
    queries = np.array(X_test, dtype=np.float64, order="C")

    predictions = np.empty((len(queries), n_columns))
    step = max(_QUERIES_AT_ONCE, _UPDATES_PER_CALL // columns.size)
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        _predict(
            columns.reshape(n_columns, -1, _BLOCK),
            targets,
            queries[rows],
            min(n_neighbours, n_train),
            n_classes,
            predictions[rows],
        )
    return predictions.T.astype(np.int64) if n_classes else predictions.T


@kernel
def _predict(
    columns: np.ndarray,
    targets: np.ndarray,
    queries: np.ndarray,
    k: int,
    n_classes: int,
    predictions: np.ndarray,
) -> None:
    """Carry each query's distances, and its neighbours, from one column to the next.

    The current neighbours are kept apart, sorted by distance and then by row, and marked as
    infinitely far in `distances`. Most blocks then hold no nearer row and are never looked into.
    """
    n_columns, n_blocks, block_size = columns.shape
    distances = np.empty((_QUERIES_AT_ONCE, n_blocks, block_size))
    near_rows = np.empty((_QUERIES_AT_ONCE, k), dtype=np.int64)
    near = np.empty((_QUERIES_AT_ONCE, k))
    evicted_rows = np.empty(len(targets), dtype=np.int64)
    evicted = np.empty(len(targets))
    votes = np.zeros(n_classes, dtype=np.int64)

    for first in range(0, len(queries), _QUERIES_AT_ONCE):
        distances[:] = 0.0
        near[:] = 0.0
        for slot in range(_QUERIES_AT_ONCE):
            for row in range(k):
                near_rows[slot, row] = row
                distances[slot, row // _BLOCK, row % _BLOCK] = np.inf

        for column in range(n_columns):
            for slot in range(min(_QUERIES_AT_ONCE, len(queries) - first)):
                value = queries[first + slot, column]
                for place in range(k):
                    row = near_rows[slot, place]
                    step = columns[column, row // _BLOCK, row % _BLOCK] - value
                    _insert(near, near_rows, slot, place, near[slot, place] + step * step, row)

                n_evicted = 0
                for block in range(n_blocks):
                    limit = near[slot, k - 1]
                    if block * _BLOCK <= near_rows[slot, k - 1]:
                        # An earlier row wins a tie, so an equal distance counts here.
                        limit = limit * (1 + 1e-15) + 1e-300
                    hits = 0
                    for i in range(block_size):
                        step = columns[column, block, i] - value
                        distance = distances[slot, block, i] + step * step
                        distances[slot, block, i] = distance
                        hits += distance < limit
                    i = -1
                    while hits:
                        i += 1
                        distance = distances[slot, block, i]
                        if distance >= limit:
                            continue
                        hits -= 1
                        row = block * _BLOCK + i
                        if _precedes(distance, row, near[slot, k - 1], near_rows[slot, k - 1]):
                            evicted_rows[n_evicted] = near_rows[slot, k - 1]
                            evicted[n_evicted] = near[slot, k - 1]
                            n_evicted += 1
                            _insert(near, near_rows, slot, k - 1, distance, row)
                            distances[slot, block, i] = np.inf
                for i in range(n_evicted):
                    distances[slot, evicted_rows[i] // _BLOCK, evicted_rows[i] % _BLOCK] = evicted[
                        i
                    ]

                if column and not n_evicted:
                    predictions[first + slot, column] = predictions[first + slot, column - 1]
                else:
                    predictions[first + slot, column] = _vote(targets, near_rows, slot, votes)


@kernel
def _precedes(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    return distance < other_distance or (distance == other_distance and row < other_row)


@kernel
def _insert(
    near: np.ndarray, near_rows: np.ndarray, slot: int, place: int, distance: float, row: int
) -> None:
    """Put a row at `place`, or as far before it as keeps the list sorted."""
    while place and _precedes(distance, row, near[slot, place - 1], near_rows[slot, place - 1]):
        near[slot, place] = near[slot, place - 1]
        near_rows[slot, place] = near_rows[slot, place - 1]
        place -= 1
    near[slot, place] = distance
    near_rows[slot, place] = row


@kernel
def _vote(targets: np.ndarray, near_rows: np.ndarray, slot: int, votes: np.ndarray) -> float:
    k = near_rows.shape[1]
    if len(votes) == 0:
        total = 0.0
        for place in range(k):
            total += targets[near_rows[slot, place]]
        return total / k
    winner = 0
    for place in range(k):
        code = int(targets[near_rows[slot, place]])
        votes[code] += 1
        if votes[code] > votes[winner] or (votes[code] == votes[winner] and code < winner):
            winner = code
    for place in range(k):
        votes[int(targets[near_rows[slot, place]])] = 0
    return float(winner)
