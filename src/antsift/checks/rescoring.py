"""Scoring again with hidden groups kept apart, or later rows predicted from earlier ones."""

import shlex
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

from antsift.checks.findings import DataChecks, DataWarning, OtherScore
from antsift.checks.plan import EvaluationPlan, can_learn
from antsift.checks.time_order import later_folds
from antsift.evaluation.heldout import HeldOut, Predictions
from antsift.evaluation.intervals import CONFIDENCE
from antsift.evaluation.score_text import format_score
from antsift.evaluation.splits import Split, shuffled_folds
from antsift.tables.names import listing

FitPredict = Callable[[np.ndarray, np.ndarray], Predictions]

_PERIODS = 5
# The share of the score's lead over the baseline that must be lost for a warning.
_LEAST_LOSS = 0.1
# With this many groups in one fold, the other folds would hardly narrow the interval.
_ENOUGH_GROUPS = 2_000


def run_checks(
    plan: EvaluationPlan,
    fit_predict: FitPredict,
    *,
    metric: str,
    heldout: float,
    used: Collection[str],
    positive: int | None = None,
) -> DataChecks:
    """Gather the warnings about a table, scoring it again where the plan's tests call for that.

    Parameters
    ----------
    plan : EvaluationPlan
    fit_predict : callable
        Takes the positions of training and test rows, runs the whole procedure on the first,
        selection included, and returns `Predictions` for the second. It must be picklable.
    metric : str
    heldout : float
        The procedure's score on the plan's own folds.
    used : collection of str
        The columns that the result uses.
    positive : int, optional
        The code of the class that the metric is about.

    Returns
    -------
    DataChecks
    """
    usual = plan.held_out(metric, positive)
    warnings = _leak_warning(plan.suspicious)
    if plan.hidden_groups is not None:
        warnings += _group_warning(plan, plan.hidden_groups, usual, heldout, fit_predict)
    if plan.hidden_times is not None:
        warnings += _time_warning(plan, plan.hidden_times, usual, heldout, fit_predict)
    for warning in plan.sample.warnings:
        matters = warning.kind == "missing_code" and {plan.sample.y.name, *used} & {
            *warning.columns
        }
        warnings.append(warning.model_copy(update={"headline": True}) if matters else warning)
    return DataChecks(warnings=sorted(warnings, key=lambda warning: not warning.headline))


def _leak_warning(suspicious: dict[str, str]) -> list[DataWarning]:
    if not suspicious:
        return []
    first, *others = suspicious
    also = f" The same goes for {listing(others)}." if others else ""
    text = (
        f"Column {first!r} is suspicious, as {suspicious[first]}.{also} If it is only known once "
        "the target is, these scores will not hold on new rows: run again with --ignore."
    )
    columns = list(suspicious)
    return [DataWarning(kind="leak", columns=columns, text=text, option="--ignore", headline=True)]


def _group_warning(
    plan: EvaluationPlan, groups: np.ndarray, usual: HeldOut, heldout: float, fit: FitPredict
) -> list[DataWarning]:
    if plan.times is None:
        splits = shuffled_folds(plan.y, plan.options.folds, plan.options.seed, groups=groups)
        splits = splits[:1] if groups.max() >= _ENOUGH_GROUPS * len(splits) else splits
    else:
        turns = np.random.default_rng(plan.options.seed).permutation(groups.max() + 1)[groups] % 3
        splits = [
            (train[turns[train] != fold % 3], test[turns[test] == fold % 3])
            for fold, (train, test) in enumerate(plan.splits)
        ]
    apart = replace(
        usual, splits=_usable(splits, plan.y), units=groups, grouped=True, ordered=False
    )
    if not apart.splits:
        return []
    predicted = _predict(apart, fit)
    columns, (value, low, high) = plan.sample.hidden["group"], _new_groups(apart, predicted)
    if len(columns) == 1:
        what, which = f"Rows that share a value of {columns[0]!r}", f"values of {columns[0]!r}"
        advice = f"run again with --group {shlex.quote(columns[0])}"
    else:
        what, which = f"Groups of rows that agree in {listing(columns, 4)}", "groups"
        advice = "add a column that names the groups, and pass it as --group"
    score = OtherScore(
        rows=f"new {which}",
        usual_rows=f"new rows of known {which}",
        score=value,
        low=low,
        high=high,
        baseline=apart.score(apart.baseline),
    )
    if not (scores := _both_scores(score, usual, heldout, apart, predicted)):
        return []
    text = f"{what} are alike. {scores} If you will predict for new {which}, {advice}."
    return [
        DataWarning(
            kind="group", columns=columns, text=text, option="--group", headline=True, score=score
        )
    ]


