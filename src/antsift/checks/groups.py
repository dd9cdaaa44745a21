"""Hidden groups: rows that share a person, a site or a batch which the folds do not keep apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from antsift.checks import quick_model
from antsift.checks.quick_model import Suspicion
from antsift.evaluation.splits import join_units, shuffled_folds
from antsift.tables.encoding import is_categorical
from antsift.tables.leaks import row_patterns
from antsift.tables.matrices import ordinal_matrix

_ROWS = 50_000
_MOST_KEYS = 200
_KEYS_TRIED = 3
_FEATURES_COMPARED = 20
_FEWEST_GROUPS = 6
# With fewer values a column is usually an ordinary category, all of which new rows will share.
_MANY_GROUPS = 20
_LARGEST_SHARE = 0.25
_ROWS_MATCHED = 100


def group_codes(values: pd.Series | np.ndarray) -> np.ndarray:
    """Number the groups from 0. A row with a missing value is a group of its own.

    Parameters
    ----------
    values : Series or ndarray

    Returns
    -------
    ndarray of int
    """
    codes = pd.factorize(values)[0]
    codes[codes < 0] = codes.max() + 1 + np.arange(np.count_nonzero(codes < 0))
    return codes


def find_hidden_groups(
    X: pd.DataFrame,
    unused: pd.DataFrame,
    y: np.ndarray,
    units: np.ndarray,
    rng: np.random.Generator,
) -> Suspicion | None:
    """Return the grouping of the rows that most helps to predict `y`, if any clearly does.

    Parameters
    ----------
    X : DataFrame
        The columns that the model may use.
    unused : DataFrame
        Columns that it may not use, but which could name groups.
    y : ndarray of shape (rows,)
    units : ndarray of int
        Rows that the folds keep together already.
    rng : Generator

    Returns
    -------
    Suspicion or None
    """
    rows = rng.permutation(np.unique(units, return_index=True)[1])[:_ROWS]
    whole = pd.concat([unused, X], axis=1)
    keys = _repeating_columns(whole, rows)
    if not keys:
        return None
    compared = X.iloc[rows, np.sort(rng.permutation(X.shape[1])[:_FEATURES_COMPARED])]
    target, features = quick_model.target_matrix(y[rows]), quick_model.rank_matrix(compared)
    ranked = []
    for columns, codes in _groupings(whole, keys, rows):
        ordered = len(columns) == 1 and not is_categorical(whole[columns[0]])
        others = features[:, ~compared.columns.isin(columns)]
        of_target = _likeness(codes, target, ordered)
        of_features = _likeness(codes, others, ordered) if others.size else 0.0
        if of_target > 0.05 or of_features > 0.15 or len(columns) > 1:
            ranked.append((of_target + of_features, of_target, columns))
    ranked.sort(key=lambda each: -each[0])

    found = []
    for _, of_target, columns in ranked[:_KEYS_TRIED]:
        codes = (
            group_codes(whole[columns[0]]) if len(columns) == 1 else row_patterns(whole[columns])
        )
        groups = join_units(codes, units)
        if not _could_be_groups(np.bincount(groups)):
            continue
        many = groups.max() + 1 >= _MANY_GROUPS
        usable = X if many or len(columns) > 1 else X.drop(columns=columns, errors="ignore")
        gain = _gain(usable, y, units, groups, rng) if usable.shape[1] else 0.0
        # A forest is slow to learn many names, where other models look each one up.
        if columns[0] in X and of_target > (0.15 if many else 0.5):
            gain = max(gain, of_target)
        if gain:
            found.append(Suspicion(columns, groups, gain))
    # A column that names the groups is more use than the traits that its groups share.
    best = max((each.gain for each in found), default=0.0)
    return min(
        (each for each in found if each.gain > best / 2),
        key=lambda each: (len(each.columns) > 1, not is_name(whole[each.columns[0]]), -each.gain),
        default=None,
    )


def is_name(column: pd.Series) -> bool:
    """Tell whether a column holds text or whole numbers, as the names of groups do.

    Parameters
    ----------
    column : Series

    Returns
    -------
    bool
    """
    if column.dtype.kind in "iuf":
        return bool((column.dropna() % 1 == 0).all())
    return is_categorical(column)


def _repeating_columns(frame: pd.DataFrame, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Return the codes, in order of value, of the columns in which most values recur."""
    kinds = np.array([{"f": 2, "b": 3, "M": 4}.get(t.kind, t.kind in "iu") for t in frame.dtypes])
    # On a wide table, text and whole numbers come first.
    positions = np.argsort(kinds, kind="stable")[:_MOST_KEYS]
    keys = {}
    for position, values in zip(
        positions, ordinal_matrix(frame.iloc[rows, positions]), strict=True
    ):
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        if len(counts) > 1 and np.mean(counts[codes] > 1) > 0.3:
            keys[frame.columns[position]] = np.where(np.isnan(values), -1, codes)
    return keys


