"""The units in which the few-label methods measure distances and directions."""

import numpy as np

from antsift.tables.preprocessing import robust_scale


def centres_and_scales(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what standardises `X`, except that a column of two values gets them 2 apart."""
    return X.mean(axis=0), robust_scale(X, tail=0)[1]


def distance_space(X: np.ndarray) -> np.ndarray:
    """Return `X` in the units in which neighbours are found."""
    centres, scales = centres_and_scales(X)
    return (X - centres) / scales
