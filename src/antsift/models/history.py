"""A forecast from each series' own past, blended with the model of the columns.

Each simple forecast is made twice: of the target, and of the target less its columns' effect, to
which the row's own effect is added. Their shares, and the model's, depend on the distance ahead.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import optimize

from antsift.evaluation.splits import forward_folds
from antsift.learning.dataset import Dataset
from antsift.learning.inputs import Cells
from antsift.models.changes import Changes, Terms
from antsift.models.past import WINDOW, Past
from antsift.storage.records import Array
from antsift.tables.encoding import as_numbers
from antsift.tables.preprocessing import Coding

#: The numbers that `History.encode` adds to a row's codes.
ADDED_CODES = 3
_ROWS_TESTED, _FEWEST_TESTED, _MOST_DISTANCES = 2_000, 5, 8


@dataclass(frozen=True)
class History:
    """The latest values of the series in `names`, and how to forecast from such values.

    The `past` has the target, in logarithms if `in_logs`, and the columns' effect on it. Where the
    `series` column is not one of the model's, as with people, it is empty. `shares` has a row for
    each of the `distances`, and `model_shares` the part that the model of the columns then gets.
    """

    time: str
    series: str | None
    names: list[str]
    past: Past
    step: float
    season: int
    in_logs: bool
    terms: Terms
    #: The change in a step: of the target, and of the target less its columns' effect.
    drifts: Array
    coefficients: Array
    distances: Array
    shares: Array
    model_shares: Array
    floor: float | None
    #: How many times as wide a range must be for a row without a past.
    unseen_factor: float = 1.0

    def encode(self, X: Cells, codes: np.ndarray, known: np.ndarray | None) -> np.ndarray:
        """Return each row's forecast without its own effect, that effect's share, and the model's.

        The forecast is NaN for a row without a past. The `known` targets, NaN where they are not,
        serve later rows. Without them, rows from the training period stand for rows of the next.
        """
        series, times = self._series_of(X, len(codes)), as_numbers(X[self.time]) / self.step
        past, effects = self.past, self.terms(codes) @ self.coefficients
        if known is not None:
            if self.in_logs:
                known = np.log(np.where(known > 0, known, np.nan))
            rows = np.isfinite(known + times) & (series >= 0)
            values = np.column_stack([known, effects])
            past = past.updated(Past.of(series[rows], times[rows], values[rows]))
        elif len(past.times):
            times = np.where(times > past.times.max(), times, past.times.max() + 1)
        last = past.before(np.where(np.isnan(times), -1, series), np.nan_to_num(times))
        rows = np.flatnonzero(last >= 0)
        last, times = last[rows], times[rows]
        members, has_effect = _members(past, last, times, effects[rows], self.season, self.drifts)
        ahead = times - past.times[last]
        shares = np.column_stack([np.interp(ahead, self.distances, s) for s in self.shares.T])
        added = np.full((len(codes), ADDED_CODES), np.nan)
        added[rows, 0] = (shares * members).sum(axis=1)
        added[rows, 1] = (shares * has_effect).sum(axis=1)
        added[rows, 2] = np.interp(ahead, self.distances, self.model_shares)
        return added

    def blended(self, outputs: np.ndarray, codes: np.ndarray, added: np.ndarray) -> np.ndarray:
        """Return the model's `outputs` for some `codes`, mixed with what `encode` `added`."""
        start, effect_share, model_share = added.T
        forecast = start + effect_share * np.nan_to_num(self.terms(codes) @ self.coefficients)
        mixed = model_share * outputs[:, 0] + (1 - model_share) * self.restored(forecast)
        return np.where(np.isnan(mixed), outputs[:, 0], mixed)[:, None]

    def restored(self, forecasts: np.ndarray) -> np.ndarray:
        """Return forecasts in the target's own units."""
        values = np.exp(np.minimum(forecasts, 300)) if self.in_logs else forecasts
        return values if self.floor is None else np.maximum(values, self.floor)

    def _series_of(self, X: Cells, count: int) -> np.ndarray:
        """Number the rows' series, the stored ones first; -1 where it is not known."""
        if self.series is None or self.series not in X:
            return np.full(count, 0 if self.series is None else -1)
        places, names = _named(X[self.series])
        numbers = pd.Index([*self.names, *names]).unique().get_indexer(names)
        return np.append(numbers, -1)[places]


