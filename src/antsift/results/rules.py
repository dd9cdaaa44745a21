"""A rule list and its held-out scores, as `antsift rules` stores them."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from antsift.models.rule_model import RuleModel
from antsift.results.scores import Score
from antsift.results.stored import Expectation, Stored
from antsift.rules import RuleList
from antsift.rules.stored import stored_sql, threshold_table
from antsift.targets import Label


class ClassScore(BaseModel):
    """How one class fared. `precision` is None if it was never predicted."""

    model_config = ConfigDict(serialize_by_alias=True)

    label: Label = Field(alias="class")
    rows: int
    recall: float
    precision: float | None


class MetricScore(BaseModel):
    """One metric on the held-out rows, with its 95% interval and the baseline's score."""

    value: float
    low: float
    high: float
    baseline: float


class RuleTest(BaseModel):
    """How many `folds` found a rule again, and the `share` of a class in their test rows there.

    `overall` is that class's share of all test rows.
    """

    label: Label
    folds: int
    share: Score | None
    overall: float


class RuleScores(BaseModel):
    """The held-out scores of a rule learner.

    `trivial` is the baseline's score, and `skewed` tells whether it is usually right. `decides`
    tells whether the rules clearly beat it in the metric that they were mined for. `decisions` are
    the `DecisionCurves` of the positive class, or else of the rarest.
    """

    score: float
    interval: tuple[float, float]
    trivial: float
    beats_trivial: bool
    decides: bool
    folds: int
    fold_conditions: list[int]
    classes: list[ClassScore]
    verdict: Literal["predicts", "weak", "nothing"]
    skewed: bool
    scores: dict[str, MetricScore]
    decisions: dict[str, Any] | None
    decisions_class: Label | None
    #: For each rule, and last the default.
    rule_tests: list[RuleTest] = []

    def for_list(self, rules: RuleList) -> "RuleScores":
        """Put the delivered list's thresholds in place of those of the folds' other lists."""
        if not self.decisions:
            return self
        lift = [
            {k: v for k, v in row.items() if k != "threshold"} for row in self.decisions["lift"]
        ]
        own = {"lift": lift, "thresholds": threshold_table(rules, self.decisions_class)}
        return self.model_copy(update={"decisions": self.decisions | own})


class StoredRules(Stored):
    kind: Literal["rules"] = "rules"
    source: str
    rows: int
    #: The metric of the headline and of `heldout`, and the one that the list was mined for.
    metric: str
    mined_for: str
    group: str | None
    time: str | None
    weight: str | None
    heldout: RuleScores
    rule_list: dict[str, Any]

    @property
    def rules(self) -> RuleList:
        return RuleList.from_dict(self.rule_list)

    @property
    def expectation(self) -> Expectation:
        return Expectation(
            classes=self.rule_list["classes"],
            metric=self.metric,
            metric_class=self.positive,
            score=Score(self.heldout.score, *self.heldout.interval),
            verdict=self.heldout.verdict,
            group=self.group,
            time=self.time,
            weight=self.weight,
        )

    @property
    def model(self) -> RuleModel:
        model = RuleModel(
            rule_list=self.rule_list,
            inputs=self.inputs,
            target_name=self.target,
            time_column=self.time,
        )
        return (
            replace(model, identifier=self.provenance.model)
            if self.provenance
            else model.identified()
        )

    def sql_files(self) -> dict[str, str]:
        """Return SQL for each row's class, and for the probability of the class ranked by."""
        content, ranked_by = self.model_dump(), self.heldout.decisions_class
        return {"rules.sql": stored_sql(content), "probability.sql": stored_sql(content, ranked_by)}
