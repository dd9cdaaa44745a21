from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, f1_score, r2_score
from threadpoolctl import threadpool_limits

from antsift.learning.dataset import Dataset
from antsift.models.effort import FINAL
from antsift.models.learner import Learner
from antsift.models.ranges import fit_range, half_widths
from antsift.models.solvers import logistic_path, principal_axes, ridge_path
from antsift.models.training import Training
from antsift.targets import Classes, Quantity
from antsift.targets.calibration import fit_temperature

MODELS = [(name, None) for name in ("auto", "neighbours", "linear", "forest", "boosting")] + [
    ("svm", kernel) for kernel in ("rbf", "linear", "poly", "sigmoid")
]


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def dataset(X, y, classes=0, **roles):
    y = np.asarray(y)
    return Dataset(X, Classes(y, "y", list(range(classes))) if classes else Quantity(y), **roles)


def columns(rows, width=3, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, width))).add_prefix("x"), rng


def fit_and_predict(X, y, known, classes=0, **options):
    y = np.asarray(y)
    model = Learner(**options).fit(dataset(X[:known], y[:known], classes))
    return model, model.predict_typed(X[known:]), y[known:]


def test_the_solvers_agree_with_scikit_learn():
    X, rng = columns(80, 5)
    X, weights = X.to_numpy(), rng.uniform(0.5, 1.5, 80)
    design, penalty = np.c_[X, np.ones(80)], np.r_[np.ones(5), 0]
    y = X[:, 0] + rng.normal(size=80)
    (ours,) = ridge_path(design, y[:, None], weights, np.diag(penalty), [3.0])
    assert design @ ours[:, 0] == pytest.approx(Ridge(3).fit(X, y, weights).predict(X), abs=1e-6)
    y = np.digitize(y, [-0.5, 0.5])
    (ours,) = logistic_path(design, np.eye(3)[y], weights[None], penalty, [3.0])
    theirs = LogisticRegression(C=1 / 3).fit(X, y, weights)
    assert ours[:, 0, :5] == pytest.approx(theirs.coef_, abs=0.02)


def test_principal_axes_lose_nothing_of_a_wide_table():
    X = columns(10, 40)[0].to_numpy()
    rotated = X @ principal_axes(X, 0)
    assert rotated.shape == (10, 10)
    assert rotated @ rotated.T == pytest.approx(X @ X.T)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    odds = rng.normal(size=20_000)
    Y = np.eye(2)[(rng.logistic(size=20_000) < odds) * 1]
    found, _ = fit_temperature(np.c_[0 * odds, 3 * odds + 2], Y, np.ones(20_000))
    assert found.slope == pytest.approx(1 / 3, abs=0.03)
    assert np.diff(found.offsets) == pytest.approx(-2 / 3, abs=0.1)


@pytest.mark.parametrize(("model", "kernel"), MODELS)
def test_every_model_learns_both_tasks_despite_a_wild_cell_and_is_never_certain(model, kernel):
    X, rng = columns(400, 2)
    amount = X.x0 + X.x1
    X.iloc[[0, -1], 0] = 999_999
    X["empty"] = np.nan
    X["town"] = rng.choice(["a", "b", None], 400)
    _, found, y = fit_and_predict(X, amount, 200, name=model, kernel=kernel)
    assert r2_score(y, found.values) > 0.7
    # The third class has no row at all.
    _, found, y = fit_and_predict(X, (amount > 0) * 1, 200, classes=3, name=model, kernel=kernel)
    assert np.mean(found.values == y) > 0.75
    assert found.probabilities.min() > 1e-4
    assert found.probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(found.probabilities.argmax(axis=1), found.values)


@pytest.mark.parametrize("model", ["auto", "neighbours", "linear", "forest", "boosting", "svm"])
def test_every_model_follows_the_heavy_rows(model):
    X, _ = columns(1000, 1)
    heavy = np.arange(1000) % 2 == 0
    data = dataset(X, np.where(heavy, X.x0, -X.x0), weights=np.where(heavy, 1, 1e-3))
    fitted = Learner(model).fit(data)
    new = columns(200, 1, seed=1)[0]
    assert r2_score(new.x0, fitted.predict_typed(new).values) > 0.4


