"""Conditions as SQL for a user's own table, whose cells are as its file had them."""

import textwrap
from collections.abc import Sequence
from typing import Any

from antsift.findings import Finding
from antsift.rules._sql import SqlFormatter
from antsift.rules._sql_columns import SqlCategories, SqlDates, SqlNumbers
from antsift.rules.columns import CATEGORY, DATE, NUMBER, Column
from antsift.rules.expressions import Condition
from antsift.tables.forms import Conventions
from antsift.tables.names import printable

_KINDS = {CATEGORY: SqlCategories, NUMBER: SqlNumbers, DATE: SqlDates}


class FileSqlFormatter(SqlFormatter):
    """SQL for the table that the stored result `content` came from, as its file was written."""

    def __init__(self, columns: Sequence[Column], content: dict[str, Any]) -> None:
        super().__init__(columns)
        conventions = Conventions(**content.get("conventions") or {})
        described = {each["name"]: each for each in content["columns"]}
        self.stored: dict[int, Any] = {
            position: _KINDS[kind](described[name], conventions)
            for position, (name, kind) in enumerate(columns)
            if name in described
        }
        self._is_reshaped = conventions.transpose or not conventions.header

    def findings(self) -> list[Finding]:
        """Return each thing about this table that SQL cannot do."""
        columns = self.stored.values()
        found = [limit for column in columns if (limit := column.limit())]
        unnamed = [each.header for each in columns if self._is_reshaped or not each.is_named]
        return [*found, Finding.of("sql_unnamed", *unnamed)] if unnamed else found

    def script(self, paragraphs: list[str], branches: list[str], otherwise: Any) -> str:
        """Return a file's text: `paragraphs` and the findings as comments, then the `CASE`."""
        said = [printable(str(text)) for text in (*paragraphs, *self.findings())]
        head = [f"-- {line}" for text in said for line in textwrap.wrap(text, 96)]
        case = self.case([*self._refusals(), *branches], otherwise, self.stored)
        return "\n".join([*head, case, ""])

    def _refusals(self) -> list[str]:
        """Return the branches that give NULL, not a wrong class, for cells that SQL cannot read."""
        tests = [test for column in self.stored.values() if (test := column.unreadable())]
        return [f"WHEN {test} THEN NULL" for test in tests]

    def header(self, column: int) -> str:
        return self.stored[column].header

    def joined(self, operator: str, parts: list[str]) -> str:
        return f"\n    {operator.upper()} ".join(parts) or super().joined(operator, parts)

    def among(self, column: int, values: list[Any], negated: bool) -> str:
        return _unless(self.stored[column].among(values), negated)

    def comparison(self, condition: Condition) -> str:
        return _unless(self.stored[condition.column].compared(condition), condition.negated)

    def is_missing(self, column: int, negated: bool) -> str:
        return _unless(self.stored[column].is_missing(), negated)


def _unless(test: str, negated: bool) -> str:
    return f"({test}) IS NOT TRUE" if negated else test