def _time_warning(
    plan: EvaluationPlan, times: np.ndarray, usual: HeldOut, heldout: float, fit: FitPredict
) -> list[DataWarning]:
    splits = _usable(later_folds(times, plan.units, _PERIODS), plan.y)
    if not splits:
        return []
    later = replace(usual, splits=splits, ordered=True)
    predicted = _predict(later, fit)
    columns = plan.sample.hidden["time"]
    if columns:
        what, rows = f"The data drift with {columns[0]!r}", f"later rows by {columns[0]!r}"
        advice = f"If you will predict later rows, run again with --time {shlex.quote(columns[0])}."
    else:
        what, rows = "The data drift with the order of the rows", "later rows"
        advice = (
            "If the file is in time order and you will predict later rows, pass a column of dates "
            "or row numbers as --time."
        )
    value, low, high = _next_period(later, predicted)
    score = OtherScore(
        rows=rows,
        usual_rows="new rows from the same period",
        score=value,
        low=low,
        high=high,
        baseline=later.score(later.baseline),
    )
    if not (scores := _both_scores(score, usual, heldout, later, predicted)):
        return []
    text = f"{what}. {scores} {advice}"
    return [
        DataWarning(
            kind="time", columns=columns, text=text, option="--time", headline=True, score=score
        )
    ]


def _usable(splits: list[Split], y: np.ndarray) -> list[Split]:
    splits = [(np.sort(train), test) for train, test in splits if len(test) and can_learn(y[train])]
    return splits if sum(len(test) for _, test in splits) >= 10 else []


def _predict(heldout: HeldOut, fit_predict: FitPredict) -> Predictions:
    return Predictions.concatenate(Parallel()(delayed(fit_predict)(*s) for s in heldout.splits))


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
    chances = None if predicted.probabilities is None else predicted.probabilities[latest]
    last = replace(later, splits=later.splits[-1:]).interval(
        Predictions(predicted.values[latest], chances)
    )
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
    is_error = heldout.measure.task == "regression" or heldout.measure.needs == "probabilities"
    if is_error:
        # Errors vary by factors.
        scores = np.log(np.maximum(1 - scores if heldout.metric == "r2" else scores, 1e-12))
    folds, middle = scores[:-1], scores[:-1].mean() if centre is None else scores[-1]
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, len(folds) - 1) * np.sqrt(variance_factor)
    points = middle + np.array([0, -1, 1]) * reach * folds.std(ddof=1)
    points = np.exp(points) if is_error else points.clip(0, 1)
    return (1 - points if heldout.metric == "r2" else points).tolist()


def _both_scores(
    score: OtherScore, usual: HeldOut, heldout: float, other: HeldOut, predicted: Predictions
) -> str | None:
    """Give both scores in a sentence, unless the second loses little of the first one's lead."""
    sign = 1 if usual.measure.greater_is_better else -1
    lead = sign * (heldout - usual.score(usual.baseline))
    lost = sign * (heldout - score.score)
    if lead <= 0 or lost <= min(_LEAST_LOSS * lead, score.high - score.low):
        return None
    value, low, high, first = (
        format_score(usual.metric, each) for each in (score.score, score.low, score.high, heldout)
    )
    useful = sign * (score.score - score.baseline) > 0 and other.beats(predicted, other.baseline)
    verdict = "" if useful else ", not clearly better than guessing"
    return (
        f"For {score.usual_rows} expect {usual.measure.label} of {first}; for {score.rows}, "
        f"{value} (95% interval {low} to {high}){verdict}."
    )
