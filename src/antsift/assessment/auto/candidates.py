"""The candidates. Each is fitted once for each inner fold, and predicts by the mean of its fits."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import lightgbm
import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from antsift.assessment.auto.calibration import Calibration
from antsift.assessment.auto.effort import Effort
from antsift.assessment.auto.kernel_ridge import kernel_ridge, rank_transform
from antsift.assessment.auto.solvers import logistic_path, principal_axes, ridge_path
from antsift.evaluation.splits import Split

_RATE, _HIGHEST_RATE, _CHEAP_ROWS = 0.1, 0.3, 25_000
_COLUMNS_A_TREE = 30
_MOST_FOREST_COLUMNS = 100
_RANKED_ROWS = 1_000
_MOST_ROUNDS = 600
_ROUNDS_A_CHECK, _PATIENCE = 5, 3
_MOST_COLUMNS = 500
_MOST_SLOW_ROWS = 15_000


@dataclass(frozen=True)
class Encoded:
    """Rows as `TreeEncoder` and as `ScaledEncoder` give them, and the outputs known for them."""

    for_trees: np.ndarray
    scaled: np.ndarray
    outputs: dict[str, np.ndarray] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Encoded":
        """Return some of the rows."""
        return Encoded(self.for_trees[rows], self.scaled[rows])


@dataclass(frozen=True)
class Training:
    """What every candidate learns from.

    Attributes
    ----------
    Y : ndarray of shape (n_rows, n_outputs)
        One-hot classes, or one column with a standardised quantity.
    weights : ndarray of shape (n_rows,)
        With a mean of 1.
    splits : list of (train, validation)
        The training rows are shuffled, so that the first few are a sample.
    categorical : ndarray of bool
        Which columns of `X.for_trees` are category codes.
    tree_sources, scaled_sources : ndarray of int
        The table's column behind each column of either matrix.
    """

    X: Encoded
    Y: np.ndarray
    weights: np.ndarray
    splits: list[Split]
    categorical: np.ndarray
    tree_sources: np.ndarray
    scaled_sources: np.ndarray
    seed: int
    effort: Effort

    @property
    def has_classes(self) -> bool:
        """Whether the target is classes."""
        return self.Y.shape[1] > 1

    def each_fold(self, work: Callable[..., Any], *per_fold: Iterable[Any]) -> list[Any]:
        """Map `work` over the folds; in threads, if allowed, since the libraries free the GIL."""
        if self.effort.threads == 1:
            return list(map(work, *per_fold))
        with ThreadPoolExecutor(self.effort.threads, initializer=_silence_lightgbm) as threads:
            return list(threads.map(work, *per_fold))

    @cached_property
    def validated(self) -> np.ndarray:
        """The validation rows, fold after fold."""
        return np.concatenate([rows for _, rows in self.splits])

    def squared_errors(self, out_of_fold: np.ndarray) -> np.ndarray:
        """Return each validation row's weighted squared error."""
        rows = self.validated
        return self.weights[rows] * ((out_of_fold - self.Y[rows]) ** 2).sum(axis=1)

    @cached_property
    def correlations(self) -> list[np.ndarray]:
        """For each fold, every table column's squared correlation with the target, at best."""
        found = []
        for train, _ in self.splits:
            rows = train[:_MOST_SLOW_ROWS]
            X, Y = self.X.scaled[rows], self.Y[rows] - self.Y[rows].mean(axis=0)
            explained = ((Y.T @ X) ** 2).sum(axis=0) / (X.var(axis=0) + 1e-9)
            best = np.zeros(self.tree_sources[-1] + 1)
            np.maximum.at(best, self.scaled_sources, explained)
            found.append(best)
        return found


def _silence_lightgbm() -> None:
    """LightGBM keeps a verbosity for each thread, and sets it only when it reads parameters."""
    lightgbm.Dataset(np.zeros((1, 1)), params={"verbosity": -1, "num_threads": 1}).construct()


Predictor = Callable[[Encoded], np.ndarray]


@dataclass(frozen=True)
class Candidate:
    """A fitted candidate. Its outputs are like `Training.Y`: probabilities, or the quantity."""

    out_of_fold: np.ndarray
    predict: Predictor

    def remembered(self, name: str) -> "Candidate":
        """Return the candidate that leaves its outputs with the rows, and predicts them once."""

        def predict(X: Encoded) -> np.ndarray:
            if name not in X.outputs:
                X.outputs[name] = self.predict(X)
            return X.outputs[name]

        return Candidate(self.out_of_fold, predict)

    def then(self, convert: Callable[[np.ndarray], np.ndarray]) -> "Candidate":
        """Return the candidate whose outputs have passed through `convert`."""
        return Candidate(convert(self.out_of_fold), lambda X: convert(self.predict(X)))


