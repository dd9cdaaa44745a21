"""What users can say of a target besides its column."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from antsift._utils.parameters import ParameterModel
from antsift.errors import InputError
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.names import counted

Label = bool | int | float | str


def _listed(value: Any) -> Any:
    """One text may hold several items, between commas or, as `--params` needs, plus signs."""
    items = list(value) if isinstance(value, list | tuple) else [value]
    if len(items) == 1 and isinstance(items[0], str):
        return [part.strip() for part in items[0].split("," if "," in items[0] else "+")]
    return items


class TargetOptions(ParameterModel):
    """`positive` is a class, or the value of the `event` column that marks the event."""

    metric: str | None = None
    positive: Label | None = None
    event: str | None = None
    horizon: Annotated[list[float], BeforeValidator(_listed)] = Field(default_factory=list)
    exposure: str | None = None
    order: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)


def non_negative(column: pd.Series, role: str, meaning: str) -> np.ndarray:
    """Return a column as floats, or refuse one that is not made of numbers from 0 up."""
    if column.count() and (is_categorical(column) or column.dtype.kind == "M"):
        raise InputError(
            f"{role} {column.name!r} holds {str(column.dropna().iloc[0])!r}, but {meaning} is a "
            "number. Name another column."
        )
    values = as_numbers(column)
    if (negative := values < 0).any():
        first = column.index[negative][0]
        where = f", first in data row {first + 1}" if isinstance(first, int | np.integer) else ""
        raise InputError(
            f"{role} {column.name!r} is negative in {counted(negative.sum(), 'row')}{where}, but "
            f"{meaning} is 0 or more. Correct that, or pass --na-values {values[negative][0]:g}."
        )
    return values
