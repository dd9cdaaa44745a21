"""How a model's prediction moves with each column."""

import calendar
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from antsift._utils.score_text import format_quantity
from antsift.errors import InputError
from antsift.inspection.value_text import percent, shape_text, value_text
from antsift.learning.checked_rows import check_rows
from antsift.learning.dataset import Dataset
from antsift.learning.rare import groups_for, rare_cells
from antsift.learning.validation import check_count, column_position
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.forms import FEWEST_ROWS_NAMED
from antsift.tables.names import listing
from antsift.tables.preprocessing import OTHER_VALUES, TreeEncoder

# From a table to each row's quantity in one column, or its probabilities in one for each class.
Predict = Callable[[pd.DataFrame], np.ndarray]

_MOST_POINTS, _MOST_CATEGORIES = 12, 30
_HISTOGRAM_BINS = 24
# An effect is flat under this share of the target's standard deviation, and has no one direction
# if the mean curve holds under this share of the movement in the rows' own curves.
_FLAT, _ONE_DIRECTION = 0.01, 0.03
# A value with fewer rows is plotted, but has no say in the sentence.
_ROWS_FOR_A_SAY = 10
_CYCLES: dict[str, Any] = {
    "day_of_week": calendar.day_name,
    "month": calendar.month_name,
    "hour": [f"{hour:02}:00" for hour in range(24)],
}


@dataclass(frozen=True)
class EffectPoint:
    """One value of a column, or one bin of its values.

    Attributes
    ----------
    value : float, str or None
        The category, the bin's median (a date as ISO text), or None for the missing values.
    label : str
        The same in words.
    prediction : float
        The mean prediction if every row had this value.
    observed, share : float
        The target's mean among the rows that do have it, and their share of all rows.
    """

    value: float | str | None
    label: str
    prediction: float
    observed: float
    share: float

    @property
    def position(self) -> float:
        """Where a number or a date lies on the histogram's axis."""
        if isinstance(self.value, str):
            return float(as_numbers(pd.Series([pd.Timestamp(self.value)]))[0])
        return np.nan if self.value is None else float(self.value)


@dataclass(frozen=True)
class Effect:
    """A column's partial dependence beside the observed target. It shows association, not cause.

    Attributes
    ----------
    column, target : str
        The column, and what is predicted, in words.
    kind : {"number", "category", "date", "day_of_week", "month", "hour"}
        A date is shown by whichever of the last four moves the prediction most.
    target_class : label or None
        The class whose probability is shown; None for a quantity.
    points : list of EffectPoint
        In rising order of value.
    missing : EffectPoint or None
    histogram : dict or None
        For numbers and dates: the rows' `shares` in equal bins from `low` to `high`, which leave
        out the outermost rows. A date counts in days from 1970.
    sentence : str
        The direction of the effect.
    reversed_by : str or None
        If the observed target runs the other way, the column whose effect accounts for most of it.
    """

    column: str
    target: str
    kind: str
    target_class: Any
    points: list[EffectPoint]
    missing: EffectPoint | None
    histogram: dict[str, Any] | None
    sentence: str
    reversed_by: str | None = None


def column_effects(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    columns: Sequence[Any] | None = None,
    target_class: Any = None,
    sample_weight: Any = None,
    n_rows: int = 200,
    random_state: int = 0,
) -> dict[Any, Effect]:
    """Trace a fitted model's mean prediction along each column, beside the observed target.

    Parameters
    ----------
    estimator : fitted scikit-learn estimator
        A regressor, or a classifier with `predict_proba`.
    X : DataFrame or array of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,)
    columns : sequence of column names or positions, optional
        By default, all.
    target_class : label, optional
        By default the rarer of two classes, or of more the one that the column moves most.
    sample_weight : array-like of shape (n_rows,), optional
    n_rows : int, default=200
        How many rows the predictions are averaged over.
    random_state : int, default=0

    Returns
    -------
    dict of Effect
        By column.

    References
    ----------
    J. Friedman, "Greedy function approximation: a gradient boosting machine", Annals of
    Statistics 29, 2001, section 8.2.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = pd.DataFrame({"rooms": [1, 2, 3] * 10})
    >>> y = (100.5 * X["rooms"]).rename("rent")
    >>> column_effects(LinearRegression().fit(X, y), X, y)["rooms"].sentence
    'The predicted rent rises as rooms increases, from 100.5 at 1 to 301.5 at 3.'
    """
    check_is_fitted(estimator)
    check_count("n_rows", n_rows)
    classify = is_classifier(estimator)
    if classify and not hasattr(estimator, "predict_proba"):
        raise InputError("Effects need predict_proba. Wrap the model in CalibratedClassifierCV.")
    data = check_rows(X, y, "classification" if classify else "regression", sample_weight)
    classes, names = data.target.labels, data.X.columns
    known = pd.Index(estimator.classes_).get_indexer(classes) if classify else np.empty(0, int)
    if (known < 0).any():
        raise InputError(
            f"y holds {listing(np.array(classes)[known < 0])}, which the model never saw."
        )
    if target_class is not None and target_class not in classes:
        raise InputError(f"target_class {target_class!r} is not a class of y.")

    def predict(table: pd.DataFrame) -> np.ndarray:
        if classify:
            return np.asarray(estimator.predict_proba(table))[:, known]
        return np.reshape(estimator.predict(table), (-1, 1))

    code = None if target_class is None else classes.index(target_class)
    wanted = names if columns is None else columns
    positions = [column_position(names, name, "columns") for name in wanted]
    background = typical_rows(predict, data, n_rows, code, random_state)
    found = trace_effects(predict, data, background, positions, code, random_state)
    return dict(zip(names[positions], found, strict=True))


