"""The stages of `aco_fs` that give held-out scores, and random orders as a control."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.splits import Protocol, Split, protocol_splits
from antsift.pipelines.aco_fs.nodes import named
from antsift.selection.problem import Arrays, Strategy
from antsift.studies import nested
from antsift.studies.nested import Ranking, SplitPredictions, predict_split
from antsift.studies.protocol import class_codes, positive_code
from antsift.studies.sweep import SETTING, best_points, sweep
from antsift.tables.table import Table


def split_rows(
    table: Table, protocols: list[Protocol], holdouts: int, test_share: float, folds: int, seed: int
) -> dict[str, list[Split]]:
    """Return each protocol's splits."""
    y, sizes = class_codes(table)[0], {"n_holdouts": holdouts, "n_folds": folds}
    return {
        protocol: protocol_splits(protocol, y, seed, test_share=test_share, **sizes)
        for protocol in protocols
    }


def order_within_splits(
    table: Table, colony: Strategy, splits: dict[str, list[Split]], seed: int, **selector: Any
) -> Arrays:
    """Select anew on each split's training rows. `selector` has options of `AntColonySelector`.

    The splits are stored with the lists, so that no later run can score a list on rows it saw.
    """
    y = class_codes(table)[0]
    protocols, flat = _flattened(splits)
    rankings = Parallel()(
        delayed(nested.rank_on_rows)(table.X, y, train, colony, seed, **selector)
        for train, _ in flat
    )
    counts = {"counts": np.array([ranking.count for ranking in rankings])}
    return {
        "protocols": protocols,
        "is_train": np.array([np.isin(np.arange(len(y)), train) for train, _ in flat]),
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
    positive_class: str | bool | None,
    subset: pd.DataFrame | None = None,
    *,
    strategy: str,
    count: str,
    **options: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set each sweep's best score beside the score of the whole selection on rows it never saw.

    The held-out predictions are returned too. `options` go to `predict_split`.
    """
    X, y, scale = table.X, class_codes(table)[0], bool(split_orders["scale"])
    splits = [(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in split_orders["is_train"]]
    copies = pd.util.hash_pandas_object(X.assign(**{" y": y}), index=False).factorize()[0]
    scores, found = _heldout(
        table, split_orders, splits, classifiers, positive_class, copies, **options
    )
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
    colony: Strategy,
    splits: dict[str, list[Split]],
    positive_class: str | bool | None,
    grid_points: int,
    inner_folds: int,
    random_orders: int,
    seed: int,
    split_orders: Arrays | None = None,
) -> pd.DataFrame:
    """Repeat the sweep and the held-out score with shuffled features in place of the list.

    Given a colony's `split_orders`, each shuffle is cut to the count that it chose.
    """
    (y, classes), rng = class_codes(table), np.random.default_rng(seed)
    protocols, flat = _flattened(splits)
    shuffles = np.array([rng.permutation(table.X.shape[1]) for _ in flat])
    shuffled = {"orders": shuffles, "protocols": protocols, "scale": np.array(colony.scale)}
    options: dict[str, Any] = {"grid_points": grid_points, "inner_folds": inner_folds, "seed": seed}
    heldout, _ = _heldout(
        table, (split_orders or {}) | shuffled, flat, classifiers, positive_class, **options
    )

    problem = nested.encode(table.X, y, scale=colony.scale, seed=seed)
    orders = [rng.permutation(table.X.shape[1]) for _ in range(random_orders)]
    sweeps = list(product(classifiers, splits, orders))
    positive = positive_code(positive_class, classes)
    sweeping = {"grid_points": grid_points, "positive": positive, "n_jobs": 1}
    swept = Parallel()(
        delayed(sweep)(problem, order, classifiers[name], splits[protocol], **sweeping)
        for name, protocol, order in sweeps
    )
    best = pd.concat(
        [curve.groupby("metric")["score"].max() for curve in swept],
        keys=[key[:2] for key in sweeps],
        names=SETTING,
    )
    control = best.groupby(SETTING).mean().to_frame("random_best_score")
    return control.assign(random_heldout_score=heldout["heldout_score"]).reset_index()


def _flattened(splits: dict[str, list[Split]]) -> tuple[np.ndarray, list[Split]]:
    pairs = [(protocol, split) for protocol in splits for split in splits[protocol]]
    return np.array([name for name, _ in pairs]), [split for _, split in pairs]


def _heldout(
    table: Table,
    ranked: Arrays,
    splits: list[Split],
    classifiers: dict[str, Any],
    positive_class: str | bool | None,
    copies: np.ndarray | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, dict[tuple[str, int], SplitPredictions]]:
    """Return scores by `SETTING`, and the predictions by classifier and split."""
    y, classes = class_codes(table)
    positive = positive_code(positive_class, classes)
    options |= {"scale": bool(ranked["scale"]), "positive": positive}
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
