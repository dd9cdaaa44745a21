"""The stages of `tuning`."""

import logging
from typing import Any

import pandas as pd

from antsift.evaluation.splits import Split
from antsift.pipelines.study import page_and_figures
from antsift.pipelines.tuning.parameters import Factorial, Parameters
from antsift.pipelines.wiring import by_namespace
from antsift.results.anova import Analysis
from antsift.studies.anova import analyse
from antsift.studies.protocol import class_codes
from antsift.studies.tuning.factorial import ChosenLevels, cells_of, run_factorial
from antsift.studies.tuning.page import tuning_page
from antsift.tables.table import Table

logger = logging.getLogger(__name__)

_BLOCKS = ["dataset", "split"]


def run_cells(
    table: Table,
    design: Factorial,
    classifiers: dict[str, Any],
    splits: list[Split],
    replicates: int,
    dataset: str,
    **options: Any,
) -> pd.DataFrame:
    """Run every cell of a design on every split. `options` go to `run_factorial`."""
    y, (classifier,) = class_codes(table)[0], classifiers.values()
    n_runs = len(cells_of(design.varied)) * len(splits) * replicates
    logger.info("Varying %s over %d runs.", ", ".join(design.varied), n_runs)
    runs = run_factorial(
        table.X,
        y,
        design.colony,
        design.varied,
        classifier,
        splits,
        replicates=replicates,
        **options,
    )
    return runs.assign(dataset=dataset)


def _analyse(parts: list[pd.DataFrame], response: str = "score") -> Analysis:
    runs = pd.concat(parts, ignore_index=True)
    factors = runs.columns.drop([*_BLOCKS, "replicate", "score", "k"]).tolist()
    return analyse(runs, factors, blocks=_BLOCKS, response=response)


def tabulate_variance(**entries: pd.DataFrame) -> pd.DataFrame:
    """Return each table's analysis of variance."""
    runs = by_namespace(entries, "tuning_runs")
    tables = {name: _analyse([part]).table for name, part in runs.items()}
    return pd.concat(tables, names=["dataset"]).reset_index()


def choose_levels(design: Factorial, strategy: str, **entries: pd.DataFrame) -> ChosenLevels:
    """Choose one level of each factor for all the tables."""
    runs = by_namespace(entries, "tuning_runs")
    analysis = _analyse(list(runs.values()))
    return ChosenLevels(
        strategy=strategy,
        levels=design.held | analysis.best_levels,
        matter=[effect.name for effect in analysis.that_matter],
        datasets=list(runs),
    )


def write_report(
    chosen: ChosenLevels,
    design: Factorial,
    parameters: Parameters,
    seed: int,
    figures: list[str],
    **entries: Any,
) -> list[Any]:
    """Make the page, with each data set's study of iterations if there is one."""
    runs, longer = by_namespace(entries, "tuning_runs"), by_namespace(entries, "tuning_iterations")

    def analyses(*names: str) -> list[Analysis]:
        more = [_analyse([longer[n] for n in names], of) for of in ("score", "k") if longer]
        return [_analyse([runs[name] for name in names]), *more]

    together: dict[Any, list[Analysis]] = {None: analyses(*runs)} if len(runs) > 1 else {}
    page = tuning_page(
        together | {name: analyses(name) for name in runs},
        chosen,
        parameters.model_dump() | {"seed": seed, "estimators": by_namespace(entries, "definition")},
        dict(design.colony),
        by_namespace(entries, "table"),
    )
    return page_and_figures(page, figures)
