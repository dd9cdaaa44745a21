"""How a file wrote its values, so that new rows and SQL can be read in the same way."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

# What pandas 3 calls "str". In pandas 2 that name turns a missing value into the word "nan".
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]


class _Record(BaseModel):
    def stored(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Conventions(_Record):
    """What holds for a whole table.

    Attributes
    ----------
    decimal, date_order : str or None
        As the table showed them or the user named them; None if neither did.
    na_values : list of str
        The values that the user declared to be missing.
    header, transpose : bool
        The layout that the user named.
    """

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    na_values: list[str] = Field(default_factory=list)
    header: bool = True
    transpose: bool = False


class ColumnForm(_Record):
    """How one column was written.

    Attributes
    ----------
    header : str or None
        The header cell's exact text, if it is not the column's name.
    stored_as : {"text", "typed"}
        Whether the file holds characters, or numbers, booleans and times as such.
    spellings : dict
        The label of each cell that was written otherwise, as with stray spaces or in capitals.
    missing : list of str
        The cells, as written, that counted as missing.
    unit : str or None
        What was written beside the numbers, such as "kg", "%" or "$"; "hours" for clock times.
    scale : float
        What the file's numbers were multiplied by: 100 for a workbook's percentages.
    decimal, date_order : str or None
        How its numbers or dates were read, where that mattered.
    plain : bool
        Whether the cells are bare numbers or ISO dates, which any program reads.
    examples : list of str
        If they are not, one cell of each shape that occurs.
    time_zone : str or None
        The zone that the file gave, "UTC" for offsets. The column then holds UTC without a zone.
    """

    header: str | None = None
    stored_as: Literal["text", "typed"] = "text"
    spellings: dict[str, str] = Field(default_factory=dict)
    missing: list[str] = Field(default_factory=list)
    unit: str | None = None
    scale: float = 1.0
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    plain: bool = True
    examples: list[str] = Field(default_factory=list)
    time_zone: str | None = None


class StoredColumn(_Record):
    """A column that a stored result needs, as `result.json` describes it.

    Attributes
    ----------
    categories : list of str
        A text column's values.
    profile : dict
        What `profile_column` made of it; empty in format 1.
    form : ColumnForm or None
        None in format 1.
    """

    name: str
    kind: Literal["number", "date", "text"]
    categories: list[str] = Field(default_factory=list)
    profile: dict[str, Any] = Field(default_factory=dict)
    form: ColumnForm | None = None

    @property
    def quantiles(self) -> list[float]:
        """Evenly spaced quantiles of its numbers, or of its dates as days since 1970."""
        return self.profile.get("quantiles", [])
