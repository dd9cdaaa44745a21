"""The steps from a table to its answer.

The plan and each fold's predictions travel as the tables and arrays that the catalog stores.
"""

import logging
from typing import Any

import pandas as pd

from antsift.assessment.answer import Answer, build_answer, pool
from antsift.assessment.explanation import explain
from antsift.assessment.fold_predictions import Arrays, FoldPredictions, predict_fold
from antsift.assessment.fold_selection import Choices, select_in_folds
from antsift.assessment.plan import SelectionPlan, plan_selection
from antsift.assessment.stored import StoredSelection, pack_selection
from antsift.pipelines.select.parameters import Parameters
from antsift.reports.answer_page import answer_page
from antsift.reports.answer_text import terminal_lines
from antsift.tables.names import printable
from antsift.tables.table import Table

logger = logging.getLogger(__name__)


def lay_out_folds(table: Table, parameters: Parameters, seed: int) -> tuple[Table, Arrays]:
    """Resolve the options, sample a large table, look for leaks and split the rows."""
    return plan_selection(table, parameters, seed).to_entries()


def choose_columns(sample: Table, layout: Arrays) -> Choices:
    """Run the selector on each fold's training rows, and on all rows."""
    return select_in_folds(SelectionPlan.from_entries(sample, layout))


def predict_held_out(sample: Table, layout: Arrays, choices: Choices, fold: int) -> Arrays:
    """Predict one fold's test rows; nothing, if the table gave fewer folds than were asked for."""
    if fold >= len(choices["folds"]):
        return {}
    plan, kept = SelectionPlan.from_entries(sample, layout), len(choices["final"]["kept"])
    return predict_fold(plan, fold, choices["folds"][fold], kept).to_arrays()


def draw_conclusions(sample: Table, layout: Arrays, choices: Choices, *folds: Arrays) -> Answer:
    """Score the held-out predictions, check the data, and gather the answer."""
    plan = SelectionPlan.from_entries(sample, layout)
    predicted = [FoldPredictions.from_arrays(fold) for fold in folds if fold]
    answer: Any = build_answer(plan, choices, predicted)
    answer = explain(plan, answer, choices["final"], pool(predicted))
    logger.info("%s", printable("\n".join(terminal_lines(answer))), extra={"markup": False})
    return answer


def store_selection(table: Table, sample: Table, layout: Arrays, answer: Answer) -> StoredSelection:
    """Gather the reduced table and what `antsift apply` needs."""
    return pack_selection(table, SelectionPlan.from_entries(sample, layout), answer)


def write_page(answer: dict[str, Any]) -> str:
    """Render the answer as one HTML page."""
    return answer_page(answer)


def summarise(*answers: Answer, names: list[str]) -> pd.DataFrame:
    """Return a row for each table, with the columns of `aco_fs`'s summary and a few more."""
    return pd.DataFrame(
        {
            "dataset": name,
            "strategy": answer["strategy"],
            "classifier": "knn" if answer["model"] == "neighbours" else answer["model"],
            "protocol": f"{answer['folds']}fold"
            + "_by_group" * bool(answer["group"])
            + "_by_time" * bool(answer["time"]),
            "metric": answer["metric"],
            "all_features": answer["heldout"]["all_features"],
            "best_k": answer["sweep_best"]["size"],
            "best_score": answer["sweep_best"]["score"],
            "heldout_score": answer["heldout"]["selected"],
            "heldout_low": answer["intervals"]["selected"][0],
            "heldout_high": answer["intervals"]["selected"][1],
            "trivial_score": answer["heldout"]["trivial"],
            "selected_k": len(answer["selected"]),
            "verdict": answer["verdict"],
        }
        for name, answer in zip(names, answers, strict=True)
    )
