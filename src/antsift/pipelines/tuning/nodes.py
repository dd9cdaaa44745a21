"""The stages of `tuning`."""

import logging
from typing import Any

import pandas as pd

from antsift.pipelines.tuning.parameters import Factorial, Parameters
from antsift.studies.anova import Analysis, analyse
from antsift.studies.classes import class_codes
from antsift.studies.tuning.factorial import ChosenLevels, cells_of, run_factorial
from antsift.studies.tuning.page import tuning_page
from antsift.tables.table import Table

logger = logging.getLogger(__name__)

_BLOCKS = ["dataset", "split"]


def run_cells(
    table: Table,
    design: Factorial,
    classifiers: dict[str, Any],
    parameters: Parameters,
    seed: int,
    *,
    dataset: str,
) -> pd.DataFrame:
    """Run every cell of a design on every split."""
    y, (classifier,) = class_codes(table)[0], classifiers.values()
    n_runs = len(cells_of(design.varied)) * parameters.holdouts * parameters.replicates
    logger.info("Varying %s over %d runs.", ", ".join(design.varied), n_runs)
    return run_factorial(
        table.X,
        y,
        design.colony,
        design.varied,
        classifier,
        parameters.holdout_splits(y, seed),
        replicates=parameters.replicates,
        seed=seed,
        response=parameters.response,
        feedback=parameters.feedback,
    ).assign(dataset=dataset)


def _analyse(parts: list[pd.DataFrame], response: str = "score") -> Analysis:
    runs = pd.concat(parts, ignore_index=True)
    factors = runs.columns.drop([*_BLOCKS, "replicate", "score", "k"]).tolist()
    return analyse(runs, factors, blocks=_BLOCKS, response=response)


def tabulate_variance(runs: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return each table's analysis of variance."""
    tables = {name: _analyse([part]).table for name, part in runs.items()}
    return pd.concat(tables, names=["dataset"]).reset_index()


def choose_levels(design: Factorial, strategy: str, runs: dict[str, pd.DataFrame]) -> ChosenLevels:
    """Choose one level of each factor for all the tables."""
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
    runs: dict[str, pd.DataFrame],
    longer: dict[str, pd.DataFrame],
    tables: dict[str, Table],
    estimators: dict[str, Any],
    parameters: Parameters,
    seed: int,
) -> str:
    """Make the page. `longer` has each data set's study of iterations, if there is one."""

    def analyses(*names: str) -> list[Analysis]:
        more = [_analyse([longer[n] for n in names], of) for of in ("score", "k") if longer]
        return [_analyse([runs[name] for name in names]), *more]

    together: dict[Any, list[Analysis]] = {None: analyses(*runs)} if len(runs) > 1 else {}
    return tuning_page(
        together | {name: analyses(name) for name in runs},
        chosen,
        parameters.model_dump() | {"seed": seed, "estimators": estimators},
        dict(design.colony),
        tables,
    )
