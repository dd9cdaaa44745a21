"""What the few-label methods share: a base class, and the units of their distances."""

from abc import ABCMeta, abstractmethod
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from antsift.learning.validation import (
    check_classes,
    check_numbers,
    check_weights,
    check_y,
    drop_zero_weights,
)
from antsift.tables.preprocessing import robust_scale


class ProbabilityClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A classifier that supplies `_probabilities`, and predicts the likeliest class."""

    @abstractmethod
    def _probabilities(self, X: Any) -> np.ndarray: ...

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return a probability for each of `classes_`.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self)
        return self._probabilities(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return the likeliest class of each row.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def _training_rows(self, X: Any, y: Any, sample_weight: Any) -> tuple:
        """Return the checked weights, numbers and labels of the rows that count."""
        X = check_numbers(self, X, reset=True)
        labels = check_classes(check_y(y, len(X)))
        return drop_zero_weights(check_weights(sample_weight, len(X)), X, labels)


def centres_and_scales(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what standardises `X`, except that a column of two values gets them 2 apart."""
    return X.mean(axis=0), robust_scale(X, tail=0)[1]


def distance_space(X: np.ndarray) -> np.ndarray:
    """Return `X` in the units in which neighbours are found."""
    centres, scales = centres_and_scales(X)
    return (X - centres) / scales
