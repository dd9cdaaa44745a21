"""Parameters that every pipeline shares."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from antsift.parameters import ParameterModel
from antsift.runtime.definitions import Definition

Item = TypeVar("Item")


def _split_on_plus(value: Any) -> Any:
    if isinstance(value, str):
        return value.split("+")
    return value if isinstance(value, list | tuple) else [value]


# `--params` splits on commas, so on the command line a list is written a+b+c.
Joined = Annotated[list[Item], BeforeValidator(_split_on_plus)]


class SharedParameters(ParameterModel):
    """The top-level keys: the tables, the seed, where the work runs, and the user's classes."""

    datasets: Annotated[Joined[str], Field(min_length=1)] | None = None
    table: str | None = None
    target: str | None = None
    encoding: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**31)
    n_jobs: int = -1
    scheduler: str | None = None
    estimators: dict[str, Definition] = Field(default_factory=dict)
    colonies: dict[str, Definition] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.datasets and self.table:
            raise ValueError("give either `datasets` or `table`, not both")
        if self.n_jobs == 0:
            raise ValueError("`n_jobs` must be a number of workers, or -1 for one on each core")
        return self
