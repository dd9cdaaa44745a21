"""What a rule learner scores on rows that it has not seen."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from antsift.evaluation.intervals import estimate, jackknife, share_interval
from antsift.evaluation.metrics import METRICS, class_metrics
from antsift.evaluation.splits import Split
from antsift.rules.classifier import MeparClassifier
from antsift.tables.encoding import TableEncoder

_SIGNIFICANCE = 0.05


def small_tree(leaves: int) -> BaseEstimator:
    """Return a decision tree that takes text and missing values."""
    return make_pipeline(TableEncoder(scale=False), DecisionTreeClassifier(max_leaf_nodes=leaves))


def model_size(model: Any) -> tuple[int, int]:
    """Return a model's rules and conditions. A tree has a rule for the path to each leaf."""
    if isinstance(model, MeparClassifier):
        return len(model.rules_), model.n_conditions_
    if isinstance(model, DummyClassifier):
        return 0, 0
    tree = model[-1].tree_
    depths = tree.compute_node_depths()[tree.children_left < 0] - 1
    return len(depths), int(depths.sum())


def _fit_and_predict(
    model: BaseEstimator, X: pd.DataFrame, y: np.ndarray, split: Split, seed: int
) -> tuple[np.ndarray, int, int]:
    train, test = split
    seeds = {name: seed for name in model.get_params() if name.endswith("random_state")}
    fitted = clone(model).set_params(**seeds).fit(X.iloc[train], y[train])
    return fitted.predict(X.iloc[test]), *model_size(fitted)


def predict_splits(
    model: BaseEstimator, X: pd.DataFrame, y: np.ndarray, splits: list[Split], seed: int
) -> tuple[list[np.ndarray], pd.DataFrame]:
    """Fit `model` on each split with a seed of its own.

    Return its predictions for each split's test rows, and a row for each split with `accuracy`,
    `rules` and `conditions`.
    """
    seeds = np.random.default_rng(seed).integers(2**31, size=len(splits)).tolist()
    results = Parallel()(
        delayed(_fit_and_predict)(model, X, y, split, own)
        for split, own in zip(splits, seeds, strict=True)
    )
    scores = [
        {"accuracy": np.mean(predicted == y[test]), "rules": rules, "conditions": conditions}
        for (predicted, rules, conditions), (_, test) in zip(results, splits, strict=True)
    ]
    return [predicted for predicted, _, _ in results], pd.DataFrame(scores)


def assess(
    model: MeparClassifier,
    X: pd.DataFrame,
    y: np.ndarray,
    splits: list[Split],
    blocks: np.ndarray,
    seed: int,
) -> dict[str, Any]:
    """Return the held-out score with its interval, beside that of guessing the commonest class.

    `y` holds class codes. `blocks` groups the rows for the intervals; see `jackknife`.
    """
    predictions, scores = predict_splits(model, X, y, splits, seed)
    tested = np.concatenate([test for _, test in splits])
    truth, predicted = y[tested], np.concatenate(predictions)
    measure = METRICS[model.metric].function

    def replicates(guesses: np.ndarray) -> np.ndarray:
        return jackknife(lambda rows: measure(truth[rows], guesses[rows]), blocks[tested])

    # Each fold's own majority would score below chance on even classes, and flatter the rules.
    ours, trivial = (
        replicates(predicted),
        replicates(np.full_like(truth, np.bincount(truth).argmax())),
    )
    score, gain = share_interval(estimate(ours), len(truth)), estimate(ours - trivial)
    by_class = class_metrics(truth, predicted)
    return {
        "score": score.value,
        "interval": [score.low, score.high],
        "trivial": float(trivial[0]),
        "beats_trivial": gain.value > 0 and gain.p < _SIGNIFICANCE,
        "folds": len(splits),
        "fold_conditions": scores["conditions"].tolist(),
        "classes": [
            {
                "class": int(code),
                "rows": int(row["tp"] + row["fn"]),
                "recall": float(row["recall"]),
                "precision": float(row["precision"]) if row["tp"] + row["fp"] else None,
            }
            for code, row in by_class.iterrows()
            if row["tp"] + row["fn"]
        ],
    }
