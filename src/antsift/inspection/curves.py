"""A model's predictions as one column's value changes, and the shape that they make."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from antsift.inspection.column_bins import Bin
from antsift.learning.dataset import Dataset
from antsift.tables.preprocessing import OTHER_VALUES

# From a table to each row's quantity in one column, or its probabilities in one for each class.
Predict = Callable[[pd.DataFrame], np.ndarray]

# A bend counts once it is this share of the whole range.
_BEND = 0.25


@dataclass(frozen=True)
class Curves:
    """Predictions along one binning of a column, of shape (bins, background rows, outputs)."""

    column: pd.Series
    kind: str
    bins: list[Bin]
    predictions: np.ndarray
    background_weights: np.ndarray
    #: The other columns that moved along with it.
    linked: list[str]

    @property
    def is_date(self) -> bool:
        return self.column.dtype.kind == "M"

    @cached_property
    def means(self) -> np.ndarray:
        return np.average(self.predictions, axis=1, weights=self.background_weights)

    def by_row(self, code: int) -> np.ndarray:
        """Each row's point on the curve; the curve's mean, for a category that is not shown."""
        points = np.full(len(self.column), self.means[:, code].mean())
        for each, mean in zip(self.bins, self.means[:, code], strict=True):
            points[each.members] = mean
        return points

    def share_against(self, weights: np.ndarray, code: int) -> float:
        """The share of background rows whose own curve opposes the mean one."""
        shares, curve = self.shares(weights), self.means[:, code]
        centred = shares * (curve - np.average(curve, weights=shares))
        along = centred @ self.predictions[:, :, code]
        return float(np.mean(along < -1e-9 * along.max()))

    def bin_means(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.array([np.average(values[b.members], 0, weights[b.members]) for b in self.bins])

    def shares(self, weights: np.ndarray) -> np.ndarray:
        return np.array([weights[each.members].sum() for each in self.bins]) / weights.sum()

    def movement(self, weights: np.ndarray, of: np.ndarray | None = None) -> np.ndarray:
        """The variance over the bins of each output's mean curve, or of other curves."""
        curves, shares = self.means if of is None else of, self.shares(weights)
        return np.average((curves - np.average(curves, 0, shares)) ** 2, 0, shares)


def with_values(rows: pd.DataFrame, column: pd.Series, donors: np.ndarray) -> pd.DataFrame:
    """Repeat `rows` for each row of `donors`, the places in `column` whose values they then get."""
    table = rows.iloc[np.tile(np.arange(len(rows)), len(donors))].reset_index(drop=True)
    table[column.name] = column.array.take(
        np.broadcast_to(donors, (len(donors), len(rows))).ravel()
    )
    return table


def trace(
    predict: Predict,
    background: Dataset,
    column: pd.Series,
    linked: pd.DataFrame,
    kind: str,
    bins: list[Bin],
    rng: np.random.Generator,
) -> Curves:
    """Predict the `background` rows with the value of each bin in turn.

    The `linked` columns come from the same rows as that value, so a total keeps its parts.
    """
    n_rows = len(background.y)
    if not linked.empty:
        # Each background row gets the same place in every bin, which keeps its own curve smooth.
        places = (rng.permutation(n_rows) + 0.5) / n_rows
        ordered = (_by_first_link(each.members, linked) for each in bins)
        donors = [members[(places * len(members)).astype(int)] for members in ordered]
    else:
        # One date would bring its own weekday and hour along, so a bin of dates is averaged over,
        # as pooled categories are.
        donors = [
            rng.choice(each.members, n_rows)
            if column.dtype.kind == "M" or each.value == OTHER_VALUES
            else np.full(n_rows, each.middle)
            for each in bins
        ]
    table = with_values(background.X, column, np.array(donors))
    for name in linked:
        table[name] = linked[name].array.take(np.ravel(donors))
    predictions = predict(table).reshape(len(bins), n_rows, -1)
    return Curves(column, kind, bins, predictions, background.row_weights, linked.columns.tolist())


def _by_first_link(members: np.ndarray, linked: pd.DataFrame) -> np.ndarray:
    """Even steps through this order are a fairer sample of a bin than as many random rows."""
    codes = pd.factorize(linked.iloc[members, 0], sort=True)[0]
    return members[np.argsort(codes, kind="stable")]


def shape_of(curve: np.ndarray) -> tuple[str, list[int]]:
    """Return how a curve runs along an ordered column, and the places that show it."""
    top, bottom, bend = int(curve.argmax()), int(curve.argmin()), _BEND * np.ptp(curve)
    largest_fall = (np.maximum.accumulate(curve) - curve).max()
    largest_rise = (curve - np.minimum.accumulate(curve)).max()
    if min(largest_fall, largest_rise) <= bend:
        return "rises" if largest_rise > largest_fall else "falls", [0, -1]
    ends = curve[[0, -1]]
    peak, dip = curve[top] - ends.max(), ends.min() - curve[bottom]
    if peak > bend >= dip:
        return "peak", [0, top, -1]
    if dip > bend >= peak:
        return "dip", [0, bottom, -1]
    return "wavy", [bottom, top]
