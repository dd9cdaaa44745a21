"""Nearly collinear columns with little noise, whose fine differences tell the target."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.metrics import root_mean_squared_error as rmse

from antsift import AntColonySelector
from antsift.learning.dataset import Dataset
from antsift.models.effort import SCORING
from antsift.models.learner import Learner
from antsift.targets import Classes, Quantity


def spectra(rows, seed):
    """Eight overlapping bands on a large, skewed offset; the target is one band's amount."""
    rng, channels = np.random.default_rng(seed), np.linspace(0, 1, 60)
    bands = np.exp(-(((channels - np.linspace(0.2, 0.8, 8)[:, None]) / 0.22) ** 2))
    amounts = rng.normal(1, 0.2, (rows, 8))
    X = amounts @ bands + 4 * rng.lognormal(0, 0.4, (rows, 1)) + rng.normal(0, 1e-4, (rows, 60))
    return pd.DataFrame(X).add_prefix("channel "), 5 * amounts[:, 3] + rng.normal(0, 0.1, rows)


KNOWN, NEW = spectra(200, 0), spectra(100, 1)


def ridge_error(columns=slice(None)):
    ridge = RidgeCV(np.logspace(-9, 2, 12)).fit(KNOWN[0].iloc[:, columns], KNOWN[1])
    return rmse(NEW[1], ridge.predict(NEW[0].iloc[:, columns]))


@pytest.fixture(scope="module")
def model():
    return Learner(effort=SCORING).fit(Dataset(KNOWN[0], Quantity(KNOWN[1])))


def test_the_model_is_as_good_as_ridge(model):
    assert rmse(NEW[1], model.predict_typed(NEW[0]).values) < 1.15 * ridge_error() < 0.2


def test_classes_are_told_apart():
    classes = Classes((KNOWN[1] > 5).astype(int), labels=["low", "high"])
    model = Learner("linear", effort=SCORING).fit(Dataset(KNOWN[0], classes))
    assert np.mean(model.predict_typed(NEW[0]).values == (NEW[1] > 5)) > 0.88


@pytest.mark.parametrize("cell", [9999.0, np.nan])
def test_a_wild_or_missing_cell_gives_no_wild_prediction(model, cell):
    X = NEW[0][:60].mask(np.eye(60, dtype=bool), cell)
    assert np.abs(model.predict_typed(X).values - NEW[1][:60]).max() < np.ptp(KNOWN[1])


def test_the_search_keeps_the_channels_that_ridge_needs():
    selector = AntColonySelector(random_state=0).fit(*KNOWN)
    assert ridge_error(selector.get_support()) < 1.3 * ridge_error()
