"""What each column does for the answer, and what its predictions are good for.

The work is bounded by counts of rows, columns and fits, never by a clock, so that one seed gives
one result.
"""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.metrics import METRICS
from antsift.evaluation.splits import Split, splits_within
from antsift.inspection import decision_curves
from antsift.inspection.effects import trace_effects, typical_rows
from antsift.inspection.interactions import rival_class, slopes, strongest_interaction
from antsift.inspection.relevance import q_values
from antsift.inspection.single_column import scores_alone
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import Predictions
from antsift.learning.splitter import draw_rows
from antsift.models.model import Model
from antsift.models.ranges import half_widths
from antsift.results.selection import Answer, Json, KeptColumn
from antsift.tables.bins import Features
from antsift.tables.similarity import ALIKE, best_pairs, similarities
from antsift.workflows.select.folds import SELECTED, FoldFit, pool
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.refitting import refit
from antsift.workflows.select.selection import Choice
from antsift.workflows.select.shapley import Shares
from antsift.workflows.select.subgroups import subgroups, worst_segment

RELATED_AT = 0.1
ROLES = ("kept", "stand-in", "related but not needed", "no evidence", "left out")
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000
# Kept columns beyond these get no effect, and are compared with no other.
_MOST_DESCRIBED = 60
_MOST_DECIDED_CLASSES, _FEWEST_TO_LEAD = 8, 25


def explain(
    plan: SelectionPlan, answer: Answer, final: Choice, folds: list[FoldFit], delivered: Model
) -> Answer:
    """Add importances, effects, stand-ins, q-values, decision curves and subgroups to an answer."""
    names, kept = plan.data.X.columns, final.kept
    useful, selected = answer.verdict in ("predicts", "weak"), pool(folds)[SELECTED]
    used, rows, splits = _sample(plan)
    treated = replace(final.treatment(rows), formulas=final.formulas)
    # Tests take codes as categories, and free text as grades.
    rows = replace(treated, X=final.treatment.for_search(rows).X)
    features, likeness = Features.of(rows.X, rows.trend_free), np.zeros((len(kept), len(names)))
    likeness[:_MOST_DESCRIBED] = similarities(features, kept[:_MOST_DESCRIBED], rows.weights)
    shares = Shares(plan, answer, kept, likeness, folds)
    ordered = [kept[place] for place in np.argsort(-shares.fractions[:-1], kind="stable")]
    alike = best_pairs(likeness, kept, 3) if useful else []
    losses, explained = refit(plan, answer, treated, splits, ordered, alike)
    decisions = _decisions(plan, answer, selected)
    effects, interaction = _effects(answer, delivered, treated.with_columns(ordered), decisions)
    columns = [
        entry.model_copy(
            update=losses[column]
            | effects.get(entry.name, {})
            | {"shapley": shares.of([place])}
            | {"shared_with": int((shares.owners == shares.owners[place]).sum()) - 1}
        )
        for place, (entry, column) in enumerate(zip(answer.columns, kept, strict=True))
    ]
    rest = shares.of([len(kept)]) if shares.fractions[-1] else None
    q = pd.Series(_q_values(plan, answer, used, rows, features, kept), names)
    alone = pd.Series(scores_alone(rows.plain, features, splits), names)
    covers = pd.Series(names[kept][likeness.argmax(axis=0)], names)[
        likeness.max(axis=0) >= ALIKE / 2
    ]
    labels = plan.data.target.labels
    positive = None if answer.positive_class is None else labels.index(answer.positive_class)
    found = {
        "columns": columns,
        "overlaps": shares.overlaps(answer.selected),
        "interaction": interaction if useful else None,
        "q_values": q.sort_values(kind="stable").to_dict(),
        "all_columns": _all_columns(plan, columns, q, alone, covers),
        "decisions": decisions,
        "subgroups": subgroups(plan, selected, positive),
        "worst_segment": worst_segment(plan, selected, final) if useful else None,
        "range_bands": _range_bands(delivered, selected),
        "explained": explained | {"other_columns": rest},
    }
    return answer.model_copy(update=found)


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
    answer: Answer,
    used: np.ndarray,
    rows: Dataset,
    features: Features,
    kept: list[int],
) -> np.ndarray:
    """Groups or a drift that the checks confirmed would fool the tests as named ones would."""
    confirmed = {other["kind"]: other["column"] for other in answer.other_scores}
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
    return np.where(rows.X.columns.isin(confirmed.values()), plain, guarded)


