"""The stages of `aco_fs` that give held-out scores, and random orders as a control."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.splits import Split
from antsift.pipelines.aco_fs.nodes import named
from antsift.pipelines.aco_fs.parameters import Parameters
from antsift.selection.problem import Arrays, Strategy
from antsift.studies import nested
from antsift.studies.aco_fs.sweep import SETTING, best_points, sweep
from antsift.studies.classes import class_codes, positive_code
from antsift.studies.nested import Ranking, SplitPredictions, predict_split
from antsift.tables.table import Table


def order_within_splits(
    table: Table, colony: Strategy, selector: dict[str, Any], parameters: Parameters, seed: int
) -> Arrays:
    """Select anew on each split's training rows. `selector` has options of `AntColonySelector`.

    The splits are stored with the lists, so that no later run can score a list on rows it saw.
    """
    y = class_codes(table)[0]
    protocols, splits = _flat_splits(parameters, y, seed)
    rankings = Parallel()(
        delayed(nested.rank_on_rows)(table.X, y, train, colony, seed, **selector)
        for train, _ in splits
    )
    counts = {"counts": np.array([ranking.count for ranking in rankings])}
    return {
        "protocols": protocols,
        "is_train": np.array([np.isin(np.arange(len(y)), train) for train, _ in splits]),
        "orders": np.array([ranking.order for ranking in rankings]),
        "scale": np.array(colony.scale),
        **({} if colony.count == "sweep" else counts),
        **named(table),
    }


def score_heldout(
    table: Table,
    curves: pd.DataFrame,
    split_orders: Arrays,
    classifiers: dict[str, Any],
    parameters: Parameters,
    seed: int,
    subset: pd.DataFrame | None = None,
    *,
    strategy: str,
    count: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set each sweep's best score beside the score of the whole selection on rows it never saw.

    The predictions behind the held-out accuracy are returned too.
    """
    X, y, scale = table.X, class_codes(table)[0], bool(split_orders["scale"])
    splits = [(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in split_orders["is_train"]]
    copies = pd.util.hash_pandas_object(X.assign(**{" y": y}), index=False).factorize()[0]
    scores, found = _heldout(table, split_orders, splits, classifiers, parameters, seed, copies)
    rows = _sweep_points(curves, subset).join(scores, on=SETTING)
    rows.insert(0, "strategy", strategy)
    rows.insert(1, "count", count)
    frames = Parallel()(
        delayed(nested.prediction_rows)(X, y, splits[n], each, classifiers[name], scale=scale)
        for (name, n), each in found.items()
    )
    names = ["classifier", "protocol", "split"]
    keys = [(name, str(split_orders["protocols"][n]), n) for name, n in found]
    return (
        rows.assign(scaled=scale, n_features=X.shape[1]),
        pd.concat(frames, keys=keys, names=names).reset_index(names).reset_index(drop=True),
    )


def score_random_orders(
    table: Table,
    classifiers: dict[str, Any],
    scale: bool,
    parameters: Parameters,
    seed: int,
    split_orders: Arrays | None = None,
) -> pd.DataFrame:
    """Repeat the sweep and the held-out score with shuffled features in place of the list.

    Given a colony's `split_orders`, each shuffle is cut to the count that it chose.
    """
    (y, classes), rng = class_codes(table), np.random.default_rng(seed)
    protocols, splits = _flat_splits(parameters, y, seed)
    shuffles = np.array([rng.permutation(table.X.shape[1]) for _ in splits])
    own = {"orders": shuffles, "protocols": protocols, "scale": np.array(scale)}
    heldout, _ = _heldout(table, (split_orders or {}) | own, splits, classifiers, parameters, seed)

    by_protocol, positive = (
        parameters.splits(y, seed),
        positive_code(parameters.positive_class, classes),
    )
    problem = nested.encode(table.X, y, scale=scale, seed=seed)
    orders = [rng.permutation(table.X.shape[1]) for _ in range(parameters.random_orders)]
    sweeps = list(product(classifiers, by_protocol, orders))
    sweeping = {"grid_points": parameters.grid_points, "positive": positive, "n_jobs": 1}
    swept = Parallel()(
        delayed(sweep)(problem, order, classifiers[name], by_protocol[protocol], **sweeping)
        for name, protocol, order in sweeps
    )
    best = pd.concat(
        [curve.groupby("metric")["score"].max() for curve in swept],
        keys=[key[:2] for key in sweeps],
        names=SETTING,
    )
    control = best.groupby(SETTING).mean().to_frame("random_best_score")
    return control.assign(random_heldout_score=heldout["heldout_score"]).reset_index()


def _flat_splits(parameters: Parameters, y: np.ndarray, seed: int) -> tuple[np.ndarray, list]:
    pairs = [(name, s) for name, splits in parameters.splits(y, seed).items() for s in splits]
    return np.array([name for name, _ in pairs]), [split for _, split in pairs]


def _heldout(
    table: Table,
    ranked: Arrays,
    splits: list[Split],
    classifiers: dict[str, Any],
    parameters: Parameters,
    seed: int,
    copies: np.ndarray | None = None,
) -> tuple[pd.DataFrame, dict[tuple[str, int], SplitPredictions]]:
    """Return scores by `SETTING`, and the predictions by classifier and split."""
    y, classes = class_codes(table)
    positive = positive_code(parameters.positive_class, classes)
    options = {"scale": bool(ranked["scale"]), "seed": seed, "positive": positive}
    options |= parameters.model_dump(include={"inner_folds", "grid_points"})
    counts = ranked["counts"].tolist() if "counts" in ranked else [None] * len(splits)
    rankings = list(map(Ranking, ranked["orders"], counts))
    tasks = list(product(classifiers, range(len(splits))))
    outcomes = Parallel()(
        delayed(predict_split)(table.X, y, splits[n], rankings[n], classifiers[name], **options)
        for name, n in tasks
    )
    predicted, scores = dict(zip(tasks, outcomes, strict=True)), {}
    for name, protocol in product(classifiers, np.unique(ranked["protocols"]).tolist()):
        numbers = np.flatnonzero(ranked["protocols"] == protocol)
        parts = [splits[n] for n in numbers], [predicted[name, n] for n in numbers]
        scores[name, protocol] = nested.heldout_scores(y, *parts, positive=positive, units=copies)
    return pd.concat(
        {k: s.set_index("metric") for k, s in scores.items()}, names=SETTING
    ), predicted


def _sweep_points(curves: pd.DataFrame, subset: pd.DataFrame | None) -> pd.DataFrame:
    rows = []
    for setting, curve in curves.groupby(SETTING, sort=False):
        (point,) = best_points(curve).values()
        count = point["best_k"] if subset is None else subset["kept"].sum()
        point |= {"selected_k": count, "selected_score": curve.set_index("k").loc[count, "score"]}
        rows.append(dict(zip(SETTING, setting, strict=True)) | point | {"counts_tried": len(curve)})
    return pd.DataFrame(rows)
