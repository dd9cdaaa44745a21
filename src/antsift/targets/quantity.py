"""A target that is a number."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.targets.base import Decision, Predicted, Scale, Target
from antsift.targets.links import Affine, Exp, Floor, Steps, through


@dataclass(frozen=True, eq=False)
class Quantity(Target):
    """`values` are floats."""

    task = "regression"
    default_metric = "r2"
    has_range = True

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        return cls(column.to_numpy(dtype=np.float64), str(column.name))

    @property
    def matrix(self) -> np.ndarray:
        return self.values[:, None]

    @property
    def trends(self) -> list[str]:
        return ["level", "line", "growth"] if self.values.min() >= 0 else ["level", "line"]

    def baselines(self, weights: np.ndarray, positive: int | None) -> list[Predicted]:
        median = np.quantile(self.values, 0.5, weights=weights, method="inverted_cdf")
        return [(np.full(len(self), median), None), *super().baselines(weights, positive)]

    @property
    def objective(self) -> dict[str, Any]:
        return {"objective": "l2", "num_class": 1}

    def scales(self) -> list[Scale]:
        """The standardised values; and their logarithms, if never negative and skewed above 1."""
        y, (standard, back) = self.values, self._standardised(self.values)
        own = Scale(standard, lambda *_: (back,))
        if y.min() < 0 or not self.varies or np.mean(standard.values**3) <= 1:
            return [own]
        return [own, self._log_scale(0.0 if y.min() > 0 else float(np.quantile(y[y > 0], 0.25)))]

    def _standardised(self, values: np.ndarray) -> tuple[Self, Affine]:
        centre, spread = float(values.mean()), float(values.std()) or 1.0
        return replace(self, values=(values - centre) / spread), Affine(spread, (centre,))

    def _log_scale(self, offset: float) -> Scale:
        logs = np.log(self.values + offset)
        standard, to_logs = self._standardised(logs)
        raising = (to_logs, Exp(float(logs.max() + 0.1 * np.ptp(logs))))

        def back(outputs: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Steps:
            # The mean of logarithms lies below the logarithm of the mean.
            raised = through(raising, outputs)[:, 0]
            factor = weights @ (self.values[rows] + offset) / (weights @ raised)
            return (*raising, Affine(float(factor), (-offset,)), Floor(0.0))

        return Scale(standard, back, "log")

    def decision(
        self,
        metric: str,
        positive: int | None,
        weights: np.ndarray,
        rows: np.ndarray,
        outputs: np.ndarray,
    ) -> Decision:
        """Absolute error rewards medians, so it gets the line from predicted means to those.

        A quantity that was never negative is taken to stay so.
        """
        floor = (Floor(0.0),) if self.values.min() >= 0 else ()
        if metric != "mae":
            return Decision(floor)

        def line(slope: float) -> tuple[float, float, float]:
            rest = self.values[rows] - slope * outputs[:, 0]
            offset = np.quantile(rest, 0.5, weights=weights[rows], method="inverted_cdf")
            return weights[rows] @ np.abs(rest - offset), float(slope), float(offset)

        _, slope, offset = min(map(line, np.linspace(0.05, 1.25, 25)))
        return Decision((Affine(slope, (offset,)), *floor))

    def predict(self, outputs: np.ndarray, decision: Decision) -> tuple[np.ndarray, None]:
        return outputs[:, 0], None

    def columns(self, values: np.ndarray, probabilities: np.ndarray | None) -> dict[str, Any]:
        return {"prediction": values}
