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
from antsift.studies.classes import class_codes, positive_code
from antsift.studies.nested import Ranking, SplitPredictions
from antsift.studies.sweep import SETTING, best_point, sweep
from antsift.tables.table import Table


def order_within_splits(
    table: Table, colony: Strategy, selector: dict[str, Any], parameters: Parameters, seed: int
) -> Arrays:
    """Select anew on each split's training rows. `selector` has options of `AntColonySelector`.

    The splits are stored with the lists, so that no later run can score a list on rows it saw.
    """
    y = class_codes(table)[0]
    protocols, splits = _flat(parameters.splits(y, seed))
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
        **({} if nested.is_published(colony) else counts),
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
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set each sweep's best score beside the score of the whole selection on rows it never saw.

    The predictions behind the held-out accuracy are returned too.
    """
    y, protocols = class_codes(table)[0], split_orders["protocols"]
    options = _options(table, bool(split_orders["scale"]), parameters, seed)
    splits = [(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in split_orders["is_train"]]
    rankings = _rankings(split_orders["orders"], split_orders.get("counts"))
    tasks = list(product(classifiers, range(len(splits))))
    predicted, frames = zip(
        *Parallel()(
            delayed(_predict)(table.X, y, splits[n], rankings[n], classifiers[name], options)
            for name, n in tasks
        ),
        strict=True,
    )
    copies = pd.util.hash_pandas_object(table.X.assign(**{" y": y}), index=False).factorize()[0]
    heldout = _scores(y, protocols, splits, list(classifiers), predicted, options, copies)
    rows = _sweep_points(curves, subset).join(heldout, on=SETTING)
    rows.insert(0, "strategy", strategy)
    names = ["classifier", "protocol", "split"]
    keys = [(name, str(protocols[n]), n) for name, n in tasks]
    return (
        rows.assign(scaled=options["scale"], n_features=table.X.shape[1]),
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

    Given the selector's `split_orders`, each shuffle is cut to the count that it chose.
    """
    y, options = class_codes(table)[0], _options(table, scale, parameters, seed)
    rng, by_protocol = np.random.default_rng(seed), parameters.splits(y, seed)
    protocols, splits = _flat(by_protocol)
    shuffles = [rng.permutation(table.X.shape[1]) for _ in splits]
    rankings = _rankings(shuffles, (split_orders or {}).get("counts"))
    predicted = Parallel()(
        delayed(nested.predict_split)(table.X, y, split, ranking, classifier, **options)
        for classifier in classifiers.values()
        for split, ranking in zip(splits, rankings, strict=True)
    )
    heldout = _scores(y, protocols, splits, list(classifiers), predicted, options)

    problem = nested.encode(table.X, y, scale=scale, seed=seed)
    orders = [rng.permutation(table.X.shape[1]) for _ in range(parameters.random_orders)]
    sweeps = list(product(classifiers, by_protocol, orders))
    swept = Parallel()(
        delayed(sweep)(
            problem,
            order,
            classifiers[name],
            by_protocol[protocol],
            grid_points=parameters.grid_points,
            positive=options["positive"],
            n_jobs=1,
        )
        for name, protocol, order in sweeps
    )
    best = pd.concat(
        [curve.groupby("metric")["score"].max() for curve in swept],
        keys=[key[:2] for key in sweeps],
        names=SETTING,
    )
    return pd.DataFrame(
        {
            "random_best_score": best.groupby(SETTING).mean(),
            "random_heldout_score": heldout["heldout_score"],
        }
    ).reset_index()


def _flat(by_protocol: dict[str, list[Split]]) -> tuple[np.ndarray, list[Split]]:
    protocols = [protocol for protocol, splits in by_protocol.items() for _ in splits]
    return np.array(protocols), [split for splits in by_protocol.values() for split in splits]


def _rankings(orders: Any, counts: np.ndarray | None) -> list[Ranking]:
    sizes = [None] * len(orders) if counts is None else counts.tolist()
    return list(map(Ranking, orders, sizes))


def _options(table: Table, scale: bool, parameters: Parameters, seed: int) -> dict[str, Any]:
    return {
        "scale": scale,
        "seed": seed,
        "inner_folds": parameters.inner_folds,
        "grid_points": parameters.grid_points,
        "positive": positive_code(parameters.positive_class, class_codes(table)[1]),
    }


def _predict(
    X: pd.DataFrame,
    y: np.ndarray,
    split: Split,
    ranking: Ranking,
    classifier: Any,
    options: dict[str, Any],
) -> tuple[SplitPredictions, pd.DataFrame]:
    predicted, test = nested.predict_split(X, y, split, ranking, classifier, **options), split[1]
    kept = X.iloc[:, ranking.order[: predicted.counts["accuracy"]]]
    scores = nested.class_scores(kept, y, split, classifier, scale=options["scale"])
    rows = pd.DataFrame(
        {"row": test, "truth": y[test], "predicted": predicted.selected["accuracy"]}
    )
    return predicted, rows.join(pd.DataFrame(scores).add_prefix("score_"))


def _scores(
    y: np.ndarray,
    protocols: np.ndarray,
    splits: list[Split],
    classifiers: list[str],
    predicted: Any,
    options: dict[str, Any],
    copies: np.ndarray | None = None,
) -> pd.DataFrame:
    """Score `predicted`, which has every split for each classifier in turn, by `SETTING`."""
    scores = {}
    for (place, name), protocol in product(enumerate(classifiers), np.unique(protocols).tolist()):
        numbers = np.flatnonzero(protocols == protocol)
        scores[name, protocol] = nested.heldout_scores(
            y,
            [splits[number] for number in numbers],
            [predicted[place * len(splits) + number] for number in numbers],
            positive=options["positive"],
            units=copies,
        ).set_index("metric")
    return pd.concat(scores, names=SETTING)


def _sweep_points(curves: pd.DataFrame, subset: pd.DataFrame | None) -> pd.DataFrame:
    rows = []
    for setting, curve in curves.groupby(SETTING, sort=False):
        best = best_point(curve)
        count = best["k"] if subset is None else subset["kept"].sum()
        rows.append(
            dict(zip(SETTING, setting, strict=True))
            | {
                "all_features": curve["score"].iloc[-1],
                "best_k": best["k"],
                "best_score": best["score"],
                "selected_k": count,
                "selected_score": curve.set_index("k").loc[count, "score"],
                "counts_tried": len(curve),
            }
        )
    return pd.DataFrame(rows)
