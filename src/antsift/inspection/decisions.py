"""What follows from acting on the predicted probability of one class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antsift.errors import InputError
from antsift.evaluation.observed import observed_share
from antsift.inspection.ratios import calibration_slope
from antsift.learning.validation import check_weights
from antsift.targets import as_target

_TOP_SHARES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
_FEWEST_AT_TOP = 10
_THRESHOLDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_POINTS = 120
_ROWS_IN_CALIBRATION_BIN = 30


@dataclass(frozen=True)
class DecisionCurves:
    """Plain values, ready for JSON. A row is flagged when its probability reaches the threshold.

    Attributes
    ----------
    base_rate : float
        The class's share of the rows.
    curve : dict of list
        `threshold`, falling, with `precision`, `recall` and `false_positive_rate`: the points of
        the ROC and precision-recall curves.
    thresholds : list of dict
        At round thresholds: `threshold`, the share of rows `flagged`, `precision` and `recall`.
    lift : list of dict
        For the top `share` of rows: the `threshold` that flags them, `precision`, `recall` and
        `lift`, which is the precision over the base rate. Rows that tie at the edge count in
        proportion, though the threshold flags them all.
    calibration : list of dict
        For rows in bins of about equal size: the mean `predicted`, the `observed` rate with its
        95% interval from `low` to `high`, and `rows`.
    calibration_slope : dict or None
        The `value`, `low` and `high` of the outcome's slope on the predicted log odds. It is 1 for
        true probabilities, and less for ones that are too extreme.
    """

    base_rate: float
    curve: dict[str, list[float]]
    thresholds: list[dict[str, float]]
    lift: list[dict[str, float]]
    calibration: list[dict[str, float]]
    calibration_slope: dict[str, float] | None = None


def is_skewed(shares: Any) -> bool:
    """Tell whether always guessing the commonest class is right over two times in three.

    Parameters
    ----------
    shares : array-like of shape (n_classes,)
        Each class's share or count.

    Returns
    -------
    bool
    """
    return bool(np.max(shares) > np.sum(shares) * 2 / 3)


def decision_curves(
    is_positive: Any, probability: Any, sample_weight: Any = None, groups: Any = None
) -> DecisionCurves:
    """Work out ROC, precision-recall, lift and calibration from held-out probabilities.

    Parameters
    ----------
    is_positive : array-like of bool, of shape (n_rows,)
    probability : array-like of shape (n_rows,)
    sample_weight : array-like of shape (n_rows,), optional
    groups : array-like of shape (n_rows,), optional
        Equal for rows that are not independent, which widens the intervals.

    Returns
    -------
    DecisionCurves

    Examples
    --------
    >>> chance = np.linspace(0, 1, 100)
    >>> decision_curves(chance > 0.8, chance.round(2)).lift[0]
    {'share': 0.1, 'precision': 1.0, 'recall': 0.5, 'lift': 5.0, 'threshold': 0.91}
    """
    hits, chances = np.asarray(is_positive, dtype=bool), np.asarray(probability, dtype=np.float64)
    if hits.ndim != 1 or hits.shape != chances.shape or not ((chances >= 0) & (chances <= 1)).all():
        raise InputError("Give one probability, from 0 to 1, for each entry of is_positive.")
    weights = check_weights(sample_weight, len(hits))
    weights = np.ones(len(hits)) if weights is None else weights
    named = np.arange(len(hits)) if groups is None else groups
    units = np.unique(named, return_inverse=True)[1]
    if units.shape != hits.shape:
        raise InputError("Give one group for each entry of is_positive.")
    used, weights = weights > 0, weights / weights.sum()
    hits, chances, units, weights = hits[used], chances[used], units[used], weights[used]
    if hits.all() or not hits.any():
        raise InputError("is_positive must hold both True and False.")
    negated, level = np.unique(-chances, return_inverse=True)
    cuts = -negated
    flagged, found = (
        np.bincount(level, weights).cumsum(),
        np.bincount(level, weights * hits).cumsum(),
    )
    rate = found[-1]
    recall, false_rate = found / rate, (flagged - found) / (flagged[-1] - rate)
    # Even steps along the ROC curve keep the corners of a rare class's curves.
    steps = np.searchsorted(recall + false_rate, np.linspace(0, 2, _POINTS))
    shown = np.unique(steps.clip(max=len(cuts) - 1))
    curve = {"threshold": cuts, "precision": found / flagged, "recall": recall}
    curve["false_positive_rate"] = false_rate

    thresholds = []
    for threshold in _THRESHOLDS:
        last = np.count_nonzero(cuts >= threshold) - 1
        if last >= 0 and threshold >= rate / 5:
            at = {name: curve[name][last] for name in ("precision", "recall")}
            thresholds.append(_rounded(threshold=threshold, flagged=flagged[last], **at))
    lift = []
    for share in _TOP_SHARES:
        top = np.interp(share, np.r_[0, flagged], np.r_[0, found])
        if share * len(hits) >= _FEWEST_AT_TOP or share >= 0.5:
            precision = top / share
            edge = cuts[min(int(np.searchsorted(flagged, share - 1e-9)), len(cuts) - 1)]
            at = {"precision": precision, "recall": top / rate, "lift": precision / rate}
            lift.append(_rounded(share=share, **at, threshold=edge * (share < 1)))
    n_bins = int(np.clip(len(hits) // _ROWS_IN_CALIBRATION_BIN, 3, 10))
    bins = ((flagged - np.bincount(level, weights) / 2) * n_bins).astype(int)[level]
    calibration = []
    for rows in (bins == each for each in np.unique(bins)[::-1]):
        observed, low, high = observed_share(hits[rows], weights[rows], units[rows])
        predicted = np.average(chances[rows], weights=weights[rows])
        shares = _rounded(predicted=predicted, observed=observed, low=low, high=high)
        calibration.append(shares | {"rows": int(rows.sum())})
    slope = calibration_slope(chances, as_target(hits * 1), weights, units)
    points = {name: values[shown].round(6).tolist() for name, values in curve.items()}
    return DecisionCurves(round(float(rate), 12), points, thresholds, lift, calibration, slope)


def _rounded(**values: Any) -> dict[str, float]:
    return {name: round(float(value), 12) for name, value in values.items()}
