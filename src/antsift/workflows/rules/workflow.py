"""From a table to a list of if-then rules, and its held-out score."""

from typing import Any

from antsift.results.provenance import provenance_of
from antsift.results.rules import RuleScores
from antsift.tables.table import Table
from antsift.workflows.calling import Request, RuleParameters, progress_bar, python_request, running
from antsift.workflows.result import Result
from antsift.workflows.rules.steps import describe_rules, mine_list, plan_rules, score_rules
from antsift.workflows.steps import Steps


def mine_rules(
    table: Any,
    target: str | None = None,
    *,
    seed: int = 0,
    workers: int = -1,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Mine a short list of if-then rules, and score it on held-out rows.

    The result is that of `antsift rules` on the same table. Nothing is written.

    Parameters
    ----------
    table, target, seed, workers, progress
        As for `select`.
    **options
        The command's, with underscores: ``max_conditions=8``, ``metric="log_loss"`` and so on.

    Returns
    -------
    Result
        Its `model.rules` is the `RuleList`.
    """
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
