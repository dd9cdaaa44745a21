import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from antsift.errors import InputError
from antsift.inspection import column_effects
from antsift.tables.preprocessing import ScaledEncoder


class Formula(RegressorMixin, BaseEstimator):
    def __init__(self, function):
        self.function = function

    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return np.asarray(self.function(X), dtype=float)


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (400, 2)), columns=["a", "b"])
    X["plan"] = rng.choice(["monthly", "yearly", "life"], 400)
    X["day"] = pd.date_range("2024-01-01", periods=400, tz="Europe/Paris")
    X["holes"] = X["b"].mask(rng.random(400) < 0.2)
    X["rare"] = np.where(np.arange(400) % 40, 0, np.arange(400))
    X["rare"] += np.where(np.arange(400) % 50 == 1, np.arange(400), 0)
    return X


@pytest.mark.parametrize(
    ("column", "function", "words"),
    [
        ("a", lambda X: X["a"] + X["b"], "rises as a increases"),
        ("a", lambda X: -(X["a"] ** 3), "falls as a increases"),
        ("a", lambda X: X["a"] ** 2, "falls and then rises"),
        ("a", lambda X: -X["a"].abs(), "rises and then falls"),
        ("a", lambda X: np.sin(7 * X["a"]), "goes up and down"),
        ("a", lambda X: X["a"] * X["b"], "no one direction"),
        ("a", lambda X: X["b"], "hardly moves"),
        ("plan", lambda X: X["plan"] == "monthly", "highest for 'monthly' (1)"),
        ("day", lambda X: X["day"].dt.day_of_week == 5, "the weekday of day is Saturday"),
        ("day", lambda X: X["day"].astype("int64") / 1e12, "rises as day increases"),
        ("holes", lambda X: X["holes"].isna(), "higher where holes is missing: 1 against 0"),
        ("rare", lambda X: X["rare"] > 0, "rises as rare increases"),
    ],
)
def test_the_sentence_gives_the_direction(X, column, function, words):
    model = Formula(function).fit(X, None)
    effect = column_effects(model, X, model.predict(X), columns=[column])[column]
    assert words in effect.sentence
    values = [point.value for point in effect.points]
    assert values == sorted(set(values))
    missing = effect.missing.share if effect.missing else 0
    assert sum(point.share for point in effect.points) + missing == pytest.approx(1)


def test_predictions_are_partial_dependence_and_observations_are_weighted(X):
    X, weights = X[["a", "plan"]], np.linspace(0.1, 2, 400)
    y = np.where(X["a"] + (X["plan"] == "life") > 1, "leaves", "stays")
    model = make_pipeline(ScaledEncoder(), LogisticRegression()).fit(X, y)
    effects = column_effects(model, X, y, sample_weight=weights, n_rows=400)
    points = effects["a"].points
    grid = {"a": [point.value for point in points]}
    stays = partial_dependence(model, X, ["a"], custom_values=grid, sample_weight=weights)
    assert effects["a"].target_class == "leaves"
    assert [point.prediction for point in points] == pytest.approx(1 - stays["average"][0])
    life, rows = effects["plan"].points[0], X["plan"] == "life"
    assert life.observed == pytest.approx(np.average(y[rows] == "leaves", weights=weights[rows]))
    sampled = column_effects(model, X, y, sample_weight=weights)["a"].points
    assert [point.prediction for point in sampled] == pytest.approx(
        1 - stays["average"][0], abs=0.04
    )
    with pytest.raises(InputError, match="not a class"):
        column_effects(model, X, y, target_class="left")


def test_of_several_classes_the_one_that_moves_most_is_shown(X):
    y = np.where(X["a"] > 0.3, "high", np.where(X["b"] > 0, "up", "down"))
    X = X[["a", "b"]].to_numpy()
    effect = column_effects(LogisticRegression().fit(X, y), X, y)[0]
    assert "prediction rises" in effect.sentence
    assert effect.target_class == "high"


def test_an_effect_against_the_observed_trend_names_the_column_behind_it(X):
    X = X.assign(total=X["a"] + 1.3 * X["b"])[["a", "total"]]
    model = Formula(lambda X: X["total"] - 5 * X["a"]).fit(X, None)
    effects = column_effects(model, X, model.predict(X))
    assert [effect.reversed_by for effect in effects.values()] == [None, "a"]
    assert (
        "runs the other way, mainly through a, which goes with total" in effects["total"].sentence
    )


def test_a_curve_that_rises_on_average_is_said_to_rise(X):
    model = Formula(lambda X: X["a"] * (X["b"] + 0.25)).fit(X, None)
    sentence = column_effects(model, X, model.predict(X), columns=["a"])["a"].sentence
    assert "rises as a increases" in sentence
    assert "That is the average" in sentence


def test_a_rare_category_is_pooled_and_does_not_set_the_sentence(X):
    X = X.assign(plan=X["plan"].mask(X.index < 12, "odd"))
    model = Formula(lambda X: 9 * (X["plan"] == "odd") + (X["plan"] == "life")).fit(X, None)
    effect = column_effects(model, X, model.predict(X), columns=["plan"])["plan"]
    assert "highest for 'life'" in effect.sentence
    assert [point.value for point in effect.points] == [
        "(other values)",
        "life",
        "monthly",
        "yearly",
    ]


def test_a_rare_number_joins_its_neighbour():
    X = pd.DataFrame({"grade": np.repeat([1, 2, 3, 4], [10, 300, 300, 300])})
    y = X["grade"].mask(X.index < 3, 100)
    points = column_effects(Formula(lambda X: X["grade"]).fit(X, y), X, y)["grade"].points
    assert [point.value for point in points] == [2, 3, 4]
    assert np.all(np.diff([point.prediction for point in points]) > 0)


@pytest.mark.parametrize("n_parts", [2, 5])
def test_a_total_moves_with_its_parts(n_parts):
    rng = np.random.default_rng(0)
    parts = pd.DataFrame(rng.gamma(4, 10, (2_000, n_parts))).add_prefix("floor")
    X = parts.assign(area=parts.sum(axis=1), age=rng.uniform(0, 50, 2_000))
    model = Formula(lambda X: X[parts.columns].sum(axis=1) - X["age"]).fit(X, None)
    effects = column_effects(model, X, model.predict(X), columns=["area", "age"])
    assert sorted(effects["area"].linked) == list(parts)
    assert effects["age"].linked == []
    first, *_, last = effects["area"].points
    assert last.prediction - first.prediction == pytest.approx(last.value - first.value, rel=0.15)


def test_the_sentence_begins_with_what_was_observed(X):
    y = X["plan"].map({"life": 70, "monthly": 50, "yearly": 30})
    model = Formula(lambda X: (X["plan"] == "life") * 2 + (X["plan"] == "monthly")).fit(X, y)
    sentence = column_effects(model, X, y, columns=["plan"])["plan"].sentence
    assert re.findall(r"\d+", sentence) == ["70", "30", "2", "0"]


@pytest.mark.parametrize("value", [np.nan, 1.0])
def test_a_column_that_never_varies_has_a_level_effect(X, value):
    X = X[["a", "b"]].assign(same=value)
    effect = column_effects(Formula(lambda X: X["a"]).fit(X, None), X, X["a"])["same"]
    (point,) = effect.points or [effect.missing]
    assert (point.share, effect.linked) == (1, [])
