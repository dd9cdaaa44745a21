"""From a table to the columns that matter, and the score to expect."""

from typing import Any

import pandas as pd

from antsift.models.model import Model
from antsift.results.provenance import provenance_of
from antsift.results.stored import StoredSelection
from antsift.tables.table import Table
from antsift.workflows.calling import (
    Request,
    SelectParameters,
    progress_bar,
    python_request,
    running,
)
from antsift.workflows.result import Result
from antsift.workflows.select.conclusions import draw_conclusions
from antsift.workflows.select.final import fit_final
from antsift.workflows.select.folds import FoldFit, fit_fold
from antsift.workflows.select.planning import plan_selection
from antsift.workflows.select.selection import Choices, select_in_folds
from antsift.workflows.steps import Steps

_MOST_CSV_CELLS = 5_000_000


def select(
    table: Any,
    target: str | None = None,
    *,
    seed: int = 0,
    workers: int = -1,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Find the columns that predict a target, the score to expect on new rows, and the model.

    The result is that of `antsift select` on the same table. Nothing is written.

    Parameters
    ----------
    table : pandas, polars or Arrow frame, or path
    target : str, optional
        The column to predict; by default the last.
    seed : int, default=0
    workers : int, default=-1
        Threads; -1 is one a core. The result does not depend on them.
    progress : bool, default=True
        Whether to show a bar on standard error.
    **options
        The command's, with underscores: ``group="patient"``, ``max_features=5``,
        ``ignore=["name"]``, ``costs={"scan": 250}`` and so on.

    Returns
    -------
    Result

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> flowers = load_iris(as_frame=True).frame
    >>> result = select(flowers, target="target", max_features=2, folds=2, progress=False)
    >>> result.predict(flowers[:2])["prediction"].tolist()
    [0, 0]
    """
    with running(seed, workers), progress_bar(progress) as show:
        request = python_request(table, target, SelectParameters, options, seed)
        return run_select(request.read_table(), request, Steps(show))


def run_select(table: Table, request: Request[SelectParameters], steps: Steps) -> Result:
    """Run the steps of `select`, for Python, the command and the pipeline alike."""
    plan = plan_selection(table, request.options, request.seed)
    steps.expect(len(plan.splits) + 3)
    choices = steps.run("choosing columns", Choices, select_in_folds, plan)

    def score(fold: int) -> FoldFit:
        return steps.run(f"scoring fold {fold + 1}", FoldFit, fit_fold, plan, choices, fold)

    folds = list(steps.map(score, range(len(plan.splits))))
    model = steps.run("fitting the model", Model, fit_final, plan, choices, folds)
    steps.begin("checking and explaining")
    answer = draw_conclusions(plan, choices, folds, model)

    selected = plan.data.X.columns[choices.final.kept]
    is_kept = table.X.columns.isin([*selected, plan.data.target.companion])
    reduced = pd.concat([table.X.loc[:, is_kept], table.y], axis=1)
    reduced_file = "reduced.csv" if reduced.size <= _MOST_CSV_CELLS else "reduced.parquet"
    provenance = provenance_of(
        table, request.source, request.options, request.seed, model.identifier
    )
    return Result(StoredSelection.of(plan, answer, reduced_file, provenance), model, reduced)
