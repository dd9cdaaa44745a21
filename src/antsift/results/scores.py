"""How well a selection predicts rows that it did not learn from, and where it errs."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from antsift.evaluation.intervals import Estimate
from antsift.evaluation.metrics import METRICS
from antsift.models.ranges import RangeRule
from antsift.targets import Label

Verdict = Literal["predicts", "weak", "needs_more_columns", "nothing"]


@dataclass(frozen=True)
class Score:
    """A metric's value, with its 95% interval if there is one."""

    value: float
    low: float | None = None
    high: float | None = None


class SizeScore(BaseModel):
    """The held-out score with so many columns."""

    size: int
    score: float
    low: float
    high: float


class MenuEntry(SizeScore):
    recommended: bool


class CurvePoint(SizeScore):
    """`added` has the first few columns that this size adds."""

    added: list[str]
    fold_scores: list[float]
    range: RangeRule | None


class NaiveScore(BaseModel):
    """The score of a forecast that needs no model, and the selection's lead over it."""

    score: float
    difference: Estimate


class BetterModel(BaseModel):
    """A model that beats the named one by more than noise, on "selected" or "all_features"."""

    model: str
    columns: str
    score: float
    difference: Estimate


class RangeSummary(BaseModel):
    """`coverage` is what the ranges from each half of the held-out rows cover of the other."""

    level: float
    median_width: float
    coverage: float


class ClassErrors(BaseModel):
    """`classes` has each class's row of `class_metrics`, and `roc` the positive one's curve."""

    classes: list[dict[str, Any]]
    confusion: list[list[int]]
    accuracy: float
    majority_accuracy: float
    roc: dict[str, Any] | None


class DecisionCost(BaseModel):
    """What calls cost a held-out row, in false alarms: the model's, and calling all or none.

    `flagged` is the share of rows that the model called.
    """

    miss_cost: float
    threshold: float
    flagged: float
    model: float
    everyone: float
    no_one: float


class Residuals(BaseModel):
    """A quantity's errors. `points` has the "actual" and "predicted" values of some rows."""

    r2: float
    mae: float
    mse: float
    rmse: float
    bias: float
    within_90: float
    points: dict[str, list[float]]


class Rate(BaseModel):
    """The mean rate in a `share` of the exposure."""

    share: float
    predicted: float
    observed: float


class Lift(BaseModel):
    """A count's rates, over all rows and in tenths by rising prediction."""

    overall: Rate
    lift: list[Rate]


class Risk(BaseModel):
    """The risk of the event in some rows. `low` and `high` bound the observed one."""

    rows: int
    predicted: float
    observed: float
    low: float | None = None
    high: float | None = None


class Horizon(BaseModel):
    """The risks of the event by one time, to which `followed` rows were observed."""

    horizon: float
    brier: float
    baseline_brier: float
    predicted: float
    observed: float
    followed: int
    calibration: list[Risk]


class RiskGroup(BaseModel):
    """`risks` has the observed risk by each horizon, if the group was followed that long."""

    rows: int
    events: int
    risks: list[float | None]
    intervals: list[Score | None] = []
    #: The least predicted risk by the first horizon.
    cut_off: float | None = None


class RiskGroups(BaseModel):
    """`points` has each group's Kaplan–Meier curve.

    At its "times", the share "event_free" lies from "low" to "high". At the round "ticks", so many
    rows are "at_risk".
    """

    events: int
    horizons: list[Horizon]
    risk_groups: list[RiskGroup]
    points: list[dict[str, list[float]]]
    calibration_slope: Score | None = None


Errors = ClassErrors | Residuals | Lift | RiskGroups


class Scores(BaseModel):
    """Held-out figures. They are in `metric`, unless they are listed by metric."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    metric: str
    verdict: Verdict
    #: The class that thresholds and lift are about.
    positive_class: Label | None
    #: What the baseline predicts.
    trivial_answer: Label

    #: For "selected", "all_features" and the baseline, "trivial".
    heldout: dict[str, float]
    intervals: dict[str, list[float]]
    #: The selection's score less each of the other two.
    differences: dict[str, Estimate]
    naive: dict[str, NaiveScore]

    curve: list[CurvePoint]
    menu: list[MenuEntry]

    #: By metric: the selection's score, its interval, and the score of all columns.
    by_metric: dict[str, float] = Field(alias="scores")
    score_intervals: dict[str, list[float]]
    all_scores: dict[str, float]

    #: On the selection: the score of each candidate model, of "auto" and of a named model.
    models: dict[str, float]
    beaten_by: BetterModel | None

    errors: Errors
    range: RangeSummary | None
    decision_cost: DecisionCost | None = None

    @property
    def is_useful(self) -> bool:
        """Whether the kept columns did better than chance."""
        return self.verdict in ("predicts", "weak")

    @property
    def scores_probabilities(self) -> bool:
        """Whether the metric is of probabilities or ranks, rather than of predicted values."""
        return METRICS[self.metric].needs != "values"
