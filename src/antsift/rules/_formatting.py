"""Expressions in words and in SQL."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from antsift.errors import InputError
from antsift.rules._columns import DATE, Column, date_text
from antsift.rules._expressions import (
    AND,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    Condition,
    Expression,
)

_OPPOSITE = {AT_MOST: ">", AT_LEAST: "<"}
_PLAIN_TEXT = re.compile(r"[\w.:/%+?&'#$-]+( [\w.:/%+?&'#$-]+)*")
_NUMERAL = re.compile(r"[0-9.+-]+")
_RULE_WORDS = {"and", "or", "not", "in", "is", "if", "then", "else", "missing", "always", "never"}


class Formatter(ABC):
    """What the two forms share: brackets, and one column's categories gathered in a set."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns

    @abstractmethod
    def name(self, column: int) -> str: ...

    @abstractmethod
    def value(self, value: Any) -> str: ...

    @abstractmethod
    def joined(self, operator: str, parts: list[str]) -> str: ...

    @abstractmethod
    def among(self, name: str, values: list[str], negated: bool) -> str: ...

    @abstractmethod
    def comparison(self, condition: Condition) -> str: ...

    @abstractmethod
    def is_missing(self, name: str, negated: bool) -> str: ...

    def expression(self, expression: Expression, *, inner: bool = False) -> str:
        if isinstance(expression, Condition):
            return self._conditions([expression])
        sets: dict[Expression | int, list[Condition]] = {}
        for part in expression.parts:
            if not isinstance(part, Condition):
                sets[part] = []
            elif part.operator == EQUALS and part.negated == (expression.operator == AND):
                sets.setdefault(part.column, []).append(part)
            else:
                sets[part] = [part]
        parts = [
            self._conditions(members)
            if members or isinstance(part, int)
            else self.expression(part, inner=True)
            for part, members in sets.items()
        ]
        text = self.joined(expression.operator, parts)
        return f"({text})" if inner and len(parts) > 1 else text

    def _conditions(self, alike: list[Condition]) -> str:
        first = alike[0]
        if first.operator == MISSING:
            return self.is_missing(self.name(first.column), first.negated)
        if first.operator == EQUALS:
            values = [self.value(condition.value) for condition in alike]
            return self.among(self.name(first.column), values, first.negated)
        return self.comparison(first)


def _number(value: float) -> str:
    return str(int(value)) if abs(value) < 2**53 and value == int(value) else repr(value)


def _sql_threshold(value: float, operator: str) -> str:
    """Spell a threshold so that a row with just that value stays on its side.

    SQLite can read a decimal that lies almost midway between two floats as the wrong one.
    """
    short = _number(value)
    lean = (Fraction(short) - Fraction(value)) / Fraction(math.ulp(value))
    return f"{value:.17g}" if (-lean if operator == AT_MOST else lean) > 0.498 else short


class TextFormatter(Formatter):
    """Rules for people. Text that could be mistaken for part of a rule is quoted."""

    def name(self, column: int) -> str:
        name = self.columns[column].name
        # Or a column called 2 would give "2 <= 1".
        return json.dumps(name) if _NUMERAL.fullmatch(name) else self.value(name)

    def value(self, value: Any) -> str:
        if not isinstance(value, str):
            return _number(value) if isinstance(value, float) else str(value)
        if _PLAIN_TEXT.fullmatch(value) and _RULE_WORDS.isdisjoint(value.split()):
            return value
        quoted = json.dumps(value, ensure_ascii=False)
        return "".join(sign if sign.isprintable() else json.dumps(sign)[1:-1] for sign in quoted)

    def joined(self, operator: str, parts: list[str]) -> str:
        return f" {operator} ".join(parts) or ("always" if operator == AND else "never")

    def among(self, name: str, values: list[str], negated: bool) -> str:
        if len(values) == 1:
            return f"{name} {'!=' if negated else '='} {values[0]}"
        return f"{name} {'not in' if negated else 'in'} {{{', '.join(values)}}}"

    def comparison(self, condition: Condition) -> str:
        is_date = self.columns[condition.column].kind == DATE
        name, value = (
            self.name(condition.column),
            (date_text if is_date else _number)(condition.value),
        )
        if condition.negated:
            return f"({name} {_OPPOSITE[condition.operator]} {value} or missing)"
        return f"{name} {condition.operator} {value}"

    def is_missing(self, name: str, negated: bool) -> str:
        return f"{name} is {'not ' if negated else ''}missing"


class SqlFormatter(Formatter):
    """Standard SQL.

    A comparison with NULL is unknown, which under AND and OR acts as false, as a missing value
    does in a rule. Only a negated condition, true for a missing value, has to name NULL.
    """

    def name(self, column: int) -> str:
        return self._quoted(self.columns[column].name, '"')

    def value(self, value: Any) -> str:
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        return self._quoted(value, "'") if isinstance(value, str) else repr(value)

    def joined(self, operator: str, parts: list[str]) -> str:
        return f" {operator.upper()} ".join(parts) or ("1 = 1" if operator == AND else "1 = 0")

    def among(self, name: str, values: list[str], negated: bool) -> str:
        if len(values) == 1:
            test = f"{name} {'<>' if negated else '='} {values[0]}"
        else:
            test = f"{name} {'NOT IN' if negated else 'IN'} ({', '.join(values)})"
        return f"({test} OR {name} IS NULL)" if negated else test

    def comparison(self, condition: Condition) -> str:
        name = self.name(condition.column)
        if self.columns[condition.column].kind == DATE:
            moment = date_text(condition.value)
            # SQLite compares dates as text, where "2024-05-01" is less than that day's midnight.
            if condition.operator == AT_MOST and " " not in moment:
                moment += " 00:00:00"
            value = self.value(moment)
        else:
            value = _sql_threshold(condition.value, condition.operator)
        if condition.negated:
            return f"({name} {_OPPOSITE[condition.operator]} {value} OR {name} IS NULL)"
        return f"{name} {condition.operator} {value}"

    def is_missing(self, name: str, negated: bool) -> str:
        return f"{name} IS {'NOT ' if negated else ''}NULL"

    @staticmethod
    def _quoted(text: str, quote: str) -> str:
        if "\0" in text:
            raise InputError(f"SQL cannot hold the NUL character in {text!r}. Remove it.")
        return quote + text.replace(quote, 2 * quote) + quote
