"""The stages of the self-training study."""

import pandas as pd

from antsift.pipelines.semi_supervised.parameters import Parameters
from antsift.studies.self_training.findings import find
from antsift.studies.self_training.page import semi_supervised_page
from antsift.studies.self_training.protocol import run_study
from antsift.tables.table import Table


def score_learner(table: Table, parameters: Parameters, seed: int, learner: str) -> pd.DataFrame:
    """Return the accuracy, in each fold, of every method that uses `learner`."""
    protocol = parameters.model_dump(exclude={"trees"})
    return run_study(table.X, table.y, learner, seed=seed, **protocol)


def write_report(
    scores: pd.DataFrame, parameters: Parameters, seed: int, tables: dict[str, Table]
) -> str:
    """Test the differences, judge the claims, and render the page."""
    return semi_supervised_page(find(scores), tables, parameters.model_dump() | {"seed": seed})
