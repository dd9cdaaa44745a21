"""Nearest neighbours: a subset's loss, and its loss with each feature added or dropped.

The reference rows are dealt into a few groups, and a query's neighbours are its nearest row in
each. That predicts about as well as that many nearest neighbours, and needs no sorting, so every
loop vectorises.
"""

from typing import Any

import numpy as np
from numba import types

from antsift._utils.compiling import intrinsic, kernel, vector_kernel

# Reference rows are handled this many at a time.
TILE = 4
# A distance's lowest bits are replaced by its row, so that one minimum finds both.
MAX_GROUP = 1024
_ROW_MASK = MAX_GROUP - 1
_BARRED = np.float32(1e30)
_FIRST_BARRED = np.float32(1e29).view(np.int32)


@intrinsic
def _tagged(typing_context: Any, distance: Any, row: Any) -> Any:
    """A float32's bits, which order as the number does, ending in the bits of `row`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integer = context.get_value_type(types.int32)
        bits = builder.and_(builder.bitcast(arguments[0], integer), integer(~_ROW_MASK))
        return builder.or_(bits, arguments[1])

    return types.int32(types.float32, types.int32), generate


@vector_kernel
def nearest_by_flip(
    queries: np.ndarray,
    references: np.ndarray,
    starts: np.ndarray,
    subset: np.ndarray,
    flips: np.ndarray,
    query_keys: np.ndarray,
    reference_keys: np.ndarray,
    jitter: np.ndarray,
) -> np.ndarray:
    """Find each query's nearest reference in one group, under each flip of a subset and last it.

    `queries` is columns by rows; `references` is rows by columns, a multiple of `TILE` rows and at
    most `MAX_GROUP`. A feature's columns begin at its `starts`. The keys are a row's identity and
    its splits as bits: a reference serves a query only if it is another row and they share a bit,
    and the result is -1 where none may. `jitter` breaks ties differently for each query.
    """
    n_queries = queries.shape[1]
    nearest = np.full((len(flips) + 1, n_queries), _FIRST_BARRED, dtype=np.int32)
    distances = np.empty((TILE, n_queries), dtype=np.float32)
    flipped = np.empty((TILE, n_queries), dtype=np.float32)
    for first in range(0, len(references), TILE):
        _start_distances(distances, first, query_keys, reference_keys, jitter)
        for feature in range(len(subset)):
            if subset[feature]:
                for column in range(starts[feature], starts[feature + 1]):
                    _add_column(distances, queries, references, first, column, np.float32(1))

        for place in range(len(flips)):
            feature = flips[place]
            sign = np.float32(-1 if subset[feature] else 1)
            last = starts[feature + 1] - 1
            if last == starts[feature]:
                _keep_nearest(nearest, place, distances, queries, references, first, last, sign)
                continue
            for offset in range(TILE):
                for query in range(n_queries):
                    flipped[offset, query] = distances[offset, query]
            for column in range(starts[feature], last):
                _add_column(flipped, queries, references, first, column, sign)
            _keep_nearest(nearest, place, flipped, queries, references, first, last, sign)
        _keep_nearest(nearest, len(flips), distances, queries, references, first, 0, np.float32(0))
    return _rows_of(nearest)


@vector_kernel
def _start_distances(
    distances: np.ndarray,
    first: int,
    query_keys: np.ndarray,
    reference_keys: np.ndarray,
    jitter: np.ndarray,
) -> None:
    for offset in range(TILE):
        identity, bits = reference_keys[0, first + offset], reference_keys[1, first + offset]
        noise = jitter[first + offset :]
        for query in range(distances.shape[1]):
            serves = (query_keys[0, query] != identity) & (query_keys[1, query] & bits != 0)
            distances[offset, query] = noise[query] + (np.float32(0) if serves else _BARRED)


@kernel
def _rows_of(nearest: np.ndarray) -> np.ndarray:
    for place in range(len(nearest)):
        for query in range(nearest.shape[1]):
            found = nearest[place, query]
            nearest[place, query] = found & _ROW_MASK if found < _FIRST_BARRED else -1
    return nearest


@vector_kernel
def _add_column(
    distances: np.ndarray,
    queries: np.ndarray,
    references: np.ndarray,
    first: int,
    column: int,
    sign: np.float32,
) -> None:
    a, b = references[first, column], references[first + 1, column]
    c, d = references[first + 2, column], references[first + 3, column]
    for query in range(queries.shape[1]):
        value = queries[column, query]
        distances[0, query] += sign * (value - a) * (value - a)
        distances[1, query] += sign * (value - b) * (value - b)
        distances[2, query] += sign * (value - c) * (value - c)
        distances[3, query] += sign * (value - d) * (value - d)


@vector_kernel
def _keep_nearest(
    nearest: np.ndarray,
    place: int,
    distances: np.ndarray,
    queries: np.ndarray,
    references: np.ndarray,
    first: int,
    column: int,
    sign: np.float32,
) -> None:
    a, b = references[first, column], references[first + 1, column]
    c, d = references[first + 2, column], references[first + 3, column]
    for query in range(queries.shape[1]):
        value = queries[column, query]
        to_a = _tagged(distances[0, query] + sign * (value - a) * (value - a), np.int32(first))
        to_b = _tagged(distances[1, query] + sign * (value - b) * (value - b), np.int32(first + 1))
        to_c = _tagged(distances[2, query] + sign * (value - c) * (value - c), np.int32(first + 2))
        to_d = _tagged(distances[3, query] + sign * (value - d) * (value - d), np.int32(first + 3))
        nearest[place, query] = min(nearest[place, query], min(to_a, to_b), min(to_c, to_d))


@kernel
def neighbour_losses(answers: np.ndarray, truth: np.ndarray, classify: bool) -> np.ndarray:
    """Return the Brier score or squared error of each subset's neighbours for each query.

    `answers` has the neighbours' targets by group, subset and query; NaN where a group had none.
    """
    n_groups, n_subsets, n_queries = answers.shape
    losses = np.empty((n_subsets, n_queries), dtype=np.float32)
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    for subset in range(n_subsets):
        found = np.zeros(n_queries, dtype=np.float32)
        total = np.zeros(n_queries, dtype=np.float32)
        pairs = np.zeros(n_queries, dtype=np.float32)
        for group in range(n_groups):
            answer = answers[group, subset]
            for query in range(n_queries):
                present = answer[query] == answer[query]
                found[query] += one if present else zero
                if classify:
                    total[query] += one if answer[query] == truth[query] else zero
                else:
                    total[query] += answer[query] if present else zero
            for other in range(group if classify else 0):
                earlier = answers[other, subset]
                for query in range(n_queries):
                    pairs[query] += two if answer[query] == earlier[query] else zero
        for query in range(n_queries):
            count = max(found[query], one)
            mean = total[query] / count
            if classify:
                # The squared class shares sum to the share of pairs that agree.
                losses[subset, query] = one - two * mean + (pairs[query] + count) / (count * count)
            else:
                losses[subset, query] = (mean - truth[query]) * (mean - truth[query])
    return losses
