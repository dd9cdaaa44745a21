"""Fitting copies of a learner on class codes, and joining their answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline

from antsift.errors import InputError
from antsift.learning.fitting import can_fit, fit_weighted

VOTES = ("soft", "majority", "last")
_TRIAL_ROWS = 200


def require_probabilities(learner: Any) -> None:
    """Refuse a learner that cannot say how sure it is. None stands for the default."""
    if learner is not None and not hasattr(learner, "predict_proba"):
        raise InputError(
            f"{type(learner).__name__} has no predict_proba. Wrap it in CalibratedClassifierCV."
        )


def wants_own_columns(learner: Any, X: Any, encoded: np.ndarray) -> bool:
    """Tell whether a learner should get the frame `X` rather than its `encoded` numbers.

    It should if it can fit the frame, and either that holds more than numbers or the learner
    does its own preprocessing. There may be no labels yet, so the trial has invented ones.
    """
    if learner is None or not isinstance(X, pd.DataFrame):
        return False
    rows = np.resize(np.arange(0, len(X), len(X) // _TRIAL_ROWS + 1), _TRIAL_ROWS)
    labels = np.arange(len(rows)) % 2
    all_numbers = all(dtype.kind in "biuf" for dtype in X.dtypes)
    imputes = isinstance(learner, Pipeline) and X.isna().any(axis=None)
    if all_numbers and not imputes and can_fit(learner, encoded[rows], labels):
        return False
    return can_fit(learner, X.iloc[rows], labels)


def fit_copy(
    learner: Any, X: Any, codes: np.ndarray, weights: np.ndarray | None, rng: np.random.RandomState
) -> Any:
    """Fit a clone of `learner`, seeded if it was not, with no more neighbours than rows."""
    seed = rng.randint(2**31 - 1)
    if codes.min() == codes.max():
        # Many learners refuse a single class.
        return DummyClassifier().fit(X, codes)
    settings = {}
    for name, value in learner.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            settings[name] = seed
        elif name.rpartition("__")[2] == "n_neighbors" and value is not None:
            settings[name] = min(value, len(X))
    return fit_weighted(clone(learner).set_params(**settings), X, codes, weights)


def class_probabilities(model: Any, X: Any, n_classes: int) -> np.ndarray:
    """Return a column for every class, with zeros for those the model never saw."""
    if not hasattr(model, "predict_proba"):
        return np.eye(n_classes)[model.predict(X)]
    probabilities = np.zeros((len(X), n_classes))
    probabilities[:, model.classes_] = model.predict_proba(X)
    # Naive Bayes answers NaN when every feature is constant.
    return np.nan_to_num(probabilities, copy=False, nan=1 / len(model.classes_))


class Tally:
    """The votes on some rows so far, under one of `VOTES`."""

    def __init__(self, X: Any, n_classes: int, vote: str) -> None:
        self._X, self._vote, self._n_voters = X, vote, 0
        self._votes = np.zeros((len(X), n_classes))

    def add(self, model: Any) -> None:
        if self._vote == "last":
            self._votes[:] = 0
        if self._vote == "majority":
            # The bonus is too small to outvote anyone, and gives a tie to the earliest model.
            weight = 1 + 1e-6 * 0.5**self._n_voters
            self._votes[np.arange(len(self._X)), model.predict(self._X)] += weight
        else:
            self._votes += class_probabilities(model, self._X, self._votes.shape[1])
        self._n_voters += 1

    def shares(self) -> np.ndarray:
        """Return each class's share of each row's votes."""
        return self._votes / self._votes.sum(axis=1, keepdims=True)


def vote_shares(models: Sequence[Any], X: Any, n_classes: int, vote: str) -> np.ndarray:
    tally = Tally(X, n_classes, vote)
    for model in models[-1:] if vote == "last" else models:
        tally.add(model)
    return tally.shares()
