"""Cross-validation of a rule learner, or of a tree to set beside it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

from antsift.evaluation.splits import Split
from antsift.learning.heldout import Predictions
from antsift.rules.classifier import MeparClassifier
from antsift.tables.encoding import TableEncoder


class FoldResult(NamedTuple):
    """One fold's predictions, and the size of the model that made them."""

    predictions: Predictions
    rules: int
    conditions: int


def small_tree(leaves: int, min_samples_leaf: int = 1) -> Pipeline:
    """Return a decision tree that takes text and missing values."""
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, min_samples_leaf=min_samples_leaf)
    return make_pipeline(TableEncoder(scale=False), tree)


def model_size(model: Any) -> tuple[int, int]:
    """Return a model's rules and conditions, or zeros. A tree has a rule for each leaf."""
    if isinstance(model, MeparClassifier):
        return len(model.rules_), model.n_conditions_
    if not (isinstance(model, Pipeline) and isinstance(model[-1], DecisionTreeClassifier)):
        return 0, 0
    tree = model[-1].tree_
    depths = tree.compute_node_depths()[tree.children_left < 0] - 1
    return len(depths), int(depths.sum())


def fit_and_predict(
    model: BaseEstimator,
    X: pd.DataFrame,
    y: np.ndarray,
    weights: np.ndarray | None,
    seed: int,
    train: np.ndarray,
    test: np.ndarray,
) -> FoldResult:
    """Fit a copy of `model` to the rows at `train`, and predict those at `test`."""
    seeds = {name: seed for name in model.get_params() if name.endswith("random_state")}
    weighted = {} if weights is None else {"sample_weight": weights[train]}
    fitted = clone(model).set_params(**seeds).fit(X.iloc[train], y[train], **weighted)
    # A class that the training rows lack counts as half a row, or log loss would be infinite.
    chances = np.full((len(test), y.max() + 1), 0.5 / len(train))
    chances[:, fitted.classes_] = fitted.predict_proba(X.iloc[test])
    chances /= chances.sum(axis=1, keepdims=True)
    return FoldResult(Predictions(fitted.predict(X.iloc[test]), chances), *model_size(fitted))


def predict_splits(
    model: BaseEstimator,
    X: pd.DataFrame,
    y: np.ndarray,
    splits: Sequence[Split],
    seed: int,
    weights: np.ndarray | None = None,
) -> tuple[Predictions, pd.DataFrame]:
    """Fit a model on each split, with a seed of its own.

    Return the test rows' predictions, and the `rules` and `conditions` of each split's model.
    """
    seeds = np.random.default_rng(seed).integers(2**31, size=len(splits)).tolist()
    folds = Parallel()(
        delayed(fit_and_predict)(model, X, y, weights, own, *split)
        for split, own in zip(splits, seeds, strict=True)
    )
    sizes = pd.DataFrame([fold[1:] for fold in folds], columns=["rules", "conditions"])
    return Predictions.concatenate([fold.predictions for fold in folds]), sizes
