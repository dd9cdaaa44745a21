"""How a model's prediction moves with each column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from antsift.errors import InputError
from antsift.findings import Finding
from antsift.inspection.column_bins import Bin, binnings
from antsift.inspection.curves import Curves, Predict, shape_of, trace
from antsift.inspection.overlap import OVERLAPPING, overlap_matrix
from antsift.learning.checked_rows import check_rows
from antsift.learning.dataset import Dataset
from antsift.learning.validation import check_count, column_position
from antsift.tables.bins import Features
from antsift.tables.encoding import as_numbers
from antsift.tables.frame_types import with_types
from antsift.tables.names import listing
from antsift.tables.preprocessing import OTHER_VALUES
from antsift.tables.similarity import similarities

_HISTOGRAM_BINS = 24
# An effect is flat under this share of the target's standard deviation, and has no one direction
# if the mean curve holds under this share of the movement in the rows' own curves.
_FLAT, _ONE_DIRECTION = 0.01, 0.03
# A value with fewer rows is plotted, but has no say in the sentence.
_ROWS_FOR_A_SAY = 10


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
        The mean prediction if every row had this value, and what goes with it in linked columns.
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
        What was observed, and then the direction of the effect.
    linked : list of str
        The columns that overlap with this one, and were moved along with it.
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
    linked: list[str]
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

    The other columns are held still, as in partial dependence, except those that overlap with the
    one that moves: a total cannot grow while its parts stay as they are.

    Parameters
    ----------
    estimator : fitted scikit-learn estimator
        A regressor, or a classifier with `predict_proba`.
    X : DataFrame or array of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,)
    columns : sequence of column names or positions, optional
        By default, all.
    target_class : label, optional
        Of two classes, by default the one that means yes, or else the rarer. Of more, the one
        that the column moves most.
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
    >>> y = (100 * X["rooms"]).rename("rent")
    >>> effect = column_effects(LinearRegression().fit(X, y), X, y)["rooms"]
    >>> effect.sentence  # doctest: +NORMALIZE_WHITESPACE
    'In the table, the average rent is 100 where rooms is 1, and 300 where it is 3. With the
    other columns held still, the prediction rises as rooms increases, from 100 to 300.'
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
    likeness = np.zeros((len(names), len(names)))
    likeness[positions] = similarities(Features.of(with_types(data.X)), positions, data.weights)
    overlap = overlap_matrix(data.X, likeness)
    found = trace_effects(predict, data, background, positions, overlap, code, random_state)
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
    overlap: np.ndarray,
    class_code: int | None,
    seed: int,
) -> list[Effect]:
    rng, weights, views = np.random.default_rng(seed), data.row_weights, []
    class_code = data.target.positive_code(class_code)
    for position in columns:
        column = data.X.iloc[:, position]
        closest = np.argsort(-overlap[position], kind="stable")
        closest = closest[(overlap[position, closest] >= OVERLAPPING) & (closest != position)]
        linked, ways = data.X.iloc[:, closest], binnings(data, position)
        tried = (trace(predict, background, column, linked, *way, rng) for way in ways)
        views.append(max(tried, key=lambda each: each.movement(weights).sum()))
    codes = [int(v.movement(weights).argmax()) if class_code is None else class_code for v in views]
    return [_effect(view, views, data, code) for view, code in zip(views, codes, strict=True)]


def _effect(view: Curves, views: list[Curves], data: Dataset, code: int) -> Effect:
    target, weights, name = data.target, data.row_weights, str(view.column.name)
    observed = view.bin_means(target.matrix[:, code], weights * target.exposure)
    figures = np.column_stack([view.means[:, code], observed, view.shares(weights)]).tolist()
    every = [
        EffectPoint(each.value, each.label, *own)
        for each, own in zip(view.bins, figures, strict=True)
    ]
    points, missing = _apart(every)
    label, subject = target.class_label(code), target.output_name(code)
    shape, quoted = _shape(view.kind, *_apart(_heard(view, every)))
    facts: dict[str, Any] = {"shape": _lack_of_direction(view, data, code) or shape}
    if facts["shape"] == shape:
        facts |= _reversal(view, views, data, code)
        facts["often_opposed"] = not view.is_date and view.share_against(weights, code) > 0.25
    finding = Finding.of(
        "column_effect",
        name,
        *view.linked,
        target=subject,
        kind=view.kind,
        is_chance=target.has_classes,
        approximate=[each.label for each in view.bins if _is_mixed(view, each)],
        labels=[point.label for point in quoted],
        observed=[point.observed for point in quoted],
        levels=[point.prediction for point in quoted],
        **facts,
    )
    return Effect(
        column=name,
        target=subject,
        kind=view.kind,
        target_class=label,
        points=points,
        missing=missing,
        histogram=_histogram(view, weights) if view.kind in ("number", "date") else None,
        sentence=str(finding),
        linked=view.linked,
        reversed_by=facts.get("reversed_by"),
    )


def _is_mixed(view: Curves, rows: Bin) -> bool:
    return view.kind in ("number", "date") and view.column.iloc[rows.members].nunique() > 1


def _apart(points: list[EffectPoint]) -> tuple[list[EffectPoint], EffectPoint | None]:
    """Return the points of values, and that of the missing ones."""
    return (points[:-1], points[-1]) if points[-1].value is None else (points, None)


def _lack_of_direction(view: Curves, data: Dataset, code: int) -> str | None:
    if len(view.bins) == 1 and view.column.nunique(dropna=False) > 1:
        return "untraced"
    own_curves = view.movement(data.row_weights, view.predictions[:, :, code]).mean()
    scale = view.means.mean() if data.target.ratio else data.target.matrix[:, code].std()
    if np.sqrt(own_curves) <= _FLAT * scale:
        return "flat"
    common = view.movement(data.row_weights)[code] / (own_curves or 1)
    # The rows' own curves of a date also hold its other parts.
    return "no_direction" if common < _ONE_DIRECTION and not view.is_date else None


def _heard(view: Curves, every: list[EffectPoint]) -> list[EffectPoint]:
    """Return the points that have a say in the sentence."""
    sizes = np.array([len(each.members) for each in view.bins])
    # Of a small table, the two commonest values still speak.
    least = min(_ROWS_FOR_A_SAY, np.sort(sizes)[-2:][0])
    heard = [point for point, size in zip(every, sizes, strict=True) if size >= least]
    named = [point for point in heard if point.value != OTHER_VALUES]
    return named if len(named) > 1 else heard


def _shape(
    kind: str, points: list[EffectPoint], missing: EffectPoint | None
) -> tuple[str, list[EffectPoint]]:
    """Return how the curve runs, and the points that show it."""
    if not points:
        return "untraced", []
    curve = np.array([point.prediction for point in points])
    # The missing values are the story if they stand further off than the others are apart.
    if missing and abs(missing.prediction - curve.mean()) > 2 * np.ptp(curve):
        shape = "higher_if_missing" if missing.prediction > curve.mean() else "lower_if_missing"
        figures = [[point.prediction, point.observed] for point in points]
        prediction, observed = np.average(figures, 0, [point.share for point in points]).tolist()
        return shape, [missing, EffectPoint(None, "known", prediction, observed, 1 - missing.share)]
    if kind in ("number", "date"):
        shape, places = shape_of(curve)
    else:
        shape, places = "category", [int(curve.argmax()), int(curve.argmin())]
    return shape, [points[place] for place in places]


def _reversal(view: Curves, views: list[Curves], data: Dataset, code: int) -> dict[str, Any]:
    """Return the column that makes the observed curve oppose the predicted one, and where."""
    outcome, weights = data.target.matrix[:, code], data.row_weights * data.target.exposure
    curves = np.array([view.means[:, code], view.bin_means(outcome, weights)])
    stretches = {"all": np.arange(len(view.bins))}
    known = sum(each.value is not None for each in view.bins)
    if view.kind == "number" and known >= 6:
        stretches["high"] = np.arange(known // 2, known)
        stretches["low"] = np.arange(known // 2)
    for where, bins in stretches.items():
        shares, (curve, observed) = view.shares(weights)[bins], curves[:, bins]
        (predicted, both), (_, seen) = np.cov(curve, observed, aweights=shares, ddof=0)
        p = chi2.sf(shares.sum() * len(outcome) * seen / outcome.var(), len(bins) - 1)
        is_opposed = 2 * both < -np.sqrt(predicted * seen)
        if p < 0.01 and is_opposed and 2 * np.ptp(curve) > np.ptp(curves[0]):
            centred = shares * (observed - np.average(observed, weights=shares))
            brought = [centred @ view.bin_means(v.by_row(code), weights)[bins] for v in views]
            if max(brought) > 0:
                other = views[int(np.argmax(brought))]
                return {"reversed_by": str(other.column.name), "stretch": where}
    return {}


def _histogram(view: Curves, weights: np.ndarray) -> dict[str, Any]:
    numbers = as_numbers(view.column)
    middles = numbers[[each.middle for each in view.bins]]
    span = np.r_[middles, np.nanquantile(numbers, [0.02, 0.98], method="nearest")]
    low, high = float(np.nanmin(span)), float(np.nanmax(span))
    known = ~np.isnan(numbers)
    # In shares of the range, since NumPy cannot split a range that is tiny beside its ends.
    places = (numbers[known] - low) / ((high - low) or 1)
    counts = np.histogram(places, _HISTOGRAM_BINS, (0, 1), weights=weights[known])[0]
    return {"low": low, "high": high, "shares": (counts / weights.sum()).round(4).tolist()}
