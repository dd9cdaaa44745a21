"""Hidden groups: rows that share a person, a site or a batch which the folds do not keep apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from antsift.checks import quick_model
from antsift.checks.quick_model import Suspicion
from antsift.learning.splitter import Splitter
from antsift.tables.encoding import is_categorical
from antsift.tables.matrices import ordinal_matrix
from antsift.tables.row_groups import join_units, row_patterns
from antsift.targets import Quantity, Target

_ROWS = 50_000
_MOST_KEYS = 200
_KEYS_TRIED = 3
_FEATURES_COMPARED = 20
FEWEST_GROUPS = 6
# With fewer values a column is usually an ordinary category, all of which new rows will share.
MANY_GROUPS = 20
_LARGEST_SHARE = 0.25
_ALIKE_FEATURES = 0.1
_ROWS_MATCHED = 100
# How much likelier rows must be to agree in one trait when they agree in the others.
_LEAST_LIFT = 4


def group_codes(values: pd.Series | np.ndarray) -> np.ndarray:
    """Number the groups from 0. A row with a missing value is a group of its own."""
    codes = pd.factorize(values)[0]
    codes[codes < 0] = codes.max() + 1 + np.arange(np.count_nonzero(codes < 0))
    return codes


def find_hidden_groups(
    X: pd.DataFrame,
    unused: pd.DataFrame,
    y: Target,
    units: np.ndarray,
    rng: np.random.Generator,
    *,
    by_traits: bool = True,
) -> Suspicion | None:
    """Return the grouping of the rows that most helps to predict `y`, if any clearly does.

    The model may not use the columns of `unused`, but they could name groups. The folds already
    keep the rows of each of `units` together. With `by_traits`, several columns may mark a group.
    """
    rows = rng.permutation(np.unique(units, return_index=True)[1])[:_ROWS]
    whole = pd.concat([unused, X], axis=1)
    keys = _repeating_columns(whole, rows)
    if not keys:
        return None
    found = []
    for key in _likeliest_keys(whole, X, y, keys, rows, rng):
        first, several = whole[key.columns[0]], len(key.columns) > 1
        if several and not by_traits:
            continue
        codes = row_patterns(whole[key.columns]) if several else group_codes(first)
        groups = join_units(codes, units)
        if not _could_be_groups(np.bincount(groups)):
            continue
        many, gain = groups.max() + 1 >= MANY_GROUPS, 0.0
        if many or several:
            gain = _gain(X, y, units, groups, rng)
        elif key.of_features > _ALIKE_FEATURES:
            gain = _gain(X.drop(columns=key.columns, errors="ignore"), y, units, groups, rng)
        # A forest is slow to learn many names, where other models look each one up.
        if first.name in X and key.of_target > (0.15 if many else 0.5):
            gain = max(gain, key.of_target)
        named = not several and is_name(first)
        if gain > (0 if several or (many and named) else 0.1):
            found.append((named, Suspicion(key.columns, groups, gain)))
    # A column that names the groups is more use than the traits that its groups share.
    best = max((each.gain for _, each in found), default=0.0)
    ranked = sorted(found, key=lambda pair: (not pair[0], -pair[1].gain))
    return next((each for _, each in ranked if each.gain > best / 2), None)


class _Key(NamedTuple):
    """Columns that could name groups, and how alike their groups' targets and features are."""

    columns: list[str]
    of_target: float
    of_features: float


def _likeliest_keys(
    whole: pd.DataFrame,
    X: pd.DataFrame,
    y: Target,
    keys: dict[str, np.ndarray],
    rows: np.ndarray,
    rng: np.random.Generator,
) -> list[_Key]:
    compared = X.iloc[rows, quick_model.sample_positions(X.shape[1], _FEATURES_COMPARED, rng)]
    target, features = quick_model.target_matrix(y.take(rows)), quick_model.rank_matrix(compared)
    found = []
    for columns, codes in _groupings(whole, keys, rows):
        first, several = whole[columns[0]], len(columns) > 1
        ordered = not (several or is_categorical(first))
        others = features[:, ~compared.columns.isin(columns)]
        key = _Key(columns, *(_likeness(codes, each, ordered) for each in (target, others)))
        # A fraction is a measurement, unless the evidence that it marks a person is strong.
        strength = max(2 * key.of_target, key.of_features) / _ALIKE_FEATURES
        if several or strength > (1 if is_name(first) else 5):
            found.append(key)
    found.sort(key=lambda key: (len(key.columns) == 1, -key.of_target - key.of_features))
    return found[:_KEYS_TRIED]


