"""Which columns are related to the target, with the false discovery rate under control."""

from collections.abc import Collection
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from antsift.inspection.independence import Dependence
from antsift.learning.checked_rows import TaskOption, check_rows
from antsift.learning.dataset import Dataset
from antsift.tables.bins import Features, batches
from antsift.tables.frame_types import with_types

# How each column's chance of a false alarm is shared among its tests.
_SHARES = {
    "trend": 0.4,
    "bins": 0.3,
    "adjusted": 0.15,
    "pair": 0.05,
    "product": 0.07,
    "triple": 0.03,
}
_LEVELS_AS_CONTRASTS = 4
_FEWEST_IN_CATEGORY = 3
# What the search for partners may cost: multiplications, and pairs held at once.
_OPERATIONS, _MOST_PAIRS = 3e9, 4e6
_MOST_ADJUSTED = 1_000
_RIDGE = 1e-3


def relevance_q_values(
    X: Any,
    y: Any,
    *,
    task: TaskOption = "auto",
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
) -> pd.Series:
    """Give each column a q-value for being related to the target, alone or with others.

    Of the columns with q ≤ 0.1, about a tenth at most are expected to be unrelated. Each column
    is tested for a trend, for differences between its bins, for a trend once one other column or
    all of them are allowed for, and in products with one and with two others. Bonferroni's
    correction joins these tests, and Benjamini and Hochberg's procedure the columns.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        Numbers, text and dates, with or without missing values.
    y : array-like of shape (n_rows,)
    task : {"auto", "classification", "regression"}, default="auto"
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts. A heavy row is still one observation.
    groups : array-like of shape (n_rows,), optional
        Rows of one group need not be independent.
    times : array-like of shape (n_rows,), optional
        Dates or numbers. Drifting along with the target is then no evidence.

    Returns
    -------
    Series of float
        Indexed by column.

    Notes
    -----
    The p-values are large-sample approximations, and the procedure assumes that they are
    independent or positively dependent. A large q-value does not show that a column is unrelated.
    Where not every pair or triple can be tried, the partners are the columns strongest alone.

    References
    ----------
    Y. Benjamini and Y. Hochberg, "Controlling the false discovery rate", Journal of the Royal
    Statistical Society B 57, 1995.

    Examples
    --------
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=list("abcd"))
    >>> q = relevance_q_values(X, X["a"] * X["b"] > 0)
    >>> q.index[q <= 0.01].tolist()
    ['a', 'b']
    """
    data = check_rows(X, y, task, sample_weight, groups, times)
    return pd.Series(
        q_values(data, Features.of(with_types(data.X))), data.X.columns, name="q_value"
    )


def q_values(data: Dataset, features: Features, promising: Collection[int] = ()) -> np.ndarray:
    """Return each column's q-value. The `promising` columns are the first to be tried as partners.

    They may have been chosen by looking at the target: each test is corrected for every partner
    that could have been tried, not only for those that were.
    """
    data, n_columns = data.surrogate, data.X.shape[1]
    dependence = Dependence(data.row_weights, data.groups, data.times)
    contrasts, sources = features.contrasts(_LEVELS_AS_CONTRASTS)
    if not len(sources):
        return np.ones(n_columns)
    codes = _pooled(features.bins(int(np.clip(np.cbrt(len(data)) * 0.8, 3, 16))))
    targets, shares = data.target.contrasts()
    unfiltered = dependence.standardised(contrasts)
    is_promising = np.isin(sources, list(promising))
    smallest = {name: np.full(n_columns, np.inf) for name in _SHARES}
    for raw_target, share in zip(targets.T, shares, strict=True):
        target, filtered = dependence.whitened(raw_target, contrasts)
        trend = dependence.trend_p(filtered, target)
        partners = np.lexsort((trend, ~is_promising))
        budget = _OPERATIONS / len(shares) / len(target)
        few = partners[: max(2, int(min(budget, _MOST_PAIRS / len(shares)) / len(sources)))]
        fewer = partners[: int(min(np.cbrt(budget / 2), len(target) / 8))]
        tests = {
            "trend": (trend, sources),
            "bins": (_bins_p(dependence, codes, target), features.sources),
            "adjusted": (_adjusted_p(dependence, filtered, target), sources),
            "pair": (_pair_p(dependence, filtered, sources, target, few), sources),
            "product": (_product_p(dependence, unfiltered, sources, target, few), sources),
            "triple": (_triple_p(dependence, unfiltered, sources, target, fewer), sources),
        }
        for name, (p, owners) in tests.items():
            np.minimum.at(smallest[name], owners, p * np.bincount(owners)[owners] / share)
    # A test that does not apply to a column, marked by infinity, leaves its share to the others.
    used = sum(share * np.isfinite(smallest[name]) for name, share in _SHARES.items())
    joined = np.min([smallest[name] / share for name, share in _SHARES.items()], axis=0)
    return false_discovery_control(np.minimum(joined * np.where(used, used, 1), 1))


