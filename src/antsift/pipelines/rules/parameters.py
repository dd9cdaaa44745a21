"""The `rules` section of the parameters."""

from pydantic import Field

from antsift.checks.roles import Label
from antsift.pipelines.loading import LoadingParameters
from antsift.rules.settings import MIN_GAIN, ListSettings

PLAN_FIELDS = ("folds", "group", "time", "weight", "ignore", "keep")
LEARNER_FIELDS = ("strategy", "max_conditions", "metric", "min_gain")


class Parameters(ListSettings, LoadingParameters):
    """What list to mine, how to score it, and how to read the table."""

    min_gain: float = Field(default=MIN_GAIN, ge=0, le=1)
    folds: int = Field(default=5, ge=2, le=20)
    as_classes: bool = False
    positive: Label | None = None
