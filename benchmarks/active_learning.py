"""`CoTrainingActiveLearner` beside scikit-activeml's margin sampling and random queries.

python -m benchmarks.active_learning --data FOLDER
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from antsift import CoTrainingActiveLearner
from antsift.active_learning.learner import DEFAULT_TREES
from antsift.evaluation.ranking import compare_methods
from antsift.evaluation.splits import holdout_splits
from antsift.semi_supervised import ObliqueForestClassifier
from antsift.studies.co_training.simulation import (
    TEST_SHARE,
    area,
    checkpoints,
    learning_curves,
    prepare_simulation,
)
from antsift.studies.protocol import Fold
from antsift.tables.loading import list_tables, load_table
from antsift.tables.target import encode_labels
from benchmarks.timing import RESULTS

QUERIES, MAX_ROWS = 100, 1000
OTHER_MODELS = {
    "logistic regression": LogisticRegression(),
    "SVM": SVC(),
    "random forest": RandomForestClassifier(random_state=0),
}
PAIRS = [
    ("antsift", "margin, same forest"),
    ("antsift", "margin, logistic regression"),
    ("antsift", "random, self-training"),
    ("antsift", "random, same forest"),
    ("antsift, no self-training", "margin, same forest"),
    *((f"{name} on antsift's rows", f"{name} on random rows") for name in OTHER_MODELS),
]


def margin_queries(model: Any, simulation: Fold, budget: int, batch_size: int) -> np.ndarray:
    """Return the rows that scikit-activeml's margin sampling asks about, in order."""
    strategy = UncertaintySampling(
        "margin_sampling", missing_label=-1, random_state=simulation.seed
    )
    wrapped = SklearnClassifier(
        model, classes=np.unique(simulation.y), missing_label=-1, random_state=0
    )
    labels, asked = simulation.few_labels(), []
    while len(asked) < budget:
        size = min(batch_size, budget - len(asked))
        rows = strategy.query(simulation.X, labels, wrapped, batch_size=size)
        labels[rows] = simulation.y[rows]
        asked.extend(rows)
    return np.array(asked)


def replay(model: Any, simulation: Fold, asked: np.ndarray, spent: np.ndarray) -> float:
    """Return the area of `model` when it is trained on the rows `asked`."""
    first = simulation.shown_first
    known = (np.concatenate([first, asked[:count]]) for count in spent)
    fitted = (clone(model).fit(simulation.X[rows], simulation.y[rows]) for rows in known)
    return area(spent, np.array([simulation.accuracy(each) for each in fitted]))


def measure(simulation: Fold, batch_size: int) -> dict[str, float]:
    """Return every method's area on one simulation."""
    warnings.simplefilter("ignore")
    spent = checkpoints(simulation, QUERIES, 10)
    learner = CoTrainingActiveLearner(random_state=simulation.seed)
    ours, our_rows = learning_curves(
        learner, simulation, spent, batch_size, ("auto", "all_features")
    )
    learner = CoTrainingActiveLearner(strategy="random", random_state=simulation.seed)
    random, random_rows = learning_curves(learner, simulation, spent, 10, ("auto", "all_features"))
    areas = {
        "antsift": area(spent, ours["auto"]),
        "antsift, no self-training": area(spent, ours["all_features"]),
        "random, self-training": area(spent, random["auto"]),
        "random, same forest": area(spent, random["all_features"]),
    }
    forest = ObliqueForestClassifier(DEFAULT_TREES, random_state=simulation.seed)
    for name, model in {"same forest": forest, "logistic regression": LogisticRegression()}.items():
        asked = margin_queries(model, simulation, spent[-1], batch_size)
        areas[f"margin, {name}"] = replay(model, simulation, asked, spent)
    for name, model in OTHER_MODELS.items():
        for source, asked in {"antsift's": our_rows, "random": random_rows}.items():
            sparse = checkpoints(simulation, QUERIES, 25)
            areas[f"{name} on {source} rows"] = replay(model, simulation, asked, sparse)
    return areas


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="a folder of tables, the class last")
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--batch-size", type=int, default=1)
    parser.add_argument("--workers", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=RESULTS / "active_learning.csv")
    options = parser.parse_args()

    rows = []
    for name, location in list_tables(options.data).items():
        table = load_table(location, None)
        y = encode_labels(table.y)[0]
        measured = Parallel(options.workers)(
            delayed(measure)(
                prepare_simulation(table.X, y, split, MAX_ROWS, seed), options.batch_size
            )
            for seed, split in enumerate(holdout_splits(y, options.splits, TEST_SHARE, 0))
        )
        rows.append({"dataset": name, **(100 * pd.DataFrame(measured).mean())})
        print(name, *(f"{value:.1f}" for value in list(rows[-1].values())[1:]), flush=True)
        areas = pd.DataFrame(rows).round(2)
        areas.to_csv(options.out, index=False)
    comparison = compare_methods(areas.melt("dataset", None, "method", "score"), pairs=PAIRS)
    print(comparison.summary.round(2).to_string(), comparison.pairs.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main()
