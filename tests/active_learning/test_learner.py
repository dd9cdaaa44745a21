from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import load_wine, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from antsift import CoTrainingActiveLearner
from antsift.active_learning import _contribution as contribution
from antsift.active_learning._committee import split_views
from antsift.active_learning.learner import STRATEGIES
from antsift.errors import InputError
from antsift.evaluation.splits import holdout_splits
from antsift.studies.co_training.simulation import area, learning_curves, prepare_simulation
from tests.tables.patients import patients

published = CoTrainingActiveLearner.published
EVERY_KIND = pytest.mark.parametrize(
    "make",
    [
        *(lambda name=name: published(name, random_state=0) for name in STRATEGIES),
        lambda: CoTrainingActiveLearner(random_state=0),
    ],
    ids=[*STRATEGIES, "default"],
)


@pytest.fixture(scope="module")
def simulation():
    X, y = load_wine(return_X_y=True)
    return prepare_simulation(pd.DataFrame(X), y, holdout_splits(y, 1, 0.3, 0)[0], 1000, 0)


def test_the_worked_examples():
    first, second, density = np.array([[0.9, 0.1]]), np.array([[0.3, 0.7]]), np.array([0.5])
    assert contribution.ceal_contribution(first, second, density) == pytest.approx(0.393, abs=1e-3)
    assert contribution.sslca_contribution(first, second, density) == pytest.approx(0.485, abs=1e-3)
    scores = np.array([3, 6, 1, 4, 5, 2])
    assert [list(scores[view]) for view in split_views(scores)] == [[6, 3, 2], [5, 4, 1]]
    assert area(np.array([0, 10, 40]), np.array([0.2, 0.6, 0.8])) == pytest.approx(0.625)


def test_published_ceal_asks_for_the_highest_contribution_worked_out_by_hand(simulation):
    learner = published("ceal", random_state=0).fit(simulation.X, simulation.few_labels())
    known = simulation.few_labels() >= 0
    first, second = (
        GaussianNB()
        .fit(simulation.X[known][:, view], simulation.y[known])
        .predict_proba(simulation.X[:, view])
        for view in learner.views_
    )
    distances = np.linalg.norm(simulation.X[:, None] - simulation.X, axis=2)
    nearest = np.sort(distances, axis=1)[:, 1:11].mean(axis=1)
    worth = contribution.ceal_contribution(first, second, 1 / (1 + nearest / np.median(nearest)))
    assert list(learner.query(3)) == list(np.argsort(np.where(known, 1, -worth))[:3])

    disputed = first.argmax(axis=1) != second.argmax(axis=1)
    asked = published("coactive", random_state=0).fit(simulation.X, simulation.few_labels()).query()
    assert list(disputed[asked]) == [True] * 3


def test_only_sslca_learns_from_its_own_guesses_and_they_cost_no_labels(simulation):
    def after_one_round(strategy):
        learner = published(strategy, random_state=0).fit(simulation.X, simulation.few_labels())
        rows = np.flatnonzero(simulation.few_labels() < 0)[:5]
        assert len(learner.teach(rows, simulation.y[rows]).labelled_) == 11
        return learner.predict_proba(simulation.X_test)

    np.testing.assert_array_equal(after_one_round("ceal"), after_one_round("coactive"))
    assert not np.allclose(after_one_round("ceal"), after_one_round("sslca"))


@pytest.mark.slow
@EVERY_KIND
def test_a_hidden_label_changes_nothing_until_it_is_asked_for(make, simulation):
    def run(y):
        curves, asked = learning_curves(make(), replace(simulation, y=y), np.array([0, 6, 12]), 3)
        return list(curves["auto"]), list(asked)

    curve, asked = run(simulation.y)
    spoilt = np.where(simulation.few_labels() < 0, (simulation.y + 1) % 3, simulation.y)
    assert run(np.where(np.isin(range(len(spoilt)), asked), simulation.y, spoilt)) == (curve, asked)
    early_curve, early = run(np.where(np.isin(range(len(spoilt)), asked[:6]), simulation.y, spoilt))
    assert (early_curve[:2], early[:9]) == (curve[:2], asked[:9])
    assert early_curve[2] != curve[2]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@EVERY_KIND
def test_from_no_labels_to_an_empty_pool(make):
    frame = patients(30)
    X, y = frame.drop(columns="outcome"), frame["outcome"].to_numpy()
    learner, asked = make().fit(X, [-1] * 30), []
    with pytest.raises(InputError, match="No row has a label yet"):
        learner.predict(X)
    while len(rows := learner.query(7)):
        assert list(learner.query(7)) == list(rows)
        asked.extend(rows)
        learner.teach(rows, y[rows])
    assert sorted(asked) == list(range(30))
    assert list(learner.classes_) == ["ill", "well"]


