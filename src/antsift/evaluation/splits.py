"""Training and test rows: plain, grouped and forward folds, holdouts, and samples of rows.

Throughout, a float `y` is a quantity, and any other holds classes.
"""

import warnings
from functools import lru_cache
from typing import Literal

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

Split = tuple[np.ndarray, np.ndarray]
Protocol = Literal["holdout", "10fold"]

# Beyond this, scikit-learn's search for balanced grouped folds is slow, and chance balances them.
_MOST_BALANCED_GROUPS = 300


def shuffled_folds(
    y: np.ndarray,
    n_folds: int,
    seed: int,
    *,
    groups: np.ndarray | None = None,
    stratify: bool = True,
) -> list[Split]:
    """Return shuffled folds that never part a group; fewer than asked, if groups are few.

    Classes are stratified, unless every class has fewer rows than there are folds.
    """
    y = np.asarray(y)
    if groups is not None:
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        if len(first) == len(y):
            groups = None
        elif len(first) > _MOST_BALANCED_GROUPS:
            dealt = shuffled_folds(y[first], n_folds, seed, stratify=stratify)
            tests = [np.isin(groups, test) for _, test in dealt]
            return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
    n_folds = min(n_folds, len(y) if groups is None else groups.max() + 1)
    stratify = stratify and y.dtype.kind != "f"
    stratify = stratify and np.unique(y, return_counts=True)[1].max() >= n_folds
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        if stratify and groups is not None:
            pairs = np.array([np.unique(y, return_inverse=True)[1], groups], dtype=np.int32)
            folds = _balanced_folds(pairs.tobytes(), n_folds, seed)[groups]
            tests = [folds == fold for fold in np.unique(folds)]
            return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
        splitter = StratifiedKFold if stratify else KFold if groups is None else GroupKFold
        splits = splitter(n_folds, shuffle=True, random_state=seed).split(y, y, groups)
        return [(train, test) for train, test in splits if len(test)]


@lru_cache(maxsize=16)
def _balanced_folds(classes_and_groups: bytes, n_folds: int, seed: int) -> np.ndarray:
    """Return each group's fold. The search is slow, and every fit on the same rows asks for it."""
    y, groups = np.frombuffer(classes_and_groups, dtype=np.int32).reshape(2, -1)
    splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
    folds = np.empty(groups.max() + 1, dtype=np.int64)
    for fold, (_, test) in enumerate(splitter.split(y, y, groups)):
        folds[groups[test]] = fold
    return folds


def forward_folds(units: np.ndarray, times: np.ndarray, folds: int) -> list[Split]:
    """Return splits that test each later period on all the rows before it.

    `times` ascends. The earliest third is only ever trained on, equal times stay together, and
    a row whose unit was trained on is not tested. There are fewer splits than `folds` if there
    are too few different times.
    """
    starts = np.flatnonzero(np.diff(times)) + 1
    if not len(starts):
        return []
    wanted = np.linspace(len(times) / 3, len(times), folds + 1)[:-1]
    cuts = np.unique(starts[np.abs(starts[:, None] - wanted).argmin(axis=0)])
    splits = []
    for start, end in zip(cuts, [*cuts[1:], len(times)], strict=True):
        test = np.arange(start, end)
        test = test[~np.isin(units[test], units[:start])]
        if len(test):
            splits.append((np.arange(start), test))
    return splits


def holdout_splits(y: np.ndarray, n_splits: int, test_share: float, seed: int) -> list[Split]:
    """Return random stratified splits. Unlike scikit-learn's, they allow a class of one row."""
    rng = np.random.default_rng(seed)
    splits = []
    for _ in range(n_splits):
        rows = rng.permutation(len(y))
        by_class = rows[np.argsort(y[rows], kind="stable")]
        # Stepping evenly through the rows sorted by class gives each class its share.
        steps = np.floor(np.arange(len(y) + 1) * test_share + rng.random())
        is_test = np.diff(steps) > 0
        splits.append((np.sort(by_class[~is_test]), np.sort(by_class[is_test])))
    return splits


def protocol_splits(
    protocol: Protocol,
    y: np.ndarray,
    seed: int,
    *,
    n_holdouts: int = 5,
    test_share: float = 1 / 3,
    n_folds: int = 10,
) -> list[Split]:
    """Return the splits of `"holdout"` (five of 2/3 to 1/3) or `"10fold"`."""
    if protocol == "holdout":
        return holdout_splits(y, n_holdouts, test_share, seed)
    return shuffled_folds(y, n_folds, seed)


def splits_within(splits: list[Split], rows: np.ndarray, n_rows: int) -> list[Split]:
    """Return the splits of `n_rows` rows as positions in `rows`, without those left empty."""
    position = np.full(n_rows, -1)
    position[rows] = np.arange(len(rows))
    moved = ((position[train], position[test]) for train, test in splits)
    kept = ((train[train >= 0], test[test >= 0]) for train, test in moved)
    return [(train, test) for train, test in kept if len(train) and len(test)]


def sample_rows(
    y: np.ndarray, limit: int, rng: np.random.Generator, *, least_of_class: int = 0
) -> np.ndarray:
    """Return about `limit` positions in `y`, shuffled; all of them if there are no more.

    Each class keeps its share, but at least `least_of_class` rows if it has them. With the
    default of 0, exactly `limit` rows come back.
    """
    rows = rng.permutation(len(y))
    if len(y) <= limit or y.dtype.kind == "f":
        return rows[:limit]
    labels = y[rows]
    counts = np.bincount(labels)
    quotas = np.diff(np.rint(np.cumsum(counts) * limit / len(y)), prepend=0)
    place = np.empty(len(y), dtype=np.int64)
    place[np.argsort(labels, kind="stable")] = np.arange(len(y))
    place -= (np.cumsum(counts) - counts)[labels]
    return rng.permutation(rows[place < np.maximum(quotas, least_of_class)[labels]])
