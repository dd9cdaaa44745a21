"""The stages of the active-learning study."""

import pandas as pd

from antsift.pipelines.active_learning.parameters import Parameters
from antsift.studies.co_training.findings import find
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
    tables: dict[str, Table],
) -> str:
    """Make the comparisons, judge the claims, and render the page."""
    findings = find(curves, areas, parameters.model_dump())
    return active_learning_page(findings, tables, parameters.model_dump() | {"seed": seed})
