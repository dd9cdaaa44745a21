"""Active learning on a table whose labels are known, with the table as the oracle."""

from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split
from antsift.semi_supervised.base import centres_and_scales
from antsift.semi_supervised.labels import NO_LABEL
from antsift.studies.protocol import Fold
from antsift.tables.encoding import TableEncoder

TEST_SHARE = 0.3


def checkpoints(fold: Fold, queries: int, every: int = 10) -> np.ndarray:
    """Return the numbers of labels spent at which curves are measured."""
    budget = min(queries, len(fold.y) - len(fold.shown_first))
    return np.append(np.arange(0, budget, every), budget)


def prepare_simulation(
    X: pd.DataFrame, y: np.ndarray, split: Split, max_rows: int, seed: int, first_labels: int = 2
) -> Fold:
    """Keep `max_rows` of each part, scale by the pool, and show `first_labels` of each class."""
    rng = np.random.default_rng([seed, 1])
    pool, test = (rng.permutation(part)[:max_rows] for part in split)
    encoder = TableEncoder(scale=False).fit(X.iloc[pool])
    encoded, encoded_test = encoder.transform(X.iloc[pool]), encoder.transform(X.iloc[test])
    centres, scales = centres_and_scales(encoded)
    is_first = pd.Series(y[pool]).groupby(y[pool]).cumcount() < first_labels
    X_pool, X_test = (encoded - centres) / scales, (encoded_test - centres) / scales
    return Fold(X_pool, y[pool], X_test, y[test], np.flatnonzero(is_first), seed)


def learning_curves(
    learner: Any,
    fold: Fold,
    spent: np.ndarray,
    batch_size: int | None,
    predictions: tuple[str, ...] = ("auto",),
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Query and teach; return a curve for each of `predictions`, and the rows queried, in order.

    Where a batch steps over a checkpoint, the accuracy is interpolated.
    """
    learner.set_params(missing_label=NO_LABEL).fit(fold.X, fold.few_labels())
    queried: list[int] = []
    measured: dict[int, list[float]] = {}
    while True:
        due = spent[spent > max(measured, default=-1)][0]
        if len(queried) >= due:
            measured[len(queried)] = [
                fold.accuracy(learner.set_params(prediction=each)) for each in predictions
            ]
        if len(queried) >= spent[-1]:
            break
        rows = learner.query(batch_size)[: spent[-1] - len(queried)]
        learner.teach(rows, fold.y[rows])
        queried.extend(rows)
    curves = [np.interp(spent, list(measured), c) for c in np.array([*measured.values()]).T]
    return dict(zip(predictions, curves, strict=True)), np.array(queried, dtype=np.intp)


def area(spent: np.ndarray, accuracy: np.ndarray) -> float:
    """Return the area under a learning curve, divided by its width: its mean height."""
    return float(np.trapezoid(accuracy, spent) / spent[-1] if spent[-1] else accuracy[0])
