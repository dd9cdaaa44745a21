"""What the user asks of a table, and the same once the table has settled what was left open."""

from typing import Literal

from pydantic import Field, NonNegativeFloat

from antsift.checks.roles import Label
from antsift.evaluation.metrics import METRICS, Metric
from antsift.parameters import ParameterModel
from antsift.tables.target import Task

ModelName = Literal["auto", "neighbours", "svm", "linear", "forest", "boosting"]
Kernel = Literal["rbf", "linear", "poly", "sigmoid"]


class SelectOptions(ParameterModel):
    """The options of `antsift select`; docs/own-table.md explains each."""

    ignore: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)
    max_features: int | None = Field(default=None, ge=1)
    tolerance: float | None = Field(default=None, ge=0, lt=1)
    costs: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    model: ModelName = "auto"
    kernel: Kernel | None = None
    metric: str | None = None
    positive: Label | None = None
    task: Literal["auto", "classification", "regression"] = "auto"
    strategy: Literal["guided", "cosine"] = "guided"
    folds: int = Field(default=5, ge=2, le=20)
    max_rows: int | None = Field(default=None, ge=100)


class Question(SelectOptions):
    """Options whose names are the table's own, and whose defaults are filled in.

    Attributes
    ----------
    metric_named : bool
        Whether the user chose the metric. If not, columns are chosen by a proper loss.
    classes : list
        The target's values; models see their positions here. Empty for regression.
    """

    task: Task
    metric: str
    metric_named: bool = False
    classes: list[Label]
    seed: int

    @property
    def measure(self) -> Metric:
        """The metric itself."""
        return METRICS[self.metric]

    @property
    def positive_code(self) -> int | None:
        """The positive class's position in `classes`."""
        return None if self.positive is None else self.classes.index(self.positive)
