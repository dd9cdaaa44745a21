"""From the folds' held-out predictions to the scores of a selection."""

from dataclasses import replace

import numpy as np

from antsift.learning.heldout import HeldOut, Predictions
from antsift.models.blend import CANDIDATES
from antsift.results.scores import (
    BetterModel,
    CurvePoint,
    DecisionCost,
    MenuEntry,
    NaiveScore,
    Scores,
    Verdict,
)
from antsift.workflows.select.errors import held_out_errors, range_rule, range_summary
from antsift.workflows.select.folds import (
    ALL,
    SELECTED,
    model_key,
    other_sizes,
    size_key,
)
from antsift.workflows.select.naive import naive_forecasts
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.selection import Choice

Pooled = dict[str, Predictions]


def score_selection(plan: SelectionPlan, final: Choice, pooled: Pooled) -> Scores:
    """Score the folds' predictions with their own columns, and compare them with the others."""
    heldout, selected = plan.heldout, pooled[SELECTED]
    positive = plan.data.target.positive_code(plan.settings.positive_code)
    classes, guess = plan.data.target.labels, heldout.baseline.values[0]
    compared = {SELECTED: selected, ALL: pooled[ALL], "trivial": heldout.baseline}
    estimates = {name: heldout.interval(each) for name, each in compared.items()}
    by_metric = heldout.scores(selected)
    intervals = {name: replace(heldout, metric=name).interval(selected) for name in by_metric}
    curve = _size_curve(plan, heldout, final, pooled)
    return Scores(
        metric=heldout.metric,
        verdict=_verdict(heldout, pooled),
        positive_class=None if positive is None else classes[positive],
        trivial_answer=classes[guess] if classes else float(guess),
        heldout={name: each.value for name, each in estimates.items()},
        intervals={name: [each.low, each.high] for name, each in estimates.items()},
        differences={
            name: heldout.difference(selected, compared[name]) for name in (ALL, "trivial")
        },
        naive=_naive_scores(plan, selected),
        curve=curve,
        menu=_menu(curve, final),
        scores=by_metric,
        score_intervals={name: [each.low, each.high] for name, each in intervals.items()},
        all_scores=heldout.scores(pooled[ALL]),
        models=_model_scores(plan, pooled),
        beaten_by=None if plan.settings.model == "auto" else _better_model(heldout, pooled),
        errors=held_out_errors(heldout, selected, positive),
        range=range_summary(heldout, selected),
        decision_cost=_decision_cost(plan, selected),
    )


def _decision_cost(plan: SelectionPlan, selected: Predictions) -> DecisionCost | None:
    miss_cost, threshold = plan.settings.miss_cost, plan.settings.threshold
    if miss_cost is None or threshold is None:
        return None
    is_positive, weights = plan.heldout.truth == threshold.code, plan.heldout.row_weights

    def cost(is_called: np.ndarray) -> float:
        each = np.where(is_positive, miss_cost * ~is_called, is_called)
        return float(np.average(each, weights=weights))

    is_called = selected.values == threshold.code
    return DecisionCost(
        miss_cost=miss_cost,
        threshold=threshold.probability,
        flagged=np.average(is_called, weights=weights),
        model=cost(is_called),
        everyone=cost(np.ones_like(is_called)),
        no_one=cost(np.zeros_like(is_called)),
    )


def _verdict(heldout: HeldOut, pooled: Pooled) -> Verdict:
    verdict = heldout.assess(pooled[SELECTED]).verdict
    if verdict == "nothing" and heldout.has_signal(pooled[ALL]):
        return "needs_more_columns"
    return verdict


def _naive_scores(plan: SelectionPlan, selected: Predictions) -> dict[str, NaiveScore]:
    heldout = plan.heldout
    return {
        name: NaiveScore(score=heldout.score(each), difference=heldout.difference(selected, each))
        for name, each in naive_forecasts(plan).items()
    }


def _model_scores(plan: SelectionPlan, pooled: Pooled) -> dict[str, float]:
    keys = {name: model_key(name) for name in (*CANDIDATES, "auto")}
    keys[plan.settings.model] = SELECTED
    return {name: plan.heldout.score(pooled[key]) for name, key in keys.items()}


def _menu(curve: list[CurvePoint], final: Choice) -> list[MenuEntry]:
    """Offer a small size, half, the recommended one, and all."""
    kept = len(final.kept)
    offered = {min(kept - 1, 3), max(kept // 2, min(kept, 3)), kept, len(final.order)}
    return [
        MenuEntry(**dict(point), recommended=point.size == kept)
        for point in curve
        if point.size in offered
    ]


def _size_curve(
    plan: SelectionPlan, heldout: HeldOut, final: Choice, pooled: Pooled
) -> list[CurvePoint]:
    """Score each size. As in the headline, the folds' own lists stand for the recommended one."""
    keys = {size: size_key(size) for size in other_sizes(plan, len(final.kept))}
    keys |= {len(final.order): ALL, len(final.kept): SELECTED}
    points: list[CurvePoint] = []
    for size, key in sorted(keys.items()):
        score, before = heldout.interval(pooled[key]), points[-1].size if points else 0
        point = CurvePoint(
            size=size,
            added=plan.data.X.columns[final.order[before:size][:3]].tolist(),
            score=score.value,
            low=score.low,
            high=score.high,
            fold_scores=[each for each in heldout.fold_scores(pooled[key]) if np.isfinite(each)],
            range=range_rule(heldout, pooled[key]),
        )
        points.append(point)
    return points


def _better_model(heldout: HeldOut, pooled: Pooled) -> BetterModel | None:
    for columns in (SELECTED, ALL):
        rival = pooled[model_key("auto", columns)]
        if heldout.beats(rival, pooled[SELECTED]) and heldout.has_signal(rival):
            score, gain = heldout.score(rival), heldout.difference(rival, pooled[SELECTED])
            return BetterModel(model="auto", columns=columns, score=score, difference=gain)
    return None
