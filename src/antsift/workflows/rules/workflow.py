"""From a table to a list of if-then rules, and its held-out score."""

from typing import Any

from antsift.results.provenance import provenance_of
from antsift.results.rules import RuleScores
from antsift.tables.table import Table
from antsift.targets import Label
from antsift.workflows.calling import (
    Columns,
    Request,
    RuleParameters,
    options_among,
    progress_bar,
    python_request,
    running,
)
from antsift.workflows.result import Result
from antsift.workflows.rules.steps import describe_rules, mine_list, plan_rules, score_rules
from antsift.workflows.steps import Steps


def mine_rules(
    table: Any,
    target: str | None = None,
    *,
    max_conditions: int | None = None,
    metric: str | None = None,
    positive: Label | None = None,
    strategy: str = "covering",
    min_gain: float | None = None,
    as_classes: bool = False,
    ignore: Columns = None,
    keep: Columns = None,
    group: str | None = None,
    time: str | None = None,
    independent_rows: bool = False,
    weight: str | None = None,
    folds: int = 5,
    encoding: str | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    na_values: Any = None,
    keep_na: bool = False,
    decimal: str | None = None,
    date_order: str | None = None,
    keep_case: bool = False,
    header: bool = True,
    no_header: bool = False,
    header_row: int | None = None,
    category: Columns = None,
    number: Columns = None,
    text: Columns = None,
    transpose: bool = False,
    seed: int = 0,
    workers: int = -1,
    progress: bool = True,
) -> Result:
    """Mine a short list of if-then rules, and score it on held-out rows.

    The result is that of `antsift rules` on the same table. Nothing is written.

    Parameters
    ----------
    table, target
        As for `select`.
    max_conditions : int, optional
        The most conditions in the list; by default 20 for risk segments.
    metric : str, optional
        "accuracy", the default, or "balanced_accuracy". "log_loss", "brier" and
        "average_precision" mine risk segments: rules with calibrated probabilities.
    positive : class, optional
        The class to rank rows by; by default the one that means yes, or else the rarer.
    strategy : {"covering", "published"}, default="covering"
    min_gain : float, optional
        The share of the baseline's loss that each condition must remove; 0.0005 by default.
    as_classes : bool, default=False
        Take a target of many numbers as classes.
    ignore, keep, group, time, independent_rows, weight, folds
        As for `select`.
    encoding, sheet, sep, na_values, keep_na, decimal, date_order, keep_case
        How to read the table, as for `select`.
    header, no_header, header_row, category, number, text, transpose
        Its layout and its columns' kinds, as for `select`.
    seed, workers, progress
        As for `select`.

    Returns
    -------
    Result
        Its `model.rules` is the `RuleList`.
    """
    options = options_among(locals())
    with running(seed, workers), progress_bar(progress) as show:
        request = python_request(table, target, RuleParameters, options, seed)
        return run_rules(request.read_table(), request, Steps(show))


def run_rules(table: Table, request: Request[RuleParameters], steps: Steps) -> Result:
    """Run the steps of `rules`, for Python, the command and the pipeline alike."""
    options = request.options
    plan = plan_rules(table, options, request.seed)
    steps.expect(3)
    mined = steps.run("mining", dict[str, Any], mine_list, plan, options)
    heldout = steps.run("scoring", RuleScores, score_rules, plan, mined, options)
    steps.begin("checking")
    stored = describe_rules(plan, mined, heldout, options)
    provenance = provenance_of(
        table, request.source, options, request.seed, stored.model.identifier
    )
    return Result(stored.model_copy(update={"provenance": provenance}))
