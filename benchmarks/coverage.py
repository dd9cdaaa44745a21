"""How often a 95% interval holds the true score, for every metric and many kinds of table.

python -m benchmarks.coverage --repeats 100

A linear model is cross-validated on an invented table. The truth is the score, on the whole
population, of that model fitted to all rows. `new_rows` scores a fixed model on independent rows
instead, as `apply` does. An interval that `HeldOut.is_reliable` disowns is no miss.
"""

import argparse
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from antsift.evaluation.metrics import METRICS
from antsift.learning.heldout import HeldOut, Predictions
from antsift.targets import Classes, Quantity, Target
from antsift.targets.counts import Amounts, Counts
from antsift.targets.grades import Grades
from antsift.targets.survival import Survival
from benchmarks.timing import RESULTS

COLUMNS = 3
NOISES = {
    "normal": stats.norm(),
    "t(3)": stats.t(3),
    "t(2.1)": stats.t(2.1),
    "lognormal": stats.lognorm(1, loc=-np.exp(0.5)),
}
WEIGHTS = {
    "even": lambda rows, rng: np.ones(rows),
    "lognormal": lambda rows, rng: rng.lognormal(0, 1, rows),
    "1 in 20 weighs 100": lambda rows, rng: np.where(np.arange(rows) % 20, 1.0, 100.0),
}
# Evenly spaced quantiles stand for the population.
_LEVELS = (np.arange(500) + 0.5) / 500
_NORMAL = stats.norm.ppf(_LEVELS)
_GRID = np.linspace(-9, 9, 900)


@dataclass(frozen=True)
class TwoClasses:
    """Normal classes, `apart` standard deviations in one column, and discriminant analysis."""

    share: float
    apart: float
    task = "classification"

    def __str__(self) -> str:
        return f"{self.share:.0%} positive, {self.apart:g} SD apart"

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, Target]:
        y = np.zeros(rows, dtype=int)
        while y.sum() < 5:  # `select` refuses fewer
            y = (rng.random(rows) < self.share).astype(int)
        X = rng.normal(size=(rows, COLUMNS)) + np.outer(y, np.eye(COLUMNS)[0] * self.apart)
        return X, Classes(y, labels=[0, 1])

    def fit(self, X: np.ndarray, y: Target) -> np.ndarray:
        # Half a row in each class keeps a fold without positives from failing.
        sizes = np.bincount(y.values, minlength=2) + 0.5
        low, high = (X[y.values == code].sum(axis=0) / sizes[code] for code in (0, 1))
        return np.r_[np.log(sizes[1] / sizes[0]) - (high - low) @ (high + low) / 2, high - low]

    def predict(self, model: np.ndarray, X: np.ndarray) -> Predictions:
        chance = special.expit(model[0] + X @ model[1:])
        return Predictions((chance > 0.5).astype(int), np.c_[1 - chance, chance])

    def truths(self, model: np.ndarray, positive: int | None) -> dict[str, float]:
        y, spread = np.repeat([0, 1], len(_GRID)), np.linalg.norm(model[1:])
        margins = np.tile(_GRID, 2) * spread + y * self.apart * model[1]
        said = self.predict(np.array([model[0], 1]), margins[:, None])
        weights = np.where(y, self.share, 1 - self.share) * np.tile(stats.norm.pdf(_GRID), 2)
        return {
            name: metric.score(
                y,
                said.values,
                said.probabilities,
                1 if name == "average_precision" else positive,
                weights,
            )
            for name, metric in METRICS.items()
            if metric.task == self.task
        }


