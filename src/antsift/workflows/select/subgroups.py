"""How the held-out predictions fare in parts of the table: those asked for, and the worst."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import binomtest, rankdata

from antsift._utils.score_text import value_text
from antsift.inspection.independence import Dependence
from antsift.learning.heldout import HeldOut, Predictions
from antsift.learning.rare import groups_for, rare_cells
from antsift.results.explanation import Calibration, Subgroup, WorstSegment
from antsift.results.scores import Score
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.forms import FEWEST_ROWS_NAMED
from antsift.tables.preprocessing import OTHER_VALUES
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.selection import Choice
from antsift.workflows.select.shapley import mean_over

_MOST_VALUES, _FEWEST_IN_WORST = 20, 30
_CELLS_SEARCHED = 2_000_000
# A segment's error must be this many times the other rows' to be worth naming.
_WORSE = 1.5


def segments_of(column: pd.Series, groups: np.ndarray | None = None) -> dict[object, np.ndarray]:
    """Return a mask of rows for each common value, or for each quarter of a column with many.

    Rare values are pooled, and a segment of under five rows is left out.
    """
    known, masks = column.notna().to_numpy(), dict[object, np.ndarray]()
    if is_categorical(column) or (
        column.nunique() <= _MOST_VALUES / 2 and column.dtype.kind != "M"
    ):
        codes, values = pd.factorize(column.mask(rare_cells(column, groups)), sort=True)
        common = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MOST_VALUES]
        for code in np.sort(common):
            value = values.tolist()[code]
            masks[int(value) if isinstance(value, float) and value.is_integer() else value] = (
                codes == code
            )
        masks[OTHER_VALUES] = known & ~np.isin(codes, common)
    elif known.any():
        numbers = as_numbers(column)
        edges = np.quantile(numbers[known], [0.25, 0.5, 0.75], method="lower")
        quarters = np.searchsorted(edges, numbers)
        for quarter in np.unique(quarters[known]):
            own = column[mask := known & (quarters == quarter)]
            ends = (own.min(), own.max())
            texts = [
                str(end.date()) if column.dtype.kind == "M" else value_text(end) for end in ends
            ]
            name = " to ".join(dict.fromkeys(texts))
            # The least and the greatest value may be one person's.
            if quarter == 0 and (own == ends[0]).sum() < FEWEST_ROWS_NAMED:
                name = f"up to {texts[1]}"
            elif ends[1] == column.max() and (own == ends[1]).sum() < FEWEST_ROWS_NAMED:
                name = f"from {texts[0]}"
            masks[name] = masks.get(name, False) | mask
    masks["(missing)"] = ~known
    return {value: mask for value, mask in masks.items() if mask.sum() >= FEWEST_ROWS_NAMED}


def subgroups(
    plan: SelectionPlan, selected: Predictions, positive: int | None
) -> dict[str, list[Subgroup]]:
    """Return the figures for each value of each column that `by` names."""
    tested = plan.by.iloc[plan.heldout.rows]
    return {
        name: [
            _subgroup(plan.heldout, selected, positive, value, mask)
            for value, mask in segments.items()
        ]
        for name in tested
        if (segments := segments_of(tested[name]))
    }


def worst_segment(plan: SelectionPlan, selected: Predictions, final: Choice) -> WorstSegment | None:
    """Return the segment whose errors most surely exceed the other rows', if any do clearly.

    Bonferroni's correction allows for all segments tried. Those are of the kept columns alone,
    since no value of another may be stored.
    """
    heldout = plan.heldout
    if (errors := _errors(heldout, selected)) is None or not np.ptp(errors):
        return None
    rows = np.argsort(heldout.rows, kind="stable")
    data = final.transforms(plan.data).with_columns(
        final.kept[: max(10, _CELLS_SEARCHED // 10 // len(rows))]
    )
    data, errors = data.take(heldout.rows[rows]), errors[rows]
    tried = [
        (name, value, mask)
        for name in data.X.columns.drop(data.free_text)
        for value, mask in segments_of(data.X[name], groups_for(data, name)).items()
        if _FEWEST_IN_WORST <= mask.sum() <= len(mask) / 2
    ]
    if not tried:
        return None
    dependence, weights = Dependence(data.row_weights, data.groups, data.times), data.row_weights
    ranks = dependence.standardised(rankdata(errors)[:, None])[:, 0]
    found = []
    for name, value, mask in tried:
        inside, outside = (np.average(errors[m], weights=weights[m]) for m in (mask, ~mask))
        if inside >= _WORSE * outside:
            p = dependence.trend_p(dependence.standardised(mask[:, None] * 1.0), ranks)[0]
            segment = WorstSegment(
                column=name,
                value=value,
                rows=int(mask.sum()),
                error=inside,
                error_elsewhere=outside,
                segments_tried=len(tried),
            )
            found.append((p, -inside, segment))
    p, _, worst = min(found, key=lambda each: each[:2], default=(1, 0, None))
    return worst if p * len(tried) <= 0.05 else None


def _errors(heldout: HeldOut, selected: Predictions) -> np.ndarray | None:
    """Whether each row's class was missed, or how far off its number was, if that is known."""
    if heldout.truth.ndim > 1:
        return None
    gaps = np.abs(selected.values - heldout.truth)
    return (gaps > 0) * 1.0 if heldout.target.labels else gaps


