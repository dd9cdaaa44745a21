"""What each column does for the answer, and what its predictions are good for.

The work is bounded by counts of rows, columns and fits, never by a clock, so that one seed gives
one result.
"""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split, splits_within
from antsift.findings import Finding
from antsift.inspection import decision_curves
from antsift.inspection.effects import trace_effects, typical_rows
from antsift.inspection.interactions import rival_class, slopes, strongest_interaction
from antsift.inspection.overlap import covers, overlap_matrix
from antsift.inspection.relevance import q_values
from antsift.inspection.single_column import scores_alone
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import Predictions
from antsift.learning.splitter import draw_rows
from antsift.models.model import Model
from antsift.results.explanation import (
    RELATED_AT,
    ROLES,
    ColumnExplanation,
    ColumnRole,
    Explanation,
    Interaction,
)
from antsift.results.model_summary import ModelSummary
from antsift.results.scores import Scores
from antsift.tables.bins import Features
from antsift.tables.similarity import best_pairs, similarities
from antsift.workflows.select.folds import SELECTED, FoldFit, pool
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.refitting import quick_learner, refit
from antsift.workflows.select.selection import Choice
from antsift.workflows.select.shapley import Shares
from antsift.workflows.select.subgroups import subgroups, worst_segment

_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000
# Kept columns beyond these get no effect, and are compared with no other.
_MOST_DESCRIBED = 60
_MOST_TESTED_FOR_COVER = 300
_MOST_DECIDED_CLASSES, _FEWEST_TO_LEAD = 8, 25


def explain(
    plan: SelectionPlan,
    final: Choice,
    folds: list[FoldFit],
    model: Model,
    scores: Scores,
    summary: ModelSummary,
    checked: list[Finding],
) -> Explanation:
    """Measure importances, effects, stand-ins, q-values, decision curves and subgroups."""
    names, kept, predicted = plan.data.X.columns, final.kept, pool(folds)[SELECTED]
    used, rows, splits = _sample(plan)
    transformed = replace(final.transforms(rows), formulas=final.formulas)
    # Tests take codes as categories, and free text as grades.
    rows = replace(transformed, X=final.transforms.for_search(rows).X)
    features, likeness = Features.of(rows.X, rows.trend_free), np.zeros((len(kept), len(names)))
    likeness[:_MOST_DESCRIBED] = similarities(features, kept[:_MOST_DESCRIBED], rows.weights)
    overlap = overlap_matrix(rows.X.iloc[:, kept], likeness[:, kept])

    shares = Shares(plan, scores, kept, likeness, overlap, folds)
    alike = best_pairs(likeness, kept, 3) if scores.is_useful else []
    by_column, method = refit(
        plan, scores, quick_learner(plan, summary), transformed, splits, kept, alike
    )
    method.other_columns = shares.of_others()
    columns = [by_column[column] for column in kept]
    for place, column in enumerate(columns):
        column.shapley, column.shared_with = shares.of_column(place), shares.shared_with(place)

    decisions = _decisions(plan, scores, predicted)
    label = _traced_class(scores, decisions)
    effects, interaction = _effects(
        model, transformed.with_columns(kept), overlap, label, plan.settings.seed
    )
    columns = [column.model_copy(update=effects.get(column.name)) for column in columns]

    q = pd.Series(_q_values(plan, checked, used, rows, features, kept), names)
    alone = pd.Series(scores_alone(rows.surrogate, features, splits), names)
    related = names.get_indexer(alone[q <= RELATED_AT].nlargest(_MOST_TESTED_FOR_COVER).index)
    covered = covers(rows.surrogate, features, kept, likeness, np.setdiff1d(related, kept))
    covered_by = pd.Series(names[list(covered.values())], names[list(covered)])
    positive = plan.data.target.positive_code(plan.settings.positive_code)
    return Explanation(
        columns=columns,
        overlaps=shares.overlaps(names[kept]),
        interaction=interaction if scores.is_useful else None,
        explained=method,
        q_values=q.sort_values(kind="stable").to_dict(),
        all_columns=_all_columns(plan, final.order, columns, q, alone, covered_by),
        decisions=decisions,
        subgroups=subgroups(plan, predicted, positive),
        worst_segment=worst_segment(plan, predicted, positive, final) if scores.is_useful else None,
    )


