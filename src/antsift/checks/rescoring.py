"""Scoring again with hidden groups kept apart, or later rows predicted from earlier ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

from antsift.checks.layout import MIN_TESTED_ROWS
from antsift.checks.plan import Plan
from antsift.checks.time_order import later_folds
from antsift.evaluation.intervals import CONFIDENCE, Estimate
from antsift.evaluation.splits import Split
from antsift.findings import Finding
from antsift.learning.heldout import HeldOut, Predictions
from antsift.learning.splitter import Splitter, can_learn

FitPredict = Callable[[np.ndarray, np.ndarray], Predictions]

# The score of an answer that was not given is worth less time than the headline.
_FOLDS_UNDONE = 3


def run_checks(
    plan: Plan,
    fit_predict: FitPredict,
    usual: HeldOut,
    score: float,
) -> list[Finding]:
    """Gather the warnings about a table, the most serious first.

    `fit_predict` runs the whole procedure, selection included, on some training rows and predicts
    some test rows; it must be picklable. It got `score` on the `usual` folds.
    """
    found = []
    for kind, suspicion in plan.hidden.items():
        lay_out, bounds = _RESCORING[kind]
        other = lay_out(plan, suspicion.values, usual)
        if not other.splits:
            continue
        parts = Parallel()(delayed(fit_predict)(*split) for split in other.splits)
        predicted = Predictions.concatenate(parts)
        second = _second_score(other, predicted, bounds)
        # Whether these rows fared worse is in no doubt from training rows or from the drift itself.
        noise = replace(other, ordered=False, shared_training=False).interval(predicted)
        if _falls_short(usual, score, noise, second):
            facts, columns = {"second": second}, suspicion.columns
            found.append(
                Finding(code=kind, columns=columns, option=kind, headline=True, values=facts)
            )
    return sorted([*found, *plan.warnings], key=lambda warning: not warning.headline)


def with_undone_score(
    assumed: list[Finding], fit_predict: FitPredict, independent: HeldOut
) -> list[Finding]:
    """Give the last finding about subjects or drift the score on the `independent` folds."""
    independent = replace(independent, splits=independent.splits[:_FOLDS_UNDONE])
    parts = Parallel()(delayed(fit_predict)(*split) for split in independent.splits)
    second = _second_score(independent, Predictions.concatenate(parts), _pooled)
    last = [each for each in assumed if "independent_rows" in each.undo][-1]
    scored = last.model_copy(update={"values": {"second": second}})
    return [scored if each is last else each for each in assumed]


def check_tails(
    found: list[Finding],
    plan: Plan,
    usual: HeldOut,
    predicted: Predictions,
    predict: Callable[[pd.DataFrame], Predictions],
) -> list[Finding]:
    """Add the score with the rows left out as wild, and say if no interval can be trusted.

    `predict` is the final model's, which has not seen those rows.
    """
    if wild := plan.wild_rows:
        # Where only some rows are tested, the wild ones count as much less.
        weights = np.ones(len(wild)) if wild.weights is None else wild.weights
        weights = np.r_[usual.row_weights, weights * len(usual.rows) / len(plan.data)]
        truth = np.concatenate([usual.truth, wild.target.observed])
        guesses = np.r_[predicted.values, predict(wild.X).values]
        score, baseline = (
            usual.measure.score(truth, values, sample_weight=weights)
            for values in (guesses, np.full(len(truth), usual.baseline.values[0]))
        )
        facts = {
            "metric": usual.metric,
            "second": {"metric": usual.metric, "score": score, "baseline": baseline},
        }
        found = [
            each.model_copy(update={"values": each.values | facts})
            if each.code == "wild_value" and each.headline
            else each
            for each in found
        ]
    if not usual.is_reliable(predicted):
        values = {"metric": usual.metric}
        found = [*found, Finding(code="no_interval", option="metric", values=values)]
    return found


def _groups_apart(plan: Plan, groups: np.ndarray, usual: HeldOut) -> HeldOut:
    if plan.data.times is None:
        splits = Splitter(plan.options.seed, groups).split(plan.data.target, plan.options.folds)
    else:
        turns = np.random.default_rng(plan.options.seed).permutation(groups.max() + 1)[groups] % 3
        splits = [
            (train[turns[train] != fold % 3], test[turns[test] == fold % 3])
            for fold, (train, test) in enumerate(plan.splits)
        ]
    return replace(usual, splits=_usable(splits, plan), units=groups, grouped=True, ordered=False)


def _forward(plan: Plan, times: np.ndarray, usual: HeldOut) -> HeldOut:
    splits = _usable(later_folds(times, plan.data.group_codes, 5), plan)
    return replace(usual, splits=splits, ordered=True)


def _usable(splits: list[Split], plan: Plan) -> list[Split]:
    target = plan.data.target
    splits = [(np.sort(a), b) for a, b in splits if len(b) and can_learn(target.take(a))]
    return splits if sum(len(test) for _, test in splits) >= MIN_TESTED_ROWS else []


def _pooled(heldout: HeldOut, predicted: Predictions) -> tuple[float, float, float]:
    found = heldout.interval(predicted)
    return found.value, found.low, found.high


def _new_groups(apart: HeldOut, predicted: Predictions) -> tuple[float, float, float]:
    """Return the score to expect on many new groups, and its bounds.

    A model that has learnt its groups by heart is erratic on others, which shows between the
    folds' models more than between the tested rows. So the folds' spread can widen the interval.
    """
    pooled, folds = apart.interval(predicted), len(apart.splits)
    # Nadeau and Bengio's correction for folds that share training rows.
    spread = _spread_of_folds(apart, predicted, 1 / folds + 1 / max(1, folds - 1), pooled.value)
    bounds = [pooled.low, pooled.high, *spread[1:]]
    return pooled.value, min(bounds), max(bounds)


def _next_period(later: HeldOut, predicted: Predictions) -> tuple[float, float, float]:
    """Return the score to expect in one further period, and its bounds.

    Under drift the periods differ by more than their rows' noise, and the next will too, so the
    bounds are a prediction interval from the periods' own scores. Pooling would also credit R²
    with the drift between periods, which the rows of one period do not have.
    """
    pooled = later.interval(predicted)
    spread = _spread_of_folds(later, predicted, 1 + 1 / len(later.splits))
    if not spread:
        return pooled.value, pooled.low, pooled.high
    # The latest period is the most like the next, and may be unlike those before it.
    latest = slice(-len(later.splits[-1][1]), None)
    last = replace(later, splits=later.splits[-1:]).interval(predicted.take(latest))
    bounds = [bound for bound in (*spread, last.low, last.high) if np.isfinite(bound)]
    return spread[0], min(bounds), max(bounds)


def _spread_of_folds(
    heldout: HeldOut, predicted: Predictions, variance_factor: float, centre: float | None = None
) -> list[float]:
    """Return the folds' typical score and a t interval around it; nothing if they are too few."""
    scores = np.array(heldout.fold_scores(predicted))
    scores = scores[np.isfinite(scores)]
    if len(scores) < 3:
        return []
    scores = np.append(scores, np.nan if centre is None else centre)
    is_error = heldout.measure.bounds != (0, 1)
    if is_error:
        # Errors vary by factors.
        scores = np.log(np.maximum(1 - scores if heldout.metric == "r2" else scores, 1e-12))
    folds, middle = scores[:-1], scores[:-1].mean() if centre is None else scores[-1]
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, len(folds) - 1) * np.sqrt(variance_factor)
    points = middle + np.array([0, -1, 1]) * reach * folds.std(ddof=1)
    points = np.exp(points) if is_error else points.clip(0, 1)
    return (1 - points if heldout.metric == "r2" else points).tolist()


