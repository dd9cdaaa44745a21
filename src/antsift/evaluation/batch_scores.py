"""The fast form of some of `metrics`, for many rows of predictions at once."""

import numpy as np

from antsift.evaluation.metrics.classes import count_classes, tally

CLASS_SCORES = ("accuracy", "balanced_accuracy", "f1_macro")
NUMBER_SCORES = ("r2", "neg_mean_squared_error", "neg_mean_absolute_error")


def batch_scores(
    scoring: str,
    truth: np.ndarray,
    predictions: np.ndarray,
    positive: int | None = None,
    sample_weight: np.ndarray | None = None,
) -> np.ndarray:
    """Score each row of `predictions` against `truth`, by one of scikit-learn's names above.

    Classes are codes from 0. `positive` makes "f1_macro" the F1 of that class alone.
    """

    def mean(values: np.ndarray) -> np.ndarray:
        return np.average(values, axis=-1, weights=sample_weight)

    if scoring == "accuracy":
        return mean(predictions == truth)
    if scoring == "neg_mean_absolute_error":
        return -mean(np.abs(predictions - truth))
    if scoring in NUMBER_SCORES:
        squared = mean((predictions - truth) ** 2)
        if scoring == "neg_mean_squared_error":
            return -squared
        if np.ptp(truth) == 0:
            return (squared == 0).astype(float)
        return 1 - squared / mean((truth - mean(truth)) ** 2)

    tallies = tally(truth, predictions, sample_weight, count_classes(truth, predictions, positive))
    return tallies.score(scoring.removesuffix("_macro"), positive)
