"""A table as each family of model needs it: codes for trees, and one scale for the rest."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from antsift.storage.records import Array
from antsift.tables.encoding import as_matrix, as_numbers, is_categorical
from antsift.tables.words import WordScores

DAYS_A_YEAR = 365.25
# The commonest values of a column get a code, or an indicator; the others share one more.
MOST_CODES, MOST_INDICATORS = 250, 64
#: Stands for all the categories that are too rare to be named.
OTHER_VALUES = "(other values)"
# Scaled values pass unchanged up to the first, and never exceed the second.
LINEAR_UP_TO, BOUND = 3.0, 5.0
# A far cluster: so many values, so many spreads out, and so many times as far as any other.
_FAR_ROWS, _FAR_SPREADS, _FAR_GAP = 3, 15.0, 3.0
# Columns are collinear if a quarter of their axes have under this share of the mean variance.
_NEARLY_EMPTY = 1e-3
_FEWEST_COLLINEAR, _COLLINEAR_SAMPLE = 4, 64
_SEASONS = ("month", "day_of_year")
_CALENDAR = ("day_of_week", "hour", *_SEASONS)


@dataclass(frozen=True)
class LevelEffects:
    """`weights` has a row for each of the `levels`, and a last one for a missing value."""

    levels: list[str]
    weights: Array

    @cached_property
    def codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.levels)}

    @cached_property
    def table(self) -> np.ndarray:
        """The weights, then those of an unseen level: as for `OTHER_VALUES`, or else none."""
        other = self.codes.get(OTHER_VALUES)
        unseen = np.zeros(self.weights.shape[1]) if other is None else self.weights[other]
        return np.vstack([self.weights, unseen])

    def __call__(self, column: pd.Series | np.ndarray) -> np.ndarray:
        rows, names = factorize(column)
        missing, unseen = len(self.levels), len(self.levels) + 1
        return self.table[[*(self.codes.get(name, unseen) for name in names), missing]][rows]


@dataclass(frozen=True)
class Coding:
    """Numbers and missing values as they are, categories as codes, and dates as several numbers.

    Columns are matched by position. A date gives its day number and those of weekday, hour, month
    and day of year that vary; the last two only if the dates span a year. An unseen category has
    the code of `OTHER_VALUES` if the column had those, and is otherwise NaN. Each output has its
    input's position in `sources`, ascending, and in `parts` what it is: "number", "category", a
    calendar feature, a score of "words", a level's "effect", which follows its "category", or
    "nothing", which is 0.
    """

    sources: Array
    parts: Array
    categories: dict[int, list[str]]
    words: dict[int, WordScores] = field(default_factory=dict)
    effects: dict[int, LevelEffects] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, trend_free: Collection[Any] = (), scores: Any = None) -> Self:
        """Learn the categories and the calendar. Times in `trend_free` give no number.

        `scores` has, by position, the `WordScores` and `LevelEffects` that stand for columns.
        """
        categories, parts, scores = {}, [["number"]] * frame.shape[1], scores or {}
        words = {at: each for at, each in scores.items() if isinstance(each, WordScores)}
        effects = {at: each for at, each in scores.items() if at not in words}
        for position, dtype in enumerate(frame.dtypes):
            if position in words:
                parts[position] = ["words"] * words[position].weights.shape[1]
            elif position in effects:
                categories[position] = _commonest_first(frame.iloc[:, position])
                parts[position] = ["category", *["effect"] * effects[position].weights.shape[1]]
            elif dtype.kind == "M":
                column = frame.iloc[:, position]
                parts[position] = _date_parts(column, with_trend=column.name not in trend_free)
            elif trend_free and frame.columns[position] in trend_free:
                parts[position] = ["nothing"]
            elif dtype.kind not in "biuf" and is_categorical(frame.iloc[:, position]):
                categories[position] = _commonest_first(frame.iloc[:, position])
                parts[position] = ["category"]
        sources = np.repeat(np.arange(len(parts)), [len(each) for each in parts])
        flat_parts = np.array([part for each in parts for part in each])
        return cls(sources, flat_parts, categories, words, effects)

    @cached_property
    def categorical(self) -> np.ndarray:
        return self.parts == "category"

    @cached_property
    def codes(self) -> dict[int, dict[str, int]]:
        """For each column of categories, the code of each."""
        return {
            source: {
                name: MOST_CODES if name == OTHER_VALUES else min(code, MOST_CODES)
                for code, name in enumerate(names)
            }
            for source, names in self.categories.items()
        }

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        numbers = self.parts == "number"
        if numbers.all():
            return as_matrix(frame)
        encoded = np.empty((len(frame), len(numbers)))
        encoded[:, numbers] = as_matrix(frame.iloc[:, self.sources[numbers]])
        for place in np.flatnonzero(~numbers).tolist():
            encoded[:, place] = self.encode(place, frame.iloc[:, self.sources[place]])
        return encoded

    def encode(self, place: int, column: pd.Series | np.ndarray) -> np.ndarray:
        """Return one output, from the column that it comes from."""
        if self.categorical[place]:
            (rows, names), codes = factorize(column), self.codes[self.sources[place]]
            unseen = codes.get(OTHER_VALUES, np.nan)
            return np.array([*(codes.get(name, unseen) for name in names), np.nan])[rows]
        if self.parts[place] in ("words", "effect"):
            source = self.sources[place]
            scores = self.words.get(source) or self.effects[source]
            # The scores are a column's last outputs.
            return scores(column)[:, place - np.searchsorted(self.sources, source, "right")]
        if self.parts[place] == "nothing":
            return np.zeros(len(column))
        if self.parts[place] != "number":
            column = np.asarray(getattr(pd.DatetimeIndex(column), self.parts[place]))
        return as_numbers(column)


def factorize(column: pd.Series | np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return each row's place among the distinct values, or -1 if missing, and those as text."""
    rows, values = pd.factorize(column)
    # Numbers come here only as codes, and 12.0 is the code 12.
    text: Any = "{:.15g}".format if column.dtype.kind in "iuf" else str
    return rows, [text(value) for value in np.asarray(values)]


