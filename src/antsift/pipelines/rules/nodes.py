"""The steps that only the pipeline needs. The result's entry loads as JSON."""

from typing import Any

from antsift.checks.plan import Plan
from antsift.reports.rules import rules_page
from antsift.rules.stored import stored_sql
from antsift.runtime.sources import Source
from antsift.storage.migrations import upgrade_result
from antsift.tables.table import Table
from antsift.workflows.rules.steps import RuleOptions, RuleScores, StoredRules
from antsift.workflows.rules.workflow import describe_rules, with_provenance

Json = dict[str, Any]


def store_result(
    table: Table,
    plan: Plan,
    mined: Json,
    heldout: RuleScores,
    options: RuleOptions,
    *,
    source: Source,
) -> Json:
    """Check the data, and gather what `antsift apply`, the SQL and the page need."""
    stored = describe_rules(plan, mined, heldout, options)
    return with_provenance(stored, table, source.location, options, plan.options.seed).model_dump()


def write_sql(result: Json) -> str:
    """Write the list as a `CASE` expression that gives each row's class."""
    return stored_sql(result)


def write_probability_sql(result: Json) -> str:
    """Write the list as a `CASE` expression that gives the probability of the class ranked by."""
    return stored_sql(result, result["heldout"]["decisions_class"])


def write_page(result: Json) -> str:
    """Render the list and its scores as one HTML page."""
    return rules_page(StoredRules(**upgrade_result(result)))