@dataclass(frozen=True)
class Line:
    """Twice one column plus noise, and least squares."""

    noise: str

    def __str__(self) -> str:
        return f"{self.noise} noise"

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, Target]:
        X = rng.normal(size=(rows, COLUMNS))
        return X, Quantity(2 * X[:, 0] + NOISES[self.noise].rvs(rows, random_state=rng))

    def fit(self, X: np.ndarray, y: Target) -> np.ndarray:
        return np.linalg.lstsq(np.c_[np.ones(len(X)), X], y.values)[0]

    def predict(self, model: np.ndarray, X: np.ndarray) -> Predictions:
        return Predictions(model[0] + X @ model[1:])

    def truths(self, model: np.ndarray, positive: int | None) -> dict[str, float]:
        noise, spread = NOISES[self.noise], np.linalg.norm(model[1:] - 2 * np.eye(COLUMNS)[0])
        mse = noise.var() + model[0] ** 2 + spread**2
        quantiles, mean_size = _quantiles(self.noise)
        errors = quantiles[:, None] - model[0] - spread * _NORMAL[12::25]
        # The quantiles miss the far tail, which the noise's own mean size puts back.
        mae = np.abs(errors).mean() - np.abs(quantiles).mean() + mean_size
        return {"r2": 1 - mse / (4 + noise.var()), "mae": mae, "mse": mse, "rmse": mse**0.5}


@cache
def _quantiles(noise: str) -> tuple[np.ndarray, float]:
    return NOISES[noise].ppf(_LEVELS), NOISES[noise].expect(np.abs)


@dataclass(frozen=True)
class Rates:
    """Counts, amounts, grades or times that follow one column, and Poisson regression.

    `level` is an average row's rate, or the odds of the highest grade. A large sample stands for
    the population.
    """

    kind: str
    level: float

    def __str__(self) -> str:
        return f"{self.kind} at a rate of {self.level:g}"

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, Target]:
        X = rng.normal(size=(rows, COLUMNS))
        rates = self.level * np.exp(X[:, 0] * 0.7)
        if self.kind == "grades":
            grades = np.digitize(X[:, 0] + rng.logistic(size=rows), [-0.5, -np.log(self.level)])
            return X, Grades(grades, labels=[0, 1, 2])
        if self.kind == "times":
            times, lost = rng.exponential(1 / rates), rng.uniform(0.2, 2, rows)
            return X, Survival(np.minimum(times, lost), events=1.0 * (times <= lost), horizons=(1,))
        counts = rng.poisson(rates * rng.gamma(2, 0.5, rows)).astype(float)
        if self.kind == "counts":
            return X, Counts(counts)
        return X, Amounts(counts * rng.lognormal(0, 1, rows), whole=False)

    def fit(self, X: np.ndarray, y: Target) -> np.ndarray:
        design = np.c_[np.ones(len(X)), X]
        counts, exposure = y.matrix, np.ones(len(X))
        if isinstance(y, Survival):
            counts, exposure = y.events[:, None], y.values
        model = np.zeros((COLUMNS + 1, counts.shape[1]))
        model[0] = np.log((counts.sum(axis=0) + 0.5) / exposure.sum())
        for slopes, column in zip(model.T, counts.T, strict=True):
            for _ in range(5):
                expected = exposure * np.exp(design @ slopes)
                curvature = design.T * expected @ design + 2 * np.eye(COLUMNS + 1)
                slopes += np.linalg.solve(curvature, design.T @ (column - expected))
        return model

    def predict(self, model: np.ndarray, X: np.ndarray) -> Predictions:
        rates = np.exp(model[0] + X @ model[1:])
        if self.kind == "grades":
            return Predictions(rates.argmax(axis=1), rates / rates.sum(axis=1, keepdims=True))
        return Predictions(rates[:, 0], -np.expm1(-rates) if self.kind == "times" else None)

    def truths(self, model: np.ndarray, positive: int | None) -> dict[str, float]:
        X, y = _large_sample(self)
        said = self.predict(model, X)
        own = [name for name in y.metrics if METRICS[name].task == y.task]
        return {name: METRICS[name].score(y.observed, *astuple(said)) for name in own}


@cache
def _large_sample(population: Rates) -> tuple[np.ndarray, Target]:
    return population.draw(20_000, np.random.default_rng(0))


