"""A target that is a count, or an amount that is often zero, over some exposure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.evaluation.metrics.counts import TWEEDIE_POWER, unit_deviances
from antsift.storage.records import Array
from antsift.targets.base import Decision, Predicted, Scale, Target
from antsift.targets.links import Affine, Steps
from antsift.targets.options import TargetOptions, non_negative
from antsift.targets.quantity import Quantity
from antsift.targets.rates import LEAST_EVENTS, Rates, RateSurrogate


@dataclass(frozen=True, eq=False)
class Counts(Rates):
    """`values` were gathered over the `exposures` in the column `companion`, or over 1 each.

    Predicted values are rates, which only `columns` turns into counts.
    """

    exposures: Array | None = None
    whole: bool = True

    task = "count"
    default_metric = "poisson_deviance"
    has_range = True
    ratio = "rate ratio"

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        values = non_negative(column, "count")
        return cls(values, str(column.name), whole=not (values % 1).any())

    @classmethod
    def read(cls, column: pd.Series, X: pd.DataFrame, options: TargetOptions) -> Target:
        counts = Counts.of(column)
        y, power = counts.values, (options.metric or "").split("_")[0]
        if (some := np.count_nonzero(y)) < LEAST_EVENTS:
            raise InputError.of("few_counts", counts.name, rows=int(some), least=LEAST_EVENTS)
        # Sums of money may be whole too, but leap from nothing to hundreds.
        leaps = np.mean(y == 0) > 0.05 and np.median(y[y > 0]) >= 100
        is_amount = power == "tweedie" or (power != "poisson" and (leaps or not counts.whole))
        target = (Amounts if is_amount else Counts).of(column)
        return replace(target, companion=options.exposure).with_rows(y, X)

    def with_rows(self, values: np.ndarray, X: pd.DataFrame) -> Self:
        return replace(self, values=np.asarray(values, float)).for_new_rows(X)

    def for_new_rows(self, X: Any) -> Self:
        if not self.companion:
            return self
        column = pd.Series(X[self.companion], name=self.companion)
        return replace(self, exposures=non_negative(column, "exposure"))

    def take(self, rows: np.ndarray | slice) -> Self:
        exposures = None if self.exposures is None else self.exposures[rows]
        return replace(self, values=self.values[rows], exposures=exposures)

    @property
    def usable(self) -> np.ndarray:
        if rows := int(np.sum((self.exposure == 0) & (self.values > 0))):
            raise InputError.of(
                "count_without_exposure", str(self.companion), target=self.name, rows=rows
            )
        return self.exposure > 0

    @property
    def companion_columns(self) -> dict[str, np.ndarray]:
        return {self.companion: self.exposure} if self.companion else {}

    @property
    def needs(self) -> list[str]:
        return [self.companion] if self.companion else []

    @property
    def explained_column(self) -> str | None:
        return "rate" if self.companion else None

    def output_name(self, output: int) -> str:
        return f"{self.name} per unit of {self.companion}" if self.companion else self.name

    @property
    def outcomes(self) -> np.ndarray:
        return self.values

    @property
    def exposure(self) -> np.ndarray:
        return np.ones(len(self)) if self.exposures is None else self.exposures

    @property
    def rates(self) -> np.ndarray | None:
        return None if self.exposures is None else self.values / self.exposures

    @cached_property
    def surrogate(self) -> Target:
        """The rates; or, where all exposures are equal, square roots, which tame a long tail."""
        if self.exposures is None:
            return Quantity(np.sqrt(self.values), self.name)
        return RateSurrogate(self.matrix[:, 0], self.name)

    @property
    def ranks(self) -> np.ndarray:
        return self.surrogate.ranks if self.exposures is None else super().ranks

    @property
    def observed(self) -> np.ndarray:
        return np.column_stack([self.values, self.exposure])

    @property
    def metrics(self) -> list[str]:
        return [self.default_metric, self.default_metric.replace("deviance", "d2")]

    @property
    def dispersion(self) -> float:
        pearson = self.exposure * (self.matrix[:, 0] - self.mean_rate) ** 2
        return float(pearson.mean() / self.mean_rate**self.power) or 1.0

    def baselines(self, weights: np.ndarray, positive: int | None) -> list[Predicted]:
        return super().baselines(weights * self.exposure, positive)

    def losses(self, outputs: np.ndarray) -> np.ndarray:
        rates = outputs[:, 0].clip(0.001 * self.mean_rate)
        return self.exposure * unit_deviances(self.matrix[:, 0], rates, self.power)

    @property
    def tail_rows(self) -> np.ndarray:
        """Beside the small losses of many zeros, those of any other counts would look huge."""
        return self.values > 0

    def errors(self, outputs: np.ndarray) -> np.ndarray:
        variances = outputs.mean(axis=2, keepdims=True) ** self.power
        return super().errors(outputs) * np.sqrt(self.exposure[:, None, None] / variances)

    def likelihood(self, scores: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, rates, power = scores.clip(-60, 60), self.matrix[:, 0], self.power
        weights, above = weights * self.exposure, np.exp((2 - power) * scores)
        below = rates if power == 1 else rates * np.exp((1 - power) * scores)
        loss = above / (2 - power) - below * (scores if power == 1 else 1 / (1 - power))
        return float((weights * loss).sum()), weights * (above - below)

    def scales(self) -> list[Scale]:
        """Exposures and rates with a mean of 1, so that no penalty depends on their units."""
        mean, exposure = self.mean_rate, self.exposure.mean()
        unit = replace(
            self, values=self.values / mean / exposure, exposures=self.exposure / exposure
        )

        def back(outputs: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Steps:
            return (*unit.take(rows).tempering(outputs, weights), Affine(mean, (0.0,)))

        return [Scale(unit, back)]

    def predict(self, outputs: np.ndarray, decision: Decision) -> Predicted:
        return outputs[:, 0], None

    def columns(self, values: np.ndarray, probabilities: np.ndarray | None) -> dict[str, Any]:
        if self.exposures is None:
            return {"prediction": values}
        return {"prediction": values * self.exposures, "rate": values}

    def read_back(self, columns: pd.DataFrame) -> Predicted:
        return columns["rate" if self.companion else "prediction"].to_numpy(), None

    def on_range_scale(self, amounts: Any) -> Any:
        """Square roots, on which a Poisson count has one spread whatever its mean."""
        return np.sqrt(amounts)

    def range_around(
        self, predicted: Any, reach: Callable[[Any], Any], decision: Decision
    ) -> tuple[Any, Any]:
        root = self.on_range_scale(predicted)
        width = reach(root)
        low, high = np.maximum(root - width, 0), root + width
        low, high = low * low, high * high
        if not self.whole:
            return low, high
        # No whole number is lost by rounding inwards. The nearest one always belongs.
        nearest = np.floor(predicted + 0.5)
        low, high = 0 - np.floor(1e-9 - low), np.floor(high + 1e-9)
        return np.minimum(low, nearest), np.maximum(high, nearest)


@dataclass(frozen=True, eq=False)
class Amounts(Counts):
    """Sums of a random number of positive amounts, such as a policy's claims."""

    default_metric = "tweedie_deviance"
    power = TWEEDIE_POWER
