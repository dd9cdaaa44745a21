"""The `mepar` section of the parameters."""

from pydantic import Field

from antsift._utils.parameters import ParameterModel
from antsift.rules.settings import CoveringSettings, PublishedSettings, Strategy
from antsift.runtime.parameters import Joined


class Parameters(ParameterModel):
    """The protocol, and the settings of each strategy."""

    strategies: Joined[Strategy] = Field(default=["published", "covering"], min_length=1)
    folds: int = Field(default=10, ge=2, le=20)
    max_conditions: int | None = Field(default=None, ge=1)
    tree_leaves: int = Field(default=8, ge=2)
    published: PublishedSettings = PublishedSettings()
    covering: CoveringSettings = CoveringSettings()
