import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedGroupKFold

from antsift.evaluation.splits import forward_folds, sample_rows, shuffled_folds
from antsift.tables.row_groups import join_units


def test_units_join_through_a_chain_of_links():
    units = join_units(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 3]))
    assert units.tolist() == [0, 0, 0, 0, 1]


@given(st.integers(0, 999), st.booleans(), st.sampled_from([80, 2000]))
def test_every_row_is_tested_once_and_no_unit_straddles(seed, classes, n_rows):
    rng = np.random.default_rng(seed)
    units = rng.integers(0, n_rows // 3, n_rows)
    y = rng.integers(0, 2, n_rows) if classes else rng.random(n_rows)
    splits = shuffled_folds(y, 5, seed, groups=units)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(n_rows))
    assert not any(set(units[train]) & set(units[test]) for train, test in splits)


@given(st.integers(0, 999))
def test_the_future_is_never_trained_on(seed):
    rng = np.random.default_rng(seed)
    times, units = np.sort(rng.integers(0, 12, 80)), rng.integers(0, 200, 80)
    splits = forward_folds(units, times, 5)
    assert splits
    for train, test in splits:
        assert times[train].max() < times[test].min()
        assert not set(units[train]) & set(units[test])


@given(st.integers(0, 999))
def test_grouped_folds_share_out_a_rare_class(seed):
    groups = np.repeat(np.arange(40), 3)
    y = (groups < 5).astype(int)
    assert [y[test].sum() for _, test in shuffled_folds(y, 5, seed, groups=groups)] == [3] * 5


@given(st.integers(0, 999))
def test_a_sample_keeps_class_shares_and_enough_of_a_rare_class(seed):
    y, rng = np.repeat([0, 1, 2], [700, 290, 10]), np.random.default_rng(seed)
    assert np.bincount(y[sample_rows(y, 100, rng)]).tolist() == [70, 29, 1]
    rows = sample_rows(y, 100, rng, least_of_class=25)
    assert np.bincount(y[rows]).tolist() == [70, 29, 10]
    assert len(set(rows)) == len(rows)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("n_folds", [3, 5])
def test_grouped_folds_are_scikit_learns_however_often_they_are_asked_for(seed, n_folds):
    rng = np.random.default_rng(0)
    y, groups = rng.choice(["a", "b", "c"], 90), rng.integers(10, 40, 90)
    splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
    expected = [test.tolist() for _, test in splitter.split(y, y, groups)]
    for _ in range(2):
        splits = shuffled_folds(y, n_folds, seed, groups=groups)
        assert [test.tolist() for _, test in splits] == expected
        splits[0][1][:] = 0
