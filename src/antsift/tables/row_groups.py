"""Rows that are copies of others, which would flatter a score."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def row_patterns(X: pd.DataFrame, rng: np.random.Generator | None = None) -> np.ndarray:
    """Number the rows as they first appear, equal rows alike. `rng` first shuffles each column."""
    combined = np.zeros(len(X), dtype=np.uint64)
    for seen, (_, column) in enumerate(X.items()):
        # Most tables' rows all differ within a few columns.
        if seen.bit_count() == 1 and seen > 2 and len(pd.unique(combined)) == len(X):
            break
        # Adding zero turns -0.0 into 0.0, which hashes differently.
        column = column + 0.0 if column.dtype.kind == "f" else column
        hashes = pd.util.hash_pandas_object(column, index=False).to_numpy()
        combined = combined * np.uint64(1_000_003) + (rng.permutation(hashes) if rng else hashes)
    return pd.factorize(combined)[0]


def repeats_are_chance(X: pd.DataFrame, patterns: np.ndarray, rng: np.random.Generator) -> bool:
    """Tell whether the columns allow so few combinations that different cases must look alike.

    New rows will then repeat the old ones too, and keeping the repeats out of the training folds
    would test the model on a harder task than it faces.
    """
    distinct = patterns.max() + 1
    if distinct > len(X) / 2:
        return False
    distinct_by_chance = row_patterns(X, rng).max() + 1
    return bool(len(X) - distinct_by_chance >= 0.8 * (len(X) - distinct))


def join_units(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the rows so that those linked through either numbering share a number."""
    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, second + offset)), shape=(size, size))
    components = connected_components(links, directed=False)[1][first]
    return np.unique(components, return_inverse=True)[1]
