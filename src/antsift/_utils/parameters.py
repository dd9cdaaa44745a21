"""Groups of settings that are checked when they are made."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from antsift.errors import InputError, suggest

Model = TypeVar("Model", bound=BaseModel)
Item = TypeVar("Item")


def _split_on_plus(value: Any) -> Any:
    if isinstance(value, str):
        return value.split("+")
    return value if isinstance(value, list | tuple) else [value]


# `--params` splits on commas, so on the command line a list is written a+b+c.
Joined = Annotated[list[Item], BeforeValidator(_split_on_plus)]


class ParameterModel(BaseModel):
    """Base of every group of parameters: unknown keys are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"there is no parameter {key!r}. {suggest(key, cls.model_fields)}")
        return values


def validate(model: type[Model], values: Any, section: str = "") -> Model:
    """Return `values` as `model`, or raise one line about the first thing wrong."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        path = ".".join(part for part in (section, *problem["loc"]) if isinstance(part, str))
        if problem["type"] == "value_error":
            reason = str(problem["ctx"]["error"])
        elif problem["type"] == "string_type" and isinstance(problem["input"], bool):
            reason = "it was read as true or false. Put it in quotes, as in \"'yes'\""
        elif problem["type"] == "model_type":
            reason = f"it is a group of parameters. Set one of them, as in {path}.NAME=VALUE"
        else:
            reason = f"{problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r}"
        where = f"parameter {path.strip('.')}" if path else "parameters"
        end = "" if reason.endswith((".", "?", "…")) else "."
        raise InputError(f"Bad {where}: {reason}{end}") from error
