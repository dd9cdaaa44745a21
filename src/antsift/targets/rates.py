"""What counts and times to an event share: outcomes per unit of exposure, with a log link."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import optimize

from antsift.targets.base import Target
from antsift.targets.links import Affine, Exp, Floor, Log, Steps
from antsift.targets.quantity import Quantity

LOG_LINK = (Exp(30.0),)
LEAST_EVENTS = 10


@dataclass(frozen=True, eq=False)
class RateSurrogate(Quantity):
    """The `surrogate` of a rate: a quantity that is tested by its mean alone.

    A column with no bearing on a rate may move the exposure, and with it the ranks and the spread
    of the observed rates or their residuals, but not their mean.
    """

    @property
    def ranks(self) -> np.ndarray:
        return (self.matrix - self.values.min()) / (np.ptp(self.values) or 1.0)

    def _rank_contrasts(self) -> tuple[np.ndarray, np.ndarray]:
        return self.ranks - self.ranks.mean(), np.ones(1)


@dataclass(frozen=True, eq=False)
class Rates(Target):
    """The one output is a rate."""

    link = LOG_LINK
    #: The variance grows as the mean to this power.
    power: ClassVar[float] = 1.0

    @property
    @abstractmethod
    def outcomes(self) -> np.ndarray:
        """Each row's count, amount or event."""

    @abstractmethod
    def likelihood(self, scores: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log-likelihood of log rates, and its gradient.

        Both arguments have a row for each of several fits.
        """

    @property
    def strata(self) -> np.ndarray:
        return (self.outcomes > 0).astype(np.int64)

    @cached_property
    def matrix(self) -> np.ndarray:
        return (self.outcomes / self.exposure)[:, None]

    @property
    def boosted(self) -> np.ndarray:
        return np.maximum(self.matrix[:, 0], 1e-9)  # LightGBM refuses a fold of nothing but zeros

    @property
    def ranks(self) -> np.ndarray:
        return RateSurrogate(self.residuals[:, 0]).ranks

    @property
    def mean_rate(self) -> float:
        return float(self.outcomes.sum() / self.exposure.sum()) or 1.0

    @property
    def residuals(self) -> np.ndarray:
        return (self.outcomes - self.mean_rate * self.exposure)[:, None]

    def ordering(self, values: np.ndarray, probabilities: np.ndarray | None) -> np.ndarray:
        return values[:, None]

    @property
    def dilution(self) -> float:
        return 2 * len(self) / (int(np.count_nonzero(self.outcomes)) or 1)

    @property
    def dispersion(self) -> float:
        """How much more than Poisson counts the outcomes vary around their mean rate."""
        return 1.0

    @property
    def objective(self) -> dict[str, Any]:
        tweedie = {"objective": "tweedie", "tweedie_variance_power": self.power}
        return ({"objective": "poisson"} if self.power == 1 else tweedie) | {"num_class": 1}

    def calibration(self, outputs: np.ndarray, weights: np.ndarray, trained_rows: int) -> Steps:
        """Bring the predicted total to the observed one, as far as these rows are all there are.

        Tweedie's fits fall short of it, and Cox's has no level of its own.
        """
        balance = weights @ self.outcomes / (weights @ (self.exposure * outputs[:, 0]))
        return (Affine(float(balance or 1.0) ** self._trust(trained_rows), (0.0,)),)

    def _trust(self, trained_rows: int) -> float:
        return min(1.0, len(self) / trained_rows)

    def tempering(self, outputs: np.ndarray, weights: np.ndarray) -> Steps:
        """Raise out-of-fold rates to a floor, and then to the power that fits them best.

        A forest predicts zeros, and least squares negative rates. The mean prediction stays, since
        all the training rows know it better than these do.
        """
        exposed, rates = weights * self.exposure, outputs[:, 0]
        mean = max(np.average(rates.clip(0), weights=exposed), 1e-12)

        def loss(logs: np.ndarray) -> float:
            return self.likelihood(logs[None], weights[None])[0] / dispersion

        def raised(slope: float) -> Affine:
            total = np.average(np.exp(slope * logs), weights=exposed)
            return Affine(slope, (float(np.log(mean / total)),))

        dispersion = self.dispersion
        floors = mean * np.array([0.001, 0.03, 0.1, 0.3])
        floor = min(floors, key=lambda each: loss(np.log(rates.clip(each))))
        logs = np.log(rates.clip(floor))
        # The slope's logarithm has a normal prior with a deviation of a quarter.
        found = optimize.minimize_scalar(
            lambda x: loss(raised(np.exp(x))(logs)) + 8 * x**2,
            bounds=(-2, 1),
            options={"xatol": 0.02},
        )
        line = raised(float(np.exp(found.x)))
        return Floor(float(floor)), Log(), line, Exp(float(line(logs).max() + 2))
