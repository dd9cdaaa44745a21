"""From the folds' held-out predictions to the facts that the terminal and the page report."""

from dataclasses import asdict, replace
from functools import partial
from itertools import combinations
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

from antsift.assessment.comparison import ModelComparison, compare_models
from antsift.assessment.fold_predictions import (
    ALL,
    SELECTED,
    FoldPredictions,
    other_sizes,
    select_and_predict,
    size_key,
)
from antsift.assessment.fold_selection import Choice, Choices
from antsift.assessment.heldout_errors import class_errors, range_summary, residuals
from antsift.assessment.plan import SelectionPlan
from antsift.assessment.ranges import RangeRule, fit_range
from antsift.checks import run_checks
from antsift.checks.roles import Label
from antsift.evaluation.heldout import Predictions, rarer_class

_MENU_SMALL = 3


class CurvePoint(TypedDict):
    """The held-out score with so many columns, and the first few that this size adds."""

    size: int
    added: list[str]
    score: float
    low: float
    high: float
    fold_scores: list[float]
    range: NotRequired[RangeRule]


class Scores(TypedDict):
    """The held-out figures of the selection, of all columns, and of the baseline ("trivial")."""

    verdict: Literal["predicts", "weak", "needs_more_columns", "nothing"]
    heldout: dict[str, float]
    intervals: dict[str, list[float]]
    differences: dict[str, dict[str, float]]
    trivial_answer: Label
    scores: dict[str, float]
    all_scores: dict[str, float]
    score_intervals: dict[str, list[float]]


class Answer(Scores, ModelComparison):
    """What `antsift select --json` prints; docs/own-table.md describes the keys."""

    table: str
    credit: str
    target: str
    rows: int
    rows_used: int
    rows_tested: int
    unlabelled_rows: int
    duplicate_rows: int
    candidates: int
    task: str
    task_inferred: bool
    metric: str
    metric_named: bool
    positive: Label | None
    positive_class: Label | None
    model: str
    strategy: str
    tolerance: float | None
    seed: int
    folds: int
    group: str | None
    time: str | None
    weight: str | None
    selected: list[str]
    ranking: list[str]
    fold_columns: list[list[str]]
    fold_sizes: list[int]
    stability: float | None
    columns: list[dict[str, Any]]
    cost: dict[str, float] | None
    curve: list[CurvePoint]
    menu: list[dict[str, Any]]
    errors: dict[str, Any]
    range: dict[str, float] | None
    sweep_best: dict[str, float]
    ignored: dict[str, str]
    suspicious: dict[str, str]
    checks: dict[str, Any]
    other_scores: list[dict[str, Any]]
    warnings: list[str]
    notes: list[str]
    search_notes: list[str]


def pool(folds: list[FoldPredictions]) -> dict[str, Predictions]:
    """Join the folds' predictions of each kind."""
    return {
        name: Predictions.concatenate([fold.predictions[name] for fold in folds])
        for name in folds[0].predictions
    }


def build_answer(plan: SelectionPlan, choices: Choices, folds: list[FoldPredictions]) -> Answer:
    """Score the folds' predictions, run the checks of the data, and gather the facts.

    Parameters
    ----------
    plan : SelectionPlan
    choices : Choices
    folds : list of FoldPredictions

    Returns
    -------
    Answer
        Plain JSON values.
    """
    question, sample, heldout = plan.question, plan.sample, plan.heldout
    final, by_fold, names, pooled = choices["final"], choices["folds"], plan.X.columns, pool(folds)
    scores, selected = headline_scores(plan, pooled), names[final["kept"]].tolist()
    models, beaten = compare_models(plan, pooled, [fold.chosen for fold in folds])
    checks = run_checks(
        plan,
        partial(select_and_predict, plan),
        metric=question.metric,
        positive=question.positive_code,
        heldout=scores["heldout"][SELECTED],
        used=selected,
    )
    curve, positive = size_curve(plan, final, pooled), _positive_code(plan)
    return Answer(
        table=sample.label,
        credit=sample.credit,
        target=str(sample.y.name),
        rows=plan.n_rows,
        rows_used=len(plan.y),
        rows_tested=len(heldout.rows),
        unlabelled_rows=sample.unlabelled_rows,
        duplicate_rows=plan.duplicate_rows,
        candidates=len(names),
        task=question.task,
        task_inferred=plan.task_inferred,
        metric=question.metric,
        metric_named=question.metric_named,
        positive=question.positive,
        positive_class=None if positive is None else question.classes[positive],
        model=question.model,
        strategy=question.strategy,
        tolerance=question.tolerance,
        seed=question.seed,
        folds=len(folds),
        group=question.group,
        time=question.time,
        weight=question.weight,
        selected=selected,
        **scores,
        **models,
        ranking=names[final["order"]].tolist(),
        fold_columns=[names[choice["kept"]].tolist() for choice in by_fold],
        fold_sizes=[len(choice["kept"]) for choice in by_fold],
        stability=_overlap([set(choice["kept"]) for choice in by_fold]),
        columns=_kept_columns(plan, final, by_fold),
        cost=_cost(plan, final),
        curve=curve,
        menu=size_menu(curve, len(selected)),
        errors=class_errors(heldout, pooled[SELECTED], question.classes, positive)
        if question.classes
        else residuals(heldout, pooled[SELECTED]),
        range=None if question.classes else range_summary(heldout, pooled[SELECTED]),
        sweep_best={"size": final["best_size"], "score": final["best_score"]},
        ignored=plan.ignored,
        suspicious=plan.suspicious,
        checks=checks.model_dump(mode="json"),
        other_scores=checks.other_scores,
        warnings=[*checks.headlines, *beaten],
        notes=[*checks.notes, *beaten, *plan.notes],
        search_notes=final["notes"],
    )


