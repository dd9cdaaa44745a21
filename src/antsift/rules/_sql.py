"""Rule lists as SQL, for a table whose columns have the types that the rules were learnt on."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from antsift.errors import InputError
from antsift.rules.columns import DATE, date_text
from antsift.rules.expressions import AND, AT_MOST, Condition
from antsift.rules.formatting import OPPOSITE, TextFormatter, number_text


def quoted(text: str, quote: str = "'") -> str:
    """Return text as an SQL string, or with other quotes as a name."""
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}. Remove it.")
    return quote + text.replace(quote, 2 * quote) + quote


def threshold_text(condition: Condition) -> str:
    """Return a threshold so that a row with just that value stays on its side.

    SQLite can read a decimal that lies almost midway between two floats as the wrong one.
    """
    value = condition.value
    short = number_text(value)
    lean = (Fraction(short) - Fraction(value)) / Fraction(math.ulp(value))
    return f"{value:.17g}" if (-lean if condition.operator == AT_MOST else lean) > 0.498 else short


class SqlFormatter(TextFormatter):
    """Standard SQL.

    A comparison with NULL is unknown, which under AND and OR acts as false, as a missing value
    does in a rule. Only a negated condition, true for a missing value, has to name NULL.
    """

    def header(self, column: int) -> str:
        """Return a column's name in the database."""
        return self.columns[column].name

    def name(self, column: int) -> str:
        return quoted(self.header(column), '"')

    def value(self, value: Any) -> str:
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        return quoted(value) if isinstance(value, str) else repr(value)

    def joined(self, operator: str, parts: list[str]) -> str:
        return f" {operator.upper()} ".join(parts) or ("1 = 1" if operator == AND else "1 = 0")

    def among(self, column: int, values: list[Any], negated: bool) -> str:
        name, listed = self.name(column), ", ".join(map(self.value, values))
        if len(values) == 1:
            test = f"{name} {'<>' if negated else '='} {listed}"
        else:
            test = f"{name} {'NOT IN' if negated else 'IN'} ({listed})"
        return f"({test} OR {name} IS NULL)" if negated else test

    def comparison(self, condition: Condition) -> str:
        name = self.name(condition.column)
        if self.columns[condition.column].kind == DATE:
            moment = date_text(condition.value)
            # SQLite compares dates as text, where "2024-05-01" is less than that day's midnight.
            if condition.operator == AT_MOST and " " not in moment:
                moment += " 00:00:00"
            value = quoted(moment)
        else:
            value = threshold_text(condition)
        if condition.negated:
            return f"({name} {OPPOSITE[condition.operator]} {value} OR {name} IS NULL)"
        return f"{name} {condition.operator} {value}"

    def is_missing(self, column: int, negated: bool) -> str:
        return f"{self.name(column)} IS {'NOT ' if negated else ''}NULL"

    def case(self, branches: list[str], otherwise: Any, used: Iterable[int]) -> str:
        """Return a `CASE` expression of `branches` that fails if a `used` column is absent."""
        # CASE needs at least one WHEN.
        lines = branches or [f"WHEN 1 = 1 THEN {self.value(otherwise)}"]
        lines = [*lines, *_column_check([*map(self.header, used)]), f"ELSE {self.value(otherwise)}"]
        return "\n".join(["CASE", *(f"  {line}" for line in lines), "END"])


def safe_number(cell: str) -> str:
    """Return `cell` as a number, or NULL if it is none, by each dialect's own safe cast.

    SQLite casts "2 500" to 2, but a number equals a text only if all of the text is that number.
    """
    in_sqlite = _only_in_sqlite(f"NULLIF(CAST({cell} AS REAL) = {cell}, 0) * CAST")
    return f"\n      {in_sqlite} TRY_CAST\n      ({cell} AS DOUBLE)"


def _only_in_sqlite(sql: str) -> str:
    """Hide `sql` from all but SQLite, and the rest of its line from SQLite.

    Standard comments nest, and SQLite's do not.
    """
    # A name may itself open or close a comment.
    marks = re.findall(r"/\*|\*/", sql)
    return f"{'/* ' * (2 + marks.count('*/'))}SQLite: */ {sql} --{' */' * (1 + marks.count('/*'))}"


def _column_check(names: list[str]) -> list[str]:
    """Return a branch that never holds: SQLite takes an unknown "name" for text, but no `name`."""
    listed = ", ".join(quoted(name, "`") for name in names)
    check = _only_in_sqlite(f"WHEN NULL IN ({listed}) THEN NULL")
    return ["-- A missing column is an error.", check] if names else []
