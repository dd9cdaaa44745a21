import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from antsift.tables.leaks import find_giveaways, repeats_are_chance, row_patterns


def test_every_way_of_giving_a_class_away_is_found():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 600)
    X = pd.DataFrame(
        {
            "recoded": np.array(["p", "q", "r", "s"])[2 * y + rng.integers(0, 2, 600)],
            "threshold": y + rng.random(600),
            "gaps": np.where(y, np.nan, rng.random(600)),
            "nearly": np.where(np.arange(600) % 100 == 0, 1 - y, y),
            "strong": y + rng.normal(0, 0.4, 600),
            "noise": rng.random(600),
        }
    )
    assert list(find_giveaways(X, y, "classification", rng)) == list(X)[:4]


def test_a_rare_class_is_not_given_away_by_noise():
    rng = np.random.default_rng(0)
    y = (np.arange(1000) < 10).astype(int)
    X = pd.DataFrame({"noise": rng.random(1000), "copy": y})
    assert list(find_giveaways(X, y, "classification", rng)) == ["copy"]


def test_a_quantity_is_given_away_by_its_logarithm():
    rng = np.random.default_rng(0)
    y = rng.lognormal(size=300)
    X = pd.DataFrame({"log": np.log(y), "related": np.log(y) + rng.normal(0, 0.4, 300)})
    assert list(find_giveaways(X, y, "regression", rng)) == ["log"]


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_good_predictors_are_not_suspected(load):
    X, y = load(return_X_y=True, as_frame=True)
    assert find_giveaways(X, y.to_numpy(), "classification", np.random.default_rng(0)) == {}


def test_patterns_match_the_plain_comparison_of_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": rng.choice([0.0, -0.0, 1, np.nan], 200), "b": rng.choice(["x", "y", None], 200)}
    )
    expected = X.groupby(["a", "b"], dropna=False, sort=False).ngroup()
    assert row_patterns(X).tolist() == expected.tolist()


def test_copies_are_told_from_repeats_that_must_happen():
    rng = np.random.default_rng(0)
    few = pd.DataFrame(rng.integers(0, 2, (300, 3)))
    copied = pd.concat([pd.DataFrame(rng.integers(0, 2, (100, 10)))] * 3)
    assert repeats_are_chance(few, row_patterns(few), rng)
    assert not repeats_are_chance(copied, row_patterns(copied), rng)


def test_being_blank_gives_away_one_class_or_one_end_of_a_quantity():
    rng = np.random.default_rng(0)
    y, values = rng.integers(0, 3, 600), rng.random(600)
    X = pd.DataFrame(
        {
            "blank": np.where(y == 2, np.nan, values),
            "filled": np.where(y == 2, "x", None),
            "leaning": np.where(rng.random(600) < 0.2 + 0.3 * y, np.nan, values),
        }
    )
    for target, task in ((y, "classification"), ((y == 2) * (1 + values[::-1]), "regression")):
        found = find_giveaways(X, target, task, rng)
        assert list(found) == ["blank", "filled"]
        assert "whether it is blank" in found["blank"]
