"""The stages of the active-learning study."""

from typing import Any

import pandas as pd

from antsift.pipelines.active_learning.parameters import Parameters
from antsift.pipelines.study import page_and_figures
from antsift.pipelines.wiring import by_namespace
from antsift.studies.co_training.analysis import analyse_curves
from antsift.studies.co_training.page import active_learning_page
from antsift.studies.co_training.protocol import run_study
from antsift.tables.table import Table


def trace_curves(table: Table, parameters: Parameters, seed: int) -> pd.DataFrame:
    """Return the learning curve of every setting in each split."""
    return run_study(table.X, table.y, seed=seed, **parameters.model_dump())


def write_report(
    curves: pd.DataFrame,
    areas: pd.DataFrame,
    parameters: Parameters,
    seed: int,
    figures: list[str],
    **entries: Table,
) -> list[Any]:
    """Make the comparisons, judge the claims, and render the page."""
    findings = analyse_curves(curves, areas, parameters.model_dump())
    tables = by_namespace(entries, "table")
    page = active_learning_page(findings, tables, parameters.model_dump() | {"seed": seed})
    return page_and_figures(page, figures)
