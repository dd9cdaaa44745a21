import numpy as np
import pandas as pd
import pytest
from scipy import stats

from antsift.errors import InputError
from antsift.inspection import relevance_q_values
from antsift.inspection.independence import Dependence
from antsift.inspection.relevance import _adjusted_p
from tests.inspection import planted
from tests.inspection.planted import KINDS


def discoveries(make, seeds, level=0.1, **overrides):
    """The mean share of real columns found, and the mean number of others."""
    found = []
    for seed in seeds:
        X, y, n_real, options = make(np.random.default_rng(seed))
        hits = relevance_q_values(X, y, **options | overrides).to_numpy() <= level
        found.append((hits[:n_real].mean() if n_real else 1.0, hits[n_real:].sum()))
    return np.mean(found, axis=0)


@pytest.mark.parametrize("kind", KINDS)
def test_planted_columns_are_found_and_few_others(kind):
    # Correlated columns are false together, so their mean takes many more tables to settle.
    power, false = discoveries(KINDS[kind], range(30 if kind == "correlated_noise" else 5))
    assert power >= 0.5
    assert false <= 2


@pytest.mark.parametrize(
    ("make", "option"), [(planted.groups, "groups"), (planted.random_walks, "times")]
)
def test_the_same_rows_taken_as_independent_give_many_false_discoveries(make, option):
    assert discoveries(make, range(2), **{option: None})[1] > 5


def test_columns_that_describe_the_group_cost_a_whole_group_each():
    rng, people = np.random.default_rng(0), np.arange(300) // 10
    dependence, small = Dependence(np.ones(300), people, None), []
    for _ in range(40):
        X = rng.normal(size=(30, 20))[people] + 0.3 * rng.normal(size=(300, 20))
        target, columns = dependence.whitened(rng.normal(size=30)[people], X)
        small.append(np.mean(_adjusted_p(dependence, columns, target) < 0.05))
    # Counted against the rows, a fifth of these p-values are that small.
    assert np.mean(small) < 0.07


def test_the_tests_agree_with_scipy_on_independent_rows():
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=(3_000, 5))
    y = (rng.random(3_000) < 0.5 + 0.015 * codes[:, 0]).astype(float)
    dependence = Dependence(np.ones(3_000), None, None)
    target, columns = dependence.whitened(y, codes.astype(float))
    tables = [stats.chi2_contingency(pd.crosstab(column, y)).pvalue for column in codes.T]
    trends = [stats.pearsonr(column, y).pvalue for column in codes.T]
    assert dependence.bins_p(codes, 4, target) == pytest.approx(tables, rel=0.05)
    assert dependence.trend_p(columns, target) == pytest.approx(trends, rel=0.05)
    assert dependence.correlation_p(columns, target[:, None]) == pytest.approx(trends, rel=0.05)


def test_order_units_and_one_wild_value_change_nothing():
    X, y, *_ = planted.correlated_noise(np.random.default_rng(0))
    q, rows = relevance_q_values(X, y), np.random.default_rng(1).permutation(len(y))
    wild = X * 1_000
    wild[X[:, 0].argmax(), 0] = 1e200
    assert relevance_q_values(wild[rows], y[rows]).to_numpy() == pytest.approx(q, rel=1e-4)


def test_weights_decide_and_zero_leaves_a_row_out():
    X = np.random.default_rng(0).normal(size=(400, 3))
    first = np.arange(400) < 200
    y = np.where(first, X[:, 0], X[:, 1])
    alone = relevance_q_values(X[first], y[first])
    pd.testing.assert_series_equal(relevance_q_values(X, y, sample_weight=first * 3.0), alone)
    light = relevance_q_values(X, y, sample_weight=np.where(first, 1, 1e-4))
    assert light[0] < 1e-9 < 1e-4 < light[1]


def test_blanks_weekdays_and_constants():
    days = pd.Series(pd.date_range("2024-01-01", periods=140))
    y = days.dt.day_of_week == 2
    X = pd.DataFrame({"day": days, "tick": np.where(y, 1, np.nan), "same": 1, "empty": np.nan})
    assert (relevance_q_values(X, y) < 0.01).tolist() == [True, True, False, False]
    assert relevance_q_values(X[["same"]], y).tolist() == [1.0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": [1, 2]}, "one value for each"),
        ({"times": list("abcd")}, "times holds text"),
        ({"sample_weight": [1, -1, 1, 1]}, "negative"),
        ({"sample_weight": [1, 0, 1, 0]}, "only one value"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        relevance_q_values(np.eye(4), [0, 1, 0, 1], **options)
