"""The stages of `aco_fs` that gather the branches into tables, figures and the page."""

import logging
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from antsift.evaluation import metrics
from antsift.pipelines.aco_fs.parameters import Parameters
from antsift.pipelines.wiring import by_namespace, within
from antsift.runtime.previews import FEATURE_NAMES
from antsift.selection.problem import Arrays
from antsift.studies.aco_fs import figures
from antsift.studies.aco_fs.page import study_page, terminal_table
from antsift.studies.protocol import class_codes
from antsift.studies.sweep import SETTING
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


def measure_classes(table: Table, **entries: pd.DataFrame) -> pd.DataFrame:
    """Score each strategy's held-out predictions: each class against the rest, and their mean."""
    classes = class_codes(table)[1]
    stacked = pd.concat(
        by_namespace(entries, "heldout_predictions"), names=["strategy"]
    ).reset_index("strategy")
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


def choose_columns(**entries: pd.DataFrame) -> pd.DataFrame:
    """List what each strategy keeps: the selector's subset, or a list up to its best count."""
    scores, lists = by_namespace(entries, "sweep_scores"), by_namespace(entries, "ranked")
    return pd.DataFrame(
        {key: sweep[key] for key in ("strategy", "count", *SETTING)}
        | {"rank": rank, "column": row.column, "frequency": row.frequency}
        for strategy, ranked in lists.items()
        for sweep in scores[strategy].to_dict("records")
        for rank, row in enumerate(ranked[: sweep["selected_k"]].itertuples(), start=1)
    )


def plot_sweeps(**entries: Any) -> Figure:
    return figures.sweep_figure(by_namespace(entries, "curves"))


def plot_frequencies(**entries: Any) -> Figure:
    return figures.frequency_figure(by_namespace(entries, "frequency_list"))


def plot_heuristics(table: Table, **entries: Any) -> Figure:
    return figures.heuristic_figure(table, by_namespace(entries, "heuristic"))


def plot_convergence(**entries: Any) -> Figure:
    runs: dict[str, list[Arrays]] = {}
    for name, run in entries.items():
        strategy, is_run, _ = name.partition(".colony_run_")
        if is_run:
            runs.setdefault(strategy, []).append(run)
    return figures.convergence_figure(runs)


def plot_confusion(table: Table, **entries: Any) -> Figure:
    return figures.confusion_figure(table, by_namespace(entries, "heldout_predictions"))


def plot_roc(table: Table, positive_class: str | bool | None, **entries: Any) -> Figure:
    return figures.roc_figure(table, by_namespace(entries, "heldout_predictions"), positive_class)


def summarise(**entries: pd.DataFrame) -> pd.DataFrame:
    """Stack the scores of each data set's branches, each with its control."""
    controls = by_namespace(entries, "random_scores")
    summary = pd.concat(
        scores.merge(controls[branch], on=SETTING, how="left").assign(dataset=branch.split(".")[0])
        for branch, scores in by_namespace(entries, "sweep_scores").items()
    )
    first = ["dataset", "strategy", "count", *SETTING, "all_features", "best_k", "best_score"]
    columns = dict.fromkeys([*first, "heldout_score", *summary.columns])
    return summary[list(columns)].reset_index(drop=True)


def write_report(
    summary: pd.DataFrame,
    parameters: Parameters,
    seed: int,
    tuned: ChosenLevels | None = None,
    **entries: Any,
) -> str:
    """Make the page, and show its first table."""
    logger.info("%s", terminal_table(summary))
    datasets = list(by_namespace(entries, "table"))
    colonies = {name: dict(colony) for name, colony in by_namespace(entries, "colony").items()}
    return study_page(
        summary,
        {name: _section(within(entries, name), parameters) for name in datasets},
        colonies | by_namespace(entries, "definition"),
        parameters.model_dump() | {"seed": seed},
        tuned_on=[name for name in datasets if tuned and name in tuned["datasets"]],
    )


def _section(entries: dict[str, Any], parameters: Parameters) -> dict[str, Any]:
    """Return what the page shows of one data set. It draws each branch apart, to fit a phone."""
    table, positive = entries["table"], parameters.positive_class
    branches = [
        {name: data for name, data in entries.items() if name.startswith(f"{strategy}.")}
        for strategy in by_namespace(entries, "curves")
    ]
    return {
        "table": table,
        "chosen": entries["chosen_columns"],
        "metrics": entries["class_metrics"],
        "figures": {
            "sweep_figure": [plot_sweeps(**entries)],
            "frequency_figure": [plot_frequencies(**branch) for branch in branches],
            "heuristic_figure": [plot_heuristics(table, **branch) for branch in branches],
            "convergence_figure": [plot_convergence(**branch) for branch in branches],
            "confusion_figure": [plot_confusion(table, **branch) for branch in branches],
            "roc_figure": [plot_roc(table, positive, **branch) for branch in branches],
        },
    }
