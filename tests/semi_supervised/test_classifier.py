import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_digits, load_wine
from sklearn.svm import SVC

from antsift import CoTrainingActiveLearner, EnsembleSelfTrainingClassifier
from antsift.errors import InputError
from antsift.semi_supervised import ObliqueForestClassifier
from antsift.semi_supervised.self_training import PUBLISHED
from antsift.semi_supervised.voting import vote_shares
from tests.tables.patients import patients

published = EnsembleSelfTrainingClassifier.published


class Scripted(ClassifierMixin, BaseEstimator):
    """Names one class for every row: the script's entry for its number of training rows."""

    def __init__(self, script=""):
        self.script = script

    def fit(self, X, y):
        self.classes_, self.n_rows_ = np.unique(y), len(X)
        return self

    def predict(self, X):
        return np.full(len(X), "ABC".index(self.script[self.n_rows_ // 20 - 1]))


def two_hundred_rows():
    X = np.random.default_rng(0).normal(size=(200, 2))
    return X, np.array(["A", "B"] * 10 + [-1] * 180, dtype=object)


def test_the_worked_example_of_nine_trees():
    X, y = two_hundred_rows()
    last, voting = (published(name, Scripted("AABABAABB")).fit(X, y) for name in ("SR", "SRES"))
    assert [tree.n_rows_ for tree in voting.estimators_] == list(range(20, 181, 20))
    assert np.count_nonzero(voting.transduction_ == -1) == 20
    assert (last.predict(X[:1]), voting.predict(X[:1])) == ("B", "A")


@pytest.mark.parametrize(("labelling", "labels"), [("last", "ABBBAAAA"), ("majority", "AABBBAAA")])
def test_batches_are_labelled_by_the_last_tree_or_by_all_so_far(labelling, labels):
    model = published("SRES", Scripted("ABBBAAAAA"), labelling=labelling).fit(*two_hundred_rows())
    batches = [set(model.transduction_[model.labeled_iter_ == number]) for number in range(1, 9)]
    assert batches == [{label} for label in labels]


def test_a_tie_goes_to_the_earliest_of_the_tied_trees():
    X = np.zeros((20, 1))
    trees = [Scripted(letter).fit(X, [0]) for letter in "ACBBC"]
    assert vote_shares(trees, X, 3, "majority").argmax(axis=1)[0] == 2


def test_the_centre_order_works_outwards_in_standard_units():
    X, y = two_hundred_rows()
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    distances = np.linalg.norm(scaled - scaled[np.linalg.norm(scaled, axis=1).argmin()], axis=1)
    rounds = published("SCEU").fit(X * [1000, 1], y).labeled_iter_
    assert list(rounds[20:][np.argsort(distances[20:])]) == [
        *np.repeat(range(1, 9), 20),
        *[-1] * 20,
    ]


@pytest.mark.parametrize("variant", PUBLISHED)
def test_each_variant_keeps_the_given_labels_and_repeats_itself(variant):
    X, y = load_wine(return_X_y=True)
    few = np.where(np.arange(len(y)) % 10 == 0, y, -1)
    model, again = (published(variant, random_state=1).fit(X, few) for _ in range(2))
    assert model.n_iter_ == {"SRS": 2, "CDT": 1}.get(variant, 9)
    np.testing.assert_array_equal(model.transduction_[::10], y[::10])
    np.testing.assert_array_equal(model.predict_proba(X), again.predict_proba(X))


@pytest.mark.slow
def test_the_default_gains_from_unlabelled_rows_on_average():
    X, y = load_digits(return_X_y=True)
    gains = []
    for seed in range(4):
        train, test = np.random.default_rng(seed).permutation(len(y))[:1200].reshape(2, -1)
        shown = train[pd.Series(y[train]).groupby(y[train]).cumcount() < 3]
        few = np.where(np.isin(train, shown), y[train], -1)
        model = EnsembleSelfTrainingClassifier(random_state=seed).fit(X[train], few)
        control = ObliqueForestClassifier(400, random_state=seed).fit(X[shown], y[shown])
        gains.append(model.score(X[test], y[test]) - control.score(X[test], y[test]))
    assert np.mean(gains) > 0.005


@pytest.mark.parametrize("marker", [-1, None, np.nan])
def test_a_table_with_text_missing_values_and_text_labels(marker):
    frame = patients(200)
    X = frame.drop(columns="outcome").mask(np.eye(200, 6, dtype=bool))
    few = [*frame["outcome"][:40], *[marker] * 160]
    model = EnsembleSelfTrainingClassifier(max_unlabelled=60, random_state=0).fit(X, few)
    assert list(model.classes_) == ["ill", "well"]
    assert 0 < np.count_nonzero(model.labeled_iter_ > 0) <= 60
    assert model.score(X, frame["outcome"]) > 0.8


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({}, [-1] * 4, "No row has a label"),
        ({}, ["a", 1, -1, -1], "mix text and numbers"),
        ({}, [0, 1, -1], "4 rows and y has 3"),
        ({"order": "randm"}, [0, 1, -1, -1], "Did you mean 'random'"),
        ({"step": 0}, [0, 1, -1, -1], "step cannot be 0"),
        ({"estimator": SVC()}, [0, 1, -1, -1], "no predict_proba"),
    ],
)
def test_bad_input_is_refused(settings, y, message):
    with pytest.raises(InputError, match=message):
        EnsembleSelfTrainingClassifier(**settings).fit(np.eye(4), y)


def test_the_outputs_on_wine_are_pinned():
    X, y = load_wine(return_X_y=True)
    few = np.where(np.arange(len(y)) % 10 == 0, y, -1)
    right = [(published(v, random_state=1).fit(X, few).predict(X) == y).sum() for v in PUBLISHED]
    assert right == [150, 149, 161, 154, 149, 149, 149, 140]
    shares = EnsembleSelfTrainingClassifier(random_state=0).fit(X, few).predict_proba(X[[61, 73]])
    np.testing.assert_allclose(shares, [[0.0575, 0.505, 0.4375], [0.78, 0.1675, 0.0525]], atol=0.1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [EnsembleSelfTrainingClassifier, CoTrainingActiveLearner])
def test_minus_one_is_a_class_where_missing_values_mark_the_unlabelled_rows(kind):
    X, y = load_wine(return_X_y=True)
    y, shown = y - 1, np.arange(len(y)) % 5 == 0
    model = kind(random_state=0).fit(X, np.where(shown, y, np.nan))
    assert model.classes_.tolist() == [-1, 0, 1]
    assert model.score(X, y) > 0.8
    assert kind(missing_label=None).fit(X, y).classes_.tolist() == [-1, 0, 1]
    assert kind(missing_label=9).fit(X, np.where(shown, y, 9)).classes_.tolist() == [-1, 0, 1]


@pytest.mark.parametrize("kind", [EnsembleSelfTrainingClassifier, CoTrainingActiveLearner])
def test_a_doubtful_minus_one_draws_a_warning(kind):
    X, y = load_wine(return_X_y=True)
    with pytest.warns(UserWarning, match="taken as unlabelled. Pass missing_label=None"):
        assert kind().fit(X, y - 1).classes_.tolist() == [0, 1]
    with pytest.warns(UserWarning, match="taken as a class. Pass missing_label=-1"):
        kind().fit(X, [0, 1, None, *[-1] * 175])


def test_a_row_that_got_no_label_is_not_given_the_class_minus_one():
    model = published("CDT").fit(np.eye(4), [-1, 1, None, 1])
    np.testing.assert_array_equal(model.transduction_, [-1, 1, np.nan, 1])
