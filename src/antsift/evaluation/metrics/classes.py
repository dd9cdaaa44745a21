"""Metrics of predicted classes. Each is a mean of shares, taken from the same three tallies."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Weights = np.ndarray | None


#: The metrics that count right and wrong classes.
COUNTED = (
    *("accuracy", "error_rate", "balanced_accuracy"),
    *("precision", "recall", "specificity", "f1"),
)
_RATES = ("precision", "recall", "specificity", "f1", "false_positive_rate", "false_negative_rate")


class Tallies(NamedTuple):
    """The weight of each class's `rows`, of those `called` so, and of the `hits` that are both.

    The classes run along the last axis. Any axis before it holds several sets of predictions.
    """

    hits: np.ndarray
    rows: np.ndarray
    called: np.ndarray

    def fraction(self, rate: str) -> tuple[np.ndarray, np.ndarray]:
        """Return a rate's numerator and denominator, for each class against the rest."""
        hits, rows, called = self
        match rate:
            case "precision":
                return hits, called
            case "recall":
                return hits, rows
            case "false_negative_rate":
                return rows - hits, rows
            case "f1":
                return hits, (rows + called) / 2
        others = rows.sum(axis=-1, keepdims=True) - rows
        return others - called + hits if rate == "specificity" else called - hits, others

    def shares(self, name: str, positive: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the numerators and denominators of a metric's shares, and which of them count."""
        if name in ("accuracy", "error_rate"):
            right, total = (each.sum(axis=-1, keepdims=True) for each in (self.hits, self.rows))
            return right if name == "accuracy" else total - right, total, total > 0
        if name == "balanced_accuracy":
            return *self.fraction("recall"), self.rows > 0
        if positive is None:
            return *self.fraction(name), self.rows + self.called > 0
        return *self.fraction(name), np.arange(self.rows.shape[-1]) == positive

    def score(self, name: str, positive: int | None = None) -> np.ndarray:
        """Return the mean of the shares that count; NaN if none does."""
        part, whole, counts = self.shares(name, positive)
        number = counts.sum(axis=-1)
        return (_share(part, whole) * counts).sum(axis=-1) / np.where(number, number, np.nan)


def tally(y: np.ndarray, predicted: np.ndarray, weights: Weights, n_classes: int) -> Tallies:
    """Count codes from 0. `predicted` is like `y`, or has several such rows."""
    shape, size = (*predicted.shape[:-1], n_classes), predicted.size // len(y) * n_classes
    cells = (predicted + np.arange(0, size, n_classes)[:, None]).ravel()
    right = (predicted == y).ravel()
    each = None if weights is None else np.tile(weights, size // n_classes)
    hits = np.bincount(cells[right], None if each is None else each[right], size)
    called = np.bincount(cells, each, size)
    return Tallies(hits.reshape(shape), np.bincount(y, weights, n_classes), called.reshape(shape))


def count_classes(y: np.ndarray, predicted: np.ndarray, positive: int | None) -> int:
    """Return how many classes the tallies of these codes need."""
    return int(max(y.max(), predicted.max(), positive or 0)) + 1


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)


def _as_codes(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the true and the predicted codes, and the classes that they stand for."""
    true = np.asarray(y_true)
    codes, classes = pd.factorize(np.concatenate([true, np.asarray(y_pred)]), sort=True)
    return codes[: len(true)], codes[len(true) :], classes


def _score(
    name: str, y_true: ArrayLike, y_pred: ArrayLike, positive: Any, weights: Weights
) -> float:
    true, predicted, classes = _as_codes(y_true, y_pred)
    # A positive class that does not occur comes last, with no rows.
    code = None if positive is None else [*classes, positive].index(positive)
    n_classes = count_classes(true, predicted, code)
    return float(tally(true, predicted, weights, n_classes).score(name, code))


def confusion_matrix(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None
) -> pd.DataFrame:
    """Count the rows of each true class (down) by predicted class (across)."""
    true, predicted, classes = _as_codes(y_true, y_pred)
    counts = np.bincount(true * len(classes) + predicted, sample_weight, len(classes) ** 2)
    down, across = pd.Index(classes, name="true"), pd.Index(classes, name="predicted")
    return pd.DataFrame(counts.reshape(len(classes), -1), down, across)


def class_metrics(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None
) -> pd.DataFrame:
    """Score each class against the rest. A rate with nothing to count is 0.

    The columns are rows, tp, tn, fp (type I errors), fn (type II errors), precision, recall,
    specificity, f1, false_positive_rate and false_negative_rate.
    """
    true, predicted, classes = _as_codes(y_true, y_pred)
    tallies = tally(true, predicted, sample_weight, len(classes))
    tp, rows, called = tallies
    fp, fn = called - tp, rows - tp
    counts = {"rows": rows, "tp": tp, "tn": rows.sum() - called - fn, "fp": fp, "fn": fn}
    rates = {rate: _share(*tallies.fraction(rate)) for rate in _RATES}
    return pd.DataFrame(counts | rates, pd.Index(classes, name="class"))


def _rate(name: str, formula: str) -> Callable[..., float]:
    def rate(
        y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None, *, sample_weight: Weights = None
    ) -> float:
        return _score(name, y_true, y_pred, positive, sample_weight)

    rate.__name__ = rate.__qualname__ = name
    rate.__doc__ = f"Return {formula}, for the class `positive` or as the macro mean."
    return rate


precision = _rate("precision", "TP / (TP + FP)")
recall = _rate("recall", "TP / (TP + FN), the sensitivity or true positive rate")
specificity = _rate("specificity", "TN / (TN + FP), the true negative rate")
false_positive_rate = _rate("false_positive_rate", "FP / (TN + FP)")
false_negative_rate = _rate("false_negative_rate", "FN / (TP + FN)")
f1 = _rate("f1", "the harmonic mean of precision and recall")


def accuracy(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the share of rows given their true class."""
    return float(np.average(np.asarray(y_true) == np.asarray(y_pred), weights=sample_weight))


def error_rate(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the share of rows given a wrong class."""
    return 1.0 - accuracy(y_true, y_pred, sample_weight=sample_weight)


def balanced_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None
) -> float:
    """Return the mean recall of the classes that occur in `y_true`."""
    return _score("balanced_accuracy", y_true, y_pred, None, sample_weight)


def majority_accuracy(y_true: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the accuracy of always answering the commonest class."""
    counts = np.bincount(_as_codes(y_true, y_true)[0], sample_weight)
    return float(counts.max() / counts.sum())


def counts_without_blocks(
    name: str,
    y: np.ndarray,
    values: np.ndarray,
    positive: int | None,
    weights: np.ndarray,
    blocks: np.ndarray,
) -> np.ndarray:
    """Return `jackknife` of one of `COUNTED`, counting only once."""
    width, blocks = count_classes(y, values, positive), np.unique(blocks, return_inverse=True)[1]
    # Each block has classes of its own.
    apart = tally(y + width * blocks, values + width * blocks, weights, width * (blocks.max() + 1))
    by_block = np.reshape(apart, (3, -1, width))
    whole = by_block.sum(axis=1, keepdims=True)
    scores = Tallies(*np.hstack([whole, whole - by_block])).score(name, positive)
    return scores if len(scores) > 2 else scores[:1]


def counted_trials(
    name: str, y: np.ndarray, values: np.ndarray, positive: int | None, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares whose mean is one of `COUNTED`, and each one's effective denominator."""
    width = count_classes(y, values, positive)
    part, whole, counts = tally(y, values, weights, width).shares(name, positive)
    squares = tally(y, values, weights**2, width).shares(name, positive)[1]
    trials = whole**2 / np.where(squares > 0, squares, np.inf)
    return _share(part, whole)[counts], trials[counts]
