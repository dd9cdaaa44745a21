"""The question's model, fitted to a table: the one function behind `select` and `apply`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from antsift.assessment.auto.blend import CANDIDATES, Blend
from antsift.assessment.auto.calibration import Calibration, smoothed
from antsift.assessment.auto.candidates import Candidate, Training
from antsift.assessment.auto.effort import FINAL, SKETCH, Effort
from antsift.assessment.named_models import (
    NEIGHBOURS,
    WeightedNeighbours,
    class_scores,
    make_estimator,
    quiet_fitting,
)
from antsift.assessment.question import Question
from antsift.evaluation.heldout import Predictions
from antsift.evaluation.metrics import MetricScorer
from antsift.evaluation.splits import Split, shuffled_folds
from antsift.tables.preprocessing import ScaledEncoder, TreeEncoder

LABELS = {
    "auto": "the model chosen in each fold",
    "neighbours": f"{NEIGHBOURS} nearest neighbours",
    "linear": "a linear model",
    "forest": "a random forest",
    "boosting": "gradient boosting",
    "kernel": "a kernel model",
}
# The most rows that each model learns from by default: beyond them it takes too long.
_ROWS = {
    "auto": 200_000,
    "neighbours": 50_000,
    "svm": 10_000,
    "linear": 200_000,
    "forest": 20_000,
    "boosting": 100_000,
}
_INNER_FOLDS = 5
_CALIBRATION_ROWS = 1_500
_PREDICTED_AT_ONCE = 20_000


def model_label(question: Question) -> str:
    """Name the model in a sentence."""
    return LABELS.get(question.model) or f"a support vector machine ({question.kernel} kernel)"


def row_budget(question: Question) -> int:
    """Return how many rows the model should learn from at most."""
    return question.max_rows or _ROWS[question.model]


@dataclass(frozen=True)
class Model:
    """A fitted model.

    Attributes
    ----------
    encode : callable
        From a DataFrame to what `outputs` takes.
    outputs : callable
        Gives a column for each class's probability, or one for the quantity.
    emphasis : ndarray of shape (n_classes,)
        The predicted class has the greatest product of this and its probability. Empty for
        regression.
    blend : Blend, optional
        What `--model auto` chose.
    """

    encode: Callable[[pd.DataFrame], Any]
    outputs: Callable[[Any], np.ndarray]
    emphasis: np.ndarray
    blend: Blend | None = None

    def predict(self, X: pd.DataFrame) -> Predictions:
        """Predict rows.

        Parameters
        ----------
        X : DataFrame
            With the columns that the model learnt from, in their order.

        Returns
        -------
        Predictions
        """
        parts = (
            X.iloc[at : at + _PREDICTED_AT_ONCE] for at in range(0, len(X), _PREDICTED_AT_ONCE)
        )
        return Predictions.concatenate([self._predict_encoded(self.encode(part)) for part in parts])

    def _predict_encoded(self, encoded: Any) -> Predictions:
        outputs = self.outputs(encoded)
        if not len(self.emphasis):
            return Predictions(outputs[:, 0])
        return Predictions((outputs * self.emphasis).argmax(axis=1), outputs)


def fit_model(
    question: Question,
    X: pd.DataFrame,
    y: np.ndarray,
    weights: np.ndarray | None = None,
    units: np.ndarray | None = None,
    effort: Effort = FINAL,
) -> Model:
    """Fit the question's model, with all its tuning and calibration, on these rows alone.

    Parameters
    ----------
    question : Question
    X : DataFrame
        In time order, if the question has a time column.
    y : ndarray of shape (n_rows,)
        Class codes or quantities.
    weights : ndarray of shape (n_rows,), optional
    units : ndarray of shape (n_rows,), optional
        Rows with equal values never validate each other.
    effort : Effort, default=FINAL

    Returns
    -------
    Model
    """
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    Y = np.eye(len(question.classes))[y] if question.classes else y.astype(np.float64)[:, None]
    splits = _inner_splits(question, y, units, effort)
    if question.model != "auto":
        calibrate = effort != SKETCH or question.measure.needs == "probabilities"
        return _fit_named(question, X, y, Y, weights, splits if calibrate else [])
    blend = Blend.fit(X, Y, weights, splits, question.seed, effort)
    return _as_model(question, blend, blend.mixed)


def predict_candidates(question: Question, blend: Blend, X: pd.DataFrame) -> dict[str, Predictions]:
    """Return the predictions of "auto" and of each candidate alone, running each only once."""
    encoded = blend.encode(X)
    each = {"auto": blend.mixed} | {name: blend.candidate(name) for name in CANDIDATES}
    return {
        name: _as_model(question, blend, candidate)._predict_encoded(encoded)
        for name, candidate in each.items()
    }


def _inner_splits(
    question: Question, y: np.ndarray, units: np.ndarray | None, effort: Effort
) -> list[Split]:
    if units is None or np.ptp(units) == 0:
        units = np.arange(len(y))
    if question.time:
        # Whole periods are held out, each unit in the period of its first row.
        _, first, codes = np.unique(units, return_index=True, return_inverse=True)
        periods = first[codes] * 2 * _INNER_FOLDS // len(y)
        units = periods if np.ptp(periods) else units
    # Large tables can spare a smaller share.
    folds = shuffled_folds(y, _INNER_FOLDS * (1 + (len(y) > 50_000)), question.seed, groups=units)
    needed = np.searchsorted(np.cumsum([len(rows) for _, rows in folds]), effort.validated_rows) + 1
    rng = np.random.default_rng(question.seed)
    return [
        (rng.permutation(train), rows) for train, rows in folds[: min(int(needed), effort.folds)]
    ]


def _as_model(question: Question, blend: Blend, candidate: Candidate) -> Model:
    training = blend.training
    emphasis = _emphasis(question, training.Y, training.weights)
    if question.metric == "mae":
        candidate = candidate.then(_towards_median(training, candidate.out_of_fold[:, 0]))
    if question.metric == "f1":
        # The best threshold for F1 lies between a half and the class's share.
        rows, scorer = training.validated, MetricScorer("f1", question.positive_code)
        truth, weights = training.Y[rows].argmax(axis=1), training.weights[rows]
        leaning = _shares(training.Y, training.weights) ** -1.0
        if question.positive_code is not None:
            leaning = 1 + np.eye(len(leaning))[question.positive_code] * leaning
        emphasis = max(
            (leaning**power for power in (0, 0.25, 0.5, 0.75, 1)),
            key=lambda each: scorer.of(
                truth, (candidate.out_of_fold * each).argmax(axis=1), None, weights
            ),
        )
    return Model(blend.encode, candidate.predict, emphasis, blend)


def _towards_median(training: Training, means: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the line from predicted means to medians, which absolute error rewards."""
    y, weights = training.Y[training.validated, 0], training.weights[training.validated]

    def line(slope: float) -> tuple[float, float, float]:
        rest = y - slope * means
        offset = np.quantile(rest, 0.5, weights=weights, method="inverted_cdf")
        return weights @ np.abs(rest - offset), slope, offset

    _, slope, offset = min(map(line, np.linspace(0.05, 1.25, 25)))
    return lambda values: offset + slope * values


