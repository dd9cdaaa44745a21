"""The `replication` section of the parameters."""

from typing import Literal

from pydantic import Field

from antsift._utils.parameters import ParameterModel


class Parameters(ParameterModel):
    """See `conf/base/parameters_replication.yml`."""

    seeds: int = Field(default=10, ge=3)
    route: Literal["pheromone", "shortest"] = "pheromone"
