"""From the folds' held-out predictions to the facts that the terminal and the page report."""

from dataclasses import asdict, replace
from itertools import combinations
from typing import Any

import numpy as np

from antsift.learning.dataset import Dataset
from antsift.learning.heldout import HeldOut, Predictions, rarer_class
from antsift.models.blend import CANDIDATES
from antsift.results.selection import (
    Answer,
    Constructed,
    CurvePoint,
    KeptColumn,
    MenuEntry,
    NaiveScore,
    Scores,
)
from antsift.tables.formulas import Formula
from antsift.workflows.select.errors import held_out_errors, range_rule, range_summary
from antsift.workflows.select.folds import (
    ALL,
    SELECTED,
    FoldFit,
    model_key,
    other_sizes,
    pool,
    size_key,
    without_key,
)
from antsift.workflows.select.naive import naive_forecasts
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.selection import Choice, Choices

Pooled = dict[str, Predictions]

_ASKED = {"task", "task_inferred", "metric_named", "positive", "model", "strategy", "tolerance"}
_ASKED |= {"seed", "group", "time", "weight", "event", "exposure"}


def build_answer(plan: SelectionPlan, choices: Choices, folds: list[FoldFit]) -> Answer:
    """Score the folds' predictions, and gather the facts."""
    data, settings, heldout, origin = plan.data, plan.settings, plan.heldout, plan.origin
    final, names, pooled, classes = choices.final, data.X.columns, pool(folds), data.target.labels
    selected, positive, guess = pooled[SELECTED], settings.positive_code, heldout.baseline.values[0]
    if positive is None and len(classes) == 2:
        positive = rarer_class(data.y)
    scores = heldout.scores(selected)
    intervals = {name: replace(heldout, metric=name).interval(selected) for name in scores}
    costs = np.array([settings.costs.get(name, 1.0) for name in names] if settings.costs else [])
    lists = [set(choice.kept) for choice in choices.folds]
    overlaps = [len(a & b) / len(a | b) for a, b in combinations(lists, 2)]

    def mean_share(name: str) -> float:
        shares = (share for fold in folds for *member, share in fold.members if name in member)
        return sum(shares) / len(folds)

    return Answer(
        **dict(_scores(plan, heldout, final, pooled)),
        **settings.model_dump(include=_ASKED),
        table=origin.label,
        credit=origin.credit,
        target=data.target.name,
        rows=origin.rows,
        rows_used=len(data),
        rows_tested=len(heldout.rows),
        unlabelled_rows=origin.unlabelled_rows,
        duplicate_rows=plan.duplicate_rows,
        candidates=len(names),
        positive_class=None if positive is None else classes[positive],
        folds=len(folds),
        selected=names[final.kept].tolist(),
        ranking=names[final.order].tolist(),
        columns=[
            KeptColumn(
                name=names[column],
                folds=sum(column in kept for kept in lists),
                frequency=frequency,
                forced=names[column] in settings.keep,
                cost=costs[column] if settings.costs else None,
            )
            for column, frequency in zip(final.kept, final.frequencies, strict=True)
        ],
        constructed=[_constructed(each, choices, heldout, pooled) for each in final.formulas],
        fold_columns=[names[choice.kept].tolist() for choice in choices.folds],
        fold_sizes=[len(kept) for kept in lists],
        stability=float(np.mean(overlaps)) if overlaps else None,
        cost={SELECTED: costs[final.kept].sum(), ALL: costs.sum()} if settings.costs else None,
        sweep_best={"size": final.best_size, "score": final.best_score},
        trivial_answer=classes[guess] if classes else float(guess),
        scores=scores,
        all_scores=heldout.scores(pooled[ALL]),
        score_intervals={name: [each.low, each.high] for name, each in intervals.items()},
        errors=held_out_errors(heldout, selected, positive),
        range=range_summary(heldout, selected),
        model_weights={name: mean_share(name) for name in CANDIDATES},
        log_target=settings.model == "auto" and mean_share("log") > 0.5,
        beaten_by=None if settings.model == "auto" else _beaten_by(heldout, pooled),
        ignored={name: str(why) for name, why in origin.ignored.items()},
        suspicious=plan.suspicious,
        search_notes=final.notes,
        codes=[name for name in names[final.kept] if name in final.treatment.codes],
        words={
            name: _telling_words(data, name) for name in data.with_columns(final.kept).free_text
        },
        trend=final.treatment.trend,
        series=settings.series,
        naive={
            name: NaiveScore(
                score=heldout.score(each), difference=heldout.difference(selected, each)
            )
            for name, each in naive_forecasts(plan).items()
        },
    )


def _constructed(
    formula: Formula, choices: Choices, heldout: HeldOut, pooled: Pooled
) -> Constructed:
    folds = sum(any(map(formula.is_like, choice.formulas)) for choice in choices.folds)
    adds = heldout.difference(pooled[SELECTED], pooled[without_key(formula)]) if folds else None
    return Constructed(
        formula=str(formula), **asdict(formula), folds=folds, metric=heldout.metric, adds=adds
    )


def _scores(plan: SelectionPlan, heldout: HeldOut, final: Choice, pooled: Pooled) -> Scores:
    selected, kept = pooled[SELECTED], len(final.kept)
    compared = {SELECTED: selected, ALL: pooled[ALL], "trivial": heldout.baseline}
    estimates = {name: heldout.interval(each) for name, each in compared.items()}
    verdict: Any = heldout.assess(selected).verdict
    if verdict == "nothing" and heldout.has_signal(pooled[ALL]):
        verdict = "needs_more_columns"
    curve = _size_curve(plan, heldout, final, pooled)
    # The menu offers a small size, half, the recommended one, and all.
    offered = {min(kept - 1, 3), max(kept // 2, min(kept, 3)), kept, len(final.order)}
    models = {name: model_key(name) for name in (*CANDIDATES, "auto")}
    models[plan.settings.model] = SELECTED
    return Scores(
        metric=heldout.metric,
        verdict=verdict,
        heldout={name: each.value for name, each in estimates.items()},
        intervals={name: [each.low, each.high] for name, each in estimates.items()},
        differences={
            name: heldout.difference(selected, compared[name]) for name in (ALL, "trivial")
        },
        curve=curve,
        menu=[MenuEntry(**dict(p), recommended=p.size == kept) for p in curve if p.size in offered],
        models={name: heldout.score(pooled[key]) for name, key in models.items()},
    )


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


def _telling_words(data: Dataset, name: str) -> dict[str, list[str]]:
    scores, sides = (
        data.learn_words(name)[0],
        [*map(str, data.target.labels)] or ["lower", "higher"],
    )
    if len(sides) == 2:
        return {sides[1]: scores.telling(0, 1), sides[0]: scores.telling(0, -1)}
    return {side: scores.telling(output, 1) for output, side in enumerate(sides)}


def _beaten_by(heldout: HeldOut, pooled: Pooled) -> dict[str, Any] | None:
    for columns in (SELECTED, ALL):
        rival = pooled[model_key("auto", columns)]
        if heldout.beats(rival, pooled[SELECTED]) and heldout.has_signal(rival):
            gain = asdict(heldout.difference(rival, pooled[SELECTED]))
            score = heldout.score(rival)
            return {"model": "auto", "columns": columns, "score": score, "difference": gain}
    return None
