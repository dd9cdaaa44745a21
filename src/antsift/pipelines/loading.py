"""The parameters that say how a user's table is read, for the pipelines behind the commands."""

from typing import Any, Literal

from pydantic import Field

from antsift.parameters import ParameterModel
from antsift.runtime.parameters import Joined


class LoadingParameters(ParameterModel):
    """The columns with a special role, and the options of `read_table`."""

    group: str | None = None
    time: str | None = None
    ignore: Joined[str] = Field(default_factory=list)
    keep: Joined[str] = Field(default_factory=list)
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    keep_case: bool = False
    header: bool = True

    def loading_options(self) -> dict[str, Any]:
        """Return the keywords for `load_table`."""
        options = self.model_dump(include=set(LoadingParameters.model_fields))
        # Group and time columns look like identifiers, and must survive the screening.
        splitting = [name for name in (options.pop("group"), options.pop("time")) if name]
        return options | {"keep": [*self.keep, *splitting]}
