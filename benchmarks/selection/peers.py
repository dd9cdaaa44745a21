"""Other selectors, each as a function from standardised training rows to kept columns."""

import numpy as np
import pandas as pd
from fastcan import FastCan
from sklearn.feature_selection import RFECV
from sklearn.linear_model import RidgeClassifier

from benchmarks.modern import peers as modern_peers


def all_features(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Keep everything."""
    return np.arange(X.shape[1])


def light_boruta(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Boruta with 30 trees of depth 5 and 20 rounds, keeping tentative features."""
    return modern_peers.light_boruta(pd.DataFrame(X), y)


def rfecv(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Recursive elimination with a ridge classifier, a twentieth of the columns at a time."""
    return RFECV(RidgeClassifier(), step=0.05, cv=5).fit(X, y).get_support(indices=True)


def fastcan(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Ten features by canonical correlation, or half if that is fewer."""
    targets = (y[:, None] == np.unique(y)[1:]).astype(float)
    count = max(1, min(10, X.shape[1] // 2))
    return FastCan(count, verbose=0).fit(X, targets).get_support(indices=True)
