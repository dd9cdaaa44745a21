"""From the fitted folds and the final model to the answer."""

from dataclasses import asdict
from functools import partial
from itertools import combinations

import numpy as np

from antsift.checks.rescoring import check_tails, run_checks, with_undone_score
from antsift.findings import Finding
from antsift.inspection.ratios import column_ratios
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import HeldOut, Predictions
from antsift.models.blend import CANDIDATES
from antsift.models.model import Model
from antsift.models.ranges import half_widths
from antsift.results.findings import Findings
from antsift.results.model_summary import ModelSummary, RangeBand
from antsift.results.scores import Scores
from antsift.results.selection import Answer, Constructed, KeptColumn, Selection, Source
from antsift.tables.formulas import Formula
from antsift.workflows.select.card import card_bands, risk_by_total, valid_ranges
from antsift.workflows.select.explanation import explain
from antsift.workflows.select.folds import (
    ALL,
    SELECTED,
    FoldFit,
    pool,
    select_and_predict,
    without_key,
)
from antsift.workflows.select.naive import forecast_notes
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.scoring import Pooled, score_selection
from antsift.workflows.select.selection import Choice, Choices


def draw_conclusions(
    plan: SelectionPlan, choices: Choices, folds: list[FoldFit], model: Model
) -> Answer:
    """Score the held-out predictions, check the data, and explain the columns."""
    final, pooled = choices.final, pool(folds)
    selection = describe_selection(plan, choices, pooled)
    scores = score_selection(plan, final, pooled)
    summary = _summarise_model(plan, final, folds, model, pooled[SELECTED])
    checked = _check_data(plan, model, scores, pooled[SELECTED])
    notes = [*_better_model(plan, scores, summary), *_how_columns_are_taken(plan, selection)]
    notes += forecast_notes(plan, model)
    return Answer(
        source=_describe_source(plan),
        question=plan.settings,
        selection=selection,
        scores=scores,
        model=summary,
        explanation=explain(plan, final, folds, model, scores, summary, checked),
        findings=Findings.of(plan, checked, notes, final.notes),
    )


def _describe_source(plan: SelectionPlan) -> Source:
    return Source(
        table=plan.origin.label,
        credit=plan.origin.credit,
        target=plan.data.target.name,
        rows=plan.origin.rows,
        rows_used=len(plan.data),
        rows_tested=len(plan.heldout.rows),
        unlabelled_rows=plan.origin.unlabelled_rows,
        duplicate_rows=plan.duplicate_rows,
        candidates=len(plan.data.X.columns),
    )


def describe_selection(plan: SelectionPlan, choices: Choices, pooled: Pooled) -> Selection:
    """Name the columns that were chosen from all rows, and compare them with the folds' own."""
    data, final, names = plan.data, choices.final, plan.data.X.columns
    selected = names[final.kept].tolist()
    fold_columns = [names[choice.kept].tolist() for choice in choices.folds]
    costs = {name: plan.settings.costs.get(name, 1.0) for name in names if plan.settings.costs}
    columns = [
        KeptColumn(
            name=name,
            folds=sum(name in kept for kept in fold_columns),
            frequency=frequency,
            forced=name in plan.settings.keep,
            cost=costs.get(name),
        )
        for name, frequency in zip(selected, final.frequencies, strict=True)
    ]
    free_text = data.with_columns(final.kept).free_text
    return Selection(
        selected=selected,
        ranking=names[final.order].tolist(),
        columns=columns,
        constructed=[_constructed(each, choices, plan.heldout, pooled) for each in final.formulas],
        cost=_total_costs(costs, selected) if costs else None,
        sweep_best={"size": final.best_size, "score": final.best_score},
        codes=[name for name in selected if name in final.transforms.codes],
        words={name: _telling_words(data, name) for name in free_text},
        trend=final.transforms.trend,
        folds=len(fold_columns),
        fold_columns=fold_columns,
        fold_sizes=[len(kept) for kept in fold_columns],
        stability=_mean_overlap(fold_columns),
    )


def _total_costs(costs: dict[str, float], selected: list[str]) -> dict[str, float]:
    return {SELECTED: sum(costs[name] for name in selected), ALL: sum(costs.values())}


