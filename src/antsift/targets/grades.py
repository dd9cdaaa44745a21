"""A target of ordered classes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.special import expit, logit

from antsift.errors import InputError
from antsift.evaluation.metrics import METRICS
from antsift.tables.encoding import is_categorical
from antsift.tables.parsing.labels import match_labels
from antsift.targets.base import Decision, Scale, Target
from antsift.targets.classes import Classes
from antsift.targets.links import Affine, Cumulative, Steps
from antsift.targets.options import TargetOptions
from antsift.targets.quantity import Quantity


@dataclass(frozen=True, eq=False)
class Grades(Classes):
    """The `labels` run from the lowest grade to the highest."""

    task = "ordinal"
    default_metric = "rps"
    is_ordered = True

    @classmethod
    def read(cls, column: pd.Series, X: pd.DataFrame, options: TargetOptions) -> Target:
        target = cls.of(column)
        names = [str(label) for label in target.labels]
        if not options.order:
            if is_categorical(column):
                raise InputError.of("grades_need_order", target.name, grades=names)
            return target
        # A grade of the scale may happen not to occur.
        order = [
            name for name in map(match_labels(options.order, names).get, options.order) if name
        ]
        if omitted := [name for name in names if name not in order]:
            raise InputError.of("order_omits_grades", target.name, grades=omitted)
        if repeated := [name for name in names if order.count(name) > 1]:
            raise InputError.of("order_repeats_grades", target.name, grades=repeated)
        codes = [names.index(name) for name in order]
        labels = [target.labels[code] for code in codes]
        return replace(target, values=np.argsort(codes)[target.values], labels=labels)

    @property
    def amounts(self) -> np.ndarray | None:
        if self.n_classes > 2 and self._has_words:
            return self.values.astype(float)
        return super().amounts

    @cached_property
    def numbers(self) -> np.ndarray:
        """The grades themselves if they are rising numbers, and else their places from 1."""
        own = np.array(self.labels)
        rising = own.dtype.kind in "iuf" and (np.diff(own) > 0).all()
        return own.astype(float) if rising else np.arange(1.0, len(own) + 1)

    @cached_property
    def surrogate(self) -> Target:
        return Quantity(self.values.astype(float), self.name)

    @property
    def traced(self) -> Target:
        return Quantity(self.numbers[self.values], f"mean grade of {self.name}")

    @property
    def explained_column(self) -> str | None:
        return "mean_grade"

    def trace(self, outputs: np.ndarray) -> np.ndarray:
        return outputs @ self.numbers[:, None]

    @property
    def metrics(self) -> list[str]:
        of_classes = [name for name, metric in METRICS.items() if metric.task == Classes.task]
        return super().metrics + of_classes

    @property
    def dilution(self) -> float:
        return 2.0

    def losses(self, outputs: np.ndarray) -> np.ndarray:
        return ((outputs - self.matrix).cumsum(axis=1) ** 2).sum(axis=1)

    def errors(self, outputs: np.ndarray) -> np.ndarray:
        return super().errors(outputs).cumsum(axis=1)

    def scales(self) -> list[Scale]:
        """As classes; and as one hidden quantity, cut into grades with proportional odds."""
        standard = (self.values - self.values.mean()) / (self.values.std() or 1.0)
        shares = (self.matrix.sum(axis=0) + 0.5) / (len(self) + self.n_classes / 2)

        def back(outputs: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Steps:
            return _proportional_odds(outputs[:, 0], self.values[rows], weights, shares)

        return [Scale(self), Scale(Quantity(standard, self.name), back, "latent")]

    def decision(
        self,
        metric: str,
        positive: int | None,
        weights: np.ndarray,
        rows: np.ndarray,
        outputs: np.ndarray,
    ) -> Decision:
        """Without an emphasis the prediction is the median grade, which is off by the least."""
        if metric in METRICS and METRICS[metric].task == self.task:
            return Decision()
        return super().decision(metric, positive, weights, rows, outputs)

    def predict(self, outputs: np.ndarray, decision: Decision) -> tuple[np.ndarray, np.ndarray]:
        if decision.emphasis:
            return super().predict(outputs, decision)
        return (outputs.cumsum(axis=1)[:, :-1] < 0.5).sum(axis=1), outputs

    def columns(self, values: np.ndarray, probabilities: np.ndarray | None) -> dict[str, Any]:
        mean = {} if probabilities is None else {"mean_grade": probabilities @ self.numbers}
        return super().columns(values, probabilities) | mean


def _proportional_odds(
    scores: np.ndarray, codes: np.ndarray, weights: np.ndarray, shares: np.ndarray
) -> Steps:
    """Fit McCullagh's model (JRSS B 42, 1980) to one score, in units of the grades' deviation.

    Each grade gets a made-up row with an average score, so that the cuts stay apart.
    """
    count = len(shares)
    scores, codes = np.r_[scores, np.zeros(count)], np.r_[codes, np.arange(count)]
    weights = np.r_[weights, np.full(count, 0.5)]

    def cuts_of(values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.r_[values[1], np.exp(values[2:])])

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        slope, cuts = np.exp(values[0]), np.r_[-np.inf, cuts_of(values), np.inf]
        above, below = (expit(cuts[codes + step] - slope * scores) for step in (1, 0))
        chances = above - below + 1e-12
        upper, lower = (weights * each * (1 - each) / chances for each in (above, below))
        by_cut = np.bincount(codes, lower)[1:] - np.bincount(codes, upper)[:-1]
        by_step = by_cut[::-1].cumsum()[::-1] * np.r_[1, np.exp(values[2:])]
        drift = values[0] - start[0]
        gradient = np.r_[slope * (upper - lower) @ scores + 2 * drift, by_step]
        return drift**2 - weights @ np.log(chances), gradient

    cuts = logit(shares.cumsum()[:-1])
    # The logistic distribution has a deviation of 1.8.
    start = np.r_[np.log(1.8), cuts[0], np.log(np.diff(cuts))]
    bounds = [(-3, 4), (-200, 200), *[(-12, 5)] * (count - 2)]
    found = optimize.minimize(
        objective, start, method="L-BFGS-B", jac=True, bounds=bounds, options={"ftol": 1e-6}
    ).x
    return Affine(-float(np.exp(found[0])), tuple(cuts_of(found).tolist())), Cumulative(count)
