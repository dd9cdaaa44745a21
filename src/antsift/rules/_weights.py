"""Row and class weights, on the scale on which the searches measure evidence."""

import numpy as np

_MOST_LEVELS = 16


def effective_weights(weights: np.ndarray) -> np.ndarray:
    """Scale positive weights so that they add up to Kish's effective sample size.

    Otherwise a few heavy rows would pass for strong evidence, and the unit would matter.
    """
    weights = weights / weights.max()
    return weights * (weights.sum() / np.square(weights).sum())


def balancing_weights(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the factor for each class that weighs all alike, at the effective sample size."""
    totals, squares = np.bincount(labels, weights), np.bincount(labels, np.square(weights))
    return len(totals) / np.sum(squares / totals / totals) / totals


def quantise(weights: np.ndarray) -> np.ndarray:
    """Replace weights of many different values by the means of a few bins on a log scale.

    Bit sets count the rows of one weight at a time.
    """
    if len(np.unique(weights)) <= _MOST_LEVELS:
        return weights
    # Rows far lighter than the mean hardly count, so they share the lowest bin.
    edges = np.geomspace(max(weights.min(), weights.mean() / 16), weights.max(), _MOST_LEVELS + 1)
    bins = np.digitize(weights, edges[1:-1])
    return np.bincount(bins, weights)[bins] / np.bincount(bins)[bins]
