"""Columns of any type as bins and as ranks, which no single wild value can sway."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from antsift.tables.preprocessing import Coding

_CYCLES = ("day_of_week", "hour", "month")
_CELLS_AT_ONCE = 2_000_000
_BINS_BY_ROWS, _BINS_BY_VALUES = 48, 16


def equal_frequency_bins(
    values: np.ndarray, n_bins: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return each value's bin, from 0. Equal values share the bin of their middle rank."""
    codes = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(codes, weights)
    middles = np.cumsum(counts) - counts / 2
    return (middles * n_bins / counts.sum()).astype(np.int64)[codes]


def histogram_bins(values: np.ndarray) -> np.ndarray:
    """Return the bins that trees cut between: from 1 to at most 63, and 0 for a missing value.

    Most edges are quantiles of the rows. The others are quantiles of the distinct values, so that
    rare values and tails get bins too.
    """
    present = ~np.isnan(values)
    ordered = np.sort(values[present])
    edges = np.unique(ordered)
    if len(edges) >= _BINS_BY_ROWS + _BINS_BY_VALUES:
        edges = np.union1d(_quantiles(ordered, _BINS_BY_ROWS), _quantiles(edges, _BINS_BY_VALUES))
    return ((np.searchsorted(edges, values) + 1) * present).astype(np.uint8)


def _quantiles(ordered: np.ndarray, n_bins: int) -> np.ndarray:
    return ordered[np.arange(1, n_bins) * len(ordered) // n_bins]


@dataclass(frozen=True)
class Features:
    """A table as a `Coding` gives it: `sources` is each feature's column; a date has several."""

    values: np.ndarray
    sources: np.ndarray
    categorical: np.ndarray

    @classmethod
    def of(cls, X: pd.DataFrame, trend_free: tuple[str, ...] = ()) -> Self:
        coding = Coding.of(X, trend_free)
        return cls(coding(X), coding.sources, coding.categorical | np.isin(coding.parts, _CYCLES))

    def bins(self, n_bins: int = 0, fitted_on: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return each cell's category, or its bin between quantiles, from 1; 0 if it is missing."""
        codes = np.empty(self.values.shape, dtype=np.int16)
        codes[:, self.categorical] = np.nan_to_num(self.values[:, self.categorical] + 1)
        numbers = self.values[:, ~self.categorical] if self.categorical.any() else self.values
        ordered = np.sort(numbers[fitted_on], axis=0)
        n_bins = n_bins or int(np.clip(np.sqrt(len(ordered)) / 2, 3, 32))
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
        steps = np.linspace(0, 1, n_bins + 1)[:, None]
        edges = np.take_along_axis(ordered, (steps * last).astype(int), axis=0)
        bins = (~np.isnan(numbers)).astype(np.int16)
        for previous, edge in pairwise(edges[:-1]):
            # A value common enough to fill a bin has that bin to itself.
            bins += numbers >= np.where(edge == previous, np.nextafter(edge, np.inf), edge)
        codes[:, ~self.categorical] = bins
        return codes

    def contrasts(self, most_levels: int) -> tuple[np.ndarray, np.ndarray]:
        """Return centred ranks and indicators, none constant, and the column of each."""
        missing = np.isnan(self.values)
        numbers = np.flatnonzero(~self.categorical)
        parts, places = [self._centred_ranks], [numbers]
        for place in np.flatnonzero(self.categorical):
            levels, counts = np.unique(self.values[~missing[:, place], place], return_counts=True)
            commonest = levels[np.argsort(-counts, kind="stable")]
            shown = commonest[: 1 if len(levels) == 2 else most_levels]
            parts.append(self.values[:, [place]] == shown)
            places.append(np.full(len(shown), place))
        incomplete = np.flatnonzero(missing.any(axis=0))
        contrasts = np.hstack([*parts, missing[:, incomplete]])
        varies = np.ptp(contrasts, axis=0) > 0
        contrasts = contrasts[:, varies]
        sources = self.sources[np.concatenate([*places, incomplete])]
        return contrasts - contrasts.mean(axis=0), sources[varies]

    @cached_property
    def _centred_ranks(self) -> np.ndarray:
        numbers = self.values[:, ~self.categorical]
        missing = np.isnan(numbers)
        ranks = rankdata(np.where(missing, np.inf, numbers), axis=0)
        middle = (len(ranks) - missing.sum(axis=0) + 1) / 2
        return np.where(missing, 0.0, (ranks - middle) / len(ranks))


def bin_sums(codes: np.ndarray, values: np.ndarray, n_levels: int) -> np.ndarray:
    """Add up `values`, one for each row, within each bin: shape (n_features, n_levels)."""
    cells = codes + n_levels * np.arange(codes.shape[1])
    sums = np.bincount(cells.ravel(), values.repeat(codes.shape[1]), n_levels * codes.shape[1])
    return sums.reshape(-1, n_levels)


def batches(codes: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Yield positions of features with about as many bins as each other, and that number."""
    levels = codes.max(axis=0).astype(int) + 1
    sizes = np.ceil(np.log2(levels))
    for size in np.unique(sizes):
        places = np.flatnonzero(sizes == size)
        n_levels = int(levels[places].max())
        step = max(1, _CELLS_AT_ONCE // (n_levels * max(len(codes), n_levels)))
        for start in range(0, len(places), step):
            yield places[start : start + step], n_levels
