"""What `result.json` holds. docs/stored-formats.md describes it."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import BaseModel

from antsift.checks.findings import DataChecks
from antsift.checks.plan import Plan
from antsift.learning.inputs import Inputs
from antsift.results.options import Settings
from antsift.results.provenance import Provenance
from antsift.results.selection import Answer
from antsift.tables.forms import ColumnForm, StoredColumn
from antsift.tables.screening import identifier_columns
from antsift.targets import Label


@dataclass(frozen=True)
class Score:
    """A metric's value, with its 95% interval if there is one."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Expectation:
    """What a result says of new rows. `score` is None if it was not measured."""

    classes: list[Label]
    metric: str
    metric_class: Label | None
    score: Score | None
    verdict: str
    group: str | None
    time: str | None
    weight: str | None


class Stored(BaseModel):
    """What a selection and a rule list share. `positive` is the class that a threshold is for."""

    kind: str
    target: str
    positive: Label | None = None
    columns: list[dict[str, Any]]
    conventions: dict[str, Any] = {}
    target_form: dict[str, Any] | None = None
    identifiers: list[str] = []
    checks: DataChecks = DataChecks()
    #: Formats 1 and 2 have none, and for a selection no fitted model either.
    provenance: Provenance | None = None

    @staticmethod
    def inputs_of(plan: Plan, names: Iterable[str]) -> dict[str, Any]:
        """Return the fields by which new rows are read as the plan's table was."""
        return vars(Inputs.of(plan.data, names)) | {
            "target": plan.data.target.name,
            "target_form": plan.data.schema.form(plan.data.target.name).stored(),
            "identifiers": identifier_columns(plan.origin.ignored),
        }

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.columns, self.conventions)

    @property
    @abstractmethod
    def expectation(self) -> Expectation: ...

    @property
    def target_column(self) -> StoredColumn:
        classes = list(map(str, self.expectation.classes))
        form = None if self.target_form is None else ColumnForm(**self.target_form)
        kind: Any = "text" if classes else "number"
        return StoredColumn(name=self.target, kind=kind, categories=classes, form=form)


class StoredSelection(Stored):
    """Only formats 2 and 3 have a `reserve`, which describes the next columns of the ranking."""

    kind: Literal["selection"] = "selection"
    reserve: list[dict[str, Any]] | None = None
    unit_column: str | None = None
    question: Settings
    reduced: str
    answer: Answer

    @classmethod
    def of(cls, plan: Plan, answer: Answer, reduced: str, provenance: Provenance) -> Self:
        """Return what is stored of an answer. `reduced` names the file of the reduced table."""
        return cls(
            **cls.inputs_of(plan, answer.selected),
            positive=answer.positive_class,
            question=plan.settings,  # type: ignore[attr-defined]
            reduced=reduced,
            checks=answer.checks,
            answer=answer,
            provenance=provenance,
        )

    @property
    def expectation(self) -> Expectation:
        asked, answer = self.question, self.answer
        return Expectation(
            classes=asked.classes,
            metric=answer.metric,
            metric_class=asked.positive,
            score=self._score(),
            verdict=answer.verdict,
            group=asked.group,
            time=asked.time,
            weight=asked.weight,
        )

    def _score(self) -> Score | None:
        answer = self.answer
        if len(self.columns) == len(answer.selected):
            interval = answer.intervals["selected"] if answer.checks.has_interval else []
            return Score(answer.heldout["selected"], *interval)
        points = (point for point in answer.curve if point.size == len(self.columns))
        return next((Score(point.score, point.low, point.high) for point in points), None)
