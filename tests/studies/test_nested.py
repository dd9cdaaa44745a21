import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from antsift.evaluation.splits import shuffled_folds
from antsift.selection import CosineColony, GuidedColony
from antsift.studies import nested
from antsift.studies.sweep import sweep

KNN = KNeighborsClassifier()


@pytest.mark.parametrize("strategy", [CosineColony(), GuidedColony()], ids=["cosine", "guided"])
def test_test_rows_change_neither_the_list_nor_the_count(strategy):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(90, 8))).mask(rng.random((90, 8)) < 0.1)
    y, split = (X[0] > 0).to_numpy(dtype=int), (np.arange(60), np.arange(60, 90))
    spoilt_X, spoilt_y = X.copy(), y.copy()
    spoilt_X.iloc[60:] *= 1000
    spoilt_y[60:] ^= 1

    def choice(X, y):
        ranking = nested.rank_on_rows(X, y, split[0], strategy, 0, feedback="neighbours")
        found = nested.predict_split(X, y, split, ranking, KNN, scale=True, seed=0)
        return ranking.order.tolist(), found.counts

    assert choice(X, y) == choice(spoilt_X, spoilt_y)


def test_on_noise_the_best_score_flatters_and_the_heldout_score_does_not():
    X, y = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 60))), np.arange(200) % 2
    colony, folds = CosineColony(runs=1, iterations=1), shuffled_folds(y, 5, 0)
    problem = nested.encode(X, y, scale=False, seed=0)
    curve = sweep(problem, colony.order(problem), KNN, folds).query("metric == 'accuracy'")
    rankings = [nested.rank_on_rows(X, y, train, colony, 0) for train, _ in folds]
    predicted = [
        nested.predict_split(X, y, fold, ranking, KNN, scale=False, seed=0)
        for fold, ranking in zip(folds, rankings, strict=True)
    ]
    scores = nested.heldout_scores(y, folds, predicted, units=np.arange(200)).iloc[0]
    assert curve["score"].max() > curve["score"].mean() + 0.025
    assert scores["heldout_score"] == pytest.approx(0.5, abs=0.13)
    assert scores["heldout_low"] < scores["heldout_score"] < scores["heldout_high"]
    assert scores["majority"] == 0.5


def test_a_thinned_sweep_also_tries_the_count_that_was_kept():
    X, y = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60))), np.arange(40) % 2
    arguments = nested.encode(X, y, scale=False, seed=0), np.arange(60), GaussianNB()
    folds = shuffled_folds(y, 2, 0)
    thinned = sweep(*arguments, folds, grid_points=3)
    (count, *_) = set(range(1, 61)) - set(thinned["k"])
    curves = sweep(*arguments, folds, grid_points=3, also=count).query("metric == 'accuracy'")
    expected = cross_val_score(GaussianNB(), X.iloc[:, :count], y, cv=folds).mean()
    assert curves.set_index("k")["score"][count] == pytest.approx(expected)
    assert curves["k"].is_monotonic_increasing


def test_the_count_own_keeps_the_subset_that_the_search_returned():
    X, y = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 10))), np.arange(60) % 2
    colony = CosineColony(runs=1, share_counted=0.3, count="own")
    problem = nested.colony_problem(X, y, colony, 0)
    returned = colony.run(problem, colony.heuristic(problem), 0)["chosen"]
    ranking = nested.rank_on_rows(X, y, np.arange(60), colony, 0)
    assert sorted(ranking.order[: ranking.count]) == np.flatnonzero(returned).tolist()
    assert ranking.count == 3
