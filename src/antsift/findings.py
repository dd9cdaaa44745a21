"""What the library has to say about a table or a request, as data."""

from importlib import import_module
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Finding(BaseModel):
    """Something that was found, done or refused. `reports.wording` puts it into words.

    Attributes
    ----------
    code : str
        Its kind, such as ``"leak"``.
    columns : list of str
        The columns that it is about.
    values : dict
        Its facts, as JSON values.
    option : str or None
        The option that settles it, by its name in Python.
    undo : dict
        If something was done unasked, the options that undo it, such as ``{"keep": ["reason"]}``.
    headline : bool
        Whether it changes what to expect, and so belongs beside the score.
    """

    model_config = ConfigDict(frozen=True)

    code: str
    columns: list[str] = []
    values: dict[str, Any] = {}
    option: str | None = None
    undo: dict[str, Any] = {}
    headline: bool = False

    def __str__(self) -> str:
        # Worded only when shown, since until then the reader's way of naming options is unknown.
        return import_module("antsift.reports.wording").words(self)

    @classmethod
    def of(cls, code: str, /, *columns: str, **values: Any) -> Self:
        """Return a plain note about some columns."""
        return cls(code=code, columns=list(columns), values=values)
