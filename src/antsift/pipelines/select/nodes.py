"""The workflow `select` as nodes."""

import logging
from typing import Any

import pandas as pd

from antsift.reports.printed import json_of, lines_of, page_of
from antsift.runtime.sources import Source
from antsift.tables.table import Table
from antsift.workflows.calling import Request, SelectParameters
from antsift.workflows.result import Result
from antsift.workflows.select.summary import summary_table
from antsift.workflows.select.workflow import run_select
from antsift.workflows.steps import Steps

logger = logging.getLogger(__name__)


def select_columns(
    table: Table, options: SelectParameters, seed: int, *, source: Source
) -> tuple[Result, dict[str, Any], str]:
    """Return the result that `antsift apply` takes, its facts and its page."""
    request = Request(source.location, source.target, source.encoding, options, seed)
    result = run_select(table, request, Steps())
    logger.info("%s", "\n".join(lines_of(result.stored)))
    return result, json_of(result.stored), page_of(result.stored)


def summarise(*answers: dict[str, Any], names: list[str]) -> pd.DataFrame:
    """Return a row of scores for each table."""
    return summary_table(dict(zip(names, answers, strict=True)))
