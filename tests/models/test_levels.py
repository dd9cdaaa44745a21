"""Categories with many levels are learnt, and never from the targets of the rows they predict."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from antsift import AntColonySelector, AntSiftRegressor
from antsift.learning.dataset import Dataset
from antsift.learning.levels import learn_effects
from antsift.models import blend
from antsift.models.effort import SCORING, SKETCH
from antsift.models.learner import Learner
from antsift.models.training import Training
from antsift.storage.records import record_bytes
from antsift.targets import Classes, Counts, Grades, Quantity, Survival


def shops(n_shops, rows_each, seed=0):
    """Each shop has a level of its own, which is a third of the variance."""
    rng = np.random.default_rng(seed)
    shop = rng.permutation(np.repeat(np.arange(n_shops), rows_each))
    X = pd.DataFrame(rng.normal(size=(len(shop), 3)), columns=["price", "b", "c"])
    y = 1.4 * X["price"] + rng.normal(size=n_shops)[shop] + rng.normal(0, 0.45, len(shop))
    return X.assign(shop=[f"shop {each}" for each in shop]), y.to_numpy()


def held_out_r2(X, y, name="auto"):
    cut = len(X) * 4 // 5
    model = Learner(name, effort=SCORING).fit(Dataset(X[:cut], Quantity(y[:cut])))
    return r2_score(y[cut:], model.predict_typed(X[cut:]).values)


@pytest.mark.parametrize("name", ["auto", "linear", "boosting"])
def test_many_small_levels_are_learnt(name):
    assert held_out_r2(*shops(600, 5), name) > 0.86


def test_large_levels_keep_their_interactions():
    X, y = shops(100, 40)
    slopes = np.random.default_rng(1).normal(size=100)[X["shop"].factorize()[0]]
    assert held_out_r2(X, y + slopes * X["b"].to_numpy()) > 0.85


def other_kinds(y):
    rng = np.random.default_rng(1)
    rates, exposures = np.exp(y / 2), rng.uniform(2, 6, len(y))
    grades = pd.qcut(y, 4, labels=False)
    return {
        "classes": Classes(grades, labels=list("abcd")),
        "grades": Grades(grades, labels=list("abcd")),
        "counts": Counts(rng.poisson(rates * exposures).astype(float), exposures=exposures),
        "survival": Survival.of_records(
            np.rec.fromarrays([rng.random(len(y)) < 0.8, rng.exponential(1 / rates**2)])
        ),
    }


@pytest.mark.parametrize("kind", ["classes", "grades", "counts", "survival"])
def test_every_kind_of_target_learns_the_levels(kind):
    X, y = shops(300, 8)
    model = Learner("linear", effort=SKETCH).fit(Dataset(X, other_kinds(y)[kind]))
    last_output = model.outputs(model.encode(X.assign(price=0.0, b=0.0, c=0.0)))[:, -1]
    level = (y - 1.4 * X["price"]).groupby(X["shop"]).transform("mean")
    assert level.corr(pd.Series(last_output), method="spearman") > 0.75


@pytest.mark.parametrize("feedback", ["linear", "trees"])
def test_the_search_tells_real_levels_from_noise(feedback):
    X, y = shops(600, 5)
    X["till"] = np.random.default_rng(1).permutation(X["shop"])
    selector = AntColonySelector(feedback=feedback, random_state=0).fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["price", "shop"]


@pytest.mark.slow
def test_whole_numbers_may_be_many_levels():
    X, y = shops(600, 5)
    X["shop"] = X["shop"].str.removeprefix("shop ").astype(int)
    fitted = AntSiftRegressor(random_state=0).fit(X[:2400], y[:2400])
    assert fitted.score(X[2400:], y[2400:]) > 0.86


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_levels_of_pure_noise_earn_no_held_out_skill(n_classes):
    X, rng = shops(500, 4)[0], np.random.default_rng(1)
    target = Quantity(rng.normal(size=len(X)))
    if n_classes:
        target = Classes(rng.integers(n_classes, size=len(X)), labels=list(range(n_classes)))
    training = Training.of(Dataset(X, target), 0, SCORING, effects=True)
    members = blend.fit_members(training, blend.CANDIDATES)
    validated = training.validation[0]
    baseline = ((validated.matrix - validated.matrix.mean(axis=0)) ** 2).sum()

    assert training.coding.effects
    for fit in members.values():
        assert ((validated.matrix - fit.out_of_fold) ** 2).sum() > 0.99 * baseline


@pytest.mark.parametrize("related", ["not", "groups", "times"])
def test_no_effect_depends_on_the_targets_of_its_own_fold(related):
    X, y = shops(200, 5)
    relation = {} if related == "not" else {related: np.arange(len(X)) // 4}
    data = Dataset(X, Quantity(y), **relation)
    folds = data.folds(5, 0)
    train, test = folds[2]
    changed = y.copy()
    unseen = np.setdiff1d(np.arange(len(y)), train)
    changed[unseen] = 50 * np.random.default_rng(1).lognormal(size=len(unseen))

    before = learn_effects(data, folds, 0)[3][1][test, 0]
    after = learn_effects(replace(data, target=Quantity(changed)), folds, 0)[3][1][test, 0]
    assert before.std() > 0.3
    np.testing.assert_allclose(after / after.std(), before / before.std(), atol=1e-6)


def test_effects_are_those_of_a_mixed_model():
    X, y = shops(300, 6)
    effects = learn_effects(Dataset(X, Quantity(y)), [], 0)[3][0]
    indicators = pd.get_dummies(X["shop"])[effects.levels].to_numpy(float)
    design = np.column_stack([indicators, X.iloc[:, :3], np.ones(len(X))])
    penalty = np.diag(np.r_[np.full(300, 0.45**2), np.zeros(4)])
    expected = np.linalg.solve(design.T @ design + penalty, design.T @ y)[:300]
    np.testing.assert_allclose(effects.weights[:-1, 0] * y.std(), expected, atol=0.06)


def test_a_level_of_one_row_or_one_group_is_not_stored():
    X, y = shops(200, 4)
    X.loc[0, "shop"], X.loc[2:3, "shop"] = "zqlone", "zqgroup"
    data = Dataset(X, Quantity(y), groups=np.arange(len(X)) // 2)
    model = Learner("linear", effort=SKETCH).fit(data)
    rows = X.iloc[[0, 0, 0]].assign(shop=["zqlone", "zqgroup", "never seen"])

    assert len(model.coding.effects[3].levels) > 190
    assert b"zq" not in record_bytes(model)
    assert np.ptp(model.predict_typed(rows).values) == 0
