"""More columns than rows."""

import numpy as np
import pandas as pd
import pytest

from antsift import AntColonySelector, AntSiftClassifier, AntSiftRegressor
from antsift.selection._count import longest_if_unsettled


@pytest.mark.parametrize("kind", [AntSiftClassifier, AntSiftRegressor])
def test_columns_chosen_from_noise_give_no_confidence(kind):
    rng = np.random.default_rng(0)
    X, new, y = rng.normal(size=(100, 1000)), rng.normal(size=(300, 1000)), np.arange(100) % 2
    model = kind(model="linear", random_state=0).fit(X, y)
    guessed = model.predict(new) if kind is AntSiftRegressor else model.predict_proba(new)[:, 1]
    # The skill on fresh rows, whose classes are even odds.
    assert -4 * np.mean((guessed - 0.5) ** 2) > -0.1


@pytest.mark.parametrize(
    ("agree", "losses", "kept"),
    [
        (False, [0.5, 0.4, 0.45], 40),
        (True, [0.5, 0.4, 0.45], 10),
        (False, [0.5, 0.4, 0.7], 10),
        (False, [1.0, 0.95, 0.95], 10),
    ],
)
def test_the_longest_list_is_kept_if_runs_disagree_and_it_does_as_well(agree, losses, kept):
    routes = [np.roll(np.arange(50), 10 * run * (not agree)) for run in range(5)]
    table = pd.DataFrame({"n_features": [2, 10, 40], "loss": losses, "criterion": losses})
    assert table["n_features"][longest_if_unsettled(table, routes)["criterion"].argmin()] == kept


@pytest.mark.slow
def test_a_few_clear_columns_stay_few():
    X = np.random.default_rng(0).normal(size=(80, 1000))
    support = AntColonySelector(random_state=0).fit(X, X[:, 0] + X[:, 1]).support_
    assert support[:2].all() and support.sum() < 10
