"""The thesis's sweep: a classifier's accuracy and F1 on each prefix of a frequency list."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pydantic import Field
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from antsift.evaluation.batch_scores import batch_scores
from antsift.evaluation.grid import first_best, refined_sweep
from antsift.evaluation.linear_svm import LinearSVM
from antsift.evaluation.prefixes import is_plain_neighbours, prefix_predictions
from antsift.evaluation.splits import Split
from antsift.parameters import ParameterModel
from antsift.selection.problem import Problem

ClassifierName = Literal["knn", "svm", "rbf_svm", "tree", "forest", "naive_bayes"]
METRICS = {"accuracy": "accuracy", "f1": "f1_macro"}


class ClassifierSettings(ParameterModel):
    """The classifiers' constants, by default the published ones."""

    neighbours: int = Field(default=5, ge=1)
    svm_c: float = Field(default=1.0, gt=0)

    def build(self, name: ClassifierName, seed: int) -> Any:
        """Return the unfitted classifier called `name`."""
        return {
            "knn": KNeighborsClassifier(self.neighbours),
            "svm": LinearSVM(self.svm_c),
            "rbf_svm": SVC(C=self.svm_c),
            "tree": DecisionTreeClassifier(random_state=seed),
            "forest": RandomForestClassifier(random_state=seed),
            "naive_bayes": GaussianNB(),
        }[name]


def score_counts(
    problem: Problem,
    order: np.ndarray,
    counts: Sequence[int] | np.ndarray,
    classifier: Any,
    splits: list[Split],
    *,
    positive: int | None = None,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Score the first `count` features of `order`, for each of the rising `counts`.

    Returns
    -------
    ndarray of shape (n_splits, n_metrics, n_counts)
        Accuracy and F1, from one set of predictions.
    """
    columns = problem.columns_of(order)
    sizes = np.cumsum(problem.widths[order])[np.asarray(counts) - 1]
    return np.array(
        Parallel(n_jobs)(
            delayed(_score_split)(problem.X, problem.y, columns, sizes, classifier, split, positive)
            for split in splits
        )
    )


def _score_split(
    X: np.ndarray,
    y: np.ndarray,
    columns: np.ndarray,
    sizes: np.ndarray,
    classifier: Any,
    split: Split,
    positive: int | None,
) -> list[np.ndarray]:
    predictions = prefix_predictions(X[:, columns[: sizes[-1]]], y, sizes, classifier, split)
    return [batch_scores(name, y[split[1]], predictions, positive) for name in METRICS.values()]


def sweep(
    problem: Problem,
    order: np.ndarray,
    classifier: Any,
    splits: list[Split],
    *,
    grid_points: int = 60,
    positive: int | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the mean `score` and its `spread` over the splits, for each `metric` and count `k`.

    Nearest neighbours try every count. With more than `grid_points` features, any other
    classifier tries that many counts, and then those near the best.
    """

    def score(counts: np.ndarray) -> np.ndarray:
        return score_counts(
            problem, order, counts, classifier, splits, positive=positive, n_jobs=n_jobs
        )

    n_points = len(order) if is_plain_neighbours(classifier) else grid_points
    counts, scores = refined_sweep(score, len(order), n_points)
    return pd.DataFrame(
        {
            "metric": np.repeat(list(METRICS), len(counts)),
            "k": np.tile(counts, len(METRICS)),
            "score": scores.mean(axis=0).ravel(),
            "spread": scores.std(axis=0).ravel(),
        }
    )


def best_point(curve: pd.DataFrame) -> pd.Series:
    """Return the row of one metric's curve with the best score; the smallest count, if tied."""
    return curve.iloc[first_best(curve["score"].to_numpy())]