def _pooled(codes: np.ndarray) -> np.ndarray:
    """Put the rows of tiny bins with the missing values."""
    cells = codes + (codes.max() + 1) * np.arange(codes.shape[1])
    return np.where(np.bincount(cells.ravel())[cells] < _FEWEST_IN_CATEGORY, 0, codes)


def _bins_p(dependence: Dependence, codes: np.ndarray, target: np.ndarray) -> np.ndarray:
    p = np.empty(codes.shape[1])
    for places, n_levels in batches(codes):
        p[places] = dependence.bins_p(codes[:, places], n_levels, target)
    # Of two bins, the test for a trend has said it all.
    two_bins = ((codes == codes.min(axis=0)) | (codes == codes.max(axis=0))).all(axis=0)
    return np.where(two_bins, np.inf, p)


def _adjusted_p(dependence: Dependence, columns: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Test each column's partial correlation with the target, given all the others."""
    n_rows, n_columns = columns.shape
    if not 1 < n_columns <= min(n_rows / 3, _MOST_ADJUSTED):
        return np.full(n_columns, np.inf)
    precision = np.linalg.inv(columns.T @ columns + _RIDGE * n_rows * np.eye(n_columns))
    slopes = precision @ (columns.T @ target)
    own_parts = columns @ (precision / np.diag(precision))
    residuals = (target - columns @ slopes)[:, None] + slopes * own_parts
    return dependence.correlation_p(own_parts, residuals, n_columns)


def _pair_p(
    dependence: Dependence,
    columns: np.ndarray,
    sources: np.ndarray,
    target: np.ndarray,
    tried: np.ndarray,
) -> np.ndarray:
    """Test each column given its best partner, which finds two whose difference matters."""
    with_target = columns.T @ target / len(target)
    between = columns.T @ columns[:, tried] / len(target)
    unshared = np.maximum((1 - between**2) * (1 - with_target[tried] ** 2), 0) + 1e-9
    strength = (with_target[:, None] - between * with_target[tried]) ** 2 / unshared
    strength[(sources[:, None] == sources[tried]) | (between**2 > 1 - 1e-9)] = -1
    best, every = strength.argmax(axis=1), np.arange(len(sources))
    partners = columns[:, tried[best]]
    own_parts = columns - partners * between[every, best]
    p = dependence.correlation_p(
        own_parts, target[:, None] - partners * with_target[tried[best]], 1
    )
    return np.where(strength[every, best] < 0, np.inf, p * len(sources))


def _product_strength(columns: np.ndarray, multiplied: np.ndarray) -> np.ndarray:
    """The squared z-score of each column against each of `multiplied`."""
    a, b = columns.astype(np.float32), multiplied.astype(np.float32)
    variances = np.maximum((a**2).T @ b**2, (b**2).sum(axis=0) + 1e-9)
    return (a.T @ b) ** 2 / variances


def _product_p(
    dependence: Dependence,
    columns: np.ndarray,
    sources: np.ndarray,
    target: np.ndarray,
    tried: np.ndarray,
) -> np.ndarray:
    """Test each column's product with its best partner, which finds exclusive-or."""
    multiplied = columns[:, tried] * (target / np.sqrt(dependence.weights))[:, None]
    strength = _product_strength(columns, multiplied)
    strength[sources[:, None] == sources[tried]] = -1
    p = dependence.correlation_p(columns, multiplied[:, strength.argmax(axis=1)], 1)
    return np.where(strength.max(axis=1) < 0, np.inf, p * len(sources))


def _triple_p(
    dependence: Dependence,
    columns: np.ndarray,
    sources: np.ndarray,
    target: np.ndarray,
    tried: np.ndarray,
) -> np.ndarray:
    """Test each tried column's product with its best two partners."""
    p = np.ones(len(sources))
    chosen, owners = columns[:, tried], sources[tried]
    if len(np.unique(owners)) < 3:
        return p
    # Else two correlated columns, times a third that has an effect of its own, would pass.
    residuals = (target - chosen @ np.linalg.lstsq(chosen, target)[0]) / dependence.weights
    strongest, best = np.full(len(tried), -1.0), np.zeros_like(chosen)
    for first in range(1, len(tried)):
        multiplied = chosen[:, :first] * (chosen[:, first] * residuals)[:, None]
        strength = _product_strength(chosen, multiplied)
        strength[(owners[:, None] == owners[:first]) | (owners == owners[first])[:, None]] = -1
        better = strength.max(axis=1) > strongest
        strongest[better] = strength[better].max(axis=1)
        best[:, better] = multiplied[:, strength[better].argmax(axis=1)]
    p[tried] = dependence.correlation_p(chosen, best, 2) * comb(len(sources), 2)
    return p
