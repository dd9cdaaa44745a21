"""What the studies of few labels share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from antsift.semi_supervised.labels import NO_LABEL
from antsift.semi_supervised.pseudo_labels import rows_in_share


@dataclass(frozen=True)
class Fold:
    """An encoded training and test part, and the training rows whose labels are shown, in order."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    shown_first: np.ndarray
    seed: int

    def few_labels(self, share: float = 1.0, order: np.ndarray | None = None) -> np.ndarray:
        """Return `y` with at most `share` of its labels shown."""
        shown = (self.shown_first if order is None else order)[: rows_in_share(share, len(self.y))]
        few = np.full(len(self.y), NO_LABEL)
        few[shown] = self.y[shown]
        return few

    def accuracy(self, model: Any) -> float:
        return float(np.mean(model.predict(self.X_test) == self.y_test))


@contextmanager
def many_small_fits() -> Iterator[None]:
    """Skip scikit-learn's checks, and the warnings that a handful of labels is bound to raise."""
    with (
        warnings.catch_warnings(),
        np.errstate(divide="ignore", invalid="ignore"),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Only one class|The number of unique classes")
        yield
