import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer, make_scorer, matthews_corrcoef
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from antsift import prefix_scores
from antsift.errors import InputError
from antsift.evaluation.batch_scores import CLASS_SCORES, NUMBER_SCORES, batch_scores
from antsift.evaluation.prefix_neighbours import neighbour_predictions, tie_order
from antsift.evaluation.splits import holdout_splits

seeds = st.integers(0, 2**32 - 1)


def naive_predictions(X_train, y_train, X_test, k):
    order = tie_order(len(X_train))
    X_train, y_train = X_train[order], y_train[order]
    return [
        [
            np.bincount(
                y_train[np.argsort(((X_train - row)[:, :n] ** 2).sum(axis=1), kind="stable")[:k]]
            ).argmax()
            for row in X_test
        ]
        for n in range(1, X_train.shape[1] + 1)
    ]


def loop_scores(X, y, order, estimator, cv, scoring):
    return [
        cross_val_score(estimator, X[:, order[:n]], y, cv=cv, scoring=scoring).mean()
        for n in range(1, len(order) + 1)
    ]


@given(seeds, st.integers(1, 300), st.integers(1, 7), st.sampled_from([2, 5, 1000]))
def test_kernel_equals_its_twin_even_where_distances_tie(seed, n_rows, k, n_values):
    rng = np.random.default_rng(seed)
    X = rng.integers(n_values, size=(n_rows + 11, 6)).astype(float)
    y = rng.integers(3, size=n_rows)
    found = neighbour_predictions(X[:n_rows], y, X[n_rows:], k, 3)
    np.testing.assert_array_equal(found, naive_predictions(X[:n_rows], y, X[n_rows:], k))


@pytest.mark.parametrize(
    ("estimator", "scoring"),
    [
        *((KNeighborsClassifier(), scoring) for scoring in CLASS_SCORES),
        *((KNeighborsRegressor(3), scoring) for scoring in NUMBER_SCORES),
        (KNeighborsClassifier(weights="distance"), "accuracy"),
        (KNeighborsClassifier(), "neg_log_loss"),
        (DecisionTreeClassifier(random_state=0), make_scorer(matthews_corrcoef)),
        (Ridge(), "r2"),
    ],
)
def test_scores_equal_a_scikit_learn_loop(estimator, scoring):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 4))
    y = np.digitize(X[:, 0] + X[:, 2] + rng.normal(size=150), [-1, 1])
    cv, order = KFold(3, shuffle=True, random_state=0), [2, 3, 0]
    found = prefix_scores(X, y, order, estimator=estimator, cv=cv, scoring=scoring)
    np.testing.assert_allclose(found, loop_scores(X, y, order, estimator, cv, scoring))


def test_unscaled_real_data_equals_scikit_learn():
    X, y = load_breast_cancer(return_X_y=True)
    found = prefix_scores(X, y, range(30), estimator=KNeighborsClassifier(), cv=5)
    assert found[-1] == pytest.approx(cross_val_score(KNeighborsClassifier(), X, y).mean())


def test_a_file_sorted_by_label_does_not_bias_ties():
    y = np.repeat([0, 1], [100, 900])
    (score,) = prefix_scores(
        np.zeros((1000, 1)), y, [0], estimator=KNeighborsClassifier(), cv=StratifiedKFold(5)
    )
    assert score == pytest.approx(0.9)


def test_columns_by_name_and_text_labels():
    X, y = load_wine(return_X_y=True, as_frame=True)
    options = {"estimator": KNeighborsClassifier(), "cv": 3}
    by_name = prefix_scores(X, y.map("class {}".format), ["proline", "alcohol"], **options)
    np.testing.assert_array_equal(by_name, prefix_scores(X.to_numpy(), y, [12, 0], **options))


@pytest.mark.parametrize("order", [[], [2], [-1], ["c"]])
def test_an_order_outside_the_table_is_refused(order):
    X = pd.DataFrame({"a": range(10), "b": range(10)})
    with pytest.raises(InputError, match="order"):
        prefix_scores(X, [0, 1] * 5, order, estimator=KNeighborsClassifier(), cv=2)


@pytest.mark.filterwarnings("ignore")
@given(seeds, st.sampled_from([*CLASS_SCORES, *NUMBER_SCORES]))
def test_batch_scores_equal_scikit_learn(seed, scoring):
    truth, *predictions = np.random.default_rng(seed).integers(4, size=(3, 9))
    scorer = get_scorer(scoring)
    expected = [scorer._sign * scorer._score_func(truth, p, **scorer._kwargs) for p in predictions]
    np.testing.assert_allclose(batch_scores(scoring, truth, np.array(predictions)), expected)


def test_holdouts_are_stratified_and_allow_a_class_of_one():
    y = np.repeat([0, 1, 2], [60, 30, 1])
    for train, test in holdout_splits(y, 5, 1 / 3, seed=0):
        assert sorted([*train, *test]) == list(range(91))
        assert np.bincount(y[test])[:2].tolist() == [20, 10]
