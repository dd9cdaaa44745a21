"""Gradient boosting, by LightGBM."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np

from antsift.models.predictors import Mix, Predictor
from antsift.models.training import MOST_COLUMNS, Fit, Training, as_shares, largest
from antsift.models.trees import Trees
from antsift.targets import Target

_MOST_ROUNDS, _ROUNDS_A_CHECK, _PATIENCE = 600, 5, 3
_FEW_CLASSES = 4


def boosting_parameters(target: Target, rows: int, seed: int, columns: int = 1) -> dict[str, Any]:
    """Return LightGBM's parameters for a table of this size."""
    # A round costs more with many classes, each of which gets a tree, and with many rows.
    n_trees = target.objective["num_class"]
    dearness = max(1, n_trees / 2) * max(1, rows / 25_000)
    # Each node sees half the columns. Where there are many, drawing them for each tree is faster.
    of_tree = float(np.clip(30 / columns, 0.2, 1))
    return {
        **target.objective,
        **target.leaf_parameters(rows),
        **(_for_many_classes(n_trees, rows) if n_trees > _FEW_CLASSES else {}),
        "learning_rate": min(0.1 * dearness**0.5, 0.3),
        "num_leaves": int(np.clip(rows**0.5 / 4, 4, 63)),
        "min_data_per_group": int(np.clip(rows // 20, 2, 50)),
        "min_data_in_bin": 1,
        "feature_fraction": of_tree,
        "feature_fraction_bynode": min(1.0, 0.5 / of_tree),
        "feature_pre_filter": False,
        "force_col_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "seed": seed % 2**31,
        "verbosity": -1,
    }


def _for_many_classes(n_classes: int, rows: int) -> dict[str, Any]:
    """Spend few rounds on a class, and no splits once it has been learnt.

    A class has a small share of the Hessian, which the usual penalty would swamp, so that its
    loss would creep down for hundreds of rounds. The cap keeps the first steps steady instead.
    """
    return {
        "lambda_l2": 2 / n_classes,
        "max_delta_step": 3.0,
        "min_gain_to_split": 0.02,
        "max_bin": int(np.clip(rows // n_classes, 31, 63)),
    }


def fit_boosting(
    training: Training, starts: Sequence[Predictor] = ()
) -> tuple[Fit, list[np.ndarray]]:
    """Boost trees until the mean validation loss stops falling; from each fold's start, if given.

    Also return, for each fold, every table column's share of the relevance found in its training
    rows, which steers the forest and the kernel.
    """
    X, target, weights = training.X.codes, training.target, training.exposed
    sources, y = training.coding.sources, target.boosted
    boosters, columns = [], []
    for fold, (train, rows) in enumerate(training.splits):
        used = largest(training.correlations[fold][sources], MOST_COLUMNS)
        parameters = boosting_parameters(target, len(train), training.seed + fold, len(used))
        begun: Any = None, None
        if starts:
            # Less is left to learn, and larger steps cost no skill.
            parameters["learning_rate"] = min(2 * parameters["learning_rate"], 0.3)
            scores = _raw_scores(starts[fold](training.X), parameters["num_class"])
            begun = scores[train], scores[rows]
        known = lightgbm.Dataset(
            X[np.ix_(train, used)],
            y[train],
            weight=weights[train],
            init_score=begun[0],
            categorical_feature=np.flatnonzero(training.coding.categorical[used]).tolist(),
            params=parameters,
        )
        boosters.append(lightgbm.Booster(parameters, known))
        columns.append(used)
        if len(rows):
            held = known.create_valid(
                X[np.ix_(rows, used)],
                y[rows],
                weights[rows],
                init_score=begun[1],
                params=parameters,
            )
            boosters[-1].add_valid(held, "validation")

    def advance(booster: lightgbm.Booster) -> float:
        if training.effort.threads > 1:
            _silence_lightgbm()
        for _ in range(_ROUNDS_A_CHECK):
            booster.update()
        return sum(result[2] for result in booster.eval_valid())

    losses: list[float] = []
    while len(losses) < _MOST_ROUNDS // _ROUNDS_A_CHECK and _still_falling(losses):
        losses.append(sum(training.each_fold(advance, boosters)))
    rounds = _ROUNDS_A_CHECK * (int(np.argmin(losses)) + 1)

    fits, relevances = [], []
    for fold, (booster, used) in enumerate(zip(boosters, columns, strict=True)):
        trees = Trees.from_lightgbm(booster.model_to_string(rounds), used, target.matrix.shape[1])
        fits.append(
            (Mix((trees, starts[fold]), (1.0, 1.0)) if starts else trees).then(*target.link)
        )
        alone = training.correlations[fold]
        gains = np.bincount(sources[used], booster.feature_importance("gain", rounds), len(alone))
        relevances.append(0.8 * as_shares(gains) + 0.2 * alone)
    return training.bagged(fits), relevances


def _raw_scores(scores: np.ndarray, count: int) -> np.ndarray:
    """LightGBM has one score for two classes: the log odds of the second."""
    return scores if count > 1 else (np.diff(scores) if scores.shape[1] == 2 else scores)[:, 0]


def _silence_lightgbm() -> None:
    """LightGBM keeps a verbosity for each thread, and sets it only when it reads parameters."""
    lightgbm.Dataset(np.zeros((1, 1)), params={"verbosity": -1, "num_threads": 1}).construct()


def _still_falling(losses: list[float]) -> bool:
    if len(losses) <= _PATIENCE:
        return True
    earlier = min(losses[:-_PATIENCE])
    # A loss on its way to 0 keeps falling by a share of itself, to no purpose.
    return earlier - min(losses[-_PATIENCE:]) > 0.001 * max(earlier, losses[0] / 4)