def _mean_overlap(lists: list[list[str]]) -> float | None:
    pairs = combinations(map(set, lists), 2)
    overlaps = [len(one & other) / len(one | other) for one, other in pairs]
    return float(np.mean(overlaps)) if overlaps else None


def _constructed(
    formula: Formula, choices: Choices, heldout: HeldOut, pooled: Pooled
) -> Constructed:
    folds = sum(any(map(formula.is_like, choice.formulas)) for choice in choices.folds)
    adds = heldout.difference(pooled[SELECTED], pooled[without_key(formula)]) if folds else None
    return Constructed(
        formula=str(formula), **asdict(formula), folds=folds, metric=heldout.metric, adds=adds
    )


def _telling_words(data: Dataset, name: str) -> dict[str, list[str]]:
    scores = data.learn_words(name)[0]
    sides = [*map(str, data.target.labels)] or ["lower", "higher"]
    if len(sides) == 2:
        return {sides[1]: scores.telling(0, 1), sides[0]: scores.telling(0, -1)}
    return {side: scores.telling(output, 1) for output, side in enumerate(sides)}


def _summarise_model(
    plan: SelectionPlan, final: Choice, folds: list[FoldFit], model: Model, predicted: Predictions
) -> ModelSummary:
    target, data = plan.data.target, final.transforms(plan.data).with_columns(final.kept)
    is_card, ratios = plan.settings.model == "points", []
    positive = target.positive_code(plan.settings.positive_code)
    if (target.ratio or target.n_classes == 2) and not is_card:
        ratios = column_ratios(data, positive)
    bands, totals = card_bands(model, data) if is_card else ([], np.empty(0))
    return ModelSummary(
        model_weights={name: _mean_share(folds, name) for name in CANDIDATES},
        log_target=plan.settings.model == "auto" and _mean_share(folds, "log") > 0.5,
        range_bands=_range_bands(model, predicted),
        ratios=ratios,
        points=bands,
        risk_by_total=risk_by_total(model, data, totals, positive) if is_card else [],
        valid_ranges=valid_ranges(bands, data),
    )


def _mean_share(folds: list[FoldFit], name: str) -> float:
    """Return the share in the folds' blends of one candidate model, or of one scale."""
    shares = (share for fold in folds for *member, share in fold.members if name in member)
    return sum(shares) / len(folds)


def _range_bands(model: Model, predicted: Predictions) -> list[RangeBand]:
    if not model.ranges or model.target.ratio:  # a rate's range is not symmetric
        return []
    return [
        RangeBand(prediction=each, half_width=float(half_widths(model.ranges[0], each)))
        for each in np.quantile(predicted.values, [0.05, 0.5, 0.95])
    ]


def _check_data(
    plan: SelectionPlan, model: Model, scores: Scores, predicted: Predictions
) -> list[Finding]:
    """Return what was assumed and what would mislead, with the scores on other folds."""
    assumed = plan.assumed
    if other := plan.independent:
        assumed = with_undone_score(assumed, partial(select_and_predict, other), other.heldout)
    procedure = partial(select_and_predict, plan)
    found = [*assumed, *run_checks(plan, procedure, plan.heldout, scores.heldout[SELECTED])]
    return check_tails(found, plan, plan.heldout, predicted, model.predict_typed)


def _better_model(plan: SelectionPlan, scores: Scores, summary: ModelSummary) -> list[Finding]:
    # A card is always shown beside the score of `auto`.
    if not scores.beaten_by or summary.points:
        return []
    values = {
        "model": plan.settings.model,
        "on_all_columns": scores.beaten_by.columns == ALL,
        "metric": scores.metric,
        "score": scores.beaten_by.score,
        "own_score": scores.heldout[SELECTED],
    }
    return [Finding(code="model_beaten", values=values, option="model", headline=True)]


def _how_columns_are_taken(plan: SelectionPlan, selection: Selection) -> list[Finding]:
    series, notes = plan.settings.series, []
    if codes := [name for name in selection.codes if name != series]:
        notes.append(Finding.of("taken_as_codes", *codes, target=plan.data.target.name))
    if selection.words:
        notes.append(Finding.of("taken_as_text", *selection.words))
    if series:
        notes.append(Finding.of("taken_as_series", series))
    if trend := selection.trend:
        notes.append(Finding.of("trend_carried", trend.time, trend=trend.kind, series=series))
    return notes