def _commonest_first(column: pd.Series) -> list[str]:
    rows, names = factorize(column)
    counts = np.bincount(rows[rows >= 0], minlength=len(names))
    return [name for _, name in sorted(zip(-counts, names, strict=True))]


def _date_parts(column: pd.Series, *, with_trend: bool) -> list[str]:
    days = as_numbers(column.dropna())
    # Within one year, the season is the trend by another name.
    seasons = len(days) > 0 and np.ptp(days) >= DAYS_A_YEAR - 2
    calendar = [
        part
        for part in _CALENDAR
        if getattr(column.dt, part).nunique() > 1 and (seasons or part not in _SEASONS)
    ]
    return ["number", *calendar] if with_trend else calendar or ["day_of_week"]


@dataclass(frozen=True)
class Scaling:
    """From a `Coding`'s output to finite numbers on one scale.

    Numbers are centred on the median and divided by a winsorised standard deviation, and squashed
    beyond 3. A missing number becomes the median, with an indicator if the column had gaps.
    Collinear numbers get twice the room, since squashing would drown their fine differences.
    A column with a far cluster comes a second time, on the scale of that cluster.
    Categories, weekdays, hours and months are one-hot, and the day of year is a sine and a cosine.

    `numbers`, `days` and `marked` are places in the input. An indicator tells whether a `marked`
    place has the value in `marks`, where -1 is missing. `order` sorts the outputs by their place.
    """

    numbers: Array
    centres: Array
    spreads: Array
    days: Array
    marked: Array
    marks: Array
    order: Array

    @classmethod
    def of(cls, values: np.ndarray, parts: np.ndarray) -> Self:
        is_number = np.isin(parts, ("number", "words", "effect"))
        numbers, days = np.flatnonzero(is_number), np.flatnonzero(parts == "day_of_year")
        marks = [(place, -1.0) for place in np.flatnonzero(np.isnan(values).any(axis=0))]
        # A level's indicator beside its held-out effect would give a row's own target away.
        has_effects = np.roll(parts == "effect", -1)
        for place in np.flatnonzero(~is_number & ~has_effects & (parts != "day_of_year")):
            codes = np.unique(np.minimum(values[:, place], MOST_INDICATORS))
            marks += [(place, code) for code in codes[~np.isnan(codes)]]
        marked = np.array([place for place, _ in marks], dtype=np.int64)
        centres, spreads = robust_scale(values[:, numbers])
        offsets = values[:, numbers] - centres
        at, wider = _far_clusters(np.abs(offsets), spreads)
        if are_collinear(offsets / spreads):
            spreads = 2 * spreads
        numbers, centres = np.insert(numbers, at, numbers[at]), np.insert(centres, at, centres[at])
        spreads = np.insert(spreads, at, wider)
        order = np.argsort(np.concatenate([numbers, days, days, marked]), kind="stable")
        return cls(numbers, centres, spreads, days, marked, np.array([m for _, m in marks]), order)

    @property
    def places(self) -> np.ndarray:
        """For each output, the place in the input that it came from."""
        return np.concatenate([self.numbers, self.days, self.days, self.marked])[self.order]

    @property
    def far(self) -> np.ndarray:
        """Which outputs are on the scale of a far cluster."""
        return np.isin(self.order, np.flatnonzero(np.diff(self.numbers) == 0))

    @property
    def indicators(self) -> np.ndarray:
        return self.order >= len(self.order) - len(self.marks)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        numbers = values[:, self.numbers]
        numbers -= self.centres
        numbers /= self.spreads
        numbers[np.isnan(numbers)] = 0.0
        far, room = np.abs(numbers) > LINEAR_UP_TO, BOUND - LINEAR_UP_TO
        excess = room * np.tanh((np.abs(numbers[far]) - LINEAR_UP_TO) / room)
        numbers[far] = np.copysign(LINEAR_UP_TO + excess, numbers[far])
        if numbers.shape[1] == len(self.order):
            return numbers
        angles = values[:, self.days] * (2 * np.pi / DAYS_A_YEAR)
        seasons = np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))
        marked = np.minimum(values[:, self.marked], MOST_INDICATORS)
        indicators = np.where(self.marks < 0, np.isnan(marked), marked == self.marks)
        return np.hstack([numbers, seasons, indicators]).take(self.order, axis=1)


