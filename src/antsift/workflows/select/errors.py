"""Where the selection's held-out predictions err: by class, as residuals, or by risk."""

from functools import partial
from typing import Any

import numpy as np

from antsift.evaluation import metrics
from antsift.learning.heldout import HeldOut, Predictions
from antsift.learning.rare import coarsened
from antsift.models.ranges import LEVEL, RangeRule, fit_range, half_widths
from antsift.results.scores import ClassErrors, Errors, RangeSummary, Residuals
from antsift.targets import Decision
from antsift.workflows.select.rates import lift, risk_groups

_POINTS_PLOTTED = 1_500
_COUNTS = ["rows", "tp", "tn", "fp", "fn"]


def held_out_errors(heldout: HeldOut, selected: Predictions, positive: int | None) -> Errors:
    """Return the account of the errors that suits the kind of target."""
    accounts: dict[str, Any] = {"regression": residuals, "count": lift, "survival": risk_groups}
    by_class = partial(class_errors, positive=positive)
    return accounts.get(heldout.target.task, by_class)(heldout, selected)


def class_errors(heldout: HeldOut, selected: Predictions, positive: int | None) -> ClassErrors:
    """Return each class's counts of rows and weighted rates, and `positive`'s ROC curve."""
    y, predicted, ranks = heldout.truth, selected.values, heldout.ranks(selected)
    classes = heldout.target.labels
    weighted = {"sample_weight": heldout.row_weights}
    by_class = metrics.class_metrics(y, predicted, **weighted)
    by_class[_COUNTS] = metrics.class_metrics(y, predicted)[_COUNTS]
    codes = range(len(classes))
    areas = [metrics.roc_auc(y, ranks, codes, code, **weighted) for code in by_class.index]
    rows = [
        {"class": classes[code], **row, "roc_auc": None if np.isnan(area) else area}
        for (code, row), area in zip(by_class.to_dict("index").items(), areas, strict=True)
    ]
    return ClassErrors(
        classes=rows,
        confusion=metrics.confusion_matrix(y, predicted).to_numpy().tolist(),
        accuracy=metrics.accuracy(y, predicted, **weighted),
        majority_accuracy=metrics.majority_accuracy(y, **weighted),
        roc=None if positive is None else _roc_curve(heldout, ranks[:, positive], positive),
    )


def _roc_curve(heldout: HeldOut, ranks: np.ndarray, positive: int) -> dict[str, Any]:
    curve = metrics.roc_curve(heldout.truth, ranks, positive, sample_weight=heldout.row_weights)
    curve = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, 100).astype(int))]
    rates = curve[["false_positive_rate", "true_positive_rate"]].round(4).to_dict("list")
    return {"class": heldout.target.labels[positive]} | rates


def residuals(heldout: HeldOut, selected: Predictions) -> Residuals:
    """Return the sizes of the errors, and a sample of rows to plot."""
    y, predicted, weights = heldout.truth, selected.values, heldout.row_weights
    shown = np.random.default_rng(heldout.seed).permutation(len(y))[:_POINTS_PLOTTED]
    within = np.quantile(np.abs(predicted - y), 0.9, weights=weights, method="inverted_cdf")
    return Residuals(
        **heldout.scores(selected),
        bias=np.average(predicted - y, weights=weights),
        within_90=within,
        points={
            "actual": coarsened(y[shown]).tolist(),
            "predicted": coarsened(predicted[shown]).tolist(),
        },
    )


def range_rule(
    heldout: HeldOut, predictions: Predictions, rows: Any = slice(None)
) -> RangeRule | None:
    """Return the rule for ranges that some of the held-out rows give, if the target has ranges."""
    target = heldout.target
    if not target.has_range:
        return None
    predicted = target.columns(predictions.values, None)["prediction"]
    truth, guess = (target.on_range_scale(each[rows]) for each in (target.values, predicted))
    return fit_range(truth, guess, heldout.row_weights[rows], in_time=heldout.ordered)


def range_summary(heldout: HeldOut, selected: Predictions) -> RangeSummary | None:
    """Return the ranges' median width, and what each half of the rows' rule covers of the other."""
    target, y = heldout.target, heldout.target.values
    if not target.has_range:
        return None
    predicted = target.columns(selected.values, None)["prediction"]

    def ends(known: Any) -> np.ndarray:
        rule: Any = range_rule(heldout, selected, known)
        return np.array(target.range_around(predicted, partial(half_widths, rule), Decision()))

    first = np.arange(len(y)) < len(y) // 2
    low, high = np.where(first, ends(~first), ends(first))
    return RangeSummary(
        level=LEVEL,
        median_width=np.median(np.ptp(ends(slice(None)), axis=0)),
        coverage=np.average((low <= y) & (y <= high), weights=heldout.row_weights),
    )
