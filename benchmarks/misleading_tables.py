"""Invented tables that would mislead, and some that only look as if they might.

Each function takes a generator and returns the table, with the target `y`, and fresh rows of the
kind that the table's user would go on to predict: new groups, later times or new cases.
"""

import numpy as np
import pandas as pd

Tables = tuple[pd.DataFrame, pd.DataFrame]

ROWS = 300
FRESH_ROWS = 3_000
LATER_ROWS = 60
_VISITS = 5


def _frame(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values.round(3)).add_prefix("x")


def _classes(amount: np.ndarray) -> np.ndarray:
    return np.where(amount > 0, "yes", "no")


def _cut(frame: pd.DataFrame, rng: np.random.Generator | None = None) -> Tables:
    table = frame[:ROWS] if rng is None else frame.iloc[rng.permutation(ROWS)]
    return table.reset_index(drop=True), frame[ROWS:]


def _people() -> tuple[np.ndarray, int]:
    person = np.arange(ROWS + FRESH_ROWS) // _VISITS
    return person, person.max() + 1


def named_people(rng: np.random.Generator) -> Tables:
    """Each person's visits are alike, and share a class that nothing else predicts."""
    person, count = _people()
    X = _frame(rng.normal(size=(count, 6))[person] + rng.normal(0, 0.2, (len(person), 6)))
    return _cut(
        X.assign(name=[f"P{n}" for n in person], y=_classes(rng.normal(size=count)[person])), rng
    )


def numbered_shops(rng: np.random.Generator) -> Tables:
    """A shop's number and size mark a level of its own, on top of a real effect of `x0`."""
    shop, count = _people()
    X = _frame(rng.normal(size=(len(shop), 4)))
    y = X["x0"] + 1.5 * rng.normal(size=count)[shop] + rng.normal(0, 0.3, len(shop))
    size = rng.normal(size=count)[shop] + rng.normal(0, 0.05, len(shop))
    return _cut(X.assign(shop=rng.permutation(count)[shop] + 100, size=size.round(3), y=y), rng)


def unnamed_people(rng: np.random.Generator) -> Tables:
    """No column names the person, but sex, age, height and schooling together do."""
    person, count = _people()
    traits = {
        "sex": rng.choice(["f", "m"], count),
        "age": rng.integers(30, 50, count),
        "height": rng.normal(170, 6, count).round(),
        "schooling": rng.integers(9, 18, count),
    }
    X = _frame(rng.normal(size=(len(person), 3))).assign(
        **pd.DataFrame(traits).iloc[person].reset_index(drop=True)
    )
    return _cut(X.assign(y=_classes(0.5 * X["x0"] + rng.normal(size=count)[person])), rng)


def _days(rows: int) -> pd.DatetimeIndex:
    return pd.date_range("2023-01-01", periods=rows)


def dated_random_walk(rng: np.random.Generator) -> Tables:
    """Only the date tells anything of the target."""
    rows = ROWS + LATER_ROWS
    X = _frame(rng.normal(size=(rows, 4)))
    return _cut(X.assign(date=_days(rows), y=rng.normal(size=rows).cumsum()))


def dated_trend(rng: np.random.Generator) -> Tables:
    """A real effect of `x0` rides on a trend, and the file is not in date order."""
    rows = ROWS + LATER_ROWS
    X = _frame(rng.normal(size=(rows, 4)))
    y = X["x0"] + rng.normal(0.02, 0.12, rows).cumsum() + rng.normal(0, 0.3, rows)
    return _cut(X.assign(date=_days(rows), y=y), rng)


def undated_drift(rng: np.random.Generator) -> Tables:
    """The columns and the class all wander, each on its own, and there is no date."""
    rows = ROWS + LATER_ROWS
    slow = np.convolve(rng.normal(size=rows + 19), np.ones(20), "valid")
    return _cut(_frame(rng.normal(size=(rows, 5)).cumsum(axis=0)).assign(y=_classes(slow)))


def changing_effect(rng: np.random.Generator) -> Tables:
    """What decides the class turns slowly from `x0` to `x1`, and there is no date."""
    rows = ROWS + LATER_ROWS
    X, angle = _frame(rng.normal(size=(rows, 4))), np.linspace(0, 2.4, rows)
    return _cut(X.assign(y=_classes(np.cos(angle) * X["x0"] + np.sin(angle) * X["x1"])))


def near_copied_noise(rng: np.random.Generator) -> Tables:
    """Every case is there twice, with slight differences, and nothing predicts its class."""
    return _near_copied(rng, np.arange(ROWS) // 2, signal=0.0)


def near_copied_signal(rng: np.random.Generator) -> Tables:
    """Cases are there a varying number of times, and `x0` predicts their class in part."""
    return _near_copied(rng, rng.integers(0, ROWS // 3, ROWS), signal=1.0)


def _near_copied(rng: np.random.Generator, cases: np.ndarray, signal: float) -> Tables:
    cases = np.r_[cases, ROWS + np.arange(FRESH_ROWS)]
    values = rng.normal(size=(ROWS + FRESH_ROWS, 8))
    y = _classes(signal * values[:, 0] + rng.normal(size=len(values)))
    X = _frame(values[cases] + rng.normal(0, 0.03, values.shape))
    return _cut(X.assign(y=y[cases]), rng)


def independent_rows(rng: np.random.Generator) -> Tables:
    """Nothing misleads: dates, categories, counts and a long tail, in independent rows."""
    rows = ROWS + FRESH_ROWS
    X = _frame(rng.normal(size=(rows, 3))).assign(
        date=_days(rows),
        region=rng.choice(list("ABCDEFGH"), rows),
        age=rng.integers(18, 70, rows),
        income=rng.lognormal(10, 1.2, rows).round(),
        claims=rng.poisson(0.7, rows),
        spent=(rng.random(rows) < 0.6) * rng.lognormal(4, 0.6, rows).round(2),
    )
    amount = X["x0"] + (X["age"] - 44) / 15 + (X["region"] < "D") + rng.normal(0, 0.5, rows)
    return _cut(X.assign(y=amount))


GROUPED = (named_people, numbered_shops, unnamed_people)
DRIFTING = (dated_random_walk, dated_trend, undated_drift, changing_effect)
NEAR_COPIED = (near_copied_noise, near_copied_signal)
MISLEADING = (*GROUPED, *DRIFTING, *NEAR_COPIED)