class ScaledEncoder(TransformerMixin, BaseEstimator):
    """A `Coding` and then a `Scaling`, as a transformer with the attributes of `TableEncoder`."""

    def __init__(self, *, trend_free: Collection[Any] = ()) -> None:
        self.trend_free = trend_free

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = pd.DataFrame(X, copy=False)
        self.n_features_in_ = frame.shape[1]
        self.coding_ = Coding.of(frame, self.trend_free)
        self.scaling_ = Scaling.of(self.coding_(frame), self.coding_.parts)
        self.sources_ = self.coding_.sources[self.scaling_.places]
        self.indicators_ = self.scaling_.indicators
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self.scaling_(self.coding_(pd.DataFrame(X, copy=False)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def are_collinear(scaled: np.ndarray) -> bool:
    """Tell whether most directions hold hardly any variance, as among the channels of a spectrum.

    Directions that hold none, as exact copies and totals give, do not count.
    """
    row_step, column_step = np.maximum(np.array(scaled.shape) // _COLLINEAR_SAMPLE, 1)
    sample = np.clip(np.nan_to_num(scaled[::row_step, ::column_step]), -2 * BOUND, 2 * BOUND)
    variances = np.linalg.svd(sample - sample.mean(axis=0), compute_uv=False) ** 2
    variances = variances[variances > 1e-12 * variances.sum()]
    if len(variances) < _FEWEST_COLLINEAR:
        return False
    return bool(np.quantile(variances, 0.25) < _NEARLY_EMPTY * variances.mean())


def _far_clusters(distances: np.ndarray, spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns with a far cluster, and for each a spread that puts it at `LINEAR_UP_TO`.

    Once squashed, such values could not have an effect of their own.
    """
    far = distances > _FAR_SPREADS * spreads
    columns = np.flatnonzero(far.sum(axis=0) >= _FAR_ROWS)
    distances, far = np.nan_to_num(distances[:, columns]), far[:, columns]
    nearest = np.where(far, distances, np.inf).min(axis=0)
    apart = nearest > _FAR_GAP * np.where(far, 0, distances).max(axis=0)
    return columns[apart], nearest[apart] / LINEAR_UP_TO


def robust_scale(values: np.ndarray, *, tail: float = 0.025) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's median and winsorised spread, which is infinite if it is constant."""
    ordered = np.sort(values, axis=0)
    present = np.count_nonzero(~np.isnan(ordered), axis=0)
    last = np.maximum(present - 1, 0)
    cut = np.minimum(np.ceil(tail * present).astype(int), last // 2)
    ranks = np.array([0 * last, cut, last // 2, (last + 1) // 2, last - cut, last])
    least, low, below, above, high, most = np.nan_to_num(np.take_along_axis(ordered, ranks, 0))
    centres = (below + above) / 2
    two_valued = np.count_nonzero((ordered == least) | (ordered == most), axis=0) == present
    inner = np.clip(ordered, low, high, out=ordered)
    inner -= centres
    inner[np.isnan(inner)] = 0.0
    count = np.maximum(present, 1)
    variances = np.einsum("ij,ij->j", inner, inner) / count - (inner.sum(axis=0) / count) ** 2
    spreads = np.where(two_valued | (low == high), (most - least) / 2, np.sqrt(np.abs(variances)))
    # A constant column's spread is rounding error, which must not be blown up.
    return centres, np.where(spreads > 1e-12 * np.abs(centres), spreads, np.inf)
