"""The workflow `rules` as a node."""

from typing import Any

from antsift.reports.printed import stored_json
from antsift.runtime.sources import Source
from antsift.tables.table import Table
from antsift.workflows.calling import Request, RuleParameters
from antsift.workflows.result_folder import text_files
from antsift.workflows.rules.workflow import run_rules
from antsift.workflows.steps import Steps


def mine_rules(
    table: Table, options: RuleParameters, seed: int, *, source: Source
) -> tuple[dict[str, Any], str, str, str]:
    """Return the result that `antsift apply` takes, its two queries and its page."""
    request = Request(source.location, source.target, source.encoding, options, seed)
    stored = run_rules(table, request, Steps()).stored
    texts = text_files(stored)
    return stored_json(stored), texts["rules.sql"], texts["probability.sql"], texts["report.html"]
