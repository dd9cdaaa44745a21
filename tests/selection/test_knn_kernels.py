"""The neighbour and Relief kernels beside slow, plain twins."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antsift.selection import Problem
from antsift.selection import _relevance as relevance
from antsift.selection.feedback import _knn_kernels as knn
from antsift.selection.feedback.neighbours import NeighbourFlips

seeds = st.integers(0, 2**32 - 1)
WIDTHS = np.array([1, 3, 1, 2])
STARTS = np.concatenate([[0], np.cumsum(WIDTHS)])


def sample(seed, n_queries=9, n_references=12):
    rng = np.random.default_rng(seed)
    queries = rng.normal(size=(STARTS[-1], n_queries)).astype(np.float32)
    references = rng.normal(size=(n_references, STARTS[-1])).astype(np.float32)
    keys = [rng.integers(4, size=(2, n), dtype=np.int32) for n in (n_queries, n_references)]
    return queries, references, keys, np.full(n_queries + n_references, 1e-4, dtype=np.float32)


def assert_nearest(found, queries, references, keys, columns):
    for query, row in enumerate(found):
        identity, bits = keys[0][:, query]
        serves = (keys[1][0] != identity) & (keys[1][1] & bits != 0)
        distances = ((references - queries[:, query])[:, columns] ** 2).sum(axis=1)
        if serves.any():
            assert serves[row]
            assert distances[row] == pytest.approx(distances[serves].min(), rel=1e-3, abs=1e-4)
        else:
            assert row == -1


@given(seeds, st.lists(st.booleans(), min_size=4, max_size=4))
def test_each_flip_finds_the_nearest_row_that_may_serve(seed, subset):
    queries, references, keys, jitter = sample(seed)
    subset, flips = np.array(subset), np.arange(4)
    found = knn.nearest_by_flip(queries, references, STARTS, subset, flips, *keys, jitter)
    for flip, nearest in enumerate(found):
        assert_nearest(
            nearest, queries, references, keys, np.repeat(subset ^ (flips == flip), WIDTHS)
        )


@given(seeds, st.booleans())
def test_losses_are_the_brier_score_or_the_squared_error(seed, classify):
    rng = np.random.default_rng(seed)
    answers = rng.integers(3, size=(5, 2, 7)).astype(np.float32)
    answers[1:][rng.random((4, 2, 7)) < 0.2] = np.nan
    truth = rng.integers(3, size=7).astype(np.float32)
    found = knn.neighbour_losses(answers, truth, classify)
    for subset, query in np.ndindex(found.shape):
        given = answers[:, subset, query][np.isfinite(answers[:, subset, query])]
        brier = sum((np.mean(given == code) - (truth[query] == code)) ** 2 for code in range(3))
        expected = brier if classify else (given.mean() - truth[query]) ** 2
        assert found[subset, query] == pytest.approx(expected, abs=1e-5)


@given(seeds)
def test_relief_sums_equal_their_twin(seed):
    rng = np.random.default_rng(seed)
    X, neighbours = rng.normal(size=(20, 5)).astype(np.float32), rng.integers(20, size=(8, 3))
    unlike = rng.normal(size=(8, 3)).astype(np.float32)
    margins = np.array([unlike[row] @ abs(X[row] - X[neighbours[row]]) for row in range(8)])
    expected = [margins.sum(axis=0), (margins**2).sum(axis=0)]
    np.testing.assert_allclose(relevance.relief_sums(X, neighbours, unlike), expected, atol=1e-3)


@pytest.mark.parametrize(
    "splits",
    [
        None,
        [(np.arange(30), np.arange(30, 60)), (np.arange(30, 60), np.arange(30))],
        [(np.arange(20), np.arange(20, 40)), (np.arange(40), np.arange(40, 60))],
    ],
    ids=["one left out", "folds", "time"],
)
def test_a_row_is_predicted_only_from_its_splits_training_rows(splits):
    # Each test row's twin, in the column and in the target, is in its own split's test rows.
    twins = np.arange(60) // 2
    y = np.random.default_rng(0).normal(size=30)[twins]
    problem = replace(Problem.of_numbers(twins[:, None] * 1.0, y, np.array([0]), 0), splits=splits)
    flips = NeighbourFlips(
        problem, np.arange(60), np.array([0]), n_neighbours=1, max_references=60, max_queries=60
    )
    flips.redraw(np.random.default_rng(0))
    (loss,) = flips.losses(np.array([True]), np.empty(0, dtype=np.int64))
    assert loss > 0.5 if splits else loss == 0
