"""Whole numbers that are codes, such as a branch's: their order says nothing of the target."""

import numpy as np
import pandas as pd

from antsift.learning.dataset import Dataset
from antsift.tables.matrices import number_blocks

_FEWEST_VALUES, _LEAST_REPEATS = 6, 3


def find_codes(data: Dataset) -> tuple[str, ...]:
    """Return the columns of repeated whole numbers that predict better as categories."""
    # The rows of one group would make any value of its own look like a real difference.
    data = data.take(np.unique(data.group_codes, return_index=True)[1][:20_000])
    Y, found = data.target.ranks, []
    for positions, block in number_blocks(data.X):
        whole = ~(block % 1 > 0).any(axis=1)
        for name, values in zip(data.X.columns[positions[whole]], block[whole], strict=True):
            is_free = name not in data.trend_free and not data.schema.form(name).declared
            if is_free and _is_unordered(values, Y):
                found.append(name)
    return tuple(found)


def _is_unordered(values: np.ndarray, Y: np.ndarray) -> bool:
    """Compare how far each value's mean target lies from its two neighbours' and from the rest.

    Less their noise, the two are alike for codes. For a quantity, however steep its effect, the
    first is far smaller (Gasser, Sroka and Jennen-Steinmetz, Biometrika 73, 1986).
    """
    codes, Y = pd.factorize(values[~np.isnan(values)], sort=True)[0], Y[~np.isnan(values)]
    counts = np.bincount(codes)
    if not _FEWEST_VALUES <= len(counts) <= len(codes) / _LEAST_REPEATS:
        return False
    means = np.column_stack([np.bincount(codes, column) for column in Y.T]) / counts[:, None]
    noise = ((Y - means[codes]) ** 2).sum() / (len(codes) - len(counts))
    spread = counts @ ((means - Y.mean(axis=0)) ** 2).sum(axis=1) - noise * (len(counts) - 1)
    precisions = 1 / (1 / counts[1:-1] + (1 / counts[2:] + 1 / counts[:-2]) / 4)
    bends = precisions * ((np.diff(means, 2, axis=0) / 2) ** 2).sum(axis=1)
    excess = bends.sum() - noise * len(bends)
    # By chance each bend is a chi-square, and neighbouring ones share means. The median keeps a
    # threshold, or one odd value, from counting.
    is_real = excess > 5 * noise * np.sqrt(4 * len(bends)) and np.median(bends) > noise
    is_rough = excess / (1.5 * precisions.sum()) > spread / len(codes) / 3
    # A bumpy quantity still rises or falls, and as categories its rare values would lose that.
    order = codes - codes.mean()
    return bool(is_real and is_rough and ((order @ Y) ** 2).sum() / (order @ order) < spread / 3)
