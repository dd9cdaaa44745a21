"""What `result.json` holds. docs/stored-formats.md describes it."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from pydantic import BaseModel

from antsift.checks.plan import Plan
from antsift.findings import Finding
from antsift.learning.inputs import Inputs
from antsift.models.promise import Promise
from antsift.results.findings import Findings
from antsift.results.options import Settings
from antsift.results.provenance import Provenance
from antsift.results.scores import Score
from antsift.results.selection import Answer
from antsift.tables.forms import StoredColumn
from antsift.tables.screening import identifier_columns
from antsift.targets import Label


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
    positive: Label | None
    columns: list[dict[str, Any]]
    conventions: dict[str, Any]
    target_form: dict[str, Any] | None
    identifiers: list[str]
    findings: Findings
    #: None if it was not recorded. A selection then has no model file either.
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
        return self.promise.target_column(self.target)

    @property
    def promise(self) -> Promise:
        """What the model takes along of this result."""
        expected = self.expectation
        warnings = [warning for warning in self.findings.warnings if warning.headline]
        if (verdict := expected.verdict) != "predicts":
            warnings.append(Finding.of("weak_result" if verdict == "weak" else "chance_result"))
        return Promise(
            metric=expected.metric,
            score=asdict(expected.score) if expected.score else None,
            classes=expected.classes,
            metric_class=expected.metric_class,
            positive=self.positive,
            weight=expected.weight,
            target_form=self.target_form,
            warnings=warnings,
            importance={},
        )


class StoredSelection(Stored):
    """`reduced` names the file of the reduced table.

    If the training rows lie beside it, `reserve` describes the next columns of the ranking, and
    `unit_column` names the column that groups those rows.
    """

    kind: Literal["selection"] = "selection"
    reserve: list[dict[str, Any]] | None = None
    unit_column: str | None = None
    reduced: str
    answer: Answer

    @classmethod
    def of(cls, plan: Plan, answer: Answer, reduced: str, provenance: Provenance) -> Self:
        """Return what is stored of an answer."""
        return cls(
            **cls.inputs_of(plan, answer.selection.selected),
            positive=answer.scores.positive_class,
            findings=answer.findings,
            provenance=provenance,
            reduced=reduced,
            answer=answer,
        )

    @property
    def question(self) -> Settings:
        return self.answer.question

    @property
    def expectation(self) -> Expectation:
        return Expectation(
            classes=self.question.classes,
            metric=self.answer.scores.metric,
            metric_class=self.question.positive,
            score=self._score(),
            verdict=self.answer.scores.verdict,
            group=self.question.group,
            time=self.question.time,
            weight=self.question.weight,
        )

    @property
    def promise(self) -> Promise:
        is_resized = len(self.columns) != len(self.answer.selection.selected)
        explained = [] if is_resized else self.answer.explanation.columns
        shares = {each.name: each.shapley.fraction for each in explained if each.shapley}
        return replace(super().promise, importance=shares, threshold=self.question.threshold)

    def _score(self) -> Score | None:
        scores = self.answer.scores
        if len(self.columns) == len(self.answer.selection.selected):
            interval = scores.intervals["selected"] if self.findings.has_interval else []
            return Score(scores.heldout["selected"], *interval)
        points = (point for point in scores.curve if point.size == len(self.columns))
        return next((Score(point.score, point.low, point.high) for point in points), None)
