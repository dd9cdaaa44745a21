"""The steps from a table to a stored rule list."""

from typing import Any

import numpy as np

from antsift.assessment.posing import source_of
from antsift.assessment.question import Request
from antsift.assessment.trial import Trial, plan_trial
from antsift.errors import InputError
from antsift.evaluation.intervals import consecutive_blocks, random_blocks
from antsift.pipelines.rules.parameters import Parameters
from antsift.rules import MeparClassifier, RuleList
from antsift.rules.heldout import assess
from antsift.rules.stored import describe_result, stored_rules
from antsift.tables.table import Table
from antsift.tables.target import MAX_CLASSES, MIN_ROWS, infer_task

Arrays = dict[str, np.ndarray]

_FEWEST_MAX_ROWS = 100


def plan_folds(table: Table, seed: int, **asked: Any) -> Trial:
    """Lay out folds as `antsift select` does, on all rows; `asked` are fields of `Request`."""
    everything = max(len(table.y), _FEWEST_MAX_ROWS)
    return plan_trial(table, Request(task="classification", max_rows=everything, **asked), seed)


def lay_out_folds(table: Table, parameters: Parameters, seed: int) -> tuple[Table, Arrays]:
    """Look for leaks, and split the rows so that copies and groups stay together."""
    is_quantity = table.y.dtype.kind in "iuf" and infer_task(table.y) == "regression"
    if is_quantity and len(table.y) >= MIN_ROWS:
        values = table.y.nunique()
        may_be_classes = values <= min(MAX_CLASSES, len(table.y) / 2)
        if not (may_be_classes and parameters.as_classes):
            raise InputError(
                f"The target {table.y.name!r} of {source_of(table)} is a quantity, with {values:,} "
                "different values, and rules need classes. Group it into classes, or use "
                "`antsift select`."
                + " If the numbers are classes, add --as-classes."
                * may_be_classes
            )
    asked = parameters.model_dump(include={"metric", "folds", "group", "time", "ignore"})
    trial = plan_folds(table, seed, **asked)
    return trial.sample, trial.layout


def _learner(parameters: Parameters, seed: int) -> MeparClassifier:
    settings = {"strategy", "max_conditions", "metric", "min_gain"}
    return MeparClassifier(**parameters.model_dump(include=settings), random_state=seed)


def mine_rules(sample: Table, layout: Arrays, parameters: Parameters, seed: int) -> dict[str, Any]:
    """Mine the list from all rows."""
    rules = _learner(parameters, seed).fit(sample.X, sample.y).rules_
    classes = Trial(sample, layout).question.classes
    return rules.renamed([classes[code] for code in rules.classes]).to_dict()


def score_heldout(
    sample: Table, layout: Arrays, parameters: Parameters, seed: int
) -> dict[str, Any]:
    """Mine a list from each fold's training rows, and score it on the others."""
    trial = Trial(sample, layout)
    if trial.question.time:
        blocks = consecutive_blocks(len(sample.y))
    else:
        blocks = random_blocks(layout["units"], np.random.default_rng(seed))
    model = _learner(parameters, seed)
    heldout = assess(model, sample.X, sample.y.to_numpy(), trial.splits, blocks, seed)
    for entry in heldout["classes"]:
        entry["class"] = trial.question.classes[entry["class"]]
    return heldout


def store_result(sample: Table, mined: dict[str, Any], heldout: dict[str, Any]) -> dict[str, Any]:
    """Gather what `antsift apply` and the page need."""
    return describe_result(sample, RuleList.from_dict(mined), heldout)


def write_sql(result: dict[str, Any]) -> str:
    """Spell the list as a `CASE` expression."""
    return stored_rules(result).to_sql() + "\n"
