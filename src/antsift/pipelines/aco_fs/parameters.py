"""The `aco_fs` section of the parameters."""

from typing import Annotated, Literal

from pydantic import Field

from antsift.evaluation.splits import Protocol
from antsift.pipelines.study import Feedback, StudyParameters
from antsift.runtime.parameters import Joined
from antsift.selection.stages import TOLERANCE


class Parameters(StudyParameters):
    """See `conf/base/parameters_aco_fs.yml`."""

    study: bool = False
    strategies: Joined[str] = Field(["cosine", "guided"], min_length=1)
    tuned: bool = False
    feedback: Feedback = "auto"
    tolerance: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] = TOLERANCE
    classifiers: Joined[str] = Field(["knn", "svm"], min_length=1)
    protocols: Joined[Protocol] = Field(["holdout", "10fold"], min_length=1)
    holdouts: int = Field(default=5, ge=1)
    folds: int = Field(default=10, ge=2)
    inner_folds: int = Field(default=5, ge=2)
    grid_points: int = Field(default=60, ge=2)
    random_orders: int = Field(default=3, ge=1)
    positive_class: str | bool | None = None
