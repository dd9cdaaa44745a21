"""From the fitted folds and model to the answer."""

from functools import partial

from antsift.checks.rescoring import check_tails, run_checks, with_undone_score
from antsift.models.model import Model
from antsift.reports.findings import answer_in_words
from antsift.results.selection import Answer
from antsift.workflows.select.card import describe_card
from antsift.workflows.select.explanation import explain
from antsift.workflows.select.folds import SELECTED, FoldFit, pool, select_and_predict
from antsift.workflows.select.planning import SelectionPlan
from antsift.workflows.select.rates import linear_ratios
from antsift.workflows.select.scoring import build_answer
from antsift.workflows.select.selection import Choices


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
