"""Small tables and random expressions for the tests of rule lists."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from antsift import MeparClassifier
from antsift.rules.expressions import (
    AND,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    OR,
    Condition,
    Junction,
    negate,
)

STRATEGIES = ["covering", "published"]

DAYS = pd.to_datetime(["2024-01-01", "2024-01-01 08:30", "2024-01-02"], format="ISO8601")
# Every kind of column, with names and values that would break careless quoting.
VALUES = {
    'dose "mg"': [-1.5, 0.1 + 0.2, 2.0, 1e22],
    "it's; --": ["O'Hara", 'say "and"', "", "İzmir\n"],
    "select": [True, False],
    "seen on": list(DAYS),
}
_DTYPES = ("float64", "str", "boolean", "datetime64[us]")


def quick(**settings):
    """A classifier whose searches are short."""
    return MeparClassifier(
        **{"population_size": 20, "n_generations": 10, "random_state": 0} | settings
    )


def every_row():
    """Every combination of the values, a missing value, and a value that no rule names."""
    unseen = ([0.3], ["unseen"], [], [DAYS[0] + pd.Timedelta(seconds=1)])
    choices = [[*known, *new, None] for known, new in zip(VALUES.values(), unseen, strict=True)]
    rows = pd.MultiIndex.from_product(choices, names=list(VALUES)).to_frame(index=False)
    return rows.astype(dict(zip(VALUES, _DTYPES, strict=True)))


def awkward(rows, n_classes, seed):
    """A table of `VALUES` and missing values, whose class follows from its cells, with noise."""
    rng = np.random.default_rng(seed)
    X, signal = {}, np.zeros(rows)
    for (name, values), dtype in zip(VALUES.items(), _DTYPES, strict=True):
        codes = rng.integers(len(values) + 1, size=rows)
        X[name] = pd.Series([[*values, None][code] for code in codes], dtype=dtype)
        signal += rng.normal(size=len(values) + 1)[codes]
    ranks = (signal + 0.1 * rng.normal(size=rows)).argsort().argsort()
    labels = np.array(["it's", 'b "c"', "else", "ü"])
    return pd.DataFrame(X), labels[ranks * n_classes // rows]


def planted(rows=400, seed=0):
    """Three classes that a list of three conditions gives exactly, and two columns of noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=rows),
            "age": rng.integers(20, 80, rows),
            "ward": rng.choice(["east", "north", "west"], rows),
            "smoker": rng.choice(["no", "yes"], rows),
            "shift": rng.choice(["day", "night"], rows),
        }
    )
    high = (X["age"] >= 50) & (X["smoker"] == "yes")
    return X, pd.Series(
        np.select([X["ward"] == "east", high], ["moved", "high"], "low"), name="risk"
    )


def risky(rows, seed):
    """Customers of whom 6% leave, under a third in any segment; and each one's true risk."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "plan": rng.choice(["monthly", "yearly", "lifetime"], rows),
            "months": rng.integers(1, 61, rows),
            "calls": rng.poisson(2, rows),
            "noise": rng.normal(size=rows),
        }
    )
    new = (X["plan"] == "monthly") & (X["months"] <= 18)
    risk = np.select([new, X["calls"] >= 4], [0.3, 0.13], 0.02)
    return X, pd.Series(np.where(rng.random(rows) < risk, "yes", "no"), name="left"), risk


_QUANTITIES = {0: VALUES['dose "mg"'], 3: [day.value / 1000 for day in DAYS]}
_CONDITIONS = [
    *(
        Condition(column, operator, value)
        for column, values in _QUANTITIES.items()
        for value in values
        for operator in (AT_MOST, AT_LEAST)
    ),
    *(Condition(1, EQUALS, value) for value in VALUES["it's; --"]),
    *(Condition(2, EQUALS, value) for value in VALUES["select"]),
    *(Condition(column, MISSING) for column in range(len(VALUES))),
]


def _joined(parts):
    several = st.lists(parts, min_size=2, max_size=4).map(tuple)
    return st.builds(Junction, st.sampled_from([AND, OR]), several) | parts.map(negate)


expressions = st.recursive(
    st.sampled_from([*_CONDITIONS, *map(negate, _CONDITIONS)]), _joined, max_leaves=10
)
