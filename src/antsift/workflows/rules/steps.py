"""The steps from a table to a rule list and its held-out scores."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from antsift.checks.plan import Plan, plan_evaluation
from antsift.checks.rescoring import run_checks, with_undone_score
from antsift.checks.roles import PlanOptions, resolve_roles, without_codes, without_zero_weights
from antsift.errors import InputError
from antsift.evaluation.metrics import class_metrics
from antsift.findings import Finding
from antsift.inspection import decision_curves, is_skewed
from antsift.learning.heldout import HeldOut, Predictions
from antsift.learning.rare import with_rare_unnamed
from antsift.results.findings import Findings
from antsift.results.options import find_class
from antsift.results.rules import ClassScore, MetricScore, RuleScores, StoredRules
from antsift.rules import MeparClassifier, RuleList
from antsift.rules.heldout import fit_and_predict, predict_splits
from antsift.rules.settings import MIN_GAIN, ListSettings
from antsift.rules.stored import sql_findings
from antsift.tables.table import Table
from antsift.tables.target import MAX_CLASSES, MIN_ROWS, infer_task
from antsift.targets import Label
from antsift.workflows.rules.segments import retest_rules

PLAN_FIELDS = ("folds", "group", "time", "independent_rows", "weight", "ignore", "keep")
LEARNER_FIELDS = ("strategy", "max_conditions", "metric", "min_gain")
_ALSO_SCORED = (
    "accuracy",
    "balanced_accuracy",
    "roc_auc",
    "average_precision",
    "log_loss",
    "brier",
)
_FEWEST_ROWS_FOR_CURVES = 10


class RuleOptions(ListSettings):
    """The options of `antsift rules`."""

    min_gain: float = Field(default=MIN_GAIN, ge=0, le=1)
    folds: int = Field(default=5, ge=2, le=20)
    as_classes: bool = False
    positive: Label | None = None
    group: str | None = None
    time: str | None = None
    independent_rows: bool = False
    weight: str | None = None
    ignore: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)


def plan_rules(table: Table, options: RuleOptions, seed: int) -> Plan:
    """Act on what the table shows, and split it so that copies and groups stay together."""
    asked = {name: getattr(options, name) for name in PLAN_FIELDS}
    roles = resolve_roles(table, PlanOptions(task="classification", seed=seed, **asked))
    table, codes = without_codes(without_zero_weights(table, roles), roles)
    is_quantity = table.y.dtype.kind in "iuf" and infer_task(table.y) == "regression"
    if is_quantity and len(table.y) >= MIN_ROWS:
        values = table.y.nunique()
        may_be_classes = values <= min(MAX_CLASSES, len(table.y) / 2)
        if not (may_be_classes and options.as_classes):
            code = "rules_of_numbers" if may_be_classes else "rules_of_quantity"
            raise InputError.of(code, str(table.y.name), source=table.label, count=int(values))
    return plan_evaluation(table, roles, codes)


def _learner(plan: Plan, options: RuleOptions) -> MeparClassifier:
    settings = {name: getattr(options, name) for name in LEARNER_FIELDS}
    return MeparClassifier(**settings, random_state=plan.options.seed)


def positive_code(plan: Plan, options: RuleOptions) -> int | None:
    """Return the class to rank rows by: the named one; of two, "yes" or else the rarer."""
    target = plan.data.target
    named = find_class(options.positive, target.labels)
    return target.positive_code(None if named is None else target.labels.index(named))


def headline_metric(plan: Plan, options: RuleOptions) -> str:
    """Return the list's own metric; but ROC AUC where guessing comes close to its accuracy."""
    skewed = is_skewed(np.bincount(plan.data.y, plan.data.weights))
    return "roc_auc" if options.metric == "accuracy" and skewed else options.metric


def mine_list(plan: Plan, options: RuleOptions) -> dict[str, Any]:
    """Mine the list from all rows, and return it as JSON values."""
    data = plan.data
    rules = _learner(plan, options).fit(with_rare_unnamed(data), data.y, data.weights).rules_
    return rules.renamed([data.target.labels[int(code)] for code in rules.classes]).to_dict()


