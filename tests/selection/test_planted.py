"""Tables whose right answer is known."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from sklearn.tree import DecisionTreeClassifier

from antsift import AntColonySelector
from antsift.selection.diagnostics import stability

seeds = pytest.mark.parametrize("seed", range(3))


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def kept(X, y, groups=None, **options):
    selector = AntColonySelector(random_state=0, **options).fit(X, y, groups)
    return selector.get_support(indices=True).tolist()


@seeds
@pytest.mark.parametrize(("n_rows", "n_columns"), [(400, 30), (600, 300)])
def test_xor(seed, n_rows, n_columns):
    X = noise(seed, n_rows, n_columns)
    assert kept(X, (X[:, 3] > 0) ^ (X[:, 17] > 0)) == [3, 17]


@seeds
def test_parity_of_three(seed):
    X = (noise(seed, 800, 20) > 0).astype(int)
    assert kept(X, X[:, [2, 9, 11]].sum(axis=1) % 2) == [2, 9, 11]


def test_madelons_clusters_on_a_hypercube():
    rng = np.random.default_rng(0)
    X, corner = noise(0, 2000, 200), rng.integers(32, size=2000)
    X[:, :5] += 4 * (corner[:, None] >> np.arange(5) & 1)
    assert kept(X, rng.permutation(32)[corner] % 2) == [0, 1, 2, 3, 4]


@seeds
def test_near_copies_are_dropped_and_offered_as_stand_ins(seed):
    X = noise(seed, 500, 10)
    X[:, 5:8] = X[:, [0]] + 0.03 * X[:, 5:8]
    selector = AntColonySelector(random_state=0).fit(X, X[:, 0] + X[:, 1] > 0)
    copies, names = {"x0", "x5", "x6", "x7"}, set(selector.get_feature_names_out())
    (survivor,) = names & copies
    assert names == {survivor, "x1"}
    assert {name for name, _ in selector.stand_ins_[survivor]} == copies - {survivor}
    assert selector.stand_ins_["x1"] == []


def test_few_rows_keep_more_columns_than_many():
    def count(n_rows, seed):
        X = noise(seed, n_rows, 13)
        return len(kept(X[:, :12], X[:, 0] + X[:, 1] + 1.5 * X[:, 12] > 0))

    few, many = (np.mean([count(n, seed) for seed in range(8)]) for n in (50, 1500))
    assert few > many + 0.5


@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error", "neg_mean_squared_error"])
def test_regression(scoring):
    X, y = make_friedman1(1000, 30, noise=0.5, random_state=0)
    assert kept(X, y, scoring=scoring) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("scoring", [None, "balanced_accuracy", "roc_auc"])
def test_a_rare_class(scoring):
    X, y = noise(0, 1500, 12), np.arange(1500) % 40 == 0
    X[y, 4:6] += 2
    found = kept(X, y, scoring=scoring)
    assert {4, 5} <= set(found)
    assert len(found) <= 5


def test_the_users_estimator_decides_what_is_useful():
    X = noise(0, 400, 8)
    y = X[:, 0] * X[:, 1] + 0.7 * X[:, 2] > 0
    assert {0, 1, 2} <= set(kept(X, y, estimator=DecisionTreeClassifier(random_state=0)))
    linear = kept(X, y, estimator=LogisticRegression())
    assert 2 in linear
    assert len(linear) <= 3


def test_a_linear_model_sheds_noise_that_does_it_no_harm():
    X = noise(0, 400, 31)
    y = X[:, :4] @ [3, 2, 1, 1] + X[:, 30]
    assert kept(X[:, :30], y, estimator=LinearRegression()) == [0, 1, 2, 3]


@pytest.mark.parametrize("cv", [None, GroupKFold(3)])
def test_groups_keep_the_ants_from_recognising_the_patient(cv):
    patient = np.repeat(np.arange(80), 8)
    y = (np.arange(80) % 2)[patient]
    X = noise(0, 640, 6)
    X[:, :2] = noise(1, 80, 2)[patient]
    X[:, 2] += 2 * y
    plain = AntColonySelector(random_state=0).fit(X, y)
    grouped = AntColonySelector(cv=cv, random_state=0).fit(X, y, patient)
    assert plain.support_[:2].all()
    assert grouped.frequencies_[:2].sum() < plain.frequencies_[:2].sum()
    assert grouped.order_[0] == 2


def test_time_order_keeps_the_ants_from_looking_ahead():
    X = noise(0, 800, 5)
    X[:, 0] = np.arange(800)
    y = 3 * noise(1, 80).repeat(10) + 2 * X[:, 1]
    assert 0 in kept(X, y)
    ordered = AntColonySelector(cv=TimeSeriesSplit(4), random_state=0).fit(X, y)
    assert ordered.frequencies_[0] < 0.5
    assert ordered.order_[0] == 1


def test_stability_runs_from_chance_to_agreement():
    assert stability(np.tile([True, False, False], (5, 1))) == 1
    assert abs(stability(np.random.default_rng(0).random((50, 200)) < 0.3)) < 0.02
