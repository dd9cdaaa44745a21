"""Stratified five-fold; imputation, standardising and selection see the training fold only."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from antsift.evaluation.splits import shuffled_folds
from antsift.tables.builtin import THESIS_SETS, load_builtin
from antsift.tables.encoding import TableEncoder
from antsift.tables.reading import read_table
from antsift.tables.target import encode_labels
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


def measure(
    suite: str, data: Path, entrants: dict[str, Entrant], progress: Path
) -> Iterator[dict[str, Any]]:
    """Yield a row for each fit. Fits already in the `progress` folder are not repeated."""
    for dataset, X, labels in tables(suite, data):
        X, y = np.asarray(X, dtype=float), encode_labels(labels)[0]
        for turn in range(max(entrant.folds.get(suite, 0) for entrant in entrants.values())):
            seed, fold = divmod(turn, N_FOLDS)
            train, test = shuffled_folds(y, N_FOLDS, seed)[fold]
            # Shuffled for every method, because 5-NN gives a tie to the earlier row.
            train = np.random.default_rng(seed).permutation(train)
            scaled = TableEncoder().fit(X[train]).transform(X)
            for method, entrant in entrants.items():
                if turn >= entrant.folds.get(suite, 0):
                    continue
                path = progress / method / f"{suite}-{dataset}-{turn}.json"
                if not path.is_file():
                    row = _fit(entrant, scaled, y, train, test, seed)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(json.dumps(row))
                row = json.loads(path.read_text())
                yield {"suite": suite, "dataset": dataset, "turn": turn, "method": method} | row


def _fit(
    entrant: Entrant,
    X: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    seed: int,
) -> dict[str, float]:
    kept, seconds = cpu_seconds(lambda: entrant.select(X[train], y[train], seed))
    model = KNeighborsClassifier().fit(X[train][:, kept], y[train])
    accuracy = 100 * model.score(X[test][:, kept], y[test])
    return {"features": len(kept), "seconds": seconds, "knn": accuracy}
