"""From a table to a list of if-then rules, and its held-out score."""

from typing import Any

from antsift.checks.plan import Plan
from antsift.reports.findings import as_assumptions, as_checks, table_notes
from antsift.results.provenance import provenance_of
from antsift.rules import RuleList
from antsift.rules.stored import sql_limits
from antsift.tables.table import Table
from antsift.workflows.calling import RuleParameters, Steps, read_with_options, running
from antsift.workflows.result import Result
from antsift.workflows.rules.steps import (
    RuleOptions,
    RuleScores,
    StoredRules,
    check_rules,
    headline_metric,
    mine_list,
    plan_rules,
    positive_code,
    score_rules,
)


def mine_rules(
    table: Any,
    target: str | None = None,
    *,
    seed: int = 0,
    workers: int = -1,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Mine a short list of if-then rules, and score it on held-out rows.

    The result is that of `antsift rules` on the same table. Nothing is written.

    Parameters
    ----------
    table, target, seed, workers, progress
        As for `select`.
    **options
        The command's, with underscores: ``max_conditions=8``, ``metric="log_loss"`` and so on.

    Returns
    -------
    Result
        Its `model.rules` is the `RuleList`.
    """
    with running(seed, workers):
        loaded, asked = read_with_options(table, target, RuleParameters, options)
        plan = plan_rules(loaded, asked, seed)
        with Steps(3, progress) as steps:
            steps.begin("mining")
            mined = mine_list(plan, asked)
            steps.begin("scoring")
            heldout = score_rules(plan, asked)
            steps.begin("checking")
            stored = describe_rules(plan, mined, heldout, asked)
        return Result(with_provenance(stored, loaded, table, asked, seed))


def with_provenance(
    stored: StoredRules, table: Table, file: Any, options: RuleOptions, seed: int
) -> StoredRules:
    provenance = provenance_of(table, file, options, seed, stored.model.identifier)
    return stored.model_copy(update={"provenance": provenance})


def describe_rules(
    plan: Plan, mined: dict, heldout: RuleScores, options: RuleOptions
) -> StoredRules:
    """Check the data, and gather what `antsift apply`, the SQL and the page need."""
    rules = RuleList.from_dict(mined)
    used, positive = rules.columns_used, positive_code(plan, options)
    found = check_rules(plan, options, heldout.score)
    checks = as_checks(found)
    inputs: dict = StoredRules.inputs_of(plan, used) | {"rule_list": mined}
    return StoredRules(
        **inputs,
        **plan.options.model_dump(include={"group", "time", "weight"}),
        source=plan.origin.label,
        rows=len(plan.data),
        ignored=plan.origin.ignored,
        suspicious=plan.suspicious,
        assumed=as_assumptions(found),
        notes=[*checks.notes, *table_notes(plan), *sql_limits(inputs)],
        metric=headline_metric(plan, options),
        mined_for=options.metric,
        positive=None if positive is None else plan.data.target.labels[positive],
        heldout=heldout.for_list(rules),
        checks=checks,
    )
