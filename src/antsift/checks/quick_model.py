"""The cheap test: does a small forest gain from having seen rows related to those it predicts?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.tree import ExtraTreeRegressor

from antsift.evaluation.splits import Split
from antsift.storage.records import Array
from antsift.tables.matrices import ordinal_matrix
from antsift.targets import Target

FOLDS = 3
ROWS = 3_000
_COLUMNS = 30
_TREES = 12
_COLUMNS_A_SPLIT = 10
# The gain that calls for extra scoring: a share of the target's variance, and standard errors.
_LEAST_GAIN = 0.03
_LEAST_Z = 3.0


@dataclass(frozen=True)
class Suspicion:
    """A relation between rows that the folds ignore.

    `columns` show it (none, for the rows' order), `values` are each row's group or time, and `gain`
    is the share of the target's variance that it seems to explain. It `is_clear` if the groups are
    subjects, or the times are dates, so that the folds should follow it unasked.
    """

    columns: list[str]
    values: Array
    gain: float
    is_clear: bool = False


def target_matrix(target: Target) -> np.ndarray:
    """Return the target's ranks, for its commonest classes at most, with a total variance of 1."""
    ranks = target.ranks
    matrix = ranks[:, np.argsort(-ranks.sum(axis=0), kind="stable")[:_COLUMNS]]
    return (matrix - matrix.mean(axis=0)) / (np.sqrt(matrix.var(axis=0).sum()) or 1.0)


def rank_matrix(X: pd.DataFrame) -> np.ndarray:
    """Return each column's standardised ranks, with missing values first."""
    ranks = rankdata(np.nan_to_num(ordinal_matrix(X), nan=-np.inf), axis=1).T
    return (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)


def sample_positions(size: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Return up to `most` random positions of `size` rows or columns, in order."""
    return np.sort(rng.permutation(size)[:most])


def sample_groups(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the positions of up to `ROWS` rows, in order, keeping rows of a group together."""
    rows = rng.permutation(len(groups))
    if len(rows) > ROWS:
        place = pd.Series(rows).groupby(groups[rows]).cumcount().to_numpy()
        rows = rows[place < max(30, ROWS // (groups.max() + 1))]
        turn = rng.permutation(groups.max() + 1)[groups[rows]]
        rows = rows[np.argsort(turn, kind="stable")[:ROWS]]
    return np.sort(rows)


def gain_from_related_rows(
    X: pd.DataFrame,
    y: Target,
    units: np.ndarray,
    splits: list[Split],
    rng: np.random.Generator,
    *,
    levels: bool = False,
) -> float:
    """Return how much better each split's test rows are predicted from other test rows.

    Half of them, in whole `units`, replace as many training rows, and the other half is predicted
    again. With `levels` the first half's mean error may also correct the second, which shows a
    drifting target even where no column does. The gain is a share of the target's variance; 0 if
    it is small, within noise, or the forest finds no signal even so.
    """
    features, target = rank_matrix(X), target_matrix(y)
    strongest = np.argsort(-((features.T @ target) ** 2).sum(axis=1), kind="stable")[:_COLUMNS]
    features = np.ascontiguousarray(features[:, strongest], dtype=np.float32)

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return _forest(features[train], target[train], features[test], rng)

    apart, together, shifted = np.full((3, *target.shape), np.nan)
    for train, test in splits:
        codes = pd.factorize(units[test])[0]
        in_first = (rng.permutation(codes.max() + 1) % 2 == 0)[codes]
        if in_first.all():
            continue
        apart[test] = predict(train, test)
        for seen, unseen in ((test[in_first], test[~in_first]), (test[~in_first], test[in_first])):
            together[unseen] = predict(np.r_[seen, rng.permutation(train)[len(seen) :]], unseen)
            shifted[unseen] = apart[unseen] + (target[seen] - apart[seen]).mean(axis=0)
    tested = ~np.isnan(apart[:, 0])
    if tested.sum() < 20:
        return 0.0
    truth = target[tested] - target[tested].mean(axis=0)
    if not _clear_mean((truth * together[tested]).sum(axis=1)):
        return 0.0
    errors = ((target - np.array([apart, together, shifted])) ** 2).sum(axis=2)[:, tested]
    gain = max(_clear_mean(errors[0] - each) for each in errors[1 : 2 + levels])
    # Where little is left to explain, a small gain can still double the error.
    return gain if gain > np.clip(errors[1].mean(), _LEAST_GAIN / 5, _LEAST_GAIN) else 0.0


def _clear_mean(values: np.ndarray) -> float:
    clear = values.mean() > _LEAST_Z * values.std() / np.sqrt(len(values))
    return float(values.mean()) if clear else 0.0


def _forest(X: np.ndarray, y: np.ndarray, new: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    # On so few rows, scikit-learn's forest spends most of its time copying and checking its trees.
    state = np.random.RandomState(rng.integers(2**31))
    tree = ExtraTreeRegressor(
        max_features=min(X.shape[1], _COLUMNS_A_SPLIT), min_samples_leaf=3, random_state=state
    )
    trees = (tree.fit(X, y, check_input=False) for _ in range(_TREES))
    return np.mean([each.predict(new, check_input=False) for each in trees], axis=0).reshape(
        len(new), -1
    )
