"""Columns that tell much the same: which go together, and which one makes another needless."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.linalg import orth
from scipy.spatial.distance import squareform
from scipy.stats import chi2

from antsift.learning.dataset import Dataset
from antsift.tables.bins import Features
from antsift.tables.similarity import ALIKE

#: Two columns overlap from this figure of `overlap_matrix`.
OVERLAPPING = 0.7
_ROWS_PER_COLUMN, _RIDGE = 5, 1e-3
_LEVELS_COMPARED, _COVERS_TRIED = 16, 3
# Of what a covered column tells alone, the most that the kept columns leave, and its cover does.
_LEFT_BY_KEPT, _LEFT_BY_COVER = 0.005, 0.2


def overlap_matrix(X: pd.DataFrame, likeness: np.ndarray) -> np.ndarray:
    """Return how closely each two columns go together, from 0 to 1, given their `similarities`.

    A total may be unlike each of its parts, yet cannot move without them. The rank correlation of
    two numbers given all the others shows that.
    """
    overlap = np.maximum(likeness, likeness.T)
    numbers = X.select_dtypes("number", exclude="timedelta").astype(float)
    numbers = numbers.loc[:, numbers.nunique() > 1]
    if 2 < numbers.shape[1] <= len(X) / _ROWS_PER_COLUMN:
        correlations = numbers.rank(pct=True).fillna(0.5).corr().to_numpy()
        precision = np.linalg.inv(correlations + _RIDGE * np.eye(len(correlations)))
        scales = np.sqrt(np.diag(precision))
        places = np.ix_(*[X.columns.get_indexer(numbers.columns)] * 2)
        overlap[places] = np.maximum(overlap[places], np.abs(precision) / np.outer(scales, scales))
    return overlap.clip(0, 1)


def overlapping_sets(overlap: np.ndarray) -> np.ndarray:
    """Number each column's set, in the order in which the sets first appear."""
    if len(overlap) < 2:
        return np.zeros(len(overlap), int)
    tree = hierarchy.linkage(squareform(1 - overlap, checks=False), "average")
    return pd.factorize(hierarchy.fcluster(tree, 1 - OVERLAPPING, "distance"))[0]


def covers(
    data: Dataset, features: Features, kept: list[int], likeness: np.ndarray, tested: np.ndarray
) -> dict[int, int]:
    """Return the kept column that covers each of the `tested` ones, where one does.

    A column is covered if it is related to the target by itself, tells nothing more once the kept
    columns are known, and one of them alone takes most of what it told. Each column enters these
    regressions as its categories, or as a cubic in its ranks.
    """
    contrasts, sources = features.contrasts(_LEVELS_COMPARED)
    targets, shares = data.target.contrasts()
    roots = np.sqrt(data.row_weights)[:, None]

    def basis(columns: Sequence[int]) -> np.ndarray:
        own = contrasts[:, np.isin(sources, columns)]
        curved = own[:, ~((own == own.min(axis=0)) | (own == own.max(axis=0))).all(axis=0)]
        return orth(roots * np.hstack([np.ones_like(roots), own, curved**2, curved**3]))

    def added(own: np.ndarray, known: np.ndarray) -> tuple[float, float]:
        """What `own` explains beyond `known` and beyond chance, and the p-value of that."""
        left = roots * targets - known @ (known.T @ (roots * targets))
        directions, sizes, _ = np.linalg.svd(own - known @ (known.T @ own), full_matrices=False)
        new = directions[:, sizes > 1e-6]
        noise = (left**2).sum(axis=0) / (len(left) - known.shape[1]) + 1e-12
        explained = ((new.T @ left) ** 2).sum(axis=0)
        p = chi2.sf(explained / noise, max(1, new.shape[1])) / shares
        return float(shares @ (explained - new.shape[1] * noise)), float(p.min())

    nothing, all_kept, found = basis([]), basis(kept), {}
    if all_kept.shape[1] > len(data) / 2:  # too few rows are left to show that a column adds
        return {}
    of_kept = cache(lambda place: basis([kept[place]]))
    for column in tested[likeness[:, tested].max(axis=0) >= ALIKE / 2].tolist():
        own = basis([column])
        (alone, p_alone), (beyond, p_beyond) = added(own, nothing), added(own, all_kept)
        if p_alone > 0.05 or (p_beyond <= 0.05 and beyond > _LEFT_BY_KEPT * alone):
            continue
        nearest = np.argsort(-likeness[:, column], kind="stable")[:_COVERS_TRIED]
        left, place = min((added(own, of_kept(place))[0], place) for place in nearest)
        if left <= _LEFT_BY_COVER * alone:
            found[column] = kept[place]
    return found
