"""The `active_learning` section of the parameters."""

from typing import Literal

from pydantic import Field

from antsift._utils.parameters import ParameterModel
from antsift.runtime.parameters import Joined

Splitter = Literal["information_gain", "chi_square", "anova", "relieff"]
Learner = Literal["naive_bayes", "neighbours", "tree", "forest", "perceptron"]


class Parameters(ParameterModel):
    """The protocol of the study. The first splitter and learner are held while the other varies."""

    splitters: Joined[Splitter] = Field(
        default=["information_gain", "chi_square", "anova", "relieff"], min_length=1
    )
    learners: Joined[Learner] = Field(
        default=["naive_bayes", "neighbours", "tree", "forest", "perceptron"], min_length=1
    )
    contributions: Joined[Literal["entropy", "margin"]] = Field(
        default=["entropy", "margin"], min_length=1
    )
    first_labels: int = Field(default=2, ge=1)
    dealing: Literal["once", "every_round"] = "once"
    splits: int = Field(default=2, ge=1, le=100)
    queries: int = Field(default=100, ge=1)
    batch_size: int = Field(default=1, ge=1)
    max_rows: int = Field(default=1000, ge=20)
