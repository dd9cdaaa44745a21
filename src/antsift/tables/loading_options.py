"""The options that say how a user's table is read."""

from typing import Any, Literal

from pydantic import Field, field_validator

from antsift._utils.parameters import Joined, ParameterModel
from antsift.tables.parsing.missing import declarations

_ROLES = {"group", "time", "weight", "ignore", "keep"}


class LoadingOptions(ParameterModel):
    """The columns with a special role, and the options of `read_table`."""

    group: str | None = None
    time: str | None = None
    weight: str | None = None
    ignore: Joined[str] = Field(default_factory=list)
    keep: Joined[str] = Field(default_factory=list)
    na_values: Joined[str] = Field(default_factory=list)
    keep_na: bool = False
    sep: str | None = None
    transpose: bool = False
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    keep_case: bool = False
    header: bool = True
    header_row: int | None = Field(default=None, ge=1)
    category: Joined[str] = Field(default_factory=list)
    number: Joined[str] = Field(default_factory=list)
    text: Joined[str] = Field(default_factory=list)

    @field_validator("na_values", mode="before")
    @classmethod
    def _spell_out_columns(cls, values: Any) -> Any:
        return declarations(values) if isinstance(values, dict) else values

    def reading_options(self) -> dict[str, Any]:
        """Return the keywords for `read_table`."""
        return self.model_dump(include=set(LoadingOptions.model_fields) - _ROLES)

    def loading_options(self) -> dict[str, Any]:
        """Return the keywords for `load_table`."""
        # Such columns may look like identifiers or constants, and must survive the screening.
        keep = [*self.keep, *filter(None, (self.group, self.time, self.weight))]
        return self.reading_options() | {"ignore": self.ignore, "keep": keep, "time": self.time}
