"""The evaluation plan of `antsift select`, with the question that it is to answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from antsift.assessment.models import row_budget
from antsift.assessment.options import resolve_options
from antsift.assessment.question import Question, SelectOptions
from antsift.checks.plan import EvaluationPlan, PlanOptions, Sample, plan_evaluation
from antsift.checks.roles import resolve_roles, unused_columns, without_zero_weights
from antsift.errors import InputError
from antsift.evaluation.heldout import HeldOut
from antsift.tables.table import Table

_MOST_CELLS = 20_000_000


@dataclass(frozen=True, kw_only=True)
class SelectionSample(Sample):
    """A sample with what is asked of it, and whether the task was inferred."""

    question: Question
    task_inferred: bool


@dataclass(frozen=True)
class SelectionPlan(EvaluationPlan):
    """An `EvaluationPlan` that knows its question."""

    sample: SelectionSample

    @property
    def question(self) -> Question:
        """What is asked."""
        return self.sample.question

    @property
    def task_inferred(self) -> bool:
        """Whether the task was read from the target."""
        return self.sample.task_inferred

    @cached_property
    def heldout(self) -> HeldOut:
        """What scores the folds' predictions in the question's metric."""
        return self.held_out(self.question.metric, self.question.positive_code)


def plan_selection(table: Table, options: SelectOptions, seed: int) -> SelectionPlan:
    """Resolve the options against the table, and plan its evaluation.

    Parameters
    ----------
    table : Table
    options : SelectOptions
    seed : int

    Returns
    -------
    SelectionPlan
    """
    roles: dict[str, Any] = options.model_dump(
        include={"group", "time", "weight", "ignore", "keep"}
    )
    # The task is not known yet: rows of weight 0 must have no say in it.
    asked = resolve_roles(table, PlanOptions(task="regression", calendar=True, seed=seed, **roles))
    table = without_zero_weights(table, asked)
    question = resolve_options(table, options.model_copy(update={"weight": asked.weight}), seed)
    width = max(1, (~table.X.columns.isin(unused_columns(table, asked))).sum())
    budget = question.max_rows or min(row_budget(question), max(1_000, _MOST_CELLS // int(width)))
    settled = {"task": question.task, "folds": question.folds, "max_rows": budget}
    sample, layout = plan_evaluation(table, asked.model_copy(update=settled)).to_entries()
    plan = SelectionPlan(
        sample.extended(SelectionSample, question=question, task_inferred=options.task == "auto"),
        layout,
    )
    if question.positive is not None and question.positive_code not in plan.heldout.truth:
        raise InputError(
            f"Too few rows of class {str(question.positive)!r} come later in {question.time!r} to "
            "test on. Name a column with more different times, or drop an option."
        )
    return plan
