"""Subsets of one size from every method, chosen on training rows and scored on test rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.splits import Split
from antsift.selection import filters
from antsift.selection.problem import Strategy
from antsift.studies import nested
from antsift.studies.seeds import derived_seed
from antsift.studies.sweep import METRICS, score_counts

FILTERS = {
    "ufsaco": filters.UFSACOSelector,
    "rsm": filters.RandomSubspaceSelector,
    "mutual_correlation": filters.MutualCorrelationSelector,
    "rrfs": filters.RRFSSelector,
    "term_variance": filters.TermVarianceSelector,
    "laplacian": filters.LaplacianScoreSelector,
    "information_gain": filters.InformationGainSelector,
    "gain_ratio": filters.GainRatioSelector,
}
LABELS = {
    "ufsaco": "UFSACO",
    "rsm": "RSM",
    "mutual_correlation": "mutual correlation",
    "rrfs": "RRFS",
    "term_variance": "term variance",
    "laplacian": "Laplacian score",
    "information_gain": "information gain",
    "gain_ratio": "gain ratio",
    "random": "random subset",
}
# The rivals that the thesis names.
THESIS_RIVALS = ("ufsaco", "rsm", "mutual_correlation")


def default_size(n_features: int) -> int:
    """Return how many features to keep of a table that the thesis did not use."""
    return max(1, min(10, n_features // 2))


def choose_subsets(
    X: pd.DataFrame,
    y: np.ndarray,
    choosers: Sequence[Any],
    splits: list[Split],
    size: int,
    seed: int,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Return which features each chooser keeps, seeing each split's training rows only.

    A chooser is a colony, an unfitted filter, or None for a random subset.

    Returns
    -------
    ndarray of bool of shape (n_choosers, n_splits, n_features)
    """
    supports = Parallel(n_jobs)(
        delayed(_choose)(X, y, train, chooser, size, derived_seed(seed, number))
        for chooser in choosers
        for number, (train, _) in enumerate(splits)
    )
    return np.reshape(supports, (len(choosers), len(splits), -1))


def _choose(
    X: pd.DataFrame, y: np.ndarray, train: np.ndarray, chooser: Any, size: int, seed: int
) -> np.ndarray:
    if chooser is None:
        return np.random.default_rng(seed).permutation(X.shape[1]) < size
    if isinstance(chooser, Strategy):
        ranking = nested.rank_on_rows(X, y, train, chooser, seed, n_features_to_select=size)
        return np.argsort(ranking.order) < size
    settings = chooser.get_params() | {"n_features_to_select": size}
    if "random_state" in settings:
        settings["random_state"] = seed
    return type(chooser)(**settings).fit(X.iloc[train], y[train]).get_support()


def score_subsets(
    X: pd.DataFrame,
    y: np.ndarray,
    supports: Mapping[str, np.ndarray],
    classifiers: Mapping[str, Any],
    splits: list[Split],
    *,
    scale: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the `accuracy` and `f1` of each method's `k` features, by classifier and split.

    `supports` has a mask of shape (n_splits, n_features) for each method.
    """
    by_split = Parallel(n_jobs)(
        delayed(_score)(
            X, y, {m: s[number] for m, s in supports.items()}, classifiers, split, scale
        )
        for number, split in enumerate(splits)
    )
    return pd.DataFrame(
        {"split": number + 1} | row for number, rows in enumerate(by_split) for row in rows
    )


def _score(
    X: pd.DataFrame,
    y: np.ndarray,
    supports: Mapping[str, np.ndarray],
    classifiers: Mapping[str, Any],
    split: Split,
    scale: bool,
) -> list[dict[str, Any]]:
    problem = nested.encode(X, y, scale=scale, seed=0, fit_rows=split[0])
    rows = []
    for method, support in supports.items():
        kept = np.flatnonzero(support)
        for name, classifier in classifiers.items():
            scores = score_counts(problem, kept, [len(kept)], classifier, [split], n_jobs=1)
            row = {"method": method, "classifier": name, "k": len(kept)}
            rows.append(row | dict(zip(METRICS, scores.ravel(), strict=True)))
    return rows
