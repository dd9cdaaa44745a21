"""The steps from a table to a stored rule list."""

from functools import partial
from typing import Any

import numpy as np

from antsift.assessment.options import find_class
from antsift.assessment.rules import RuleScores, assess_rules, describe_result
from antsift.checks import DataChecks, run_checks
from antsift.checks.plan import EvaluationPlan, PlanOptions, plan_evaluation
from antsift.errors import InputError
from antsift.evaluation.heldout import Predictions, rarer_class
from antsift.pipelines.rules.parameters import LEARNER_FIELDS, PLAN_FIELDS, Parameters
from antsift.rules import MeparClassifier, RuleList
from antsift.rules.heldout import fit_and_predict
from antsift.rules.stored import stored_sql
from antsift.tables.table import Table
from antsift.tables.target import MAX_CLASSES, MIN_ROWS, infer_task

Arrays = dict[str, np.ndarray]
Json = dict[str, Any]


def lay_out_folds(table: Table, parameters: Parameters, seed: int) -> tuple[Table, Arrays]:
    """Look for leaks, and split the rows so that copies and groups stay together."""
    is_quantity = table.y.dtype.kind in "iuf" and infer_task(table.y) == "regression"
    if is_quantity and len(table.y) >= MIN_ROWS:
        values = table.y.nunique()
        may_be_classes = values <= min(MAX_CLASSES, len(table.y) / 2)
        if not (may_be_classes and parameters.as_classes):
            raise InputError(
                f"The target {table.y.name!r} of {table.label} is a quantity, with {values:,} "
                "different values, and rules need classes. Group it into classes, or use "
                "`antsift select`."
                + " If the numbers are classes, add --as-classes."
                * may_be_classes
            )
    asked = {name: getattr(parameters, name) for name in PLAN_FIELDS}
    plan = plan_evaluation(table, PlanOptions(task="classification", seed=seed, **asked))
    return plan.to_entries()


def _learner(parameters: Parameters, seed: int) -> MeparClassifier:
    settings = {name: getattr(parameters, name) for name in LEARNER_FIELDS}
    return MeparClassifier(**settings, random_state=seed)


def _positive(plan: EvaluationPlan, parameters: Parameters) -> int | None:
    if (positive := find_class(parameters.positive, plan.classes)) is not None:
        return plan.classes.index(positive)
    return rarer_class(plan.y) if len(plan.classes) == 2 else None


def mine_rules(sample: Table, layout: Arrays, parameters: Parameters, seed: int) -> Json:
    """Mine the list from all rows."""
    plan = EvaluationPlan.from_entries(sample, layout)
    rules = _learner(parameters, seed).fit(plan.X, plan.y, plan.weights).rules_
    return rules.renamed([plan.classes[int(code)] for code in rules.classes]).to_dict()


def score_heldout(sample: Table, layout: Arrays, parameters: Parameters, seed: int) -> Json:
    """Mine a list from each fold's training rows, and score it on the others."""
    plan = EvaluationPlan.from_entries(sample, layout)
    scores = assess_rules(_learner(parameters, seed), plan, _positive(plan, parameters))
    return scores.model_dump(by_alias=True)


def _predict_fold(
    model: MeparClassifier, plan: EvaluationPlan, train: np.ndarray, test: np.ndarray
) -> Predictions:
    seed = plan.options.seed
    return fit_and_predict(model, plan.X, plan.y, plan.weights, seed, train, test).predictions


def check_table(
    sample: Table, layout: Arrays, mined: Json, heldout: Json, parameters: Parameters, seed: int
) -> Json:
    """Warn of what would mislead, scoring again where hidden groups or time are suspected."""
    plan = EvaluationPlan.from_entries(sample, layout)
    checks = run_checks(
        plan,
        partial(_predict_fold, _learner(parameters, seed), plan),
        metric=parameters.metric,
        positive=_positive(plan, parameters),
        heldout=RuleScores.model_validate(heldout).score,
        used=RuleList.from_dict(mined).columns_used,
    )
    return checks.model_dump(mode="json")


def store_result(
    sample: Table, layout: Arrays, mined: Json, heldout: Json, checks: Json, parameters: Parameters
) -> Json:
    """Gather what `antsift apply`, the SQL and the page need."""
    plan = EvaluationPlan.from_entries(sample, layout)
    result = describe_result(
        plan,
        RuleList.from_dict(mined),
        RuleScores.model_validate(heldout),
        DataChecks.model_validate(checks),
        parameters.metric,
        _positive(plan, parameters),
    )
    return result.model_dump(by_alias=True)


def write_sql(result: Json) -> str:
    """Write the list as a `CASE` expression that gives each row's class."""
    return stored_sql(result)


def write_probability_sql(result: Json) -> str:
    """Write the list as a `CASE` expression that gives the probability of the class ranked by."""
    return stored_sql(result, RuleScores.model_validate(result["heldout"]).decisions_class)
