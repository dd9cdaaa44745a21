"""Metrics of counts and amounts.

A count's truth has two columns, the count and its exposure, and its predictions are rates. Its
deviance is that of the rates, weighted by exposure.
"""

from typing import Any

import numpy as np
from scipy.special import xlogy

Weights = np.ndarray | None

#: Halfway from Poisson's to the gamma distribution: a Poisson number of exponential amounts.
TWEEDIE_POWER = 1.5


def unit_deviances(rates: np.ndarray, predicted: np.ndarray, power: float) -> np.ndarray:
    """Return Tweedie's deviance for a `power` from 1, which is Poisson's, to below 2."""
    predicted = np.maximum(predicted, 1e-30)
    if power == 1:
        return 2 * (xlogy(rates, rates / predicted) - rates + predicted)
    own = rates ** (2 - power) / ((1 - power) * (2 - power))
    return 2 * (own + predicted ** (1 - power) * (predicted / (2 - power) - rates / (1 - power)))


def row_deviances(truth: np.ndarray, predicted: np.ndarray, *, power: float) -> np.ndarray:
    """Return each row's part of the total deviance."""
    counts, exposure = truth.T
    return exposure * unit_deviances(counts / exposure, predicted, power)


def deviance(
    truth: np.ndarray, predicted: Any, *, power: float, sample_weight: Weights = None
) -> float:
    """Return the mean deviance of predicted rates."""
    counts, exposure = truth.T
    weights = exposure if sample_weight is None else exposure * sample_weight
    return float(np.average(unit_deviances(counts / exposure, predicted, power), weights=weights))


def deviance_explained(
    truth: np.ndarray, predicted: np.ndarray, *, power: float, sample_weight: Weights = None
) -> float:
    """Return D², the share of the mean rate's deviance that the predictions remove."""
    count, exposure = np.average(truth, axis=0, weights=sample_weight)
    own, constant = (
        deviance(truth, each, power=power, sample_weight=sample_weight)
        for each in (predicted, count / exposure)
    )
    return 1 - own / constant if count > 0 and constant > 0 else float("nan")
