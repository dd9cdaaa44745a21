"""Scoring the fast models' predictions by a metric that the user names."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from antsift._utils.frames import take
from antsift.evaluation.batch_scores import CLASS_SCORES, NUMBER_SCORES, batch_scores
from antsift.evaluation.metrics import MetricScorer
from antsift.learning.fitting import repeated_rows

if TYPE_CHECKING:
    from antsift.selection.problem import Problem


class _FixedClassifier(ClassifierMixin, BaseEstimator):
    """Answers a scorer with probabilities that were found already."""

    def __init__(self, probabilities: np.ndarray, classes: np.ndarray) -> None:
        self.probabilities, self.classes_ = probabilities, classes

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.probabilities

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.probabilities.argmax(axis=1)]


class _FixedRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, values: np.ndarray) -> None:
        self.values = values

    def predict(self, X: Any) -> np.ndarray:
        return self.values


def call_scorer(scorer: Any, model: Any, X: Any, y: np.ndarray, weights: Any) -> float:
    """Return a score, or NaN where it is undefined because the rows lack one of the classes.

    A scorer that takes no weights gets rows repeated in proportion to them.
    """
    options = {} if weights is None else {"sample_weight": weights}
    complete = len(set(y)) == len(getattr(model, "classes_", set(y)))
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            config_context(enable_metadata_routing=False),
        ):
            return float(scorer(model, X, y, **options))
    except (TypeError, ValueError) as error:
        if options and "sample_weight" in str(error):
            rows = repeated_rows(weights, y if hasattr(model, "classes_") else None)
            if isinstance(model, _FixedClassifier):
                model = _FixedClassifier(model.probabilities[rows], model.classes_)
            elif isinstance(model, _FixedRegressor):
                model = _FixedRegressor(model.values[rows])
            return call_scorer(scorer, model, X if X is None else take(X, rows), y[rows], None)
        if isinstance(error, TypeError):
            raise
        if complete and set(y) <= set(getattr(model, "classes_", y)):
            raise
        return np.nan


def as_loss(score: float, baseline: float, perfect: float) -> float:
    """Put a score on a scale from 0, if perfect, to 1 at the baseline or if it is undefined."""
    loss = (perfect - score) / ((perfect - baseline) or 1.0)
    return loss if np.isfinite(loss) else 1.0


@dataclass(frozen=True)
class NamedMetric:
    """The user's `scoring`, its scikit-learn scorer, and the `classes` that the codes stand for."""

    scoring: Any
    scorer: Any
    classes: np.ndarray

    def score_and_loss(
        self, problem: "Problem", predicted: np.ndarray, subset: np.ndarray, rows: np.ndarray
    ) -> tuple[float, float]:
        """Return the score of predictions of the `rows`' targets, and the same as a loss."""
        if "metric" not in problem.cache:
            everyone, targets = np.arange(len(problem.y)), problem.targets
            mean = np.average(targets, axis=0, weights=problem.row_weights)
            problem.cache["metric"] = [
                self._score(problem, each, subset, everyone)
                for each in (np.tile(mean, (len(targets), 1)), targets)
            ]
        score = self._score(problem, predicted, subset, rows)
        return score, as_loss(score, *problem.cache["metric"])

    def _score(
        self, problem: "Problem", predicted: np.ndarray, subset: np.ndarray, rows: np.ndarray
    ) -> float:
        y, weights = (
            problem.y[rows],
            None if problem.data.weights is None else problem.data.weights[rows],
        )
        model: Any
        if problem.n_classes:
            probabilities = problem.probabilities(predicted)
            values = probabilities.argmax(axis=1)
            if isinstance(self.scoring, MetricScorer):
                return self.scoring.of(y, values, probabilities, weights)
            # A class that these rows lack would make scikit-learn refuse the others.
            shown = np.unique(y) if self._needs_probabilities and np.ptp(y) else slice(None)
            probabilities = probabilities[:, shown] + 1e-9
            probabilities /= probabilities.sum(axis=1, keepdims=True)
            model = _FixedClassifier(probabilities, self.classes[shown])
        else:
            values = problem.quantities(predicted)
            if isinstance(self.scoring, MetricScorer):
                return self.scoring.of(problem.data.target.observed[rows], values, None, weights)
            model = _FixedRegressor(values)
        if self.scoring in (*CLASS_SCORES, *NUMBER_SCORES):
            return float(batch_scores(self.scoring, y, values[None], sample_weight=weights)[0])
        X = problem.X[rows][:, problem.columns_of(subset)] if callable(self.scoring) else None
        return call_scorer(
            self.scorer, model, X, self.classes[y] if problem.n_classes else y, weights
        )

    @property
    def _needs_probabilities(self) -> bool:
        words = ("log_loss", "brier", "roc_auc", "average_precision")
        return any(word in repr(self.scorer) for word in words)
