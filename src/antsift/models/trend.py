"""A straight line through time for each series, around which a model learns a quantity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from antsift.learning.dataset import Dataset
from antsift.models.predictors import AnyPredictor, Encoded, Predictor
from antsift.storage.records import Array
from antsift.tables.preprocessing import MOST_CODES, Coding


@dataclass(frozen=True)
class Lines:
    """Each series' level at the `latest` training time, and its slope, by its code.

    The last entry is the line through all rows, for an unseen series. `time` and `series` are
    places among the codes. If `floors` are given, a line never falls below its own, and the model
    predicts a multiple of it; otherwise, what to add to it.
    """

    time: int
    series: int | None
    latest: float
    levels: Array
    slopes: Array
    floors: Array | None

    @classmethod
    def of(cls, data: Dataset, coding: Coding, codes: np.ndarray) -> Self:
        assert data.trend
        time, series = _places(data, coding)
        latest, own = float(np.nanmax(codes[:, time])), _series_of(codes, series)
        ago, weights, fitted = np.nan_to_num(codes[:, time] - latest), data.row_weights, []
        for rows in (own == code for code in range(MOST_CODES + 2)):
            fitted.append(_line(ago[rows], data.y[rows], weights[rows]) if rows.any() else None)
        pooled = _line(ago, data.y, weights)
        levels, slopes, means = np.array([line or pooled for line in fitted]).T
        floors = np.maximum(means, pooled[2] * 1e-3) / 10 if data.trend.kind == "growth" else None
        return cls(time, series, latest, levels, slopes, floors)

    def placed(self, data: Dataset, coding: Coding) -> Self:
        """Return the same lines for the codes of more columns."""
        time, series = _places(data, coding)
        return replace(self, time=time, series=series)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        own, later = _series_of(codes, self.series), codes[:, self.time] - self.latest
        line = self.levels[own] + self.slopes[own] * np.nan_to_num(later)
        return line if self.floors is None else np.maximum(line, self.floors[own])

    def removed(self, y: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return y - self(codes) if self.floors is None else y / self(codes)

    def restored(self, outputs: np.ndarray, codes: np.ndarray) -> np.ndarray:
        line = self(codes)[:, None]
        return outputs + line if self.floors is None else outputs * line


def _places(data: Dataset, coding: Coding) -> tuple[int, int | None]:
    assert data.trend
    time, series = np.searchsorted(
        coding.sources, data.X.columns.get_indexer([data.trend.time, data.series])
    )
    return int(time), int(series) if data.series in data.X else None


def _series_of(codes: np.ndarray, place: int | None) -> np.ndarray:
    own = np.full(len(codes), np.nan) if place is None else codes[:, place]
    return np.nan_to_num(own, nan=MOST_CODES + 1).astype(int)


def _line(ago: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Return the level at time 0, the slope, shrunk by its share of noise, and the mean."""
    centre, mean = np.average(ago, weights=weights), np.average(y, weights=weights)
    spread = weights @ (ago - centre) ** 2
    if len(y) < 3 or not spread:
        return mean, 0.0, mean
    slope = weights @ ((ago - centre) * (y - mean)) / spread
    noise = weights @ (y - mean - slope * (ago - centre)) ** 2 / (len(y) - 2) / spread
    slope *= slope**2 / (slope**2 + noise or 1.0)
    return mean - slope * centre, slope, mean


@dataclass(frozen=True)
class Trending(Predictor):
    """A predictor that learnt around the `lines`."""

    around: AnyPredictor
    lines: Lines

    def __call__(self, X: Encoded) -> np.ndarray:
        return self.lines.restored(self.around(X), X.codes)

    def leaves(self) -> Iterator[Predictor]:
        yield from self.around.leaves()
