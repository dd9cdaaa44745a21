"""Tables whose columns' worth is known, and plain ways to measure it on fresh rows."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

from antsift.learning.dataset import Dataset
from antsift.models.learner import Learner
from antsift.targets import Quantity

LEVELS = {"a": -1.5, "b": -0.3, "c": 0.3, "d": 1.5}


def _normal(rng, rows):
    return pd.DataFrame(rng.normal(size=(rows, 5))).add_prefix("x")


def _overlapping(rng, rows):
    X, common = _normal(rng, rows), rng.normal(size=rows)
    return X.assign(**{name: common + 0.4 * X[name] for name in ("x0", "x1", "x2")})


def _with_category(rng, rows):
    return _normal(rng, rows).assign(x0=rng.choice(list(LEVELS), rows))


def _grouped(rng, rows):
    person = np.arange(rows) // 5
    return _normal(rng, rows).assign(x0=rng.normal(size=rows)[person], person=person)


# How to draw the columns, and the target's mean given them.
KINDS = {
    "interaction": (_normal, lambda X: X["x0"] + X["x1"] * X["x2"]),
    "overlap": (_overlapping, lambda X: (X["x0"] + X["x1"] + X["x2"]) / 2 + X["x3"] / 2),
    "categories": (_with_category, lambda X: X["x0"].map(LEVELS) + 0.7 * X["x1"] + X["x2"].abs()),
    "groups": (_grouped, lambda X: X["x0"] + 0.7 * X["x1"] + 0.4 * X["x2"]),
}


def draw(kind, rng, rows):
    columns, mean = KINDS[kind]
    X, noise = columns(rng, rows), rng.normal(0, 0.6, rows)
    if "person" in X:
        noise += rng.normal(0, 0.5, rows)[X["person"]]
    return X.assign(y=mean(X) + noise)


def exact_shares(predict, X, y, donors):
    """Shapley values of R², over every subset of the columns, the others taken from `donors`.

    The product of two donors' errors is, on average, the squared error of the mean over all.
    """
    names = list(X.columns)

    def error(known):
        one, other = (y - predict(each.assign(**X[list(known)])) for each in donors)
        return np.mean(one * other) / np.var(y)

    subsets = (s for size in range(len(names) + 1) for s in combinations(names, size))
    errors = {frozenset(known): error(known) for known in subsets}
    return {
        name: sum(
            (errors[known] - errors[known | {name}]) / comb(len(names) - 1, len(known))
            for known in errors
            if name not in known
        )
        / len(names)
        for name in names
    }


def shuffled(X, rng):
    return [X.iloc[rng.permutation(len(X))].set_axis(X.index) for _ in range(2)]


def refitted_losses(table, fresh, names, formulas=()):
    """The R² on `fresh` that the delivered kind of model loses, refitted without each column."""

    def score(columns):
        model = Learner().fit(Dataset(table[columns], Quantity.of(table["y"]), formulas=formulas))
        return r2_score(fresh["y"], model.predict_typed(fresh).values)

    whole = score(names)
    return {name: whole - score([other for other in names if other != name]) for name in names}