def typical_rows(
    predict: Predict, data: Dataset, n_rows: int, code: int | None, seed: int
) -> Dataset:
    """Return `n_rows` at even steps through the order of predictions, which keeps their mean."""
    if len(data) <= n_rows:
        return data
    some = data.take(np.random.default_rng(seed).permutation(len(data))[: max(2_000, 5 * n_rows)])
    order = np.argsort(predict(some.X)[:, code or 0], kind="stable")
    steps = (np.arange(n_rows) + 0.5) * len(order) / n_rows
    rows = order[np.searchsorted(some.row_weights[order].cumsum(), steps)]
    return replace(some.take(rows), weights=None)


def trace_effects(
    predict: Predict,
    data: Dataset,
    background: Dataset,
    columns: list[int],
    class_code: int | None,
    seed: int,
) -> list[Effect]:
    rng, weights, views = np.random.default_rng(seed), data.row_weights, []
    class_code = data.target.positive_code(class_code)
    for position in columns:
        column = data.X.iloc[:, position]
        tried = (_trace(predict, background, column, *way, rng) for way in binnings(data, position))
        views.append(max(tried, key=lambda each: each.movement(weights).sum()))
    codes = [int(v.movement(weights).argmax()) if class_code is None else class_code for v in views]
    return [_effect(view, views, data, code) for view, code in zip(views, codes, strict=True)]


