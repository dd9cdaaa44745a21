"""How the models compared on held-out rows: what "auto" chose, and whether a named one lost."""

from dataclasses import asdict
from typing import Any, TypedDict

import pandas as pd

from antsift.assessment.auto.blend import CANDIDATES
from antsift.assessment.fold_predictions import ALL, SELECTED, model_key
from antsift.assessment.models import LABELS, model_label
from antsift.assessment.plan import SelectionPlan
from antsift.evaluation.heldout import Predictions
from antsift.evaluation.score_text import format_score

_ALONE, _WORTH_NAMING = 0.75, 0.15


class ModelComparison(TypedDict):
    """The part of an answer that is about models.

    Attributes
    ----------
    model_label : str
        The model in words; for "auto", what the folds mostly chose.
    models : dict
        The held-out score, on the selection, of each candidate, of "auto" and of a named model.
    model_weights : dict
        Each candidate's mean share in the folds' blends.
    log_target : bool
        Whether most of the blend learnt the target's logarithm.
    beaten_by : dict or None
        The score by which "auto" beats a named model by more than noise, and on which columns.
    """

    model_label: str
    models: dict[str, float]
    model_weights: dict[str, float]
    log_target: bool
    beaten_by: dict[str, Any] | None


def compare_models(
    plan: SelectionPlan, pooled: dict[str, Predictions], chosen: list[dict[str, float]]
) -> tuple[ModelComparison, list[str]]:
    """Return the comparison, and a warning if the named model was clearly beaten."""
    question, heldout, by_fold = plan.question, plan.heldout, pd.DataFrame(chosen)
    shares = {name: float(by_fold[name].mean()) for name in CANDIDATES}
    scores = {name: heldout.score(pooled[model_key(name)]) for name in (*CANDIDATES, "auto")}
    is_auto = question.model == "auto"
    log_target = is_auto and bool(by_fold["log"].mean() > 0.5)
    comparison = ModelComparison(
        model_label=_blend_label(shares) if is_auto else model_label(question),
        models=scores | {question.model: heldout.score(pooled[SELECTED])},
        model_weights=shares,
        log_target=log_target,
        beaten_by=None,
    )
    for columns, words in () if is_auto else ((SELECTED, "the same"), (ALL, "all")):
        rival = pooled[model_key("auto", columns)]
        if heldout.beats(rival, pooled[SELECTED]) and heldout.has_signal(rival):
            comparison["beaten_by"] = {
                "model": "auto",
                "columns": columns,
                "score": heldout.score(rival),
                "difference": asdict(heldout.difference(rival, pooled[SELECTED])),
            }
            theirs, own = (
                format_score(question.metric, heldout.score(each))
                for each in (rival, pooled[SELECTED])
            )
            return comparison, [
                f"--model {question.model} is clearly beaten: on {words} columns, --model auto "
                f"reaches {heldout.measure.label} of {theirs}, against {own}."
            ]
    return comparison, []


def _blend_label(shares: dict[str, float]) -> str:
    ordered = sorted(shares, key=lambda name: -shares[name])
    *first, last = [LABELS[name] for name in ordered if shares[name] >= _WORTH_NAMING]
    if shares[ordered[0]] >= _ALONE or not first:
        return ("" if shares[ordered[0]] > 0.999 else "mainly ") + LABELS[ordered[0]]
    return f"a blend of {', '.join(first)} and {last}"