_RESCORING = {"group": (_groups_apart, _new_groups), "time": (_forward, _next_period)}


def _second_score(
    other: HeldOut, predicted: Predictions, bounds: Callable[..., tuple[float, float, float]]
) -> dict[str, Any]:
    """Return a score on other rows than the headline's, with its interval and the baseline's score.

    It is `useful` if it clearly beats the baseline. A `vague` interval spans half the scale or
    cannot be trusted, and is not shown.
    """
    (score, low, high), baseline = bounds(other, predicted), other.score(other.baseline)
    ahead = (score > baseline) == other.measure.greater_is_better
    # A loss has no worst value, so its scale ends at the baseline's.
    scale = baseline if np.isinf(other.measure.bounds[1]) else 1.0
    return {
        "metric": other.metric,
        "score": score,
        "low": low,
        "high": high,
        "baseline": baseline,
        "useful": bool(ahead and other.beats(predicted, other.baseline)),
        "vague": not (high - low <= scale / 2 and other.is_reliable(predicted)),
    }


def _falls_short(usual: HeldOut, first: float, pooled: Estimate, second: dict[str, Any]) -> bool:
    """Tell whether the second score is clearly worse than the first, and by enough to matter.

    It must lose a fifth of the lead over the baseline, or a twentieth on top of a doubled error.
    """
    measure = usual.measure
    sign, perfect = (1, measure.bounds[1]) if measure.greater_is_better else (-1, measure.bounds[0])
    lead, lost = (sign * (first - each) for each in (usual.score(usual.baseline), second["score"]))
    # Either interval may be the narrower: the tested rows', or that of the folds' own scores.
    best_case = min(
        max(sign * pooled.low, sign * pooled.high), max(sign * second["low"], sign * second["high"])
    )
    matters = lead > 0 and lost > min(lead / 5, abs(perfect - first) + lead / 20)
    return bool(matters and sign * first > best_case)
