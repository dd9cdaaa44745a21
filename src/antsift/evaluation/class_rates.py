"""Metrics of classes as means of shares, and how many rows each share rests on."""

import numpy as np

from antsift.evaluation.intervals import effective_rows
from antsift.evaluation.metrics import class_fractions

#: The metrics that count right and wrong classes.
COUNTED = (
    *("accuracy", "error_rate", "balanced_accuracy"),
    *("precision", "recall", "specificity", "f1"),
)


def counts_without_blocks(
    name: str,
    y: np.ndarray,
    values: np.ndarray,
    positive: int | None,
    weights: np.ndarray,
    blocks: np.ndarray,
) -> np.ndarray:
    """Return `jackknife` of one of `COUNTED`, counting only once."""
    by_block = _tallies(y, values, positive, weights, np.unique(blocks, return_inverse=True)[1])
    whole = by_block.sum(axis=1, keepdims=True)
    part, of, counted = _shares(name, np.hstack([whole, whole - by_block]), positive)
    with np.errstate(invalid="ignore"):
        scores = (part / np.where(of > 0, of, 1) * counted).sum(axis=1) / counted.sum(axis=1)
    return scores if len(scores) > 2 else scores[:1]


def counted_trials(
    name: str, y: np.ndarray, values: np.ndarray, positive: int | None, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares whose mean is one of `COUNTED`, and each one's effective denominator."""
    (part, of, counted), (_, squares, _) = (
        _shares(name, _tallies(y, values, positive, each, np.zeros_like(y)), positive)
        for each in (weights, weights**2)
    )
    trials = of**2 / np.where(squares > 0, squares, np.inf)
    return (part / np.where(of > 0, of, 1))[counted], trials[counted]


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


def _tallies(
    y: np.ndarray, values: np.ndarray, positive: int | None, weights: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """Return the weight of the hits, the rows and the calls, by block and class."""
    width = max(y.max(), values.max(), positive or 0) + 1
    tallied = ((y, weights * (y == values)), (y, weights), (values, weights))
    size = width * (blocks.max() + 1)
    sums = [np.bincount(blocks * width + codes, each, size) for codes, each in tallied]
    return np.reshape(sums, (3, -1, width))


def _shares(name: str, tallies: np.ndarray, positive: int | None) -> tuple[np.ndarray, ...]:
    """Return the numerators, the denominators, and which of them count."""
    hits, rows, called = tallies
    if name in ("accuracy", "error_rate"):
        right, total, _ = tallies.sum(axis=2, keepdims=True)
        return right if name == "accuracy" else total - right, total, total > 0
    fractions = class_fractions(hits, rows, called)
    if name == "balanced_accuracy":
        return *fractions["recall"], rows > 0
    named = np.broadcast_to(np.arange(rows.shape[1]) == positive, rows.shape)
    return *fractions[name], rows + called > 0 if positive is None else named
