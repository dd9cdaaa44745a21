"""What the user asks of a table, and the same once the table has settled what was left open."""

from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat

from antsift.checks.roles import PlanOptions, RoleOptions
from antsift.errors import InputError
from antsift.evaluation.metrics import METRICS, Metric
from antsift.models.effort import FINAL, Effort
from antsift.models.instances import KernelName
from antsift.models.learner import Learner, ModelName
from antsift.models.points import MOST_CONDITIONS
from antsift.tables.names import match_name
from antsift.tables.target import Task
from antsift.targets import Label
from antsift.targets.threshold import Threshold


class SelectOptions(RoleOptions):
    """The options of `antsift select`."""

    max_features: int | None = Field(default=None, ge=1)
    tolerance: float | None = Field(default=None, ge=0, lt=1)
    costs: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    model: ModelName = "auto"
    kernel: KernelName | None = None
    max_conditions: int | None = Field(default=None, ge=1, le=MOST_CONDITIONS)
    task: Literal["auto", Task] = "auto"
    strategy: Literal["guided", "cosine"] = "guided"
    no_construct: bool = False
    miss_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    folds: int = Field(default=5, ge=2, le=20)

    time_is_candidate: ClassVar[bool] = True


class Settings(SelectOptions, PlanOptions):
    """Options whose names are the table's own, and whose defaults are filled in.

    Unless the user named the metric, columns are chosen by a proper loss.
    """

    task: Task
    task_inferred: bool = False
    metric: str
    metric_named: bool = False
    classes: list[Label]

    @property
    def measure(self) -> Metric:
        return METRICS[self.metric]

    @property
    def positive_code(self) -> int | None:
        return None if self.positive is None else self.classes.index(self.positive)

    @property
    def threshold(self) -> Threshold | None:
        """The probability from which a miss is expected to cost more than a false alarm."""
        if self.miss_cost is None:
            return None
        return Threshold.of(1 / (1 + self.miss_cost), self.positive, self.classes)

    def learner(self, effort: Effort = FINAL, name: Any = None) -> Learner:
        """Return the learner that was asked for, or the one called `name`."""
        about = (self.metric, self.positive_code, self.kernel, self.seed, effort)
        conditions = self.max_conditions or MOST_CONDITIONS
        return Learner(name or self.model, *about, conditions, self.threshold)


def find_class(named: Label | None, classes: list[Label]) -> Label | None:
    """Return the class that the option `positive` names, if it was given."""
    if named is None:
        return None
    if not classes:
        raise InputError.of("positive_without_classes")
    by_name = {str(label): label for label in classes}
    found = match_name(named, by_name) or match_name(str(named).removesuffix(".0"), by_name)
    if found is None:
        raise InputError.of("no_such_class", label=str(named), classes=list(by_name))
    return by_name[found]
