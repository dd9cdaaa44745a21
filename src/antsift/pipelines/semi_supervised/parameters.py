"""The `semi_supervised` section of the parameters."""

from typing import Annotated, Literal

from pydantic import Field

from antsift._utils.parameters import ParameterModel
from antsift.runtime.parameters import Joined


class Parameters(ParameterModel):
    """The protocol of the self-training study."""

    trees: Joined[Literal["unpruned", "pruned"]] = Field(
        default=["unpruned", "pruned"], min_length=1
    )
    shares: Joined[Annotated[float, Field(gt=0, lt=0.9)]] = Field(
        default=[0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5], min_length=1
    )
    labelling: Literal["majority", "last"] = "majority"
    repeats: int = Field(default=5, ge=1, le=100)
    stratify: bool = False
