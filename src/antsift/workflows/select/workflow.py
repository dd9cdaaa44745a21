"""From a table to the columns that matter, and the score to expect."""

from functools import partial
from typing import Any

from antsift.checks.rescoring import check_tails, run_checks, with_undone_score
from antsift.models.model import Model
from antsift.reports.findings import answer_in_words
from antsift.results.provenance import provenance_of
from antsift.results.selection import Answer
from antsift.workflows.calling import SelectParameters, Steps, read_with_options, running
from antsift.workflows.result import Result
from antsift.workflows.select.card import describe_card
from antsift.workflows.select.explanation import explain
from antsift.workflows.select.final import fit_final
from antsift.workflows.select.folds import SELECTED, FoldFit, fit_fold, pool, select_and_predict
from antsift.workflows.select.packing import pack_selection
from antsift.workflows.select.planning import SelectionPlan, plan_selection
from antsift.workflows.select.rates import linear_ratios
from antsift.workflows.select.scoring import build_answer
from antsift.workflows.select.selection import Choices, select_in_folds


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
    with running(seed, workers):
        loaded, asked = read_with_options(table, target, SelectParameters, options)
        plan = plan_selection(loaded, asked, seed)
        with Steps(len(plan.splits) + 3, progress) as steps:
            steps.begin("choosing columns")
            choices, folds = select_in_folds(plan), []
            for fold in range(len(plan.splits)):
                steps.begin(f"scoring fold {fold + 1}")
                folds.append(fit_fold(plan, choices, fold))
            steps.begin("fitting the model")
            model = fit_final(plan, choices, folds)
            steps.begin("checking and explaining")
            answer = draw_conclusions(plan, choices, folds, model)
        provenance = provenance_of(loaded, table, asked, seed, model.identifier)
        packed = pack_selection(loaded, plan, answer, model, provenance)
        return Result(packed.stored, packed)


def draw_conclusions(
    plan: SelectionPlan, choices: Choices, folds: list[FoldFit], model: Model
) -> Answer:
    """Score the held-out predictions, check the data, and explain the columns."""
    answer = build_answer(plan, choices, folds)
    procedure = partial(select_and_predict, plan)
    score, predicted = answer.heldout[SELECTED], pool(folds)[SELECTED]
    assumed = plan.assumed
    if other := plan.independent_selection:
        assumed = with_undone_score(assumed, partial(select_and_predict, other), other.heldout)
    found = [*assumed, *run_checks(plan, procedure, plan.heldout, score)]
    found = check_tails(found, plan, plan.heldout, predicted, model.predict_typed)
    if plan.settings.model == "points":
        answer = answer.model_copy(update=describe_card(model, plan.data))
    elif plan.data.target.ratio:
        answer.ratios = linear_ratios(
            choices.final.treatment(plan.data), plan.settings.learner(), model
        )
    return explain(plan, answer_in_words(plan, answer, found), choices.final, folds, model)