def _subgroup(
    whole: HeldOut, selected: Predictions, positive: int | None, value: object, mask: np.ndarray
) -> Subgroup:
    masks = np.split(mask, np.cumsum([len(test) for _, test in whole.splits])[:-1])
    splits = [(a, b[own]) for (a, b), own in zip(whole.splits, masks, strict=True) if own.any()]
    heldout, chances = replace(whole, splits=splits), selected.probabilities
    own = Predictions(selected.values[mask], None if chances is None else chances[mask])

    def score(metric: str, about: int | None, flipped: bool = False) -> Score | None:
        scorer = replace(heldout, metric=metric, positive=about)
        if (metric == "r2" or scorer.measure.needs == "ranks") and not heldout.target.varies:
            return None
        if not np.isfinite(scorer.score(own)):
            return None
        found = scorer.interval(own)
        figures = np.array([found.value, found.low, found.high])
        return _with_interval(*(1 - figures[[0, 2, 1]] if flipped else figures))

    metrics = heldout.target.metrics
    rates: dict[str, Score | None] = {
        name: score(name, None) for name in ("error_rate", "roc_auc", "mae") if name in metrics
    }
    if positive is not None and "recall" in metrics:
        is_positive = heldout.truth == positive
        for name, metric, among in (
            ("false_positive_rate", "specificity", ~is_positive),
            ("false_negative_rate", "recall", is_positive),
        ):
            rates[name] = score(metric, positive, flipped=True) if among.any() else None
    main = score(whole.metric, whole.positive)
    return Subgroup(
        value=value,
        rows=int(mask.sum()),
        metric=whole.metric,
        score=main.value if main else None,
        low=main.low if main else None,
        high=main.high if main else None,
        rates=rates,
        calibration=_calibration(heldout, own, positive),
    )


def _calibration(heldout: HeldOut, own: Predictions, positive: int | None) -> Calibration | None:
    """The mean prediction beside what was observed. Without a positive class, of being right."""
    if heldout.truth.ndim > 1:
        return None
    predicted, observed, places = own.values, heldout.truth, np.arange(len(own.values))
    if own.probabilities is not None:
        about = own.values if positive is None else positive
        predicted, observed = own.probabilities[places, about], (observed == about) * 1.0
    mean = mean_over(heldout, places, observed)
    low, high = mean.low, mean.high
    if own.probabilities is not None:
        # A few rows that agree show no spread, yet prove little.
        wilson = binomtest(round(mean.value * len(places)), len(places)).proportion_ci(
            method="wilson"
        )
        low, high = max(0, min(low, wilson.low)), min(1, max(high, wilson.high))
    return Calibration(
        predicted=np.average(predicted, weights=heldout.row_weights),
        observed=_with_interval(mean.value, low, high),
    )


def _with_interval(value: float, low: float, high: float) -> Score:
    ends = (float(low), float(high)) if np.isfinite(high - low) else ()
    return Score(float(value), *ends)
