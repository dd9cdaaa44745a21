"""Categories with many levels, as a shrunken effect for each: random intercepts, cross-fitted.

A level's effect is its rows' mean target, less what the other columns explain, drawn towards 0
the more the fewer its rows are (Robinson, Statistical Science 6, 1991).
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split
from antsift.learning.dataset import Dataset
from antsift.learning.splitter import Splitter
from antsift.tables.encoding import is_categorical
from antsift.tables.preprocessing import MOST_INDICATORS, LevelEffects, ScaledEncoder, factorize

# Indicators serve a column while no more of its rows than this are left without one.
_MOST_UNMARKED = 0.05
_MOST_COVARIATES, _ROWS_A_COVARIATE, _COVARIATE_PENALTY = 100, 10, 10.0
_ROUNDS = 8


def learn_effects(
    data: Dataset, folds: list[Split], seed: int
) -> dict[int, tuple[LevelEffects, np.ndarray]]:
    """Return, by position, the effects fitted on all rows, and each row's from a fit without it.

    A row that `folds` test gets its effect from that fold's training rows.
    """
    positions = _with_many_levels(data)
    if not positions:
        return {}
    levels = [factorize(data.X.iloc[:, position]) for position in positions]
    # A missing value is one more level, the last.
    codes = np.array([rows % (len(names) + 1) for rows, names in levels])
    sizes = [len(names) + 1 for _, names in levels]
    covariates, weights = _covariates(data, positions), data.surrogate.row_weights
    rows = _Rows(codes, sizes, covariates, _outputs(data), weights)

    held_out = np.zeros((len(positions), *rows.Y.shape))
    for train, test in [*_folds_of_untested(data, folds, seed), *folds]:
        for column, effects in enumerate(rows.effects(train)):
            held_out[column, test] = effects[codes[column, test]]
    on_all = rows.effects(np.arange(len(data)))
    return {
        position: (LevelEffects(levels[column][1], on_all[column]), held_out[column])
        for column, position in enumerate(positions)
    }


def with_effects(data: Dataset, folds: list[Split] | None, seed: int) -> Dataset:
    """Return the rows for a search: each column of many levels as one held-out number."""
    if not isinstance(data.X, pd.DataFrame) or not _with_many_levels(data):
        return data
    X = data.X.copy(deep=False)
    for position, (_, held_out) in learn_effects(data, folds or [], seed).items():
        main_direction = np.linalg.eigh(held_out.T @ held_out)[1][:, -1]
        X.isetitem(position, held_out @ main_direction)
    return replace(data, X=X)


def _with_many_levels(data: Dataset) -> list[int]:
    """Return those columns' positions. A series keeps its code, by which a trend finds its line."""
    found = []
    for position, (name, dtype) in enumerate(data.X.dtypes.items()):
        if dtype.kind in "biufmM" or name in (data.series, *data.free_text):
            continue
        column = data.X.iloc[:, position]
        counts = np.sort(np.bincount(pd.factorize(column)[0] + 1)[1:])
        if counts[:-MOST_INDICATORS].sum() > _MOST_UNMARKED * len(data) and is_categorical(column):
            found.append(position)
    return found


def _outputs(data: Dataset) -> np.ndarray:
    """Return the target on each scale that a model may learn it on; of two classes, the second."""
    target = data.target.surrogate
    if target.has_classes:
        return target.matrix[:, int(target.n_classes == 2) :]
    Y = np.hstack([scale.target.matrix for scale in target.scales()])
    # One wild value would pass for noise in every level.
    low, high = np.quantile(Y, [0.01, 0.99], axis=0)
    return np.where(high > low, np.clip(Y, 2 * low - high, 2 * high - low), Y)


def _covariates(data: Dataset, positions: list[int]) -> np.ndarray:
    is_other = ~data.X.columns.isin(data.free_text)
    is_other[positions] = False
    if not is_other.any():
        return np.empty((len(data), 0))
    return ScaledEncoder(trend_free=data.trend_free).fit_transform(data.X.loc[:, is_other])


def _folds_of_untested(data: Dataset, folds: list[Split], seed: int) -> list[Split]:
    """Split among themselves the rows that no fold tests, as the earliest are under time."""
    is_tested = np.zeros(len(data), dtype=bool)
    for _, test in folds:
        is_tested[test] = True
    rows = np.flatnonzero(~is_tested)
    if len(np.unique(data.group_codes[rows])) < 2:
        return []
    splitter = Splitter(seed, None if data.groups is None else data.groups[rows])
    return [(rows[train], rows[test]) for train, test in splitter.split(data.target.take(rows), 5)]


@dataclass(frozen=True)
class _Rows:
    """`codes` has a row for each column of levels, which run up to its entry in `sizes`."""

    codes: np.ndarray
    sizes: list[int]
    covariates: np.ndarray
    Y: np.ndarray
    weights: np.ndarray

    def effects(self, rows: np.ndarray) -> list[np.ndarray]:
        """Fit the covariates and each column's levels in turn, to what the others leave over."""
        weights = self.weights[rows]
        X, left = (
            each[rows] - weights @ each[rows] / weights.sum() for each in (self.covariates, self.Y)
        )
        X = X[:, _most_related(X, left)]
        gram = (X.T * weights) @ X + _COVARIATE_PENALTY * np.eye(X.shape[1])
        to_slopes = np.linalg.solve(gram, X.T * weights)
        linear = np.zeros(left.shape)
        effects = [np.zeros((size, left.shape[1])) for size in self.sizes]
        for _ in range(_ROUNDS):
            left += linear
            linear = X @ (to_slopes @ left)
            left -= linear
            for column, codes in enumerate(self.codes[:, rows]):
                left += effects[column][codes]
                effects[column] = _shrunken_means(codes, self.sizes[column], left, weights)
                left -= effects[column][codes]
        return effects


def _most_related(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Return as many centred columns as the rows can bear."""
    explained = ((Y.T @ X) ** 2).sum(axis=0) / ((X**2).sum(axis=0) + 1e-9)
    count = min(_MOST_COVARIATES, len(X) // _ROWS_A_COVARIATE)
    return np.argsort(-explained, kind="stable")[:count]


def _shrunken_means(codes: np.ndarray, size: int, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shrink each level's mean by the share of its variance that is noise, by moments."""
    totals = np.bincount(codes, weights, size)[:, None]
    sums = np.column_stack([np.bincount(codes, weights * output, size) for output in Y.T])
    means, n_levels = sums / np.where(totals > 0, totals, 1), np.count_nonzero(totals)
    if n_levels == len(codes):
        return np.zeros(means.shape)
    noise = weights @ (Y - means[codes]) ** 2 / (len(codes) - n_levels)
    between = np.maximum((sums * means).sum(axis=0) - n_levels * noise, 0) / weights.sum()
    return sums * between / (totals * between + noise + np.finfo(float).tiny)
