"""What a result's predictions are worth on new rows, and cutting them at a threshold."""

from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError, suggest
from antsift.evaluation.metrics import METRICS
from antsift.learning.heldout import HeldOut, Predictions
from antsift.results.stored import Expectation, Score, Stored
from antsift.tables.parsing.labels import match_labels
from antsift.targets import Label, Quantity, Target, as_target

_FEWEST_ROWS_FOR_INTERVAL = 20
# Probabilities may be rounded to four decimals, so a 0 may be anything below this.
_LEAST_PROBABILITY = 5e-5


def threshold_class(stored: Stored, named: str | None) -> Label:
    """Return the class that the user named, or else the result's positive one."""
    expected, names = stored.expectation, stored.target_column.categories
    if not names:
        raise InputError("This result predicts a quantity, which has no --threshold. Drop it.")
    if named is None:
        positive = expected.metric_class if stored.positive is None else stored.positive
        if positive is None:
            raise InputError(f"Name the threshold's class with --positive. {suggest('', names)}")
        return positive
    if (found := match_labels([named], names)[named]) is None:
        raise InputError(f"The target has no class {named!r}. {suggest(named, names)}")
    return expected.classes[names.index(found)]


def cut_at(
    predicted: pd.DataFrame, classes: list[Label], positive: Label, threshold: float
) -> pd.DataFrame:
    """Predict a class where its probability reaches a threshold, and else the likeliest other."""
    chances = _probabilities(predicted, classes)
    if chances is None:
        raise InputError("This result gives no probability for each class. Drop --threshold.")
    code = classes.index(positive)
    others = np.where(np.arange(len(classes)) == code, -1.0, chances).argmax(axis=1)
    codes = np.where(chances[:, code] >= threshold, code, others)
    cut = predicted.assign(prediction=np.array(classes)[codes])
    if "probability" in cut:
        cut["probability"] = chances[np.arange(len(codes)), codes]
    return cut


def delivered(
    expected: Expectation, truth: Any, predicted: pd.DataFrame, weights: pd.Series | None
) -> Score | None:
    """Score predictions against a `Target`, or classes as text; None if that has no meaning."""
    metric, classes = expected.metric, expected.classes
    if classes:
        names = pd.Index(map(str, classes))
        # A class that the result has never seen comes last, and is always missed.
        y = names.get_indexer(truth) % (len(names) + 1)
        chances = _probabilities(predicted, classes)
        if chances is not None:
            chances = np.pad(chances, [(0, 0), (0, int(y.max() == len(names)))])
            chances = np.where(chances > 0, chances, _LEAST_PROBABILITY)
            chances /= chances.sum(axis=1, keepdims=True)
        guesses = Predictions(names.get_indexer(predicted["prediction"].astype(str)), chances)
    else:
        y = truth if isinstance(truth, Target) else Quantity.of(truth)
        guesses = Predictions(*y.read_back(predicted))
    needs = METRICS[metric].needs
    if (needs != "values" and guesses.probabilities is None) or (
        (needs == "ranks" or metric == "r2") and not as_target(y).varies
    ):
        return None
    rows = np.arange(len(y))
    scorer = HeldOut(
        y,
        [(rows[:0], rows)],
        metric,
        None if expected.metric_class is None else classes.index(expected.metric_class),
        weights=None if weights is None else weights.to_numpy(float),
        shared_training=False,
    )
    if not np.isfinite(value := scorer.score(guesses)):
        return None
    if len(y) < _FEWEST_ROWS_FOR_INTERVAL or not scorer.is_reliable(guesses):
        return Score(value)
    found = scorer.interval(guesses)
    return Score(value, *[found.low, found.high] * bool(np.isfinite(found.low + found.high)))


def _probabilities(predicted: pd.DataFrame, classes: list[Label]) -> np.ndarray | None:
    names = [f"probability_{label}" for label in classes]
    return predicted[names].to_numpy(float) if set(names) <= set(predicted) else None
