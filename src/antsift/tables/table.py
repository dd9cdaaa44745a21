"""A table as every pipeline receives it."""

from collections.abc import Iterator
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, TypeVar, get_type_hints

import pandas as pd
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from antsift.tables.forms import ColumnForm, Conventions

Extension = TypeVar("Extension", bound="Table")

# A stored table has these at its top level, and every other fact under "details".
# Released programs read these facts of a file from `details`.
_ALSO_IN_DETAILS = ("source", "ignored", "unlabelled_rows", "guessed_dates")
_TOP_LEVEL = ("name", "credit", "notes", "test_rows")


@dataclass(frozen=True)
class Table:
    """Feature columns and a target, with what a report should say about them.

    A step that learns more about a table returns a subclass with more fields; see `extended`.

    Attributes
    ----------
    name : str
        The built-in set's name, or the file's without its extension.
    X : DataFrame
        Numbers, booleans, dates and text, with missing values.
    y : Series
        The target, under its column's name.
    credit : str
        Who made the data, for built-in sets.
    notes : list of str
        What was done to the file on the way in, one sentence each.
    test_rows : int
        How many of the last rows form the set's own test split; 0 if it has none.
    details : dict
        Stored facts that have no field here, as JSON values; and for a file, copies of `source`,
        `ignored`, `unlabelled_rows` and `guessed_dates`.
    source : str
        The file's name; empty for a built-in set.
    ignored : dict
        The reason why each column of the file that is not in `X` was left out.
    missing_shares : dict
        The share of missing values in each of those columns.
    unlabelled_rows : int
        How many rows of the file have no target.
    guessed_dates : list of str
        The columns whose order of day and month had to be assumed.
    conventions : Conventions
        What holds for the whole file.
    forms : dict of ColumnForm
        How the file wrote each column, for those that are not plain; see `form`.
    weight : str or None
        The column of row weights that the file itself declares.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    credit: str = ""
    notes: list[str] = field(default_factory=list)
    test_rows: int = 0
    details: dict[str, Any] = field(default_factory=dict)
    source: str = ""
    ignored: dict[str, str] = field(default_factory=dict)
    missing_shares: dict[str, float] = field(default_factory=dict)
    unlabelled_rows: int = 0
    guessed_dates: list[str] = field(default_factory=list)
    conventions: Conventions = field(default_factory=Conventions)
    forms: dict[str, ColumnForm] = field(default_factory=dict)
    weight: str | None = None

    def __post_init__(self) -> None:
        if self.source:
            mirrored = {name: getattr(self, name) for name in _ALSO_IN_DETAILS}
            object.__setattr__(self, "details", self.details | mirrored)

    @property
    def label(self) -> str:
        """What a message calls the table."""
        return self.source or self.name

    def form(self, column: str) -> ColumnForm:
        """Return how the file wrote a column.

        Parameters
        ----------
        column : str

        Returns
        -------
        ColumnForm
        """
        return self.forms.get(column) or ColumnForm()

    def extended(self, kind: type[Extension], **changes: Any) -> Extension:
        """Return this table as a subclass.

        Parameters
        ----------
        kind : type
            A dataclass derived from `Table`, whose own fields pydantic can store as JSON.
        **changes
            Its own fields, and any of this table's that change.

        Returns
        -------
        Table
        """
        shared = {each.name for each in fields(self)} & {each.name for each in fields(kind)}
        return kind(**{name: getattr(self, name) for name in shared} | changes)

    def stored_facts(self) -> dict[str, Any]:
        """Return everything but `X` and `y`, for `from_stored`.

        Returns
        -------
        dict
            JSON values. Facts that have their default are left out.
        """
        mirrored = _ALSO_IN_DETAILS if self.source else ()
        details = {name: value for name, value in self.details.items() if name not in mirrored}
        for each in fields(self):
            if each.name not in (*_TOP_LEVEL, "X", "y", "details"):
                value = getattr(self, each.name)
                default = each.default_factory() if callable(each.default_factory) else each.default
                # A subclass is known again by its fields, so those are always written.
                if each.name not in Table.__dataclass_fields__ or value != default:
                    details[each.name] = to_jsonable_python(
                        value, inf_nan_mode="constants", fallback=lambda number: number.tolist()
                    )
        return {name: getattr(self, name) for name in _TOP_LEVEL} | {"details": details}

    @staticmethod
    def from_stored(X: pd.DataFrame, y: pd.Series, facts: dict[str, Any]) -> "Table":
        """Return a stored table, as the imported subclass that has the most of its facts.

        Parameters
        ----------
        X, y : DataFrame and Series
        facts : dict
            What `stored_facts` returned.

        Returns
        -------
        Table
        """
        given = {"X": X, "y": y, "details": {}} | facts
        details = given["details"]
        fitting = [kind for kind in _kinds(Table) if _required(kind) <= {*given, *details}]
        kind = max(fitting, key=lambda each: len(details.keys() & each.__dataclass_fields__))
        types = get_type_hints(kind)
        typed = {
            name: TypeAdapter(types[name]).validate_python(value)
            for name, value in details.items()
            if name in types
        }
        others = {name: value for name, value in details.items() if name not in types}
        arguments: dict[str, Any] = given | typed | {"details": others}
        return kind(**arguments)


def _kinds(kind: type[Table]) -> Iterator[type[Table]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _kinds(subclass)


def _required(kind: type[Table]) -> set[str]:
    return {
        each.name
        for each in fields(kind)
        if each.default is MISSING and each.default_factory is MISSING
    }