@dataclass(frozen=True)
class Backtest:
    """A history, and for each distance its `forecasts` of the training rows; NaN if untested."""

    history: History
    forecasts: np.ndarray

    @classmethod
    def of(cls, data: Dataset, coding: Coding, codes: np.ndarray, seed: int) -> Self | None:
        """Forecast later training rows from earlier ones; None if too few have a past."""
        if data.history is None or data.history not in data.X:
            return None
        changes, weights = Changes.of(data, coding, codes), data.row_weights * data.target.exposure
        season = Past.of(changes.series, changes.times, changes.y[:, None]).season()
        distances, shares, forecasts = [], [], []
        for rows, ahead, members in forward_trials(changes, season, np.random.default_rng(seed)):
            errors = members - changes.y[rows, None]
            shares.append(_shares(errors, weights[rows], changes.times[rows]))
            distances.append(np.median(ahead))
            forecasts.append(np.full(len(data), np.nan))
            forecasts[-1][rows] = members @ shares[-1]
        if not shares:
            return None
        past, drifts, coefficients = _learnt(changes)
        names, past = _stored(data, past.latest(WINDOW + season))
        y = data.target.matrix
        history = History(
            time=data.history,
            series=data.series,
            names=names,
            past=past,
            step=changes.step,
            season=season,
            in_logs=changes.in_logs,
            terms=changes.terms,
            drifts=drifts,
            coefficients=coefficients,
            distances=np.maximum.accumulate(distances),
            shares=np.array(shares),
            model_shares=np.zeros(len(shares)),
            # A rate of exactly 0 would call any event impossible.
            floor=None if y.min() < 0 else float(y.mean() / 1e3 if data.target.ratio else 0),
        )
        return cls(history, history.restored(np.array(forecasts)))

    def beside(self, data: Dataset, rows: np.ndarray, outputs: np.ndarray) -> History:
        """Give a model the share that its forward `outputs` for some training `rows` earn."""
        y, weights = data.target.matrix[:, 0], (data.row_weights * data.target.exposure)[rows]
        times = as_numbers(data.X[self.history.time])[rows] / self.history.step
        shares, misses = [], []
        for forecast in self.forecasts[:, rows]:
            tested = np.flatnonzero(~np.isnan(forecast))
            errors = (np.column_stack([forecast, outputs]) - y[rows, None])[tested]
            both = _shares(errors, weights[tested], times[tested]) if len(tested) else [1.0, 0.0]
            shares.append(both[1])
            misses.extend(np.abs(errors @ both))
        usual, spread = np.quantile(misses or 0, 0.9), np.quantile(np.abs(y - np.median(y)), 0.9)
        factor = max(spread / usual, 1.0) if usual and len(self.history.past.times) else 1.0
        return replace(self.history, model_shares=np.array(shares), unseen_factor=float(factor))


def _learnt(changes: Changes, until: int | None = None) -> tuple[Past, np.ndarray, np.ndarray]:
    """Return the past, and the drifts and coefficients that the rows `until` one give."""
    earlier = changes if until is None else changes.until(until)
    drift, *coefficients = earlier.coefficients()
    values = np.column_stack([changes.y, changes.X @ coefficients])
    past = Past.of(changes.series, changes.times, values)
    return past, np.array([earlier.drift(), drift]), np.array(coefficients)


