"""Stratified five-fold; imputation, standardising and selection see the training fold only."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from antsift.evaluation.splits import shuffled_folds
from antsift.tables.builtin import THESIS_SETS, load_builtin
from antsift.tables.encoding import TableEncoder
from antsift.tables.reading import read_table
from antsift.tables.target import encode_labels
from benchmarks.selection.peers import OverTimeError
from benchmarks.timing import cpu_seconds

N_FOLDS = 5


@dataclass(frozen=True)
class Entrant:
    """A selector, and how many folds it gets on each suite: five for every seed."""

    select: Callable[[np.ndarray, np.ndarray, int], Any]
    folds: dict[str, int]


def tables(suite: str, data: Path) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name, features and labels of each set of a suite."""
    if suite == "thesis":
        for table in map(load_builtin, THESIS_SETS):
            yield table.name, table.X, table.y
    for path in sorted((data / suite).glob("*.arff")):
        frame = read_table(path)
        yield path.stem, frame.iloc[:, :-1].astype(float), frame.iloc[:, -1]
    for path in sorted((data / suite).glob("*.mat")):
        stored = loadmat(path)
        yield path.stem, stored["X"].astype(float), stored["Y"].ravel()


def measure(
    suite: str, data: Path, entrants: dict[str, Entrant], progress: Path
) -> Iterator[dict[str, Any]]:
    """Yield a row for each fit. Fits already in the `progress` folder are not repeated."""
    for dataset, X, labels in tables(suite, data):
        X, y = np.asarray(X, dtype=float), encode_labels(labels)[0]
        over_time = set()
        for turn in range(max(entrant.folds.get(suite, 0) for entrant in entrants.values())):
            seed, fold = divmod(turn, N_FOLDS)
            train, test = shuffled_folds(y, N_FOLDS, seed)[fold]
            # Shuffled for every method, because 5-NN gives a tie to the earlier row.
            train = np.random.default_rng(seed).permutation(train)
            scaled = TableEncoder().fit(X[train]).transform(X)
            for method, entrant in entrants.items():
                if turn >= entrant.folds.get(suite, 0) or method in over_time:
                    continue
                path = progress / method / f"{suite}-{dataset}-{turn}.json"
                if not path.is_file():
                    other_models = seed == 0 and suite != "uci36"
                    row = _fit(entrant, scaled, y, train, test, seed, other_models)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(json.dumps(row))
                row = json.loads(path.read_text())
                if not row:
                    over_time.add(method)
                    continue
                yield {"suite": suite, "dataset": dataset, "turn": turn, "method": method} | row


def _fit(
    entrant: Entrant,
    X: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    seed: int,
    other_models: bool,
) -> dict[str, float]:
    try:
        kept, seconds = cpu_seconds(lambda: entrant.select(X[train], y[train], seed))
    except OverTimeError:
        return {}
    if hasattr(kept, "predict"):
        accuracy = np.mean(kept.predict(X[test]) == y[test])
        return {"features": int(kept.support_.sum()), "seconds": seconds, "knn": 100 * accuracy}
    models = {"knn": KNeighborsClassifier()}
    if other_models:
        models["logistic"] = LogisticRegression(max_iter=5000)
        models["forest"] = RandomForestClassifier(random_state=seed)
    return {"features": len(kept), "seconds": seconds} | {
        name: 100 * model.fit(X[train][:, kept], y[train]).score(X[test][:, kept], y[test])
        for name, model in models.items()
    }
