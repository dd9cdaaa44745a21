"""The units in which the few-label methods measure distances and directions."""

import numpy as np


def centres_and_scales(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what standardises `X`, except that a column of two values gets them 2 apart."""
    low, high = X.min(axis=0), X.max(axis=0)
    two_valued = ((low == X) | (high == X)).all(axis=0)
    scales = np.where(two_valued, (high - low) / 2, X.std(axis=0))
    return X.mean(axis=0), np.where(scales > 0, scales, 1.0)


def distance_space(X: np.ndarray) -> np.ndarray:
    """Return `X` in the units in which neighbours are found."""
    centres, scales = centres_and_scales(X)
    return (X - centres) / scales