def _bagged(training: Training, fits: list[Predictor]) -> Candidate:
    folds = zip(fits, training.splits, strict=True)
    out_of_fold = np.concatenate([fit(training.X.take(rows)) for fit, (_, rows) in folds])
    return Candidate(
        out_of_fold, lambda X: np.mean(training.each_fold(lambda fit: fit(X), fits), axis=0)
    )


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.sort(np.argsort(-values, kind="stable")[:count])


def fit_linear(training: Training) -> Candidate:
    """Fit ridge or logistic regression, weakening the penalty for as long as that helps."""
    centre = training.X.scaled.mean(axis=0)
    axes = principal_axes(training.X.scaled - centre, training.seed)

    def design(X: Encoded) -> np.ndarray:
        return np.column_stack([(X.scaled - centre) @ axes, np.ones(len(X.scaled))])

    X, Y, splits = design(training.X), training.Y, training.splits
    # The last fit, on all rows, is the one that predicts.
    weights = np.tile(training.weights, (len(splits) + 1, 1))
    for fold, (_, rows) in enumerate(splits):
        weights[fold, rows] = 0
    penalty = np.r_[np.ones(axes.shape[1]), 1e-6]
    alphas = 10 * max(len(centre), 100) / 4.0 ** np.arange(10)
    if training.has_classes:
        path: Any = logistic_path(X, Y, weights, penalty, alphas)
    else:
        alphas *= 4
        by_fit = [ridge_path(X, Y, each, np.diag(penalty), alphas) for each in weights]
        path = np.transpose(by_fit, (1, 3, 0, 2))

    def outputs(scores: np.ndarray) -> np.ndarray:
        return softmax(scores, axis=1) if training.has_classes else scores

    least = np.inf
    for step, coefficients in enumerate(path):
        scores = [X[rows] @ coefficients[:, fold].T for fold, (_, rows) in enumerate(splits)]
        guessed = outputs(np.concatenate(scores))
        error = training.squared_errors(guessed).sum()
        if error < least:
            out_of_fold, best = guessed, coefficients[:, -1].T
        if error > least * 0.999 and step > 2:
            break
        least = min(least, error)
    return Candidate(out_of_fold, lambda X: outputs(design(X) @ best))