def score_rules(plan: Plan, mined: dict, options: RuleOptions) -> RuleScores:
    """Mine a list from each fold's training rows, and score it on the others."""
    data, model, positive = plan.data, _learner(plan, options), positive_code(plan, options)
    heldout, labels = plan.held_out(headline_metric(plan, options), positive), data.target.labels
    predicted, sizes = predict_splits(
        model, with_rare_unnamed(data), data.y, plan.splits, plan.options.seed, data.weights
    )
    found, truth, weights = heldout.assess(predicted), heldout.truth, heldout.row_weights
    sizes_of_classes = np.bincount(truth, minlength=len(labels))
    by_class = class_metrics(truth, predicted.values, sample_weight=weights)
    classes = [
        {
            "class": labels[code],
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
        chances, groups = predicted.probabilities[:, about], data.group_codes[heldout.rows]
        curves = decision_curves(truth == about, chances, weights, groups)
    scores = {
        metric: _score(replace(heldout, metric=metric), predicted)
        for metric in dict.fromkeys((model.metric, *_ALSO_SCORED))
    }
    as_mined = replace(heldout, metric=model.metric)
    return RuleScores(
        score=found.score.value,
        interval=(found.score.low, found.score.high),
        trivial=found.baseline.value,
        beats_trivial=found.beats_baseline,
        decides=as_mined.beats(predicted, as_mined.baseline),
        folds=len(plan.splits),
        fold_conditions=sizes["conditions"].tolist(),
        classes=[ClassScore.model_validate(each) for each in classes],
        verdict=found.verdict,
        skewed=is_skewed(np.bincount(data.y, data.weights)),
        scores={metric: score for metric, score in scores.items() if np.isfinite(score.value)},
        decisions=asdict(curves) if curves else None,
        decisions_class=labels[about],
        rule_tests=retest_rules(RuleList.from_dict(mined), plan, heldout, predicted, positive),
    )


def _rarest(sizes: np.ndarray) -> int:
    return int(np.where(sizes >= _FEWEST_ROWS_FOR_CURVES, sizes, np.inf).argmin())


def _score(heldout: HeldOut, predicted: Predictions) -> MetricScore:
    found = heldout.interval(predicted)
    baseline = heldout.score(heldout.baseline)
    return MetricScore(value=found.value, low=found.low, high=found.high, baseline=baseline)


def check_rules(plan: Plan, options: RuleOptions, score: float) -> list[Finding]:
    """Return what was assumed and what would mislead, with the scores on other folds."""
    about = (headline_metric(plan, options), positive_code(plan, options))
    assumed = plan.assumed
    if other := plan.independent:
        procedure = partial(_mine_and_predict, other, options)
        assumed = with_undone_score(assumed, procedure, other.held_out(*about))
    procedure = partial(_mine_and_predict, plan, options)
    return [*assumed, *run_checks(plan, procedure, plan.held_out(*about), score)]


def _mine_and_predict(
    plan: Plan, options: RuleOptions, train: np.ndarray, test: np.ndarray
) -> Predictions:
    data, model, seed = plan.data, _learner(plan, options), plan.options.seed
    return fit_and_predict(
        model, with_rare_unnamed(data), data.y, data.weights, seed, train, test
    ).predictions


def describe_rules(
    plan: Plan, mined: dict, heldout: RuleScores, options: RuleOptions
) -> StoredRules:
    """Check the data, and gather what `antsift apply`, the SQL and the page need."""
    rules = RuleList.from_dict(mined)
    used, positive = rules.columns_used, positive_code(plan, options)
    found = check_rules(plan, options, heldout.score)
    inputs: dict = StoredRules.inputs_of(plan, used) | {"rule_list": mined}
    return StoredRules(
        **inputs,
        **plan.options.model_dump(include={"group", "time", "weight"}),
        source=plan.origin.label,
        rows=len(plan.data),
        findings=Findings.of(plan, found, sql_findings(inputs)),
        metric=headline_metric(plan, options),
        mined_for=options.metric,
        positive=None if positive is None else plan.data.target.labels[positive],
        heldout=heldout.for_list(rules),
    )
