"""What a rule list scores on held-out rows, and the result that `antsift rules` stores."""

from dataclasses import asdict, replace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from antsift.checks import DataChecks
from antsift.checks.plan import EvaluationPlan
from antsift.checks.roles import Label
from antsift.evaluation.heldout import HeldOut, Predictions
from antsift.evaluation.metrics import class_metrics
from antsift.inspection import decision_curves, is_skewed
from antsift.rules import MeparClassifier, RuleList
from antsift.rules.heldout import predict_splits
from antsift.rules.stored import sql_limits
from antsift.tables.schema import describe_inputs
from antsift.tables.screening import identifier_columns

_ALSO_SCORED = (
    "accuracy",
    "balanced_accuracy",
    "roc_auc",
    "average_precision",
    "log_loss",
    "brier",
)
_FEWEST_ROWS_FOR_CURVES = 10


class ClassScore(BaseModel):
    """How one class fared. `precision` is None if it was never predicted."""

    label: Label = Field(alias="class")
    rows: int
    recall: float
    precision: float | None


class Score(BaseModel):
    """One metric on the held-out rows, with its 95% interval and the baseline's score."""

    value: float
    low: float
    high: float
    baseline: float


class RuleScores(BaseModel):
    """The held-out scores of a rule learner. Results of the first release lack the last five.

    Attributes
    ----------
    score, interval, trivial, beats_trivial
        The chosen metric, its 95% interval, the baseline's score, and whether the first beats
        the last by more than noise.
    folds, fold_conditions
        How many folds there were, and the size of each one's list.
    classes : list of ClassScore
    verdict : {"predicts", "weak", "nothing"}
    skewed : bool
        Whether guessing the commonest class is usually right.
    scores : dict of Score
        The chosen metric, then the others.
    decisions : dict or None
        `DecisionCurves` for `decisions_class`: the positive class, or else the rarest.
    """

    score: float
    interval: tuple[float, float]
    trivial: float
    beats_trivial: bool
    folds: int
    fold_conditions: list[int]
    classes: list[ClassScore]
    verdict: Literal["predicts", "weak", "nothing"] | None = None
    skewed: bool = False
    scores: dict[str, Score] = {}
    decisions: dict[str, Any] | None = None
    decisions_class: Label | None = None


class RulesResult(BaseModel):
    """The content of `result.json`; docs/stored-formats.md describes it."""

    kind: Literal["rules"] = "rules"
    source: str
    target: str
    rows: int
    columns: list[dict[str, Any]]
    conventions: dict[str, Any]
    target_form: dict[str, Any] = {}
    identifiers: list[str]
    ignored: dict[str, str]
    suspicious: dict[str, str]
    notes: list[str]
    metric: str
    group: str | None
    time: str | None
    weight: str | None = None
    positive: Label | None = None
    heldout: RuleScores
    checks: DataChecks = DataChecks()
    rule_list: dict[str, Any]

    @property
    def rules(self) -> RuleList:
        """The rules."""
        return RuleList.from_dict(self.rule_list)


def assess_rules(model: MeparClassifier, plan: EvaluationPlan, positive: int | None) -> RuleScores:
    """Mine a list from each fold's training rows, and score it on the others.

    Parameters
    ----------
    model : MeparClassifier
    plan : EvaluationPlan
    positive : int or None
        The code of the class to rank rows by.

    Returns
    -------
    RuleScores
    """
    heldout = plan.held_out(model.metric, positive)
    predicted, sizes = predict_splits(
        model, plan.X, plan.y, plan.splits, plan.options.seed, plan.weights
    )
    found, truth, weights = heldout.assess(predicted), heldout.truth, heldout.row_weights
    sizes_of_classes = np.bincount(truth, minlength=len(plan.classes))
    by_class = class_metrics(truth, predicted.values, sample_weight=weights)
    classes = [
        {
            "class": plan.classes[code],
            "rows": int(sizes_of_classes[code]),
            "recall": row["recall"],
            "precision": row["precision"] if row["tp"] + row["fp"] else None,
        }
        for code, row in by_class.iterrows()
        if sizes_of_classes[code]
    ]
    about = _rarest(sizes_of_classes) if positive is None else positive
    curves = None
    if predicted.probabilities is not None and 0 < sizes_of_classes[about] < len(truth):
        curves = decision_curves(truth == about, predicted.probabilities[:, about], weights)
    scores = {
        metric: _score(replace(heldout, metric=metric), predicted)
        for metric in dict.fromkeys((model.metric, *_ALSO_SCORED))
    }
    return RuleScores(
        score=found.score.value,
        interval=(found.score.low, found.score.high),
        trivial=found.baseline.value,
        beats_trivial=found.beats_baseline,
        folds=len(plan.splits),
        fold_conditions=sizes["conditions"].tolist(),
        classes=[ClassScore.model_validate(each) for each in classes],
        verdict=found.verdict,
        skewed=is_skewed(np.bincount(truth, weights)),
        scores={metric: score for metric, score in scores.items() if np.isfinite(score.value)},
        decisions=asdict(curves) if curves else None,
        decisions_class=plan.classes[about],
    )


def _rarest(sizes: np.ndarray) -> int:
    return int(np.where(sizes >= _FEWEST_ROWS_FOR_CURVES, sizes, np.inf).argmin())


def _score(heldout: HeldOut, predicted: Predictions) -> Score:
    found = heldout.interval(predicted)
    baseline = heldout.score(heldout.baseline)
    return Score(value=found.value, low=found.low, high=found.high, baseline=baseline)


def describe_result(
    plan: EvaluationPlan,
    rules: RuleList,
    heldout: RuleScores,
    checks: DataChecks,
    metric: str,
    positive: int | None,
) -> RulesResult:
    """Gather what `antsift apply`, the SQL and the page need."""
    sample = plan.sample
    inputs: dict[str, Any] = describe_inputs(sample, rules.columns_used) | {
        "rule_list": rules.to_dict()
    }
    return RulesResult(
        source=sample.label,
        target=str(sample.y.name),
        rows=len(sample.y),
        identifiers=identifier_columns(plan.ignored),
        ignored=plan.ignored,
        suspicious=plan.suspicious,
        notes=[*checks.notes, *plan.notes, *sql_limits(inputs)],
        metric=metric,
        positive=None if positive is None else plan.classes[positive],
        heldout=heldout,
        checks=checks,
        **plan.options.model_dump(include={"group", "time", "weight"}),
        **inputs,
    )