Population = TwoClasses | Line | Rates
TABLES: list[tuple[Population, int]] = [
    *((Line(noise), rows) for noise in NOISES for rows in (60, 150, 5_000)),
    *(
        (TwoClasses(share, apart), rows)
        for share, rows in ((0.5, 60), (0.15, 150), (0.01, 1_000))
        for apart in (1.5, 4)
    ),
    (TwoClasses(0.01, 3), 5_000),
    *(
        (Rates(kind, level), rows)
        for kind in ("counts", "amounts", "grades", "times")
        for level, rows in ((0.5, 100), (0.03, 600))
    ),
]


def trials(
    population: Population, rows: int, weighting: str, new_rows: bool, repeats: int
) -> Iterator[dict[str, object]]:
    """Yield, for each table drawn and each metric, whether the interval was given and missed.

    Every second table is scored for the rarer class, and the others by the mean over classes.
    """
    rng = np.random.default_rng([rows, repeats, *f"{population}{weighting}{new_rows}".encode()])
    for repeat in range(repeats):
        (X, y), weights = population.draw(rows, rng), WEIGHTS[weighting](rows, rng)
        everyone = np.argsort(y.values, kind="stable") if y.labels else np.arange(rows)
        if new_rows:
            model, splits = population.fit(*population.draw(rows, rng)), [(everyone[:0], everyone)]
            predicted = population.predict(model, X[everyone])
        else:
            model = population.fit(X, y)
            splits = [(np.delete(everyone, np.s_[k::5]), everyone[k::5]) for k in range(5)]
            predicted = Predictions.concatenate(
                [population.predict(population.fit(X[a], y.take(a)), X[b]) for a, b in splits]
            )
        positive = 1 if repeat % 2 and len(y.labels) == 2 else None
        for metric, truth in population.truths(model, positive).items():
            about = 1 if metric == "average_precision" else positive
            heldout = HeldOut(
                y, splits, metric, about, weights=weights, shared_training=not new_rows
            )
            found, given = heldout.interval(predicted), heldout.is_reliable(predicted)
            missed = given and not found.low - 1e-9 <= truth <= found.high + 1e-9
            width = found.high - found.low
            yield {"metric": metric, "given": given, "missed": missed, "width": width}


def misses(*kind: Any, repeats: int) -> pd.DataFrame:
    """Return, by metric, the share of intervals given and of tables on which a given one missed."""
    summary = {"given": "mean", "missed": "mean", "width": "median"}
    found = pd.DataFrame(trials(*kind, repeats)).groupby("metric", sort=False).agg(summary)
    return found.assign(repeats=repeats).reset_index()


def coverage(repeats: int, tables: list[tuple[Population, int]] = TABLES) -> Iterator[pd.DataFrame]:
    """Yield each kind of table's `misses`.

    Among hundreds of figures some exceed a tenth by chance, so a kind with such a figure is
    measured again on four times as many new tables.
    """
    for (population, rows), weighting, new_rows in product(tables, WEIGHTS, (False, True)):
        if not (new_rows and weighting == "lognormal"):
            found = misses(population, rows, weighting, new_rows, repeats=repeats)
            if found["missed"].max() > 0.1:
                found = misses(population, rows, weighting, new_rows, repeats=4 * repeats)
            yield found.assign(
                table=str(population), rows=rows, weights=weighting, new_rows=new_rows
            )


def main() -> None:
    """Store every kind of table's figures, and print the worst."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=100, help="tables of each kind")
    result = pd.concat(coverage(parser.parse_args().repeats)).round(3)
    result.to_csv(RESULTS / "coverage.csv", index=False)
    print(result.nlargest(20, "missed").to_string(index=False))
    print(result.groupby(["new_rows", "metric"])[["given", "missed"]].agg(["mean", "max"]))


if __name__ == "__main__":
    main()
