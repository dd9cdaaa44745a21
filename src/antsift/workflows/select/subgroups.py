"""How the held-out predictions fare in parts of the table: those asked for, and the worst."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest, rankdata

from antsift._utils.score_text import value_text
from antsift.inspection.independence import Dependence
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import HeldOut, Predictions
from antsift.learning.rare import groups_for, rare_cells
from antsift.results.explanation import Calibration, Mistakes, Subgroup, WorstSegment
from antsift.results.scores import Score
from antsift.tables.bins import equal_frequency_bins
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.forms import FEWEST_ROWS_NAMED
from antsift.tables.preprocessing import OTHER_VALUES
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.selection import Choice
from antsift.workflows.select.shapley import mean_over

_MOST_VALUES, _FEWEST_IN_WORST = 20, 20
_CELLS_SEARCHED = 2_000_000
# A segment's error must be this many times that of like rows to be worth naming.
_WORSE = 1.5
_PREDICTION_BANDS = 10


@dataclass(frozen=True)
class _Errors:
    """One kind of error, which the rows `among` can make. Rows of one stratum are alike."""

    sizes: np.ndarray
    among: np.ndarray
    strata: np.ndarray
    weights: np.ndarray

    def compared(self, segment: np.ndarray) -> np.ndarray:
        """Mark the rows whose stratum has enough rows outside the segment."""
        others = np.bincount(self.strata, self.among & ~segment & (self.weights > 0))
        return self.among & (others[self.strata] >= FEWEST_ROWS_NAMED)

    def stratum_means(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return for each row the mean of `values` over those of `rows` in its stratum."""
        weights = self.weights * rows
        totals = np.bincount(self.strata, weights)
        return (np.bincount(self.strata, weights * values) / np.where(totals, totals, 1))[
            self.strata
        ]

    def of(self, segment: np.ndarray) -> Mistakes | None:
        """Return a segment's mean error, beside what it would be if it erred as the rest do."""
        own, matched = self.weights * (segment & self.among), segment & self.compared(segment)
        if not own.any():
            return None
        expected = self.stratum_means(self.sizes, self.among & ~segment)
        has_like_rows = own[matched].sum() >= 0.9 * own.sum()
        return Mistakes(
            rows=int((segment & self.among).sum()),
            error=np.average(self.sizes, weights=own),
            elsewhere=np.average(expected, weights=own * matched) if has_like_rows else None,
        )

    def p_value(self, segment: np.ndarray, data: Dataset) -> float:
        """Test whether, within the strata, the segment's errors differ from the other rows'."""
        rows = self.compared(segment)
        pair = [rankdata(self.sizes), segment * 1.0]
        within = np.column_stack([each - self.stratum_means(each, rows) for each in pair])
        tested = data.take(np.flatnonzero(rows))
        dependence = Dependence(tested.row_weights, tested.groups, tested.times)
        ranks, inside = dependence.standardised(within[rows]).T
        return float(dependence.trend_p(inside[:, None], ranks)[0])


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


def worst_segment(
    plan: SelectionPlan, selected: Predictions, positive: int | None, final: Choice
) -> WorstSegment | None:
    """Return the segment whose errors most surely exceed those of like rows, if any do clearly.

    One with both more misses and more false alarms comes first, and then one with more misses.
    Bonferroni's correction allows for all segments tried. Those are of the kept columns alone,
    since no value of another may be stored.
    """
    order = np.argsort(plan.heldout.rows, kind="stable")
    errors = _errors(plan.heldout, selected, positive, order)
    searched = final.kept[: max(10, _CELLS_SEARCHED // 10 // len(order))]
    data = final.transforms(plan.data).with_columns(searched).take(plan.heldout.rows[order])
    tried = [
        (name, value, mask)
        for name in data.X.columns.drop(data.free_text)
        for value, mask in segments_of(data.X[name], groups_for(data, name)).items()
    ]
    found = []
    for name, value, mask in tried:
        mistakes = _mistakes(errors, mask)
        p_values = {
            kind: errors[kind].p_value(mask, data)
            for kind, each in mistakes.items()
            if _is_much_worse(each, errors[kind].among.sum(), is_rate=data.target.has_classes)
        }
        worse = [kind for kind, p in p_values.items() if p * len(tried) * len(errors) <= 0.05]
        if worse:
            segment = WorstSegment(
                column=name,
                value=value,
                rows=int(mask.sum()),
                error=mistakes[worse[0]].error,
                error_elsewhere=mistakes[worse[0]].elsewhere or 0,
                mistakes=mistakes,
                worse=worse,
                segments_tried=len(tried),
            )
            found.append(((-len(worse), "misses" not in worse, p_values[worse[0]]), segment))
    return min(found, key=lambda each: each[0])[1] if found else None


def _is_much_worse(mistakes: Mistakes, all_rows: int, *, is_rate: bool) -> bool:
    error, elsewhere = mistakes.error, mistakes.elsewhere
    if elsewhere is None or error <= elsewhere:
        return False
    if not _FEWEST_IN_WORST <= mistakes.rows <= all_rows - _FEWEST_IN_WORST:
        return False
    # A rate that is high everywhere cannot grow by half, but what is got right can shrink.
    return error >= _WORSE * elsewhere or (is_rate and 1 - elsewhere >= _WORSE * (1 - error))


def _mistakes(errors: dict[str, _Errors], segment: np.ndarray) -> dict[str, Mistakes]:
    return {kind: found for kind, each in errors.items() if (found := each.of(segment))}


def _errors(
    heldout: HeldOut, selected: Predictions, positive: int | None, order: Any = slice(None)
) -> dict[str, _Errors]:
    """Rows are alike if they are of one class or, without classes, have about the same prediction.

    A plain error rate would only tell how common each class is in a segment.
    """
    truth, predicted = heldout.truth[order], selected.values[order]
    if truth.ndim > 1:
        return {}
    weights, every = heldout.row_weights[order], np.ones(len(truth), bool)
    if not heldout.target.labels:
        bands = equal_frequency_bins(predicted, min(_PREDICTION_BANDS, 1 + len(truth) // 50))
        return {"errors": _Errors(np.abs(predicted - truth), every, bands, weights)}
    if positive is None:
        return {"errors": _Errors((predicted != truth) * 1.0, every, truth.astype(int), weights)}
    is_sought = truth == positive
    wrong = ((predicted == positive) != is_sought) * 1.0
    return {
        "misses": _Errors(wrong, is_sought, is_sought * 1, weights),
        "false_alarms": _Errors(wrong, ~is_sought, is_sought * 1, weights),
    }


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
        mistakes=_mistakes(_errors(whole, selected, positive), mask),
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