def _members(
    past: Past,
    last: np.ndarray,
    times: np.ndarray,
    effects: np.ndarray,
    season: int,
    drifts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return every forecast, the last value first, and which of them await the row's own effect."""
    plain, carried = past.forecasts(last, times, season).transpose(2, 0, 1)
    ahead = (times - past.times[last])[:, None]
    net = plain - carried
    plain = np.hstack([plain, plain[:, :2] + drifts[0] * ahead])
    net = np.hstack([net, net[:, :2] + drifts[1] * ahead])
    has_effect = ~np.isnan(net + effects[:, None])
    members = np.hstack([plain, np.where(has_effect, net, plain)])
    return members, np.hstack([np.zeros_like(has_effect), has_effect])


def forward_trials(
    changes: Changes, season: int, rng: np.random.Generator
) -> list[list[np.ndarray]]:
    """Return, for ever longer distances, some rows, how far ahead each is, and its forecasts."""
    series, times = changes.series, changes.times
    furthest = max(np.ptp(times) / 5, 2)
    steps = np.unique(np.geomspace(1, furthest, _MOST_DISTANCES).round())
    found: dict[float, list[tuple[np.ndarray, ...]]] = {step: [] for step in steps}
    for train, test in forward_folds(np.arange(len(times)), times, 4):
        past, drifts, coefficients = _learnt(changes, len(train))
        test = rng.permutation(test)[: _ROWS_TESTED // 4]
        for step, trials in found.items():
            last = past.before(series[test], times[test] - (step - 0.5) * (step > 1))
            rows, last = test[last >= 0], last[last >= 0]
            effects = changes.X[rows] @ coefficients
            members, has_effect = _members(past, last, times[rows], effects, season, drifts)
            members += has_effect * np.nan_to_num(effects)[:, None]
            trials.append((rows, times[rows] - past.times[last], members))
    joined = ([*map(np.concatenate, zip(*each, strict=True))] for each in found.values() if each)
    return [each for each in joined if len(each[0]) >= _FEWEST_TESTED]


def _shares(errors: np.ndarray, weights: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the non-negative shares, summing to 1, with the least squared error.

    A row that every forecast misses by far counts for less, as in Huber's loss. A period's rows
    share its shocks, so the fewer the periods, the more the shares are drawn to the first forecast.
    """
    periods = _independent_periods(errors.mean(axis=1), times)
    sizes = np.abs(errors).mean(axis=1)
    usual = 2 * sizes.mean() or 1.0
    errors = errors * np.sqrt(weights * usual / np.maximum(sizes, usual))[:, None]
    prior = (errors - errors[:, :1]) / np.sqrt(periods)
    system = np.vstack([errors, prior]) / (np.linalg.norm(errors, axis=0).min() or usual)
    # With a row that asks for a sum of 1, the solution is proportional to the constrained one.
    system = np.vstack([system, np.ones(errors.shape[1])])
    shares = optimize.nnls(system, np.r_[np.zeros(len(system) - 1), 1.0], maxiter=1_000)[0]
    return shares / shares.sum()


def _independent_periods(errors: np.ndarray, times: np.ndarray) -> float:
    """Return how many periods the errors are worth, given that one's may carry on into the next."""
    shocks = pd.Series(errors).groupby(times.round()).mean().to_numpy()
    carried = max(shocks[1:] @ shocks[:-1] / (shocks @ shocks or 1.0), 0)
    return max(len(shocks) * (1 - carried) / (1 + carried), 1)


def _stored(data: Dataset, past: Past) -> tuple[list[str], Past]:
    """Return the series' names, and the past of those that the model may name."""
    if data.series is None:
        return [], past
    if data.series not in data.X:
        return [], past.take(np.arange(0))
    # The series' codes follow their first rows, and one of them may stand for a missing name.
    labels = data.X[data.series].drop_duplicates()
    places, names = _named(labels)
    renumbered = replace(past, series=places[past.series])
    return names, renumbered.take(renumbered.series >= 0)


def _named(column: Any) -> tuple[np.ndarray, list[str]]:
    """Return each row's place among the distinct names, or -1. The number 12.0 is named 12."""
    places, values = pd.factorize(column)
    text: Any = "{:.15g}".format if column.dtype.kind in "iuf" else str
    return places, [text(value) for value in np.asarray(values)]
