"""The stages of `aco_fs` that gather the branches into tables and the page."""

import logging
from typing import Any

import pandas as pd

from antsift.evaluation import metrics
from antsift.pipelines.aco_fs.parameters import Parameters
from antsift.runtime.previews import FEATURE_NAMES
from antsift.selection.problem import Arrays, Strategy
from antsift.studies.aco_fs.page import study_page, terminal_table
from antsift.studies.aco_fs.sweep import SETTING
from antsift.studies.classes import class_codes
from antsift.studies.tuning.factorial import ChosenLevels
from antsift.tables.table import Table

logger = logging.getLogger(__name__)


def list_imputed_means(table: Table) -> pd.DataFrame:
    """Count each numeric column's missing values, and give the mean that replaces them."""
    numbers = table.X.select_dtypes("number")
    listed = {"missing": numbers.isna().sum(), "mean": numbers.mean().astype(float)}
    return pd.DataFrame(listed).reset_index(names="column")


def tabulate_similarity_matrix(heuristic: Arrays) -> pd.DataFrame:
    """Give the cosine colony's matrix the features' names."""
    names = heuristic[FEATURE_NAMES]
    matrix = pd.DataFrame(heuristic["similarity"], columns=names).add_prefix("to ")
    return pd.concat([pd.Series(names, name="column"), matrix], axis="columns")


def measure_classes(table: Table, predictions: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Score each strategy's held-out predictions: each class against the rest, and their mean."""
    classes = class_codes(table)[1]
    stacked = pd.concat(predictions, names=["strategy"]).reset_index("strategy")
    found = {}
    for setting, rows in stacked.groupby(["strategy", *SETTING[:2]], sort=False):
        truth, scores = rows["truth"], rows.filter(like="score_")
        by_class = metrics.class_metrics(truth, rows["predicted"]).query("rows > 0")
        codes = range(len(classes))
        by_class["roc_auc"] = [metrics.roc_auc(truth, scores, codes, c) for c in by_class.index]
        macro = by_class.loc[:, "precision":].mean().to_dict() | {
            "rows": len(rows),
            "accuracy": metrics.accuracy(truth, rows["predicted"]),
            "error_rate": metrics.error_rate(truth, rows["predicted"]),
        }
        by_class.index = pd.Index([classes[code] for code in by_class.index], name="class")
        both = {"class": by_class, "macro": pd.DataFrame(macro, pd.Index([""], name="class"))}
        found[setting] = pd.concat(both, names=["scope"])
    measured = pd.concat(found, names=["strategy", *SETTING[:2]]).reset_index()
    return measured.astype(dict.fromkeys(["tp", "tn", "fp", "fn"], "Int64"))


def choose_columns(scores: dict[str, pd.DataFrame], lists: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """List what each strategy keeps: the selector's subset, or a list up to its best count."""
    return pd.DataFrame(
        {key: sweep[key] for key in ("strategy", "count", *SETTING)}
        | {"rank": rank, "column": row.column, "frequency": row.frequency}
        for strategy, ranked in lists.items()
        for sweep in scores[strategy].to_dict("records")
        for rank, row in enumerate(ranked[: sweep["selected_k"]].itertuples(), start=1)
    )


def summarise(results: dict[str, list[list[pd.DataFrame]]]) -> pd.DataFrame:
    """Stack the scores of each data set's branches, each with its control."""
    summary = pd.concat(
        scores.merge(control, on=SETTING, how="left").assign(dataset=name)
        for name, branches in results.items()
        for scores, control in branches
    )
    first = ["dataset", "strategy", "count", *SETTING, "all_features", "best_k", "best_score"]
    columns = dict.fromkeys([*first, "heldout_score", *summary.columns])
    return summary[list(columns)].reset_index(drop=True)


def write_report(
    summary: pd.DataFrame,
    studies: dict[str, dict[str, Any]],
    colonies: dict[str, Strategy],
    estimators: dict[str, Any],
    parameters: Parameters,
    seed: int,
    tuned: ChosenLevels | None = None,
) -> str:
    """Make the page, and show its first table."""
    logger.info("%s", terminal_table(summary))
    return study_page(
        summary,
        studies,
        {name: dict(colony) for name, colony in colonies.items()} | estimators,
        parameters.model_dump() | {"seed": seed},
        tuned_on=[name for name in studies if tuned and name in tuned["datasets"]],
    )
