"""Tables whose right answer is known.

Where luck plays a part, a test asserts a rate over several tables, well under the usual one.
"""

import os

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from sklearn.tree import DecisionTreeClassifier

from antsift import AntColonySelector
from antsift.learning.dataset import Dataset
from antsift.selection.diagnostics import stability
from antsift.targets import as_target

# Set it to try every test on other tables.
OFFSET = 1000 * int(os.environ.get("ANTSIFT_TEST_SEED", 0))
families = pytest.mark.parametrize("feedback", ["trees", "linear", "neighbours"])
flexible = pytest.mark.parametrize("feedback", ["auto", "trees", "neighbours"])


def noise(seed, *shape):
    return np.random.default_rng(seed + OFFSET).normal(size=shape)


def fitted(X, y, groups=None, **options):
    return AntColonySelector(random_state=OFFSET, **options).fit(X, y, groups)


def kept(X, y, groups=None, **options):
    return set(fitted(X, y, groups, **options).get_support(indices=True))


def assert_found(found, planted, spare=2):
    assert found >= set(planted)
    assert len(found) <= len(planted) + spare


@pytest.mark.slow
@flexible
def test_xor(feedback):
    X = noise(0, 600, 150)
    assert_found(kept(X, (X[:, 3] > 0) ^ (X[:, 17] > 0), feedback=feedback), [3, 17])


@pytest.mark.slow
@flexible
def test_parity_of_three(feedback):
    X = (noise(0, 2000, 20) > 0).astype(int)
    assert_found(kept(X, X[:, [2, 9, 11]].sum(axis=1) % 2, feedback=feedback), [2, 9, 11])


@pytest.mark.slow
def test_madelons_clusters_on_a_hypercube():
    rng = np.random.default_rng(0)
    X, corner = noise(0, 2000, 60), rng.integers(32, size=2000)
    X[:, :5] += 4 * (corner[:, None] >> np.arange(5) & 1)
    assert_found(kept(X, rng.permutation(32)[corner] % 2), range(5))


def test_near_copies_are_dropped_and_offered_as_stand_ins():
    X = noise(0, 500, 10)
    X[:, 5:8] = X[:, [0]] + 0.03 * X[:, 5:8]
    selector = fitted(X, X[:, 0] + X[:, 1] > 0)
    copies, names = {"x0", "x5", "x6", "x7"}, set(selector.get_feature_names_out())
    (survivor,) = names & copies
    assert_found(names, [survivor, "x1"])
    assert {name for name, _ in selector.stand_ins_[survivor]} == copies - {survivor}
    assert selector.stand_ins_["x1"] == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("mae", "neg_mean_absolute_error"), ("log_loss", "neg_log_loss"), ("f1", "f1_macro")],
)
def test_a_metric_goes_by_either_name(ours, theirs):
    X = noise(0, 150, 4)
    y = np.digitize(X[:, 0] + X[:, 1], [-1, 1])
    assert fitted(X, y, scoring=ours).sweep_.equals(fitted(X, y, scoring=theirs).sweep_)


@pytest.mark.slow
@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error", "d2_absolute_error_score"])
def test_regression(scoring):
    X, y = make_friedman1(1000, 20, noise=0.5, random_state=OFFSET)
    assert_found(kept(X, y, scoring=scoring), range(5))


@pytest.mark.slow
@pytest.mark.parametrize("scoring", [None, "balanced_accuracy", "roc_auc", "neg_log_loss"])
def test_a_rare_class(scoring):
    X, y = noise(0, 1500, 8), np.arange(1500) % 25 == 0
    X[y, 4:6] += 2
    assert set(fitted(X, y, scoring=scoring).order_[:2]) == {4, 5}


def test_grouped_roc_auc_with_a_rare_class_keeps_no_subset_that_scored_worse():
    X, groups = noise(0, 900, 6), np.arange(900) // 5
    y = groups % 15 == 0
    X[y, :2] += 4
    selector = fitted(X, y, groups, scoring="roc_auc")
    scores = selector.sweep_.set_index("n_features")["score"]
    assert selector.support_[:2].any()
    assert selector.support_.sum() <= 3
    assert scores[selector.support_.sum()] >= scores.max() - 0.02


def test_auto_takes_the_family_that_suits_the_table():
    X = noise(0, 1000, 9)
    assert fitted(X[:, :8], X[:, :6].sum(axis=1) + X[:, 8]).feedback_ == "linear"
    steps = 3 * (X[:, 0] > 0.5) * (X[:, 1] > -0.5) + 2 * (abs(X[:, 2]) > 1) + 0.3 * X[:, 8]
    assert fitted(X[:, :8], steps).feedback_ == "trees"


@families
def test_one_wild_cell_decides_nothing(feedback):
    X = noise(0, 400, 7)
    y = 2 * X[:, 0] + 2 * X[:, 1] + 0.3 * X[:, 6]
    X[5, 0], y[9] = 1e6, -1e6
    assert_found(kept(X[:, :6], y, feedback=feedback), [0, 1])


@families
def test_a_missing_value_and_a_weekday_are_information(feedback):
    X = pd.DataFrame(noise(0, 500, 5), columns=list("abcde"))
    blank = X.pop("e") > 0
    X["a"] = X["a"].mask(blank)
    X["day"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.argsort(X["b"].to_numpy()), "D")
    y = 2.0 * blank + 3 * (X["day"].dt.day_of_week > 4) + 0.3 * X.pop("d")
    assert_found(kept(X, y, feedback=feedback), [0, 3], spare=1)