def _sample(plan: SelectionPlan) -> tuple[np.ndarray, Dataset, list[Split]]:
    data, n_classes = plan.data, len(plan.data.target.labels)
    # Every class is tested on its own, so many classes cost as many columns do.
    affordable = _MOST_CELLS // (data.X.shape[1] * max(1, n_classes // 2))
    limit = int(np.clip(affordable, min(5 * affordable, 1_000), _MOST_ROWS))
    rng, least = np.random.default_rng(plan.settings.seed), limit // (10 * n_classes or 1)
    used = np.sort(draw_rows(data.target, limit, rng, least_of_class=least))
    rows = data.take(used)
    if n_classes and len(used) < len(data):
        # A rare class was drawn more often than its share, which the weights undo.
        drawn = np.bincount(data.y)[rows.y] / np.bincount(rows.y)[rows.y]
        if drawn.max() > 1.1 * drawn.min():
            rows = replace(rows, weights=rows.row_weights * drawn)
    return used, rows, splits_within(plan.splits, used, len(data))


def _q_values(
    plan: SelectionPlan,
    checked: list[Finding],
    used: np.ndarray,
    rows: Dataset,
    features: Features,
    kept: list[int],
) -> np.ndarray:
    """Groups or a drift that the checks confirmed would fool the tests as named ones would."""
    confirmed = {each.code: each.columns for each in checked if "second" in each.values}
    tested, plain = rows, q_values(rows, features, kept)
    if "group" in confirmed:
        tested = replace(tested, groups=plan.hidden["group"].values[used])
    if "time" in confirmed:
        times = np.nan_to_num(plan.hidden["time"].values[used], nan=np.inf)
        tested = replace(tested, times=times).take(np.argsort(times, kind="stable"))
    if tested is rows:
        return plain
    guarded = q_values(tested, Features.of(tested.X, tested.trend_free), kept)
    # The column that makes the groups or the drift cannot be tested given itself.
    makers = [columns[0] for columns in confirmed.values() if len(columns) == 1]
    return np.where(rows.X.columns.isin(makers), plain, guarded)


def _traced_class(scores: Scores, decisions: list[dict[str, Any]]) -> Any:
    """Return the class whose probability every effect shows, if one stands out."""
    if scores.positive_class is None and decisions and scores.scores_probabilities:
        return decisions[0]["class"]
    return scores.positive_class