def _effects(
    answer: Answer, model: Model, rows: Dataset, decisions: list[Json]
) -> tuple[dict[str, Json], Json | None]:
    """Trace the delivered model along the columns of `rows`, most important first."""

    def predict(X: pd.DataFrame) -> np.ndarray:
        return model.target.trace(model.outputs(model.encode(X)))

    is_own, rows = rows.target.traced is rows.target, replace(rows, target=rows.target.traced)
    labels = rows.target.labels
    label = answer.positive_class if labels else None
    if label is None and decisions and names_a_class(answer):
        label = decisions[0]["class"]
    code = None if label is None else labels.index(label)
    # A text is shown by its words, and no sentence of it may reach the report.
    traced = np.flatnonzero(~rows.X.columns.isin(rows.free_text))[:_MOST_DESCRIBED].tolist()
    if not traced:
        return {}, None
    n_rows = int(np.clip(900 // len(traced), 20, 100))
    background = typical_rows(predict, rows, n_rows, code, answer.seed)
    effects = trace_effects(predict, rows, background, traced, code, answer.seed)
    codes = [labels.index(each.target_class) if labels else 0 for each in effects]
    in_formulas = {name for formula in model.formulas for name in formula.columns}
    is_linear, found = model.share_of("linear") > 0.999 and not rows.trend, {}
    # Nearest even odds, where the floor under a probability bends the line least.
    usual = predict(background.X)
    as_ratio = bool(model.share_of("log") > 0.5 or rows.target.link)
    for place, effect, own in zip(traced, effects, codes, strict=True):
        details = asdict(effect)
        entry = {"effect": details.pop("points"), "effect_sentence": details.pop("sentence")}
        if is_linear and is_own and not rows.target.ratio and effect.column not in in_formulas:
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
    return found, interaction and interaction | {"target": effects[0].target}


def names_a_class(answer: Answer) -> bool:
    """Tell whether the score is about probabilities, so that a class's lift follows it."""
    return METRICS[answer.metric].needs != "values"


def _range_bands(model: Model, selected: Predictions) -> list[dict[str, float]]:
    """The reach of the range around a low, a middling and a high prediction."""
    at = np.quantile(selected.values, [0.05, 0.5, 0.95])
    is_symmetric = model.ranges and not model.target.ratio
    return [
        {"prediction": float(each), "half_width": float(half_widths(model.ranges[0], each))}
        for each in (at if is_symmetric else ())
    ]


def _all_columns(
    plan: SelectionPlan,
    columns: list[KeptColumn],
    q: pd.Series,
    alone: pd.Series,
    covers: pd.Series,
) -> list[dict[str, Any]]:
    kept, stand_in, related, no_evidence, left_out = ROLES
    table = pd.DataFrame({"missing": plan.data.X.isna().mean(), "score_alone": alone, "q_value": q})
    table.insert(0, "role", np.where(q <= RELATED_AT, related, no_evidence))
    table.loc[[name for column in columns for name, _ in column.stand_ins], "role"] = stand_in
    table.loc[[column.name for column in columns], "role"] = kept
    table["covered_by"] = covers.reindex(table.index).where(table["role"] == related)
    table = table.iloc[np.lexsort((-alone, table["role"].map(ROLES.index)))]
    table = table.astype(object).where(table.notna(), None)
    shares = plan.origin.missing_shares
    unused = [
        dict.fromkeys(["name", *table])
        | {"name": name, "role": left_out, "missing": shares.get(name)}
        for name in plan.origin.ignored
        if name not in q
    ]
    return table.reset_index(names="name").to_dict("records") + unused


def _decisions(plan: SelectionPlan, answer: Answer, selected: Predictions) -> list[dict[str, Any]]:
    """The curves of the positive class, then of the other large classes, rarest first."""
    if selected.probabilities is None or not plan.data.target.traced.labels:
        return []
    truth, label = plan.heldout.truth, answer.positive_class
    counts = np.bincount(truth, minlength=len(plan.data.target.labels))
    codes = [] if label is None else [plan.data.target.labels.index(label)]
    if len(counts) > 2:
        largest = np.argsort(-counts, kind="stable")[: _MOST_DECIDED_CLASSES - len(codes)][::-1]
        # The first is in the headline, so it must have had enough rows to be learnt.
        codes += sorted(largest.tolist(), key=lambda code: counts[code] < _FEWEST_TO_LEAD)
    weights, chances = plan.heldout.row_weights, selected.probabilities.round(4).clip(0, 1)
    return [
        {"class": plan.data.target.labels[code]}
        | asdict(decision_curves(truth == code, chances[:, code], weights))
        for code in dict.fromkeys(codes)
        if 0 < counts[code] < len(truth)
    ]
