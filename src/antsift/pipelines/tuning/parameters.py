"""The `tuning` section of the parameters."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field

from antsift.errors import InputError
from antsift.pipelines.study import Feedback, StudyParameters
from antsift.runtime.parameters import Joined
from antsift.selection import Strategy
from antsift.studies.tuning.factorial import THESIS_LEVELS, Response, with_levels

# These shape the graph of `aco_fs` or its early nodes, so it could not take them over.
_NEVER_FACTORS = ("runs", "scale", "count")


class Parameters(StudyParameters):
    """See `conf/base/parameters_tuning.yml`."""

    strategy: str = "cosine"
    factors: dict[str, Joined[Any] | None] = Field({**THESIS_LEVELS})
    replicates: int = Field(default=2, ge=1)
    response: Response = "heldout"
    feedback: Feedback = "neighbours"
    classifier: str = "knn"
    iteration_levels: Joined[int] | None = Field([10, 100, 1000])


@dataclass(frozen=True)
class Factorial:
    """A checked experiment on a colony: the levels `varied`, and the factors `held` at one."""

    colony: Strategy
    varied: dict[str, list[Any]]
    held: dict[str, Any]


def factorial_design(colony: Strategy, factors: dict[str, list[Any] | None]) -> Factorial:
    """Return the experiment on `factors`. The default ones lapse for a colony that lacks them."""
    levels = {
        name: _checked(colony, name, given)
        for name, given in factors.items()
        if given and (hasattr(colony, name) or given != THESIS_LEVELS.get(name))
    }
    held = {name: each[0] for name, each in levels.items() if len(each) == 1}
    if len(held) == len(levels):
        raise InputError("Give a factor two levels or more, as in tuning.factors.rho=0.1+0.9.")
    varied = {name: each for name, each in levels.items() if name not in held}
    return Factorial(with_levels(colony, held), varied, held)


def iterations_design(design: Factorial, counts: list[int]) -> Factorial:
    """Return the experiment that varies the iterations of a design's colony, and nothing else."""
    levels = _checked(design.colony, "iterations", counts)
    if len(levels) == 1:
        raise InputError("Give tuning.iteration_levels two counts or more, or null.")
    return Factorial(design.colony, {"iterations": levels}, {})


def _checked(colony: Strategy, name: str, levels: list[Any]) -> list[Any]:
    if name in _NEVER_FACTORS:
        raise InputError(f"{name!r} cannot be a factor. Set it among the colony's parameters.")
    try:
        return sorted({getattr(with_levels(colony, {name: level}), name) for level in levels})
    except InputError as error:
        raise InputError(f"Mend the levels of the factor {name!r}. {error}") from error
