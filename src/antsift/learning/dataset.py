"""Rows to learn from: the one container that selection, models and inspection take."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split
from antsift.learning.splitter import Splitter
from antsift.storage.records import Array
from antsift.tables.encoding import as_numbers
from antsift.tables.forms import ColumnForm, Conventions
from antsift.tables.formulas import Formula
from antsift.tables.stored_frames import Frame
from antsift.tables.words import WordScores, learn_words
from antsift.targets import AnyTarget


@dataclass(frozen=True)
class Schema:
    """How a table was written; `forms` has the columns that are not plain."""

    conventions: Conventions = field(default_factory=Conventions)
    forms: dict[str, ColumnForm] = field(default_factory=dict)

    def form(self, column: str) -> ColumnForm:
        return self.forms.get(column) or ColumnForm()


@dataclass(frozen=True)
class Trend:
    """How a model follows the column `time`.

    It may learn the recent "level" from it. It may also learn what to add to a "line" through each
    series, or as "growth" what to multiply that line by.
    """

    kind: Literal["level", "line", "growth"]
    time: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns and a target, in time order if there are `times`.

    `weights` are above 0. Rows with equal `groups`, such as copies or one patient's visits, never
    test each other. The times in `trend_free` give calendar features but no number, since
    later rows lie beyond it. A model also learns from those `formulas` whose columns are here.
    """

    X: Frame
    target: AnyTarget
    weights: Array | None = None
    groups: Array | None = None
    times: Array | None = None
    trend_free: tuple[str, ...] = ()
    schema: Schema = field(default_factory=Schema)
    formulas: tuple[Formula, ...] = ()
    trend: Trend | None = None
    #: The column that tells apart several series that run through the same times.
    series: str | None = None
    #: Each row's series, which stays known when that column is left out.
    series_codes: Array | None = None
    #: The time column along which a model also forecasts from each series' own past.
    history: str | None = None

    def __post_init__(self) -> None:
        if self.series is not None and self.series in self.X:
            codes = self.X[self.series].factorize(use_na_sentinel=False)[0]
            object.__setattr__(self, "series_codes", codes)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def y(self) -> np.ndarray:
        """The target's values: class codes, or quantities."""
        return self.target.values

    @property
    def row_weights(self) -> np.ndarray:
        """The weights, scaled to a mean of 1."""
        return np.ones(len(self)) if self.weights is None else self.weights / self.weights.mean()

    @property
    def surrogate(self) -> Self:
        """The same rows with the target's `surrogate`."""
        factors = self.target.surrogate_weights
        weights = self.row_weights * factors if np.ptp(factors) else self.weights
        return replace(self, target=self.target.surrogate, weights=weights)

    @property
    def group_codes(self) -> np.ndarray:
        """The groups; without any, each row is its own."""
        return np.arange(len(self)) if self.groups is None else self.groups

    def take(self, rows: np.ndarray) -> Self:
        """Return the rows at these positions."""
        by_row = {
            name: values[rows]
            for name in ("weights", "groups", "times", "series_codes")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, X=self.X.iloc[rows], target=self.target.take(rows), **by_row)

    def with_columns(self, positions: list[int] | np.ndarray) -> Self:
        """Return the columns at these positions."""
        return replace(self, X=self.X.iloc[:, positions])

    @property
    def usable_formulas(self) -> tuple[Formula, ...]:
        return tuple(each for each in self.formulas if {*each.columns} <= {*self.X.columns})

    def with_formulas(self) -> Self:
        """Return the table with a last column for each usable formula."""
        added = [
            pd.Series(each([as_numbers(self.X[name]) for name in each.columns]), self.X.index)
            for each in self.usable_formulas
        ]
        return replace(self, X=pd.concat([self.X, *added], axis=1), formulas=()) if added else self

    @property
    def free_text(self) -> list[str]:
        forms = self.schema.forms.items()
        return [name for name, form in forms if form.declared == "text" and name in self.X]

    def learn_words(self, name: str) -> tuple[WordScores, np.ndarray]:
        rows, units = self.surrogate, (self.group_codes, self.series_codes)
        return learn_words(self.X[name], rows.target.matrix, rows.row_weights, *units)

    def splitter(self, seed: int) -> Splitter:
        return Splitter(seed, self.groups, self.times)

    def folds(self, n_folds: int, seed: int) -> list[Split]:
        return self.splitter(seed).split(self.target, n_folds)