def _groupings(
    frame: pd.DataFrame, keys: dict[str, np.ndarray], rows: np.ndarray
) -> Iterator[tuple[list[str], np.ndarray]]:
    """Yield the single columns, and the one set of columns, whose values could name groups."""
    for name, codes in keys.items():
        # Rows that share a date are a matter of time.
        if frame[name].dtype.kind != "M" and _could_be_groups(np.bincount(codes[codes >= 0])):
            yield [name], codes
    traits = [list(keys)[at] for at in _constant_traits(np.array(list(keys.values())) + 1)]
    if len(traits) > 1:
        codes = row_patterns(frame[traits].iloc[rows])
        if _could_be_groups(np.bincount(codes)):
            yield traits, codes


def _could_be_groups(sizes: np.ndarray) -> bool:
    enough = np.count_nonzero(sizes > 1) >= _FEWEST_GROUPS
    return bool(enough and sizes.max() <= _LARGEST_SHARE * sizes.sum())


def _constant_traits(codes: np.ndarray) -> np.ndarray:
    """Return the columns whose values recur together, far more than they would by chance.

    Some rows are each matched with the row with which they share the rarest values. The traits
    of a person, such as sex, age and height, agree in nearly all those matches.
    """
    asked = min(_ROWS_MATCHED, codes.shape[1])
    surprise = np.zeros((asked, codes.shape[1]), dtype=np.float32)
    for column in codes:
        rarity = -np.log(np.bincount(column)[column[:asked]] / len(column)).astype(np.float32)
        surprise += (column[:asked, None] == column) * rarity[:, None]
    surprise[np.arange(asked), np.arange(asked)] = -1
    matches = surprise.argmax(axis=1)
    # Rows that are alone in their group match at random, and less well.
    best = np.argsort(-surprise.max(axis=1), kind="stable")[: asked // 2]
    traits = np.flatnonzero((codes[:, best] == codes[:, matches[best]]).mean(axis=1) >= 0.9)
    if len(traits) < 2:
        return traits[:0]
    sizes = np.bincount(row_patterns(pd.DataFrame(codes[traits].T)))
    chance = np.prod([np.sum((np.bincount(each) / len(each)) ** 2) for each in codes[traits]])
    by_chance = chance * codes.shape[1] ** 2
    recur = sizes[sizes > 1].sum() > 0.3 * sizes.sum() and sizes @ (sizes - 1) > 3 * by_chance + 20
    return traits if recur else traits[:0]


def _likeness(codes: np.ndarray, values: np.ndarray, ordered: bool) -> float:
    """Return the share of the variance of `values` that lies between groups, less its noise.

    If the codes are `ordered`, groups next to each other must differ about as much as any two.
    That tells a number which names a group from a measurement that has a smooth effect.
    """
    rows = np.flatnonzero(codes >= 0)
    members = csr_array((np.ones(len(rows)), (codes[rows], rows)), (codes.max() + 1, len(codes)))
    members = members[members.sum(axis=1) > 1]
    sizes = members.sum(axis=1)
    means = members @ values / sizes[:, None]
    squares = members @ (values**2).sum(axis=1) - sizes * (means**2).sum(axis=1)
    within, variance = squares.sum() / (sizes - 1).sum(), values.var(axis=0).sum()
    if not variance:
        return 0.0
    share = 1 - within / variance - 3 * np.sqrt(2 / (sizes @ (sizes - 1))) * within / variance
    if not ordered:
        return float(max(share, 0.0))
    steps = (np.diff(means, axis=0) ** 2).sum(axis=1) - within * (1 / sizes[1:] + 1 / sizes[:-1])
    rough = np.average(steps, weights=np.minimum(sizes[1:], sizes[:-1])) / (2 * variance)
    return float(max(share, 0.0)) if rough > share / 2 else 0.0


def _gain(
    X: pd.DataFrame, y: np.ndarray, units: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> float:
    rows = quick_model.sample_groups(groups, rng)
    seed = int(rng.integers(2**31))
    splits = shuffled_folds(y[rows], quick_model.FOLDS, seed, groups=groups[rows], stratify=False)
    return quick_model.gain_from_related_rows(X.iloc[rows], y[rows], units[rows], splits, rng)
