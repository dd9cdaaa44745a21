"""Held-out predictions of one model on many subsets of the columns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer

from antsift.errors import InputError
from antsift.evaluation.intervals import Estimate
from antsift.evaluation.metrics import get_metric, metric_name, positive_class
from antsift.learning.checked_rows import check_rows, checked_folds
from antsift.learning.dataset import Dataset
from antsift.learning.fitting import fit_weighted, held_constant
from antsift.learning.heldout import HeldOut, Predictions

ColumnSet = frozenset[int]
# From training rows, test rows and a subset of the columns to predictions.
FoldPredictor = Callable[[np.ndarray, np.ndarray, ColumnSet], Predictions]


@dataclass
class Refits:
    """Compares subsets of columns on the same folds, refitting the model once for each."""

    data: Dataset
    heldout: HeldOut
    predict_fold: FoldPredictor
    n_jobs: int | None = None
    _predictions: dict[ColumnSet, Predictions] = field(default_factory=dict)

    @classmethod
    def of_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        metric: str | None,
        cv: int,
        n_jobs: int | None,
        seed: int,
        **row_options: Any,
    ) -> Self:
        """Check the public functions' arguments, and lay out the folds."""
        task: Any = "classification" if is_classifier(estimator) else "regression"
        data = check_rows(X, y, task, **row_options)
        metric = metric or data.target.default_metric
        needs = get_metric(metric, task).needs
        if needs != "values" and not hasattr(estimator, "predict_proba"):
            raise InputError(
                f"{metric} needs an estimator with predict_proba. Name another metric."
            )
        labels = data.target.labels
        positive = positive_class(metric, labels)
        heldout = HeldOut(
            data.y,
            checked_folds(data, cv, seed),
            metric=metric_name(metric),
            positive=None if positive is None else labels.index(positive),
            units=data.groups,
            weights=data.weights,
            grouped=data.groups is not None,
            ordered=data.times is not None,
            seed=seed,
        )
        return cls(data, heldout, partial(_refit, estimator, data, needs != "values"), n_jobs)

    def fit(self, subsets: Iterable[ColumnSet]) -> None:
        """Predict from each subset that is new."""
        new = [each for each in dict.fromkeys(subsets) if each and each not in self._predictions]
        splits = self.heldout.splits
        tasks = (delayed(self.predict_fold)(*split, each) for each in new for split in splits)
        parts = iter(Parallel(self.n_jobs)(tasks))
        for subset in new:
            self._predictions[subset] = Predictions.concatenate([next(parts) for _ in splits])

    def score(self, subset: ColumnSet) -> float:
        """Return a fitted subset's score; the baseline's, for no columns."""
        return self.heldout.score(self._of(subset))

    def loss(self, before: ColumnSet, after: ColumnSet) -> Estimate:
        """Return how much worse `after` scores: positive for a loss, whichever way is up."""
        pair = (before, after) if self.heldout.measure.greater_is_better else (after, before)
        return self.heldout.difference(*map(self._of, pair))

    def _of(self, subset: ColumnSet) -> Predictions:
        return self._predictions[subset] if subset else self.heldout.baseline


def _refit(
    estimator: Any,
    data: Dataset,
    with_probabilities: bool,
    train: np.ndarray,
    test: np.ndarray,
    subset: ColumnSet,
) -> Predictions:
    weights = None if data.weights is None else data.weights[train]
    parts = (estimator, *estimator.get_params().values())
    needs_every_column = any(isinstance(part, ColumnTransformer) for part in parts)
    kept = np.isin(np.arange(data.X.shape[1]), list(subset))
    X = held_constant(data.X, kept, data.X) if needs_every_column else data.X.iloc[:, kept]
    model = fit_weighted(estimator, X.iloc[train], data.y[train], weights)
    probabilities = None
    if with_probabilities:
        # A rare class may be absent from the training rows.
        probabilities = np.zeros((len(test), data.target.n_classes))
        probabilities[:, model.classes_] = model.predict_proba(X.iloc[test])
    return Predictions(model.predict(X.iloc[test]), probabilities)
