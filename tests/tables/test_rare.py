from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from antsift.inspection import column_effects
from antsift.learning.dataset import Dataset
from antsift.learning.inputs import Inputs
from antsift.learning.rare import coarsened, rare_cells
from antsift.models.learner import Learner
from antsift.tables.profile import moved_columns
from antsift.targets import Quantity


@pytest.mark.parametrize("n_groups", [6, 40, 300])
def test_rare_cells_are_those_that_plain_counting_finds(n_groups):
    rng = np.random.default_rng(0)
    groups = np.arange(300) % n_groups
    column = pd.Series(rng.zipf(1.5, n_groups)[groups]).mask(rng.random(300) < 0.01)

    def is_rare(value):
        own = (column == value).to_numpy()
        return own.sum() < 5 or len(set(groups[own])) < min(5, n_groups / 8)

    assert rare_cells(column, groups).tolist() == [pd.notna(v) and is_rare(v) for v in column]


def shops(rare_rows, seed=0):
    """Small shops, each of one row, sell 5 more. Sales of an unknown shop are 5 less."""
    rng = np.random.default_rng(seed)
    small = [f"small {seed} {number}" for number in range(rare_rows)]
    X = pd.DataFrame({"shop": [*small, *[None] * 30, *rng.choice(["a", "b"], 170 - rare_rows)]})
    y = 5.0 * X["shop"].isin(small) - 5 * X["shop"].isna() + rng.normal(0, 0.1, 200)
    return Dataset(X, Quantity.of(y.rename("sales")))


def test_a_model_learns_rare_categories_as_one_and_apart_from_missing_values():
    model = Learner("linear").fit(shops(40))
    new = pd.DataFrame({"shop": ["small 0 1", "never seen", "a", None]})
    assert model.predict_typed(new).values == pytest.approx([5, 5, 0, -5], abs=0.3)


@pytest.mark.parametrize(("rare_rows", "is_marked"), [(2, True), (40, False)])
def test_an_unknown_category_is_unfamiliar_only_where_few_were_rare(rare_rows, is_marked):
    inputs, new = Inputs.of(shops(rare_rows), ["shop"]), shops(rare_rows, seed=1).X
    assert inputs.columns[0]["categories"] == ["a", "b"]
    assert bool(inputs.unfamiliar(new, None)) == is_marked
    assert not moved_columns(inputs.columns, new)
    assert moved_columns(inputs.columns, shops(150, seed=1).X)


def test_a_series_keeps_its_rare_values():
    inputs = Inputs.of(replace(shops(2), series="shop"), ["shop"])
    assert len(inputs.columns[0]["categories"]) == 4


def test_no_point_of_an_effect_is_of_under_five_rows():
    X = pd.DataFrame({"children": [0] * 40 + [1] * 40 + [2] * 18 + [11, 14], "twin": 0})
    X.loc[:2, "twin"] = 1
    y = X.sum(axis=1) * 1.5
    effects = column_effects(LinearRegression().fit(X, y), X, y)
    assert [point.value for point in effects["children"].points] == [0, 1, 2]
    assert [point.share for point in effects["twin"].points] == [1]
    assert "hardly" not in effects["twin"].sentence


@pytest.mark.parametrize("offset", [0, 1e6])
def test_coarsened_values_are_close_but_no_ones_own(offset):
    values = offset + np.random.default_rng(0).lognormal(size=500)
    gaps = np.abs(coarsened(values) - values)
    assert gaps.min() > 0 and gaps.max() < np.ptp(values) / 50


def test_a_small_experiment_keeps_its_treatments():
    X = pd.DataFrame({"variety": [*"abcdefgh"] * 4})
    y = pd.Series(np.arange(32) % 8 + np.random.default_rng(0).normal(0, 0.1, 32), name="yield")
    model = Learner("linear").fit(Dataset(X, Quantity.of(y)))
    assert model.predict_typed(X[:8]).values == pytest.approx(np.arange(8), abs=0.7)