def test_a_class_that_appears_late_is_found_and_learnt():
    centres = [[0, 0, 0], [2, 2, 0], [12, 12, 12]]
    X, codes = make_blobs([200, 200, 12], centers=centres, random_state=0)
    y = np.array(["middle", "near", "far"], dtype=object)[codes]
    shown = (codes < 2) & (np.arange(len(y)) < 10)
    learner = CoTrainingActiveLearner(random_state=0).fit(X, np.where(shown, y, None))
    for _ in range(3):
        rows = learner.query(5)
        learner.teach(rows, y[rows])
    assert list(learner.classes_) == ["far", "middle", "near"]
    assert set(learner.predict(X[codes == 2])) == {"far"}


def test_a_batch_holds_no_near_copies():
    X, y = make_blobs(60, 4, centers=2, cluster_std=5, random_state=0)
    X = np.tile(X, (8, 1)) + np.random.default_rng(0).normal(0, 0.01, (480, 4))
    few = np.concatenate([y[:8], np.full(472, -1)])

    def closest_pair(diverse):
        rows = CoTrainingActiveLearner(diverse=diverse, random_state=0).fit(X, few).query(10)
        return pdist(X[[*rows, *range(8)]]).min()

    assert closest_pair(diverse=False) < 0.1 < 1 < closest_pair(diverse=True)


@pytest.mark.slow
def test_its_queries_beat_random_ones_for_another_model():
    X = np.random.default_rng(0).normal(size=(1500, 6))
    y = (X.sum(axis=1) > 2).astype(int)
    scores = {"ceal": 0, "random": 0}
    for seed, split in enumerate(holdout_splits(y, 5, 0.5, 0)):
        simulation = prepare_simulation(pd.DataFrame(X), y, split, 750, seed)
        for strategy in scores:
            learner = CoTrainingActiveLearner(strategy=strategy, random_state=seed)
            learning_curves(learner, simulation, np.array([0, 40]), 5, ("all_features",))
            rows = learner.labelled_
            model = LogisticRegression().fit(simulation.X[rows], simulation.y[rows])
            scores[strategy] += simulation.accuracy(model) / 5
    assert scores["ceal"] > scores["random"] + 0.02


def test_a_declined_row_is_not_asked_again_and_a_label_can_be_corrected(simulation):
    learner = published("ceal", random_state=0).fit(simulation.X, simulation.few_labels())
    declined, mistaken = learner.query(2)
    learner.teach([declined, mistaken], [-1, 7])
    assert list(learner.classes_) == [0, 1, 2, 7]
    assert list(learner.teach(mistaken, 0).classes_) == [0, 1, 2]
    assert declined not in [*learner.query(1000), *learner.labelled_]


def test_the_contribution_can_be_replaced(simulation):
    def outliers_first(first, second, density):
        return -density

    learner = published("ceal", contribution=outliers_first)
    assert learner.fit(
        [*simulation.X, simulation.X[0] + 50], [*simulation.few_labels(), -1]
    ).query() == len(simulation.X)


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [([999], [0], "positions from 0"), ([9, 9], [0, 1], "twice"), ([9], ["x"], "same kind")],
)
def test_a_bad_answer_is_refused_and_changes_nothing(simulation, rows, labels, message):
    learner = published("sslca", random_state=0).fit(simulation.X, simulation.few_labels())
    before = list(learner.query(200))
    with pytest.raises(InputError, match=message):
        learner.teach(rows, labels)
    assert list(learner.query(200)) == before


def test_the_first_queries_on_wine_are_pinned():
    X, y = load_wine(return_X_y=True)
    few = np.where(np.arange(len(y)) % 10 == 0, y, -1)
    asked = [published(s, random_state=0).fit(X, few).query(3).tolist() for s in STRATEGIES]
    assert asked == [[29, 22, 19], [145, 29, 122], [29, 22, 19], [39, 96, 118], [137, 7, 124]]


def test_published_coactive_forms_one_cluster_for_each_class_whatever_the_batch(simulation):
    learner = published("coactive", random_state=0).fit(simulation.X, simulation.few_labels())
    assert list(learner.query(8)[:3]) == list(learner.query())


def test_minus_one_can_be_taught_to_a_pool_that_began_with_missing_labels():
    learner = published("ceal").fit(np.eye(6), [None] * 6).teach([0, 1, 2], [-1, 1, None])
    assert (learner.classes_.tolist(), learner.labelled_.tolist()) == ([-1, 1], [0, 1])
    named = published("ceal").fit(np.eye(6), [None] * 6).teach([0, 1, 2], ["a", "b", -1])
    assert named.classes_.tolist() == ["a", "b"]


def test_rows_of_weight_zero_are_never_asked_about_and_keep_the_others_positions(simulation):
    X, y, weights = simulation.X, simulation.y, np.arange(len(simulation.y)) % 2
    learner = published("ceal", random_state=0).fit(X, np.full(len(y), -1), weights)
    assert sorted(learner.query(1000)) == list(range(1, len(y), 2))
    assert learner.teach([4, 5, 7], y[[4, 5, 7]]).labelled_.tolist() == [5, 7]
