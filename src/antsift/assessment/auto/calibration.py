"""Scores as calibrated probabilities, none of which is 0 or 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize
from scipy.special import log_softmax, softmax


def smoothed(probabilities: np.ndarray, rows: float) -> np.ndarray:
    """Return probabilities as if, beside `rows` rows, one more were spread over all classes."""
    return (rows * probabilities + 1 / probabilities.shape[1]) / (rows + 1)


@dataclass(frozen=True)
class Calibration:
    """Temperature scaling (Guo et al., ICML 2017), with an offset for each class."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        Y: np.ndarray,
        weights: np.ndarray,
        *,
        expected_slope: float = 1.0,
        prior: float = 2.0,
        with_offsets: bool = True,
    ) -> Self:
        """Minimise the log loss of out-of-fold scores.

        Parameters
        ----------
        scores, Y : ndarray of shape (n_rows, n_classes)
            Log probabilities or decision values, and one-hot classes.
        weights : ndarray of shape (n_rows,)
        expected_slope : float, default=1.0
        prior : float, default=2.0
            The precision of a normal prior on the offsets and on the slope's log ratio to the
            expected one. It keeps a few rows from deciding either.
        with_offsets : bool, default=True
            Without offsets, the likeliest class stays the same.

        Returns
        -------
        Calibration
        """
        scores, members = np.ascontiguousarray(scores.T), Y.T * weights

        def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
            slope = expected_slope * np.exp(values[0])
            logs = log_softmax(slope * scores + values[1:, None], axis=0)
            errors = np.exp(logs) * weights - members
            gradient = np.r_[slope * (errors * scores).sum(), errors.sum(axis=1) * with_offsets]
            return prior * values @ values / 2 - (members * logs).sum(), gradient + prior * values

        start = np.zeros(1 + len(scores))
        bounds = [(-5, 5)] * len(start)
        found = optimize.minimize(
            objective, start, method="L-BFGS-B", jac=True, bounds=bounds, options={"ftol": 1e-5}
        ).x
        return cls(expected_slope * float(np.exp(found[0])), found[1:])

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Return the probabilities for `scores`."""
        return softmax(self.slope * scores + self.offsets, axis=1)