def boosting_parameters(n_outputs: int, rows: int, seed: int, columns: int = 1) -> dict[str, Any]:
    """Return LightGBM's parameters for so many classes, or 1 for a quantity."""
    objective = {1: "l2", 2: "binary"}.get(n_outputs, "multiclass")
    # A round costs more with many classes, each of which gets a tree, and with many rows.
    dearness = max(1, n_outputs / 2) * max(1, rows / _CHEAP_ROWS)
    # Each node sees half the columns. Where there are many, drawing them for each tree is faster.
    of_tree = float(np.clip(_COLUMNS_A_TREE / columns, 0.2, 1))
    return {
        "objective": objective,
        "num_class": n_outputs if n_outputs > 2 else 1,
        "learning_rate": min(_RATE * dearness**0.5, _HIGHEST_RATE),
        "num_leaves": int(np.clip(rows**0.5 / 4, 4, 63)),
        "min_data_in_leaf": int(np.clip(rows // 20, 2, 20)),
        "min_data_per_group": int(np.clip(rows // 20, 2, 50)),
        "min_data_in_bin": 1,
        "feature_fraction": of_tree,
        "feature_fraction_bynode": min(1.0, 0.5 / of_tree),
        "lambda_l2": 1.0,
        "max_bin": 63,
        "feature_pre_filter": False,
        "force_col_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "seed": seed % 2**31,
        "verbosity": -1,
    }


def booster_outputs(booster: lightgbm.Booster, X: np.ndarray, rounds: int = 0) -> np.ndarray:
    """Return a column for each class, or one for a quantity."""
    outputs = np.asarray(booster.predict(X, num_iteration=rounds, num_threads=1))
    if booster.params["objective"] == "binary":
        return np.column_stack([1 - outputs, outputs])
    return outputs.reshape(len(X), -1)


def fit_boosting(training: Training) -> tuple[Candidate, list[np.ndarray]]:
    """Boost trees until the folds' mean validation loss stops falling.

    Also return, for each fold, every table column's share of the relevance found in its training
    rows, which steers the forest and the kernel.
    """
    X, Y, weights = training.X.for_trees, training.Y, training.weights
    labels = Y.argmax(axis=1) if training.has_classes else Y[:, 0]
    boosters, columns = [], []
    for fold, (train, rows) in enumerate(training.splits):
        used = _largest(training.correlations[fold][training.tree_sources], _MOST_COLUMNS)
        parameters = boosting_parameters(Y.shape[1], len(train), training.seed + fold, len(used))
        known = lightgbm.Dataset(
            X[np.ix_(train, used)],
            labels[train],
            weight=weights[train],
            categorical_feature=np.flatnonzero(training.categorical[used]).tolist(),
            params=parameters,
        )
        held = known.create_valid(
            X[np.ix_(rows, used)], labels[rows], weights[rows], params=parameters
        )
        boosters.append(lightgbm.Booster(parameters, known).add_valid(held, "validation"))
        columns.append(used)

    def advance(booster: lightgbm.Booster) -> float:
        for _ in range(_ROUNDS_A_CHECK):
            booster.update()
        return booster.eval_valid()[0][2]

    losses: list[float] = []
    while len(losses) < _MOST_ROUNDS // _ROUNDS_A_CHECK and _still_falling(losses):
        losses.append(sum(training.each_fold(advance, boosters)))
    rounds = _ROUNDS_A_CHECK * (int(np.argmin(losses)) + 1)

    def predictor(booster: lightgbm.Booster, used: np.ndarray) -> Predictor:
        return lambda X: booster_outputs(booster, X.for_trees[:, used], rounds)

    relevances = []
    for booster, used, alone in zip(boosters, columns, training.correlations, strict=True):
        gains = booster.feature_importance("gain", rounds)
        gains = np.bincount(training.tree_sources[used], gains, len(alone))
        relevances.append(0.8 * _shares(gains) + 0.2 * _shares(alone))
    return _bagged(training, list(map(predictor, boosters, columns))), relevances


def _still_falling(losses: list[float]) -> bool:
    if len(losses) <= _PATIENCE:
        return True
    earlier = min(losses[:-_PATIENCE])
    # A loss on its way to 0 keeps falling by a share of itself, to no purpose.
    return earlier - min(losses[-_PATIENCE:]) > 0.001 * max(earlier, losses[0] / 4)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum() if values.sum() > 0 else np.full(len(values), 1 / len(values))


def fit_forest(training: Training, relevances: list[np.ndarray]) -> Candidate:
    """Grow extremely randomised trees (Geurts et al., Machine Learning 63, 2006)."""

    def grow(fold: int, relevance: np.ndarray) -> Predictor:
        rows = training.splits[fold][0][:_MOST_SLOW_ROWS]
        used = _largest(relevance[training.scaled_sources], _MOST_FOREST_COLUMNS)
        X = np.asfortranarray(training.X.scaled[np.ix_(rows, used)], dtype=np.float32)
        Y, weights = training.Y[rows], training.weights[rows] if np.ptp(training.weights) else None
        settings = {
            "min_samples_leaf": max(2, len(rows) // 1000),
            "max_features": max(min(len(used), 2), len(used) // 3),
            "random_state": np.random.RandomState([training.seed, fold]),
        }
        with config_context(skip_parameter_validation=True):
            trees = [
                ExtraTreeRegressor(**settings).fit(X, Y, weights, check_input=False).tree_
                for _ in range(training.effort.trees)
            ]

        def predict(X: Encoded) -> np.ndarray:
            numbers = np.ascontiguousarray(X.scaled[:, used], dtype=np.float32)
            total = np.sum([tree.predict(numbers) for tree in trees], axis=0)
            return total.reshape(len(numbers), -1) / len(trees)

        return predict

    return _bagged(training, training.each_fold(grow, range(len(relevances)), relevances))


def fit_kernel(training: Training, relevances: list[np.ndarray]) -> Candidate:
    """Fit kernel ridge regression to the columns' ranks, with relevant ones counting for more.

    Classes are fitted one-hot, and then calibrated.
    """
    by_column = [relevance[training.scaled_sources] for relevance in relevances]
    used = np.unique([_largest(each, _MOST_COLUMNS) for each in by_column])
    ranked = rank_transform(training.X.scaled[np.ix_(training.splits[0][0][:_RANKED_ROWS], used)])
    X = ranked(training.X.scaled[:, used])

    def solve(split: Split, relevance: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        rows = split[0][:_MOST_SLOW_ROWS]
        # Columns that only another fold found relevant would let this one's validation rows in.
        own = relevance[used] * np.isin(used, _largest(relevance, _MOST_COLUMNS))
        known = (X[rows], training.Y[rows], training.weights[rows])
        return kernel_ridge(*known, own, training.effort.landmarks)

    fits = training.each_fold(solve, training.splits, by_column)
    folds = zip(fits, training.splits, strict=True)
    by_alpha = np.concatenate([fit(X[rows]) for fit, (_, rows) in folds], axis=1)
    best = np.argmin([training.squared_errors(outputs).sum() for outputs in by_alpha])

    def predict(new: Encoded) -> np.ndarray:
        ranks = ranked(new.scaled[:, used])
        return np.mean(training.each_fold(lambda fit: fit(ranks)[best], fits), axis=0)

    candidate, rows = Candidate(by_alpha[best], predict), training.validated
    if not training.has_classes:
        return candidate
    held = (candidate.out_of_fold, training.Y[rows], training.weights[rows])
    return candidate.then(Calibration.fit(*held, expected_slope=4.0))
