"""Metrics of the classes' probabilities, and of the order that they give the rows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import metrics as sk

from antsift.evaluation.intervals import effective_rows

Weights = np.ndarray | None


def roc_curve(
    y_true: ArrayLike, scores: ArrayLike, positive: Any, *, sample_weight: Weights = None
) -> pd.DataFrame:
    """Return the false and true positive rate at each threshold on `positive`'s scores."""
    curve = sk.roc_curve(np.asarray(y_true) == positive, scores, sample_weight=sample_weight)
    names = ("false_positive_rate", "true_positive_rate", "threshold")
    return pd.DataFrame(dict(zip(names, curve, strict=True)))


def _mean_area(
    area: Callable[[np.ndarray, np.ndarray], float],
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: Sequence[Any],
    positive: Any,
    weights: Weights,
) -> float:
    """Average `area` of the weight of a class's rows, and of the others, at each falling score."""
    areas = []
    for label, column in zip(classes, np.asarray(scores).T, strict=True):
        if positive is None or label == positive:
            member, levels = np.asarray(y_true) == label, np.unique(-column, return_inverse=True)[1]
            each = 1.0 if weights is None else weights
            own, others = np.bincount(levels, each * member), np.bincount(levels, each * ~member)
            if own.any() and others.any():
                areas.append(area(own / own.sum(), others / own.sum()))
    return float(np.mean(areas)) if areas else float("nan")


def _under_roc(own: np.ndarray, others: np.ndarray) -> float:
    return others @ (own.cumsum() - own / 2) / others.sum()


def _under_precision(own: np.ndarray, others: np.ndarray) -> float:
    return own @ (own.cumsum() / np.maximum((own + others).cumsum(), 1e-300))


def roc_auc(
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the area under the ROC curve; NaN if no class has rows both in and outside it.

    `scores` has one column for each of `classes`, as `predict_proba` gives.
    """
    return _mean_area(_under_roc, y_true, scores, classes, positive, sample_weight)


def average_precision(
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the area under the precision-recall curve. The arguments are those of `roc_auc`."""
    return _mean_area(_under_precision, y_true, scores, classes, positive, sample_weight)


def _outcomes(
    y_true: ArrayLike, probabilities: ArrayLike, classes: Sequence[Any], positive: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Return which class each row is in and the probabilities; two columns, with `positive`."""
    members = np.asarray(y_true)[:, None] == np.asarray(classes)
    chances = np.asarray(probabilities, dtype=np.float64)
    if positive is None:
        return members, chances
    own = list(classes).index(positive)
    return np.c_[members[:, own], ~members[:, own]], np.c_[chances[:, own], 1 - chances[:, own]]


def log_loss(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the mean negative log of the true class's probability."""
    members, chances = _outcomes(y_true, probabilities, classes, positive)
    given = np.maximum((members * chances).sum(axis=1), np.finfo(np.float64).eps)
    return float(np.average(-np.log(given), weights=sample_weight))


def brier(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the squared error of the probabilities: summed over classes, or of one of two."""
    members, chances = _outcomes(y_true, probabilities, classes, positive)
    errors = ((members - chances) ** 2).sum(axis=1)
    return float(np.average(errors, weights=sample_weight)) / (2 if members.shape[1] == 2 else 1)


def ranked_probability_score(
    codes: np.ndarray, probabilities: Any, classes: Sequence[Any], *, sample_weight: Weights = None
) -> float:
    """Return the mean Brier score of "this grade or lower", over all grades but the highest."""
    at_most = codes[:, None] <= np.arange(len(classes) - 1)
    errors = (np.cumsum(probabilities, axis=1)[:, :-1] - at_most) ** 2
    return float(np.average(errors.mean(axis=1), weights=sample_weight))


def areas_without_blocks(
    name: str,
    y: np.ndarray,
    scores: np.ndarray,
    positive: int | None,
    weights: np.ndarray,
    blocks: np.ndarray,
) -> np.ndarray:
    """Return `jackknife` of "roc_auc" or "average_precision" for class codes, sorting only once."""
    area = _under_roc if name == "roc_auc" else _under_precision
    left_out = [np.flatnonzero(blocks == block) for block in [-1, *np.unique(blocks)]]
    sums, counts = np.zeros((2, len(left_out)))
    for code in range(scores.shape[1]) if positive is None else [positive]:
        values, levels = np.unique(-scores[:, code], return_inverse=True)
        cells = levels + len(values) * (y != code)
        whole = np.bincount(cells, weights, 2 * len(values))
        for place, rows in enumerate(left_out):
            rest = whole - np.bincount(cells[rows], weights[rows], len(whole))
            own, others = rest.reshape(2, -1)
            if own.any() and others.any():
                sums[place] += area(own / own.sum(), others / own.sum())
                counts[place] += 1
    return sums / np.where(counts, counts, np.nan)


def area_trials(name: str, y: np.ndarray, positive: int | None, weights: np.ndarray) -> np.ndarray:
    """Return, for each class whose area counts, the trials of a share that varies as much.

    Average precision rests on the class's own rows (Boyd et al., ECML 2013). For ROC AUC this is
    Mann and Whitney's variance, (1/m + 1/n) / 12.
    """
    codes = np.unique(y) if positive is None else [positive]
    own, others = np.array(
        [[effective_rows(weights[rows]) for rows in (y == code, y != code)] for code in codes]
    ).T
    if name == "average_precision":
        return own
    # Two classes have the same area.
    return (3 * own * others / (own + others))[: 1 if len(own) == 2 else None]
