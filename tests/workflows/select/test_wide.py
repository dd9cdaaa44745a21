"""More columns than rows."""

import numpy as np
import pytest

from antsift import AntColonySelector, AntSiftClassifier, AntSiftRegressor


@pytest.mark.parametrize("kind", [AntSiftClassifier, AntSiftRegressor])
def test_columns_chosen_from_noise_give_no_confidence(kind):
    rng = np.random.default_rng(0)
    X, new, y = rng.normal(size=(100, 1000)), rng.normal(size=(300, 1000)), np.arange(100) % 2
    model = kind(model="linear", random_state=0).fit(X, y)
    guessed = model.predict(new) if kind is AntSiftRegressor else model.predict_proba(new)[:, 1]
    # The skill on fresh rows, whose classes are even odds.
    assert -4 * np.mean((guessed - 0.5) ** 2) > -0.1


@pytest.mark.slow
def test_a_few_clear_columns_stay_few():
    X = np.random.default_rng(0).normal(size=(80, 1000))
    support = AntColonySelector(random_state=0).fit(X, X[:, 0] + X[:, 1]).support_
    assert support[:2].all() and support.sum() < 10