def test_auto_prefers_the_linear_model_only_where_it_is_as_good():
    chosen = []
    for seed in range(5):
        X, rng = columns(200, seed=seed)
        y = (X.x0 - X.x1 + rng.normal(size=200)).to_numpy()
        chosen.append(Learner().fit(dataset(X, y)).share_of("linear") == 1)
    assert sum(chosen) >= 2
    X, _ = columns(600)
    model, found, y = fit_and_predict(X, X.x0 * X.x1, 300)
    assert model.share_of("linear") < 0.2
    assert r2_score(y, found.values) > 0.7


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_boosting_from_the_linear_model_beats_both_on_many_slopes_and_a_band(classes):
    X, _ = columns(4000, 20)
    amount = (X.sum(axis=1) + 5 * (X.x0.abs() < 0.6)).to_numpy()
    y = pd.qcut(amount, classes, labels=False) if classes else amount
    errors = {}
    for name, model in Learner().fit_each(dataset(X[:2000], y[:2000], classes)).items():
        found = model.predict_typed(X[2000:])
        missed = (
            found.probabilities - np.eye(classes)[y[2000:]] if classes else found.values - y[2000:]
        )
        errors[name] = (missed**2).sum()
    assert errors["boosted_linear"] < 0.8 * min(errors["linear"], errors["boosting"])


def test_auto_takes_logarithms_of_a_target_that_multiplies():
    X, rng = columns(800, 5)
    price = np.exp(10 + 0.3 * X.sum(axis=1) + rng.normal(0, 0.03, 800))
    model, found, y = fit_and_predict(X, price, 200)
    assert model.share_of("log") > 0.5
    assert r2_score(y, found.values) > 0.9


def test_rare_classes_are_predicted_when_the_metric_rewards_it():
    X, rng = columns(3000, 1)
    y = (rng.random(3000) < np.where(X.x0 > 0.8, 0.3, 0.01)) * 1
    _, found, truth = fit_and_predict(X, y, 800, classes=2, metric="balanced_accuracy")
    assert balanced_accuracy_score(truth, found.values) > 0.75
    assert found.probabilities[:, 1].mean() == pytest.approx(truth.mean(), abs=0.04)
    _, found, truth = fit_and_predict(X, y, 800, classes=2, metric="f1", positive=1)
    assert f1_score(truth, found.values) > 0.3


def test_absolute_error_gets_medians():
    X, rng = columns(800, 1)
    y = X.x0 + rng.exponential(3, 800) * (rng.random(800) < 0.4)
    _, found, _ = fit_and_predict(X, y, 400, metric="mae")
    assert abs(np.mean(found.values - X.x0[400:])) < 0.5 < np.mean(y - X.x0)


def test_threads_change_nothing_and_print_nothing(capfd):
    X, _ = columns(60)
    y = (X.x0 > 0).to_numpy() * 1
    one, two = (Learner(effort=replace(FINAL, threads=n)).fit(dataset(X, y, 2)) for n in (1, 2))
    assert np.array_equal(one.predict_typed(X).probabilities, two.predict_typed(X).probabilities)
    assert capfd.readouterr() == ("", "")


def test_copies_do_not_validate_each_other():
    X, rng = columns(360)
    y, units = rng.integers(0, 2, 360), np.tile(np.arange(60), 5)
    fitted = Learner().fit(dataset(X.iloc[units], y[units], 2, groups=units))
    assert np.abs(fitted.predict_typed(X[60:]).probabilities - 0.5).mean() < 0.25


@pytest.mark.parametrize("rows", [30, 500])
def test_ranges_cover_nine_in_ten_fresh_rows(rows):
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        predicted = rng.uniform(1, 10, rows + 200)
        truth = predicted * (1 + rng.normal(0, 0.2, rows + 200))
        rule = fit_range(truth[:rows], predicted[:rows], np.ones(rows))
        covered.append(np.abs(truth - predicted)[rows:] <= half_widths(rule, predicted[rows:]))
    assert 0.885 < np.mean(covered) < 0.93
    assert (rule.half_widths[-1] > 3 * rule.half_widths[0]) == (rows > 100)


def test_with_times_no_inner_fold_trains_on_later_rows_and_the_model_sees_the_latest():
    X, _ = columns(300, 1)
    data = dataset(X, X.x0 + 5 * (np.arange(300) >= 260), times=np.arange(300))
    splits = Training.of(data, 0, FINAL).splits
    assert all(train.max() < rows.min() for train, rows in splits if len(rows))
    assert max(rows.max(initial=0) for _, rows in splits) == 299
    for name in ("boosting", "forest", "linear"):
        assert Learner(name).fit(data).predict_typed(X).values.mean() == pytest.approx(
            data.y.mean(), abs=0.1
        )
