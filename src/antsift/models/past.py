"""The known values of some series, and the simple forecasts that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from antsift.storage.records import Array

#: No forecast looks further back than so many values, and a season before each.
WINDOW = 12
_BACK = np.arange(WINDOW)
_FADING = 0.6**_BACK
_SEASONS = (4, 7, 12, 24, 52)
_MONTH = 365.25 / 12
_ROWS_FOR_SEASON = 5_000


@dataclass(frozen=True)
class Past:
    """A row of `values` for each series and time, in that order. Times are counted in steps."""

    series: Array
    times: Array
    values: Array

    @classmethod
    def of(cls, series: np.ndarray, times: np.ndarray, values: np.ndarray) -> Self:
        """Take the mean of the rows that share a series and a time."""
        keys, places, counts = np.unique(
            _keys(series, times), return_inverse=True, return_counts=True
        )
        sums = np.zeros((len(keys), values.shape[1]))
        np.add.at(sums, places, values)
        return cls(keys.real.astype(np.int64), keys.imag.copy(), sums / counts[:, None])

    @cached_property
    def keys(self) -> np.ndarray:
        return _keys(self.series, self.times)

    def take(self, rows: np.ndarray) -> "Past":
        return Past(self.series[rows], self.times[rows], self.values[rows])

    def updated(self, newer: "Past") -> "Past":
        """Add newer knowledge, which replaces any of the same series and time."""
        older = self.take(~np.isin(self.keys, newer.keys))
        return Past.of(
            np.concatenate([older.series, newer.series]),
            np.concatenate([older.times, newer.times]),
            np.concatenate([older.values, newer.values]),
        )

    def latest(self, count: int) -> "Past":
        """Keep the last `count` values of each series."""
        ends = np.searchsorted(self.series, self.series, side="right")
        return self.take(ends - np.arange(len(ends)) <= count)

    def before(self, series: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return the place of each series' last value strictly before a time; -1 if it has none.

        Every forecast starts here and looks only backwards, so none sees its own future.
        """
        places = np.searchsorted(self.keys, _keys(series, times)) - 1
        return np.where(np.append(self.series, -1)[places] == series, places, -1)

    def forecasts(self, last: np.ndarray, times: np.ndarray, season: int) -> np.ndarray:
        """Return an array of rows, forecasts and columns of values, from the places `last`.

        They are the last value, a recent and a longer mean, and a short and a long slope carried
        on. With a `season`, they are also last season's value, and that with the growth since.
        """
        series, ahead = self.series[last], times - self.times[last]
        first = np.searchsorted(self.series, series)[:, None]
        is_known = last[:, None] - _BACK >= first
        places = np.maximum(last[:, None] - _BACK, first)
        window, value = self.values[places], self.values[last]
        found = [value, _mean(window, is_known * _FADING), _mean(window, is_known)]
        for back in (2, WINDOW - 1):
            span = np.maximum(self.times[last] - self.times[places[:, back]], 1)
            found.append(value + (value - window[:, back]) * (ahead / span)[:, None])
        if season:
            seasons = np.maximum(np.ceil((ahead - 0.5) / season), 1)
            same, has_same = self._near(series, times - seasons * season, last)
            seasonal = np.where(has_same[:, None], self.values[same], value)
            earlier, has_earlier = self._near(series[:, None], self.times[places] - season, places)
            growth = _mean(window - self.values[earlier], is_known * has_earlier * _FADING)
            found += [seasonal, seasonal + growth * has_same[:, None]]
        return np.stack(found, axis=1)

    def _near(
        self, series: np.ndarray, times: np.ndarray, last: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the places within half a step of the times, up to `last`, and which exist."""
        places = np.minimum(self.before(series, times + 0.5), last)
        exists = (places >= 0) & (self.times[places] >= times - 0.5)
        return np.where(exists, places, last), exists

    def season(self) -> int:
        """Return the usual length of season after which changes repeat most clearly, or 0."""
        later = np.flatnonzero(np.diff(self.series) == 0)[-_ROWS_FOR_SEASON:] + 1
        changes = np.diff(self.values[:, 0], prepend=0.0)
        likeness = {0: 0.2}
        for season in _SEASONS:
            earlier, exists = self._near(self.series[later], self.times[later] - season, later)
            exists &= np.isin(earlier, later)
            now, then = changes[later[exists]], changes[earlier[exists]]
            if len(now) >= max(season, WINDOW) and now.std() * then.std() > 0:
                likeness[season] = np.corrcoef(now, then)[0, 1] - 1 / np.sqrt(len(now))
        return max(likeness, key=likeness.__getitem__)


def usual_step(series: np.ndarray, times: np.ndarray, *, in_days: bool) -> float:
    """Return the median gap within a series. Months count as equally long."""
    keys = np.unique(_keys(series, times))
    gaps = np.diff(keys.imag)[np.diff(keys.real) == 0]
    step = float(np.median(gaps)) if len(gaps) else 1.0
    months = round(step / _MONTH)
    return months * _MONTH if in_days and months and abs(step - months * _MONTH) < 3 else step


def _keys(series: np.ndarray, times: np.ndarray) -> np.ndarray:
    """NumPy sorts complex numbers by their real part, and then by their imaginary part."""
    return series + 1j * times


def _mean(window: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    return np.einsum("rw,rwc->rc", shares, window)
