"""The steps that only the pipeline needs."""

import logging
from typing import Any

import pandas as pd

from antsift.models.model import Model
from antsift.reports.answer_page import answer_page
from antsift.reports.answer_terminal import terminal_lines
from antsift.results.options import SelectOptions
from antsift.results.provenance import provenance_of
from antsift.results.selection import Answer
from antsift.runtime.sources import Source
from antsift.tables.names import printable
from antsift.tables.table import Table
from antsift.workflows.select import workflow as selecting
from antsift.workflows.select.final import fit_final
from antsift.workflows.select.folds import FoldFit, fit_fold
from antsift.workflows.select.packing import Packed, pack_selection
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.selection import Choices

logger = logging.getLogger(__name__)

# The answer's entry loads as JSON, which released programs read.
Json = dict[str, Any]


def predict_held_out(plan: SelectionPlan, choices: Choices, fold: int) -> FoldFit:
    """Fit and test one fold; the last again, if the table gave fewer than were asked for."""
    return fit_fold(plan, choices, min(fold, len(plan.splits) - 1))


def fit_model(plan: SelectionPlan, choices: Choices, *folds: FoldFit) -> Model:
    """Fit the model that users get."""
    return fit_final(plan, choices, list(folds[: len(plan.splits)]))


def draw_conclusions(plan: SelectionPlan, choices: Choices, model: Model, *folds: FoldFit) -> Json:
    """Score the held-out predictions, check the data, and explain the columns."""
    answer = selecting.draw_conclusions(plan, choices, list(folds[: len(plan.splits)]), model)
    logger.info("%s", printable("\n".join(terminal_lines(answer))), extra={"markup": False})
    return answer.model_dump()


def store_selection(
    table: Table,
    plan: SelectionPlan,
    answer: Json,
    model: Model,
    options: SelectOptions,
    *,
    source: Source,
) -> Packed:
    """Gather the reduced table and what `antsift apply` needs."""
    made = provenance_of(table, source.location, options, plan.settings.seed, model.identifier)
    return pack_selection(table, plan, Answer(**answer), model, made)


def write_page(answer: Json) -> str:
    """Render the answer as one HTML page."""
    return answer_page(Answer(**answer))


def summarise(*answers: Json, names: list[str]) -> pd.DataFrame:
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