def _shares(Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each class's share; 1 for a class without rows, which nothing should favour."""
    shares = weights @ Y / len(Y)
    return np.where(shares > 0, shares, 1.0)


def _emphasis(question: Question, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    macro_recall = question.metric == "recall" and question.positive is None
    # A support vector machine has been given balanced class weights instead.
    if (question.metric == "balanced_accuracy" and question.model != "svm") or macro_recall:
        return 1 / _shares(Y, weights)
    return np.ones(len(question.classes))


def _fit_named(
    question: Question,
    X: pd.DataFrame,
    y: np.ndarray,
    Y: np.ndarray,
    weights: np.ndarray,
    splits: list[Split],
) -> Model:
    encoder: Any = TreeEncoder() if question.model == "boosting" else ScaledEncoder()
    matrix, rng = encoder.fit_transform(X), np.random.default_rng(question.seed)

    def fit(rows: np.ndarray) -> Any:
        estimator = make_estimator(question, len(rows))
        if question.model == "boosting":
            estimator.set_params(categorical_features=encoder.categorical_)
        known = matrix[rows]
        known[:, np.isnan(known).all(axis=0)] = 0  # scikit-learn cannot bin an empty column
        weighted = {"sample_weight": weights[rows]} if np.ptp(weights) else {}
        if question.model == "neighbours" and weighted:
            return WeightedNeighbours(known, Y[rows], weights[rows])
        with quiet_fitting():
            return estimator.fit(known, y[rows], **weighted)

    # Equally near rows are preferred in their order, which in a sorted file favours one class.
    estimator = fit(rng.permutation(len(y)))
    emphasis = _emphasis(question, Y, weights)
    if not question.classes:
        return Model(encoder.transform, lambda X: estimator.predict(X)[:, None], emphasis)

    def scores(fitted: Any, rows: np.ndarray) -> np.ndarray:
        found = class_scores(fitted, rows, Y.shape[1])
        if question.model == "svm":
            return found
        return np.log(smoothed(found, NEIGHBOURS if question.model == "neighbours" else len(y)))

    calibration = Calibration(1.0, np.zeros(Y.shape[1]))
    splits = [(train[:_CALIBRATION_ROWS], rows[:_CALIBRATION_ROWS]) for train, rows in splits[:3]]
    if splits := [(train, rows) for train, rows in splits if np.ptp(y[train])]:
        held = np.concatenate([rows for _, rows in splits])
        guessed = np.vstack([scores(fit(train), matrix[rows]) for train, rows in splits])
        calibration = Calibration.fit(guessed, Y[held], weights[held], with_offsets=False)
    return Model(
        encoder.transform, lambda X: smoothed(calibration(scores(estimator, X)), len(y)), emphasis
    )