@dataclass(frozen=True)
class Bin:
    value: float | str | None
    label: str
    members: np.ndarray

    @property
    def middle(self) -> int:
        return self.members[len(self.members) // 2]


@dataclass(frozen=True)
class _View:
    """One way to bin a column, with predictions of shape (bins, background rows, outputs)."""

    column: pd.Series
    kind: str
    bins: list[Bin]
    predictions: np.ndarray
    background_weights: np.ndarray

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
        along = (shares * (curve - np.average(curve, weights=shares))) @ self.predictions[
            :, :, code
        ]
        return float(np.mean(along < -1e-9 * along.max()))

    def bin_means(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.array([np.average(values[b.members], 0, weights[b.members]) for b in self.bins])

    def shares(self, weights: np.ndarray) -> np.ndarray:
        return np.array([weights[each.members].sum() for each in self.bins]) / weights.sum()

    def movement(self, weights: np.ndarray, of: np.ndarray | None = None) -> np.ndarray:
        """The variance over the bins of each output's mean curve, or of other curves."""
        curves, shares = self.means if of is None else of, self.shares(weights)
        return np.average((curves - np.average(curves, 0, shares)) ** 2, 0, shares)


def binnings(
    data: Dataset, position: int, most: int = _MOST_POINTS
) -> Iterator[tuple[str, list[Bin]]]:
    """Yield each kind of bins that suits a column: one, unless it holds dates.

    A bin of under five rows would tell their outcomes, so none is made: rare categories are pooled,
    and a rare number joins its neighbours.
    """
    column, weights = data.X.iloc[:, position], data.row_weights
    present = np.flatnonzero(column.notna())
    gaps = np.flatnonzero(column.isna())
    missing = (
        [Bin(None, "missing", gaps)] if len(gaps) >= FEWEST_ROWS_NAMED or not len(present) else []
    )
    if is_categorical(column) or column.dtype.kind == "b" or not len(present):
        is_rare = rare_cells(column, groups_for(data, column.name))
        names = np.where(is_rare, OTHER_VALUES, column.astype("str"))
        levels = _members_by(names[present], present)
        levels = _large_enough(levels)
        commonest = sorted(levels, key=lambda level: -weights[levels[level]].sum())
        shown = sorted(commonest[:_MOST_CATEGORIES])
        yield "category", [*(Bin(level, level, levels[level]) for level in shown), *missing]
        return
    parts = ["number"]
    if is_date := column.dtype.kind == "M":
        parts = TreeEncoder().fit(column.to_frame()).parts_.tolist()
    for part in (part for part in parts if part in _CYCLES):
        steps = _members_by(getattr(column.iloc[present].dt, part).to_numpy(), present)
        steps = _large_enough(steps)
        bins = [Bin(int(step), _CYCLES[part][int(step)], steps[step]) for step in steps]
        yield part, bins + missing
    if "number" in parts:
        numbers, bins = as_numbers(column), []
        present = present[np.argsort(numbers[present], kind="stable")]
        keys = numbers[present]
        if len(np.unique(keys)) > most:
            n_bins = min(int(np.sqrt(len(keys)) / 2) + 2, most)
            middles = (np.searchsorted(keys, keys) + np.searchsorted(keys, keys, "right")) / 2
            # A very common value must not swallow the few on either side of it.
            keys = (middles * n_bins / len(keys)).astype(int)
            keys = 3 * keys + np.sign(numbers[present] - _dominant(numbers[present]))
        for members in _joined_if_small(_members_by(keys, present).values()):
            middle = members[len(members) // 2]
            if is_date:
                moment = column.iloc[middle]
                bins.append(Bin(moment.isoformat(), str(moment.date()), members))
            else:
                bins.append(Bin(float(numbers[middle]), value_text(numbers[middle]), members))
        yield "date" if is_date else "number", bins + missing


def _dominant(numbers: np.ndarray) -> float:
    """The value that a third of the rows have, or infinity."""
    values, counts = np.unique(numbers, return_counts=True)
    return values[counts.argmax()] if counts.max() * 3 > len(numbers) else np.inf


def _members_by(keys: np.ndarray, positions: np.ndarray) -> dict[Any, np.ndarray]:
    members = pd.Series(positions).groupby(keys).indices
    return {key: positions[members[key]] for key in sorted(members)}


def _large_enough(members: dict[Any, np.ndarray]) -> dict[Any, np.ndarray]:
    """Leave out the small sets of rows, unless there are no others."""
    return {key: rows for key, rows in members.items() if len(rows) >= FEWEST_ROWS_NAMED} or members


def _joined_if_small(in_order: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Join each small set of rows to the next, and a small last one to the one before."""
    joined: list[np.ndarray] = []
    for rows in in_order:
        if joined and len(joined[-1]) < FEWEST_ROWS_NAMED:
            rows = np.r_[joined.pop(), rows]
        joined.append(rows)
    if len(joined) > 1 and len(joined[-1]) < FEWEST_ROWS_NAMED:
        joined[-2:] = [np.concatenate(joined[-2:])]
    return joined


def with_values(rows: pd.DataFrame, column: pd.Series, donors: np.ndarray) -> pd.DataFrame:
    """Repeat `rows` for each row of `donors`, the places in `column` whose values they then get."""
    table = rows.iloc[np.tile(np.arange(len(rows)), len(donors))].reset_index(drop=True)
    table[column.name] = column.array.take(
        np.broadcast_to(donors, (len(donors), len(rows))).ravel()
    )
    return table


def _trace(
    predict: Predict,
    background: Dataset,
    column: pd.Series,
    kind: str,
    bins: list[Bin],
    rng: np.random.Generator,
) -> _View:
    n_rows = len(background.y)
    # One date would bring its own weekday and hour along, so a bin of dates is averaged over,
    # as pooled categories are.
    donors = [
        rng.choice(each.members, n_rows)
        if column.dtype.kind == "M" or each.value == OTHER_VALUES
        else np.full(n_rows, each.middle)
        for each in bins
    ]
    table = with_values(background.X, column, np.array(donors))
    predictions = predict(table).reshape(len(bins), n_rows, -1)
    return _View(column, kind, bins, predictions, background.row_weights)


def _effect(view: _View, views: list[_View], data: Dataset, code: int) -> Effect:
    outcome, target = data.target.matrix[:, code], data.target.subject
    weights, name, labels = data.row_weights, str(view.column.name), data.target.labels
    exposed, ratio = weights * data.target.exposure, data.target.ratio
    curves = (view.means[:, code], view.bin_means(outcome, exposed), view.shares(weights))
    every = [
        EffectPoint(each.value, each.label, *figures)
        for each, figures in zip(view.bins, np.transpose(curves).tolist(), strict=True)
    ]
    points = [point for point in every if point.value is not None]
    missing = every[-1] if len(points) < len(every) else None
    label = labels[code] if labels else None
    if label is not None:
        target = f"chance of {label!r}" if isinstance(label, str) else f"chance of {target} {label}"
    sizes = np.array([len(each.members) for each in view.bins])
    # Of a small table, the two commonest values still speak.
    least = min(_ROWS_FOR_A_SAY, np.sort(sizes)[-2:][0])
    heard = [point for point, size in zip(every, sizes, strict=True) if size >= least]
    own_curves = view.movement(weights, view.predictions[:, :, code]).mean()
    # The rows' own curves of a date also hold its other parts.
    common = (
        1.0 if view.column.dtype.kind == "M" else view.movement(weights)[code] / (own_curves or 1)
    )
    other, remark = None, ""
    if len(view.bins) == 1 and view.column.nunique(dropna=False) > 1:
        direction = f"cannot be traced along {name}, whose values have too few rows to be shown"
    elif np.sqrt(own_curves) <= _FLAT * (view.means.mean() if ratio else outcome.std()):
        direction = f"hardly moves with {name}"
    elif common < _ONE_DIRECTION:
        direction = f"moves with {name} in no one direction: that depends on the other columns"
    else:
        write = format_quantity if label is None else percent
        direction = _direction(view.kind, name, heard, write)
        if ratio:
            curve = [point.prediction for point in heard]
            direction += f": a {ratio} of {max(curve) / min(curve):.2f} from lowest to highest"
        other, where = _reversed_by(view, views, outcome, exposed, code)
        if other:
            remark = (
                f" {where} runs the other way: {other}, which goes with {name}, accounts for that."
            )
        elif view.column.dtype.kind != "M" and view.share_against(weights, code) > 0.25:
            remark = " That is the average: for many rows it runs the other way."
    histogram = _histogram(view, weights) if view.kind in ("number", "date") else None
    sentence = f"The predicted {target} {direction}.{remark}"
    return Effect(name, target, view.kind, label, points, missing, histogram, sentence, other)


def _reversed_by(
    view: _View, views: list[_View], outcome: np.ndarray, weights: np.ndarray, code: int
) -> tuple[str | None, str]:
    """Return the column that makes the observed curve oppose the predicted one, and where."""
    curves = np.array([view.means[:, code], view.bin_means(outcome, weights)])
    stretches = {"What was observed": np.arange(len(view.bins))}
    known = sum(each.value is not None for each in view.bins)
    if view.kind == "number" and known >= 6:
        stretches["At high values, what was observed"] = np.arange(known // 2, known)
        stretches["At low values, what was observed"] = np.arange(known // 2)
    for where, bins in stretches.items():
        shares, (curve, observed) = view.shares(weights)[bins], curves[:, bins]
        (predicted, both), (_, seen) = np.cov(curve, observed, aweights=shares, ddof=0)
        p = chi2.sf(shares.sum() * len(outcome) * seen / outcome.var(), len(bins) - 1)
        if (
            p < 0.01
            and 2 * both < -np.sqrt(predicted * seen)
            and 2 * np.ptp(curve) > np.ptp(curves[0])
        ):
            centred = shares * (observed - np.average(observed, weights=shares))
            brought = [centred @ view.bin_means(v.by_row(code), weights)[bins] for v in views]
            if max(brought) > 0:
                return str(views[int(np.argmax(brought))].column.name), where
    return None, ""


def _direction(
    kind: str, name: str, heard: list[EffectPoint], write: Callable[[float], str]
) -> str:
    points = [point for point in heard if point.value is not None]
    missing = heard[-1] if len(points) < len(heard) else None
    curve = np.array([point.prediction for point in points])
    gap = 0.0 if missing is None else missing.prediction - curve.mean()
    # The missing values are the story if they stand further off than the others are apart.
    if missing and abs(gap) > 2 * np.ptp(curve):
        return (
            f"is {'higher' if gap > 0 else 'lower'} where {name} is missing: "
            f"{write(missing.prediction)} against {write(curve.mean())}"
        )
    if kind in ("number", "date"):
        labels, levels = [point.label for point in points], list(map(write, curve))
        return shape_text(name, labels, levels, curve)
    top, bottom = points[curve.argmax()], points[curve.argmin()]
    subject, quote = (
        (name, repr)
        if kind == "category"
        else (f"the {kind.replace('day_of_week', 'weekday')} of {name}", str)
    )
    return (
        f"is highest where {subject} is {quote(top.label)} ({write(top.prediction)}), "
        f"and lowest where it is {quote(bottom.label)} ({write(bottom.prediction)})"
    )


def _histogram(view: _View, weights: np.ndarray) -> dict[str, Any]:
    numbers = as_numbers(view.column)
    middles = numbers[[each.middle for each in view.bins]]
    span = np.r_[middles, np.nanquantile(numbers, [0.02, 0.98], method="nearest")]
    low, high = float(np.nanmin(span)), float(np.nanmax(span))
    known = ~np.isnan(numbers)
    # In shares of the range, since NumPy cannot split a range that is tiny beside its ends.
    places = (numbers[known] - low) / ((high - low) or 1)
    counts = np.histogram(places, _HISTOGRAM_BINS, (0, 1), weights=weights[known])[0]
    return {"low": low, "high": high, "shares": (counts / weights.sum()).round(4).tolist()}
