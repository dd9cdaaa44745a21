"""How a file wrote its values, so that new rows and SQL can be read in the same way."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

# What pandas 3 calls "str". In pandas 2 that name turns a missing value into the word "nan".
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
# A value that fewer rows have may point to a person, so it is neither quoted nor remembered.
FEWEST_ROWS_NAMED = 5
DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]
Declared = Literal["category", "number", "text"]


class _Record(BaseModel):
    def stored(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Conventions(_Record):
    """What holds for a whole table, as it showed or the user named it."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    na_values: list[str] = Field(default_factory=list)
    header: bool = True
    header_row: int | None = None
    transpose: bool = False
    encoding: str | None = None  # None for Unicode, which any file shows for itself
    declared: dict[str, Declared] = Field(default_factory=dict)  # by --category, --number, --text


class ColumnForm(_Record):
    """How one column was written."""

    header: str | None = None  # the header cell's exact text, if it is not the column's name
    declared: Declared | None = None  # what the user called it; "text" is free text
    stored_as: Literal["text", "typed"] = "text"
    spellings: dict[str, str] = Field(default_factory=dict)  # cells that differ from their label
    missing: list[str] = Field(default_factory=list)  # the cells that counted as missing
    unit: str | None = None  # such as "kg", "%" or "$"; "hours" for clock times
    scale: float = 1.0  # what its numbers were multiplied by: 100 for a workbook's percentages
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    date_digits: str | None = None  # how whole numbers spell its dates, such as "YYYYMMDD"
    plain: bool = True  # bare numbers or ISO dates, which any program reads
    examples: list[str] = Field(default_factory=list)  # if not plain, its shapes: $0,000.00
    order: list[str] = Field(default_factory=list)  # labels from the lowest, if stored as ordered
    code_order: list[str] = Field(default_factory=list)  # value labels by code, ordered or not
    time_zone: str | None = None  # the file's, "UTC" for offsets; the column holds naive UTC


class StoredColumn(_Record):
    """A column that a stored result needs. Without a `form`, how it was written is unknown."""

    name: str
    kind: Literal["number", "date", "text"]
    categories: list[str] = Field(default_factory=list)
    profile: dict[str, Any] = Field(default_factory=dict)
    form: ColumnForm | None = None

    @property
    def is_free_text(self) -> bool:
        return self.form is not None and self.form.declared == "text" and not self.categories

    @property
    def quantiles(self) -> list[float]:
        """Evenly spaced quantiles of its numbers, or of its dates as days since 1970."""
        return self.profile.get("quantiles", [])


_BARE = ColumnForm()


def training_form(known: StoredColumn | None) -> ColumnForm:
    """Return how a training table wrote a column; where that is unknown, as bare values."""
    return known.form if known and known.form else _BARE