def _effects(
    model: Model, rows: Dataset, overlap: np.ndarray, label: Any, seed: int
) -> tuple[dict[str, dict[str, Any]], Interaction | None]:
    """Trace the model along the columns of `rows`, most important first."""

    def predict(X: pd.DataFrame) -> np.ndarray:
        return model.target.trace(model.outputs(model.encode(X)))

    is_own, rows = rows.target.traced is rows.target, replace(rows, target=rows.target.traced)
    labels = rows.target.labels
    code = labels.index(label) if labels and label is not None else None
    # A text is shown by its words, and no sentence of it may reach the report.
    traced = np.flatnonzero(~rows.X.columns.isin(rows.free_text))[:_MOST_DESCRIBED].tolist()
    if not traced:
        return {}, None
    n_rows = int(np.clip(900 // len(traced), 20, 100))
    background = typical_rows(predict, rows, n_rows, code, seed)
    effects = trace_effects(predict, rows, background, traced, overlap, code, seed)
    codes = [labels.index(each.target_class) if labels else 0 for each in effects]
    in_formulas = {name for formula in model.formulas for name in formula.columns}
    is_linear, found = model.share_of("linear") > 0.999 and not rows.trend, {}
    # Nearest even odds, where the floor under a probability bends the line least.
    usual = predict(background.X)
    as_ratio = bool(model.share_of("log") > 0.5 or rows.target.link)
    # Rates, hazards and two classes have their ratios, with intervals, in the model's summary.
    has_slopes = is_linear and is_own and not rows.target.ratio and len(labels) != 2
    for place, effect, own in zip(traced, effects, codes, strict=True):
        details = asdict(effect)
        entry = {"effect": details.pop("points"), "effect_sentence": details.pop("sentence")}
        if has_slopes and effect.column not in in_formulas:
            middle = np.abs(usual[:, own] - (0.5 if labels else np.median(usual))).argmin()
            about = {"scale": "odds ratio" if labels else "ratio" if as_ratio else "change"}
            about |= {"versus": labels[rival_class(rows, own)]} if labels else {}  # type: ignore[dict-item]
            listed = slopes(predict, rows, background.X.iloc[[middle]], place, own, as_ratio)
            entry["coefficients"] = [each | about for each in listed]
        found[details.pop("column")] = entry | {"effect_details": details}
    if is_linear and not in_formulas:
        return found, None
    few = background.X.iloc[:: max(1, len(background) // 32)]
    interaction = strongest_interaction(predict, rows, few, traced[:5], codes[0])
    return found, Interaction(**interaction, target=effects[0].target) if interaction else None


def _all_columns(
    plan: SelectionPlan,
    ranking: list[int],
    columns: list[ColumnExplanation],
    q: pd.Series,
    alone: pd.Series,
    covered_by: pd.Series,
) -> list[ColumnRole]:
    kept, stand_in, related, no_evidence, left_out = ROLES
    table = pd.DataFrame({"missing": plan.data.X.isna().mean(), "score_alone": alone, "q_value": q})
    table.insert(0, "role", np.where(q <= RELATED_AT, related, no_evidence))
    table.loc[[name for column in columns for name, _ in column.stand_ins], "role"] = stand_in
    table.loc[[column.name for column in columns], "role"] = kept
    table["covered_by"] = covered_by.reindex(table.index).where(table["role"] == related)
    places = pd.Series(range(len(ranking)), table.index[ranking]).reindex(table.index)
    table = table.iloc[np.lexsort((-alone, places, table["role"].map(ROLES.index)))]
    table = table.astype(object).where(table.notna(), None)
    shares = plan.origin.missing_shares
    unused = [
        ColumnRole(name=name, role=left_out, missing=shares.get(name))
        for name in plan.origin.ignored
        if name not in q
    ]
    return [ColumnRole(name=name, **row) for name, row in table.to_dict("index").items()] + unused


def _decisions(plan: SelectionPlan, scores: Scores, selected: Predictions) -> list[dict[str, Any]]:
    """The curves of the positive class, then of the other large classes, rarest first."""
    if selected.probabilities is None or not plan.data.target.traced.labels:
        return []
    truth, label = plan.heldout.truth, scores.positive_class
    counts = np.bincount(truth, minlength=len(plan.data.target.labels))
    codes = [] if label is None else [plan.data.target.labels.index(label)]
    if len(counts) > 2:
        largest = np.argsort(-counts, kind="stable")[: _MOST_DECIDED_CLASSES - len(codes)][::-1]
        # The first is in the headline, so it must have had enough rows to be learnt.
        codes += sorted(largest.tolist(), key=lambda code: counts[code] < _FEWEST_TO_LEAD)
    weights, chances = plan.heldout.row_weights, selected.probabilities.round(4).clip(0, 1)
    groups = plan.data.group_codes[plan.heldout.rows]
    return [
        {"class": plan.data.target.labels[code]}
        | asdict(decision_curves(truth == code, chances[:, code], weights, groups))
        for code in dict.fromkeys(codes)
        if 0 < counts[code] < len(truth)
    ]