def _positive_code(plan: SelectionPlan) -> int | None:
    if plan.question.positive_code is None and len(plan.classes) == 2:
        return rarer_class(plan.y)
    return plan.question.positive_code


def headline_scores(plan: SelectionPlan, pooled: dict[str, Predictions]) -> Scores:
    """Score the selection, all columns and the baseline, and give the verdict."""
    heldout, selected = plan.heldout, pooled[SELECTED]
    compared = {SELECTED: selected, ALL: pooled[ALL], "trivial": heldout.baseline}
    estimates = {name: heldout.interval(each) for name, each in compared.items()}
    verdict: Any = heldout.assess(selected).verdict
    if verdict == "nothing" and heldout.has_signal(pooled[ALL]):
        verdict = "needs_more_columns"
    guess, scores = heldout.baseline.values[0], heldout.scores(selected)
    every_metric = {name: replace(heldout, metric=name).interval(selected) for name in scores}
    return Scores(
        verdict=verdict,
        heldout={name: each.value for name, each in estimates.items()},
        intervals={name: [each.low, each.high] for name, each in estimates.items()},
        differences={
            name: asdict(heldout.difference(selected, compared[name])) for name in (ALL, "trivial")
        },
        trivial_answer=plan.classes[guess] if plan.classes else float(guess),
        scores=scores,
        all_scores=heldout.scores(pooled[ALL]),
        score_intervals={name: [each.low, each.high] for name, each in every_metric.items()},
    )


def _overlap(selections: list[set[int]]) -> float | None:
    shared = [len(a & b) / len(a | b) for a, b in combinations(selections, 2)]
    return float(np.mean(shared)) if shared else None


def _kept_columns(
    plan: SelectionPlan, final: Choice, by_fold: list[Choice]
) -> list[dict[str, Any]]:
    names, question = plan.X.columns, plan.question
    return [
        {
            "name": names[column],
            "folds": sum(column in choice["kept"] for choice in by_fold),
            "frequency": frequency,
            "forced": names[column] in question.keep,
            "cost": question.costs.get(names[column], 1.0) if question.costs else None,
            "stand_ins": [list(pair) for pair in final["stand_ins"].get(names[column], [])],
        }
        for column, frequency in zip(final["kept"], final["frequencies"], strict=True)
    ]


def _cost(plan: SelectionPlan, final: Choice) -> dict[str, float] | None:
    if not plan.question.costs:
        return None
    costs = np.array([plan.question.costs.get(name, 1.0) for name in plan.X.columns])
    return {SELECTED: float(costs[final["kept"]].sum()), ALL: float(costs.sum())}


def size_curve(
    plan: SelectionPlan, final: Choice, pooled: dict[str, Predictions]
) -> list[CurvePoint]:
    """Score each size. As in the headline, the folds' own lists stand for the recommended one."""
    heldout, kept = plan.heldout, len(final["kept"])
    keys = {size: size_key(size) for size in other_sizes(plan, kept)}
    keys |= {len(final["order"]): ALL, kept: SELECTED}
    points: list[CurvePoint] = []
    for size, key in sorted(keys.items()):
        score, before = heldout.interval(pooled[key]), points[-1]["size"] if points else 0
        point = CurvePoint(
            size=size,
            added=plan.X.columns[final["order"][before:size][:3]].tolist(),
            score=score.value,
            low=score.low,
            high=score.high,
            fold_scores=[each for each in heldout.fold_scores(pooled[key]) if np.isfinite(each)],
        )
        if not plan.classes:
            point["range"] = fit_range(heldout.truth, pooled[key].values, heldout.row_weights)
        points.append(point)
    return points


def size_menu(curve: list[CurvePoint], kept: int) -> list[dict[str, Any]]:
    """Pick a few sizes to offer: a small one, half, the recommended one, and all."""
    offered = {min(kept - 1, _MENU_SMALL), max(kept // 2, min(kept, _MENU_SMALL))}
    offered |= {kept, curve[-1]["size"]}
    return [
        {key: point[key] for key in ("size", "score", "low", "high")}  # type: ignore[literal-required]
        | {"recommended": point["size"] == kept}
        for point in curve
        if point["size"] in offered
    ]
