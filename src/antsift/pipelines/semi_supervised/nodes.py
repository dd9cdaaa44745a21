"""The stages of the self-training study."""

from typing import Any

import pandas as pd

from antsift.pipelines.semi_supervised.parameters import Parameters
from antsift.pipelines.study import page_and_figures
from antsift.pipelines.wiring import by_namespace
from antsift.studies.self_training.analysis import analyse_scores
from antsift.studies.self_training.page import semi_supervised_page
from antsift.studies.self_training.protocol import run_study
from antsift.tables.table import Table


def score_learner(table: Table, seed: int, learner: str, **protocol: Any) -> pd.DataFrame:
    """Return the accuracy, in each fold, of every method that uses `learner`."""
    return run_study(table.X, table.y, learner, seed=seed, **protocol)


def write_report(
    scores: pd.DataFrame, parameters: Parameters, seed: int, figures: list[str], **entries: Table
) -> list[Any]:
    """Test the differences, judge the claims, and render the page."""
    tables = by_namespace(entries, "table")
    page = semi_supervised_page(
        analyse_scores(scores), tables, parameters.model_dump() | {"seed": seed}
    )
    return page_and_figures(page, figures)
