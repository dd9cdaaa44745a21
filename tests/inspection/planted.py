"""Tables whose related columns come first. Each kind gives X, y, how many, and fit options."""

import numpy as np
import pandas as pd


def _normal(rng, rows=400, columns=20):
    return rng.normal(size=(rows, columns))


def noise(rng):
    return _normal(rng), rng.integers(3, size=400), 0, {}


def awkward_noise(rng):
    """Rare flags, heavy tails, many categories and missing values, against a rare class."""
    X = pd.DataFrame(np.hstack([rng.random((400, 12)) < 0.02, rng.standard_cauchy((400, 4))]))
    X = X.mask(rng.random(X.shape) < 0.03)
    for levels in (3, 10, 40, 150):
        X[f"text {levels}"] = (rng.zipf(1.3, 400) % levels).astype(str)
    return X, rng.random(400) < 0.06, 0, {}


def correlated_noise(rng):
    X = _normal(rng)
    X[:, 2:] += 2 * rng.normal(size=(400, 1))
    return X, 2 * X[:, 0] + X[:, 1] ** 2 + rng.normal(size=400), 2, {}


def wide(rng):
    X = _normal(rng, 60, 1_000)
    y = np.arange(60) % 2
    X[:, :5] += 1.5 * y[:, None]
    return X, y, 5, {}


def exclusive_or(rng):
    X = _normal(rng)
    return X, (X[:, 0] * X[:, 1] > 0) ^ (rng.random(400) < 0.1), 2, {}


def parity_of_three(rng):
    X = pd.DataFrame(rng.choice(["no", "yes"], (400, 20)))
    return X, ((X.iloc[:, :3] == "yes").sum(axis=1) % 2 == 1) ^ (rng.random(400) < 0.1), 3, {}


def difference(rng):
    X = _normal(rng)
    X[:, :2] = X[:, [0]] + 0.05 * rng.normal(size=(400, 2))
    return X, X[:, 0] > X[:, 1], 2, {}


def many_categories(rng):
    X = pd.DataFrame(rng.integers(80, size=(400, 10)))
    return X.astype(str), rng.normal(size=80)[X[0]] + rng.normal(size=400), 1, {}


def groups(rng):
    """Forty people with ten rows each. Only the first column, which varies by row, matters."""
    people = np.arange(400) // 10
    X = pd.DataFrame(_normal(rng, 40)[people] + 0.3 * _normal(rng))
    X[0], X["town"] = rng.normal(size=400), rng.choice(list("abcdef"), 40)[people]
    return X, rng.normal(size=40)[people] + 0.5 * X[0], 1, {"groups": people}


def random_walks(rng):
    X = _normal(rng).cumsum(axis=0)
    X[:, -1] = np.arange(400)
    y = rng.normal(size=400).cumsum() + X[:, 0] + rng.normal(size=400)
    return X, y, 1, {"times": np.arange(400)}


def drifting_classes(rng):
    X = _normal(rng).cumsum(axis=0)
    X[:, 0] = rng.normal(size=400)
    level = rng.normal(size=400).cumsum() + 4 * X[:, 0]
    return X, level > np.median(level), 1, {"times": np.arange(400)}


def uneven_weights(rng):
    X = _normal(rng)
    return X, X[:, 0] + rng.normal(size=400), 1, {"sample_weight": rng.lognormal(0, 1, 400)}


KINDS = {
    make.__name__: make
    for make in (
        noise,
        awkward_noise,
        correlated_noise,
        wide,
        exclusive_or,
        parity_of_three,
        difference,
        many_categories,
        groups,
        random_walks,
        drifting_classes,
        uneven_weights,
    )
}
