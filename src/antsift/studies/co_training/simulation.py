"""Active learning on a table whose labels are known, with the table as the oracle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split
from antsift.semi_supervised._labels import NO_LABEL
from antsift.semi_supervised._scaling import centres_and_scales
from antsift.tables.encoding import TableEncoder

TEST_SHARE = 0.3
FIRST_LABELS_PER_CLASS = 2


@dataclass(frozen=True)
class Simulation:
    """A scaled pool and test part, with the labels that every method starts from."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    first_labels: np.ndarray
    seed: int

    def checkpoints(self, queries: int, every: int) -> np.ndarray:
        """Return the numbers of labels spent at which curves are measured."""
        budget = min(queries, int(np.sum(self.first_labels == NO_LABEL)))
        return np.append(np.arange(0, budget, every), budget)

    def accuracy(self, model: Any) -> float:
        """Return a fitted model's accuracy on the test part."""
        return float(np.mean(model.predict(self.X_test) == self.y_test))


def prepare_simulation(
    X: pd.DataFrame, y: np.ndarray, split: Split, max_rows: int, seed: int
) -> Simulation:
    """Keep at most `max_rows` rows of each part, scale by the pool, and label two of each class."""
    rng = np.random.default_rng([seed, 1])
    pool, test = (rng.permutation(part)[:max_rows] for part in split)
    encoder = TableEncoder(scale=False).fit(X.iloc[pool])
    encoded, encoded_test = encoder.transform(X.iloc[pool]), encoder.transform(X.iloc[test])
    centres, scales = centres_and_scales(encoded)
    is_first = pd.Series(y[pool]).groupby(y[pool]).cumcount() < FIRST_LABELS_PER_CLASS
    return Simulation(
        X=(encoded - centres) / scales,
        y=y[pool],
        X_test=(encoded_test - centres) / scales,
        y_test=y[test],
        first_labels=np.where(is_first, y[pool], NO_LABEL),
        seed=seed,
    )


def learning_curves(
    learner: Any,
    simulation: Simulation,
    checkpoints: np.ndarray,
    batch_size: int | None,
    predictions: tuple[str, ...] = ("auto",),
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Query and teach up to the last checkpoint.

    Returns
    -------
    curves : dict
        For each of the learner's `predictions`, its test accuracy at each checkpoint. Where a
        batch steps over a checkpoint, the accuracy is interpolated.
    asked : ndarray of int
        The rows, in the order they were asked about.
    """
    learner.set_params(missing_label=NO_LABEL).fit(simulation.X, simulation.first_labels)
    asked: list[int] = []
    measured: dict[int, list[float]] = {}
    while True:
        due = checkpoints[checkpoints > max(measured, default=-1)][0]
        if len(asked) >= due:
            measured[len(asked)] = [
                simulation.accuracy(learner.set_params(prediction=each)) for each in predictions
            ]
        if len(asked) >= checkpoints[-1]:
            break
        rows = learner.query(batch_size)[: checkpoints[-1] - len(asked)]
        learner.teach(rows, simulation.y[rows])
        asked.extend(rows)
    curves = {
        prediction: np.interp(checkpoints, list(measured), accuracies)
        for prediction, accuracies in zip(
            predictions, np.array([*measured.values()]).T, strict=True
        )
    }
    return curves, np.array(asked, dtype=np.intp)


def area(spent: np.ndarray, accuracy: np.ndarray) -> float:
    """Return the area under a learning curve, divided by its width: its mean height."""
    return float(np.trapezoid(accuracy, spent) / spent[-1] if spent[-1] else accuracy[0])