def test_trees_take_hundreds_of_categories_and_are_not_fooled_by_them():
    X = noise(0, 3000, 4)
    town, street = np.argsort(X[:, 0]) % 200, np.argsort(X[:, 1]) % 240
    table = pd.DataFrame({"town": town.astype(str), "street": street.astype(str), "age": X[:, 2]})
    y = noise(1, 200)[town] + 0.3 * X[:, 2] + 0.5 * X[:, 3]
    assert fitted(table, y, feedback="trees").order_.tolist() == [0, 2, 1]


@pytest.mark.slow
@pytest.mark.parametrize("feedback", ["trees", "linear"])
def test_the_best_pair_need_not_hold_the_best_single_column(feedback):
    X = noise(0, 1000, 8)
    y = X[:, 0] + X[:, 1]
    X[:, 2] = y + 0.7 * X[:, 2]
    found = [kept(X, y, n_features_to_select=size, feedback=feedback) for size in (1, 2)]
    assert found == [{2}, {0, 1}]


def test_tolerance_trades_score_for_columns_and_many_are_kept_if_needed():
    X = noise(0, 1500, 21)
    X, y = X[:, :20], X[:, :20].sum(axis=1) + X[:, 20]
    strict, loose = (fitted(X, y, tolerance=share, feedback="linear") for share in (0.01, 0.5))
    assert strict.support_.all()
    assert "No small subset will do" in strict.notes_[-1]
    assert 8 <= loose.support_.sum() <= 14


@pytest.mark.slow
def test_a_wide_table_keeps_no_more_than_its_limit_unless_allowed():
    y = np.arange(80) % 2
    X = noise(0, 80, 1000) + 0.2 * y[:, None]
    assert len(kept(X, y, feedback="linear")) <= 200
    assert fitted(X, y, feedback="linear", max_features=1.0).sweep_["n_features"].max() == 1000


def test_thousands_of_noise_columns_are_not_kept_for_having_been_screened():
    y = np.arange(60) % 2
    X = noise(0, 60, 20_000)
    X[:, :3] += 2.5 * y[:, None]
    found = kept(X, y)
    assert found & {0, 1, 2}
    assert len(found) < 100


def test_trees_do_not_win_on_the_rows_that_screened_their_columns():
    selector = fitted(noise(0, 60, 8_000), np.arange(60) % 2)
    assert selector.feedback_ == "linear"
    assert selector.sweep_["loss"].min() > 0.7


def test_the_users_estimator_decides_what_is_useful():
    X = noise(0, 400, 8)
    y = X[:, 0] * X[:, 1] + 0.7 * X[:, 2] > 0
    assert {0, 1, 2} <= kept(X, y, estimator=DecisionTreeClassifier(random_state=0))
    linear = fitted(X, y, estimator=LogisticRegression())
    assert (linear.feedback_, linear.order_[0]) == ("linear", 2)


@pytest.mark.slow
@pytest.mark.parametrize("feedback", ["auto", "estimator"])
def test_a_linear_model_sheds_noise_that_does_it_no_harm(feedback):
    X = noise(0, 400, 13)
    y = X[:, :4] @ [3, 2, 1, 1] + X[:, 12]
    assert_found(kept(X[:, :12], y, estimator=LinearRegression(), feedback=feedback), range(4))


@pytest.mark.parametrize(("cv", "feedback"), [(None, "trees"), (GroupKFold(3), "neighbours")])
def test_groups_keep_the_ants_from_recognising_the_patient(cv, feedback):
    patient = np.repeat(np.arange(80), 8)
    y = (np.arange(80) % 2)[patient]
    X = noise(0, 640, 6)
    X[:, :2] = noise(1, 80, 2)[patient]
    X[:, 2] += 2 * y
    plain, grouped = (
        fitted(X, y, feedback=feedback),
        fitted(X, y, patient, cv=cv, feedback=feedback),
    )
    assert plain.support_[:2].any()
    assert grouped.sweep_["score"].max() < plain.sweep_["score"].max()
    assert grouped.order_[0] == 2


@pytest.mark.parametrize("feedback", ["trees", "neighbours"])
def test_time_order_keeps_the_ants_from_looking_ahead(feedback):
    X = noise(0, 800, 5)
    X[:, 0] = np.arange(800)
    y = 3 * noise(1, 40).repeat(20) + 2 * X[:, 1]
    assert 0 in kept(X, y, feedback=feedback)
    assert fitted(X, y, cv=TimeSeriesSplit(4), feedback=feedback).order_[0] == 1


def test_stability_runs_from_chance_to_agreement():
    assert stability(np.tile([True, False, False], (5, 1))) == 1
    assert abs(stability(np.random.default_rng(0).random((50, 200)) < 0.3)) < 0.02


def test_a_dataset_gives_what_its_arrays_give():
    X, groups = pd.DataFrame(noise(0, 200, 6)).add_prefix("x"), np.arange(200) // 4
    y = (X["x0"] + X["x1"] > 0).to_numpy().astype(int)
    weights = np.random.default_rng(0).uniform(1, 2, 200)
    whole = AntColonySelector(random_state=0).fit_dataset(Dataset(X, as_target(y), weights, groups))
    assert whole.sweep_.equals(AntColonySelector(random_state=0).fit(X, y, groups, weights).sweep_)