def is_name(column: pd.Series) -> bool:
    """Tell whether a column holds text or whole numbers, as the names of groups do."""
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
    traits = [list(keys)[at] for at in _constant_traits(np.array(list(keys.values())) + 1)]
    finest = 0
    if traits and _could_be_groups(np.bincount(codes := row_patterns(frame[traits].iloc[rows]))):
        finest = codes.max()
        yield traits, codes
    for name, codes in keys.items():
        # Rows that share a date are a matter of time, and one trait of several names nobody.
        if frame[name].dtype.kind == "M" or (name in traits and codes.max() < 0.8 * finest):
            continue
        sizes = np.bincount(codes[codes >= 0])
        # Rounding makes a measurement repeat here and there, but leaves many values alone.
        rounded = np.mean(sizes == 1) > 1 / 3 and not is_name(frame[name])
        if np.mean(codes < 0) <= 0.5 and not rounded and _could_be_groups(sizes):
            yield [name], codes


def _could_be_groups(sizes: np.ndarray) -> bool:
    sizes = sizes[sizes > 0]
    if np.count_nonzero(sizes > 1) < max(FEWEST_GROUPS, len(sizes) / 10):
        return False
    even = len(sizes) >= MANY_GROUPS or sizes.max() <= 3 * np.median(sizes)
    return bool(even and sizes.max() <= _LARGEST_SHARE * sizes.sum())


def _constant_traits(codes: np.ndarray) -> np.ndarray:
    """Return the columns whose values recur together, far more than they would by chance.

    Some rows are each matched with the row with which they share the rarest values. The traits
    of a person, such as sex, age and height, agree in nearly all those matches.
    """
    matched = min(_ROWS_MATCHED, codes.shape[1])
    surprise = np.zeros((matched, codes.shape[1]), dtype=np.float32)
    for column in codes:
        rarity = -np.log(np.bincount(column)[column[:matched]] / len(column)).astype(np.float32)
        surprise += (column[:matched, None] == column) * rarity[:, None]
    surprise[np.arange(matched), np.arange(matched)] = -1
    matches = surprise.argmax(axis=1)
    # Rows that are alone in their group match at random, and less well.
    best = np.argsort(-surprise.max(axis=1), kind="stable")[: matched // 2]
    traits = np.flatnonzero((codes[:, best] == codes[:, matches[best]]).mean(axis=1) >= 0.9)
    if len(traits) < 2:
        return traits[:0]
    frame = pd.DataFrame(codes[traits].T)
    patterns = row_patterns(frame)
    # Ordinary categories combine in a few common ways and a great many rare ones.
    if np.mean(np.bincount(patterns) == 1) > 0.5:
        return traits[:0]
    chances = [_agreement(each) for each in codes[traits]]
    finest = int(np.argmin(chances))
    given_the_rest = _agreement(patterns) / _agreement(row_patterns(frame.drop(columns=finest)))
    return traits if given_the_rest > _LEAST_LIFT * chances[finest] else traits[:0]


def _agreement(codes: np.ndarray) -> float:
    """Return the share of pairs of rows that have the same code."""
    sizes = np.bincount(codes)
    return float(sizes @ (sizes - 1) / (len(codes) * (len(codes) - 1)))


def _likeness(codes: np.ndarray, values: np.ndarray, ordered: bool) -> float:
    """Return the share of the variance of `values` that lies between groups, less its noise.

    If the codes are `ordered`, groups next to each other must differ about as much as any two.
    That tells a number which names a group from a measurement that has a smooth effect.
    """
    # A few rows of each group, so that one common value does not speak for all.
    place = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    most = 2 * np.median(np.bincount(codes[codes >= 0]))
    rows = np.flatnonzero((codes >= 0) & (place < most))
    members = csr_array((np.ones(len(rows)), (codes[rows], rows)), (codes.max() + 1, len(codes)))
    members = members[members.sum(axis=1) > 1]
    sizes = members.sum(axis=1)
    means = members @ values / sizes[:, None]
    squares = members @ (values**2).sum(axis=1) - sizes * (means**2).sum(axis=1)
    within, variance = squares.sum() / (sizes - 1).sum(), values[members.indices].var(axis=0).sum()
    if not variance:
        return 0.0
    share = 1 - within / variance - 3 * np.sqrt(2 / (sizes @ (sizes - 1))) * within / variance
    if not ordered:
        return float(max(share, 0.0))
    steps = (np.diff(means, axis=0) ** 2).sum(axis=1) - within * (1 / sizes[1:] + 1 / sizes[:-1])
    rough = np.average(steps, weights=np.minimum(sizes[1:], sizes[:-1])) / (2 * variance)
    return float(max(share, 0.0)) if rough > (1 - within / variance) / 2 else 0.0


def _gain(
    X: pd.DataFrame, y: Target, units: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> float:
    rows = quick_model.sample_groups(groups, rng)
    splitter, unstratified = Splitter(int(rng.integers(2**31)), groups[rows]), Quantity(rows)
    splits = splitter.split(unstratified, quick_model.FOLDS)
    return quick_model.gain_from_related_rows(X.iloc[rows], y.take(rows), units[rows], splits, rng)
