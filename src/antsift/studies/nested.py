"""Nested cross-validation: the whole selection again, on each split's training rows alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from antsift.evaluation.splits import Split, shuffled_folds
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import HeldOut, Predictions
from antsift.selection import AntColonySelector, Problem, Strategy, stages
from antsift.studies.sweep import METRICS, best_points, predict_counts, sweep
from antsift.tables.encoding import TableEncoder
from antsift.targets import as_target


@dataclass(frozen=True)
class Ranking:
    """Every feature, best first, and how many to keep; None leaves that to a sweep."""

    order: np.ndarray
    count: int | None = None


@dataclass(frozen=True)
class SplitPredictions:
    """A split's predictions from the `counts` chosen for each metric, and from all features."""

    order: np.ndarray
    counts: dict[str, int]
    selected: dict[str, np.ndarray]
    all_features: np.ndarray


def encode(
    X: pd.DataFrame, y: np.ndarray, *, scale: bool, seed: int, fit_rows: np.ndarray | None = None
) -> Problem:
    """Return all rows of a table as a problem, imputed and scaled by `fit_rows` alone."""
    encoder = TableEncoder(scale=scale).fit(X if fit_rows is None else X.iloc[fit_rows])
    return Problem.of_numbers(encoder.transform(X), y, encoder.sources_, seed, encoder.indicators_)


def colony_problem(
    X: pd.DataFrame, y: np.ndarray, colony: Strategy, seed: int, **terms: Any
) -> Problem:
    """Return a table as a colony gets it, which depends on its `count` and not on its class.

    A sweep is the thesis's protocol, on every row and with the seed itself. Otherwise the rows
    and the seed are those of `AntColonySelector(random_state=seed)`.
    """
    seed = colony_seed(colony.count, seed)
    if colony.count != "sweep":
        rows = stages.sampled_rows(y, seed)
        X, y = X.iloc[rows], y[rows]
    return Problem.of(Dataset(X, as_target(y)), colony.encoder(), seed, **terms)


def colony_seed(count: str, seed: int) -> int:
    return seed if count == "sweep" else stages.seed_of(seed)


def own_subset(frequencies: pd.DataFrame) -> Ranking:
    """Put first the features that at least half of the runs chose: with one run, its subset."""
    chosen = frequencies["frequency"].to_numpy() >= 0.5
    order = frequencies["feature"].to_numpy()[np.argsort(~chosen, kind="stable")]
    return Ranking(order, max(int(chosen.sum()), 1))


def rank_on_rows(
    X: pd.DataFrame, y: np.ndarray, train: np.ndarray, colony: Strategy, seed: int, **options: Any
) -> Ranking:
    """Return what a colony makes of the `train` rows. `options` are `AntColonySelector`'s."""
    X, y = X.iloc[train], y[train]
    if colony.count in ("sweep", "own"):
        feedback, size = options.get("feedback", "auto"), options.get("n_features_to_select", 0)
        problem = colony_problem(X, y, colony, seed, feedback=feedback, wanted_size=size)
        if colony.count == "sweep":
            return Ranking(colony.order(problem))
        heuristic = colony.heuristic(problem)
        runs = [colony.run(problem, heuristic, number) for number in range(colony.runs)]
        return own_subset(colony.frequency_list(runs, problem.seed))
    selector = AntColonySelector(
        strategy=colony, task="classification", n_jobs=1, random_state=seed, **options
    )
    with warnings.catch_warnings():
        # Every split would repeat it, and name the classes by their codes.
        warnings.filterwarnings("ignore", "These classes have only")
        selector.fit(X, y)
    return Ranking(selector.order_, int(selector.support_.sum()))


def predict_split(
    X: pd.DataFrame,
    y: np.ndarray,
    split: Split,
    ranking: Ranking,
    classifier: Any,
    *,
    scale: bool,
    seed: int,
    inner_folds: int = 5,
    grid_points: int = 60,
    positive: int | None = None,
) -> SplitPredictions:
    """Predict a split's test rows from the first features of a ranking of its training rows.

    If the ranking has no count, a sweep of the training rows chooses it.
    """
    train, order = split[0], ranking.order
    problem = encode(X, y, scale=scale, seed=seed, fit_rows=train)
    if ranking.count is None:
        curves = sweep(
            Problem.of_numbers(
                problem.X[train], y[train], problem.features, seed, problem.indicators
            ),
            order,
            classifier,
            shuffled_folds(y[train], inner_folds, seed),
            grid_points=grid_points,
            positive=positive,
            n_jobs=1,
        )
        best = {metric: int(point["best_k"]) for metric, point in best_points(curves).items()}
    else:
        best = dict.fromkeys(METRICS, ranking.count)
    counts = sorted({*best.values(), len(order)})
    predicted = predict_counts(problem, order, counts, classifier, split)
    selected = {metric: predicted[counts.index(count)] for metric, count in best.items()}
    return SplitPredictions(order, best, selected, predicted[-1])


def heldout_scores(
    y: np.ndarray,
    splits: Sequence[Split],
    predicted: Sequence[SplitPredictions],
    *,
    positive: int | None = None,
    units: np.ndarray | None = None,
) -> pd.DataFrame:
    """Return each metric's mean count and score over the splits, as the thesis averages them.

    `positive` is the class whose F1 counts. Given `units`, which are equal for copies of a row,
    each score also gets its 95% interval.
    """
    everything = Predictions(np.concatenate([each.all_features for each in predicted]))
    rows = []
    for metric in METRICS:
        heldout = HeldOut(y, splits, metric, positive if metric == "f1" else None, units)
        selected = Predictions(np.concatenate([each.selected[metric] for each in predicted]))
        scores = pd.Series(heldout.fold_scores(selected))
        row = {
            "metric": metric,
            "heldout_k": np.mean([each.counts[metric] for each in predicted]),
            "heldout_score": scores.mean(),
            "heldout_all_features": pd.Series(heldout.fold_scores(everything)).mean(),
            "majority": pd.Series(heldout.fold_scores(heldout.baseline)).mean(),
            "heldout_spread": scores.std(),
        }
        if units is not None:
            interval = heldout.interval(selected)
            row |= {"heldout_low": interval.low, "heldout_high": interval.high}
        rows.append(row)
    return pd.DataFrame(rows)


def prediction_rows(
    X: pd.DataFrame, y: np.ndarray, split: Split, found: SplitPredictions, model: Any, scale: bool
) -> pd.DataFrame:
    """Return each test row's truth and prediction, and a score of belief in each class."""
    (train, test), kept = split, X.iloc[:, found.order[: found.counts["accuracy"]]]
    numbers = encode(kept, y, scale=scale, seed=0, fit_rows=train).X
    model = clone(model).fit(numbers[train], y[train])
    if hasattr(model, "predict_proba"):
        beliefs = model.predict_proba(numbers[test])
    elif hasattr(model, "decision_function"):
        margins = model.decision_function(numbers[test])
        beliefs = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    else:
        beliefs = 1.0 * (model.predict(numbers[test])[:, None] == np.unique(y[train]))
    # A class with no training row gets the lowest score.
    scores = np.full((len(test), y.max() + 1), beliefs.min())
    scores[:, np.unique(y[train])] = beliefs
    rows = pd.DataFrame({"row": test, "truth": y[test], "predicted": found.selected["accuracy"]})
    return rows.join(pd.DataFrame(scores).add_prefix("score_"))
