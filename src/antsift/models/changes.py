"""What the columns add to a series' past: ridge regression of its changes on theirs."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from antsift.learning.dataset import Dataset
from antsift.models.past import Past, usual_step
from antsift.storage.records import Array
from antsift.tables.encoding import as_numbers
from antsift.tables.preprocessing import Coding, Scaling

_CALENDAR = ("day_of_week", "hour", "month", "day_of_year")
_PENALTIES = np.logspace(-4, 1, 11)
_MOST_ROWS, _MOST_MISSING, _MOST_DRIVERS = 20_000, 0.05, 8


@dataclass(frozen=True)
class Terms:
    """The codes at `places`, scaled. Those with a positive floor are taken as logarithms."""

    places: Array
    floors: Array
    scaling: Scaling

    @classmethod
    def of(cls, data: Dataset, coding: Coding, codes: np.ndarray, *, in_logs: bool) -> Self:
        others = np.flatnonzero(~data.X.columns.isin([data.history, data.series]))
        is_plain = np.isin(coding.parts, ("number", "category")) & np.isin(coding.sources, others)
        is_usable = is_plain | np.isin(coding.parts, _CALENDAR)
        places = np.flatnonzero(is_usable & (np.isnan(codes).mean(axis=0) <= _MOST_MISSING))
        parts, least = coding.parts[places], np.nanmin(codes[:, places], axis=0)
        floors = np.where(in_logs & (parts == "number"), least / 2, 0.0)
        return cls(places, floors, Scaling.of(_logged(codes[:, places], floors), parts))

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        """A row that lacks a number is all NaN, since a filled gap would look like a change."""
        values = _logged(codes[:, self.places], self.floors)
        has_gap = np.isnan(values[:, self.scaling.numbers]).any(axis=1, keepdims=True)
        return np.where(has_gap, np.nan, self.scaling(values))


def _logged(values: np.ndarray, floors: np.ndarray) -> np.ndarray:
    is_logged = floors > 0
    return np.where(is_logged, np.log(np.where(is_logged, np.maximum(values, floors), 1)), values)


@dataclass(frozen=True)
class Changes:
    """Training rows as series, with times in steps and `y` in logarithms if `in_logs`.

    Each of the `rows` has `differences` from its series' previous time: in `y`, in time, and in
    each of the terms `X`.
    """

    series: np.ndarray
    times: np.ndarray
    step: float
    y: np.ndarray
    in_logs: bool
    terms: Terms
    X: np.ndarray
    rows: np.ndarray
    differences: np.ndarray

    @classmethod
    def of(cls, data: Dataset, coding: Coding, codes: np.ndarray) -> Self:
        time, y = data.X[data.history], data.target.matrix[:, 0]
        series = np.zeros(len(data), int) if data.series_codes is None else data.series_codes
        step = usual_step(series, as_numbers(time), in_days=time.dtype.kind == "M")
        times = as_numbers(time) / step
        in_logs = bool(y.min() > 0) and _changes_in_proportion(Past.of(series, times, y[:, None]))
        y = np.log(y) if in_logs else y
        terms = Terms.of(data, coding, codes, in_logs=in_logs)
        X = terms(codes)
        values = np.column_stack([y, times, X])
        past = Past.of(series, times, values)
        previous = past.before(series, times)
        differences = values - past.values[previous]
        rows = np.flatnonzero((previous >= 0) & ~np.isnan(differences).any(axis=1))[-_MOST_ROWS:]
        return cls(series, times, step, y, in_logs, terms, X, rows, differences[rows])

    def until(self, row: int) -> Self:
        """Keep the differences of the rows before this one."""
        is_earlier = self.rows < row
        return replace(self, rows=self.rows[is_earlier], differences=self.differences[is_earlier])

    def drift(self) -> float:
        """Return the mean change in a step, over all series."""
        change, elapsed = self.differences[:, :2].sum(axis=0)
        return float(change / elapsed) if elapsed else 0.0

    def coefficients(self) -> np.ndarray:
        """Return those of time and of each term, penalised as generalised cross-validation says."""
        y, X, sizes = self._standardised()
        if len(y) < 3:
            return np.zeros(X.shape[1])
        spectrum, axes = np.linalg.eigh(X.T @ X)
        projected, penalised = axes.T @ (X.T @ y), spectrum + len(y) * _PENALTIES[:, None]
        tried = (projected / penalised) @ axes.T
        errors = ((y[:, None] - X @ tried.T) ** 2).sum(axis=0)
        spare = np.maximum(len(y) - 1.4 * (spectrum / penalised).sum(axis=1), 1e-9)
        return tried[np.argmin(errors / spare**2)] / sizes

    def drivers(self) -> list[int]:
        """Return the places of the codes whose changes clearly explain the target's, best first."""
        y, X, _ = self._standardised()
        # The price of a term in the extended Bayesian information criterion.
        price = np.log(max(len(y), 2) * X.shape[1])
        chosen = [0]
        while len(chosen) <= min(_MOST_DRIVERS, len(y) // 10):
            basis = np.linalg.qr(X[:, chosen])[0]
            left, others = y - basis @ (basis.T @ y), X - basis @ (basis.T @ X)
            gains = (left @ others) ** 2 / ((others**2).sum(axis=0) + 1e-6)
            if len(y) * gains.max() <= price * (left @ left + 1e-9 * (y @ y)):
                break
            chosen.append(int(gains.argmax()))
        return self.terms.places[self.terms.scaling.places[np.array(chosen[1:], int) - 1]].tolist()

    def _standardised(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        y, X = self.differences[:, 0], self.differences[:, 1:]
        sizes = np.sqrt((X**2).sum(axis=0) / max(len(X), 1))
        sizes[sizes < 1e-6] = np.inf
        return y, X / sizes, sizes


def _changes_in_proportion(past: Past) -> bool:
    """Tell whether changes are likelier as ratios than as differences (Box and Cox, 1964)."""
    y, later = past.values[:, 0], np.flatnonzero(np.diff(past.series) == 0) + 1
    if not len(later):
        return False
    ratios = np.abs(np.log(y[later] / y[later - 1])).mean() * np.exp(np.log(y[later]).mean())
    return bool(ratios < np.abs(y[later] - y[later - 1]).mean())
