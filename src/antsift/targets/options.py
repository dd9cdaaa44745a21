"""What users can say of a target besides its column."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from antsift._utils.parameters import ParameterModel
from antsift.errors import InputError
from antsift.tables.encoding import as_numbers, is_categorical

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


def non_negative(column: pd.Series, role: Literal["count", "time", "exposure"]) -> np.ndarray:
    """Return a column as floats, or refuse one that is not made of numbers from 0 up."""
    name = str(column.name)
    if column.count() and (is_categorical(column) or column.dtype.kind == "M"):
        example = str(column.dropna().iloc[0])
        raise InputError.of("amount_not_numbers", name, role=role, example=example)
    values = as_numbers(column)
    if (negative := values < 0).any():
        first = column.index[negative][0]
        raise InputError.of(
            "amount_negative",
            name,
            role=role,
            rows=int(negative.sum()),
            first_row=int(first) + 1 if isinstance(first, int | np.integer) else None,
            value=float(values[negative][0]),
        )
    return values
