"""Expressions as text."""

import json
import re
from collections.abc import Sequence
from typing import Any

from antsift.rules.columns import DATE, Column, date_text
from antsift.rules.expressions import (
    AND,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    Condition,
    Expression,
)

OPPOSITE = {AT_MOST: ">", AT_LEAST: "<"}
_PLAIN_TEXT = re.compile(r"[\w.:/%+?&'#$-]+( [\w.:/%+?&'#$-]+)*")
_NUMERAL = re.compile(r"[0-9.+-]+")
_RULE_WORDS = {"and", "or", "not", "in", "is", "if", "then", "else", "missing", "always", "never"}


def number_text(value: float) -> str:
    """Return the shortest text that reads back as `value`."""
    return str(int(value)) if abs(value) < 2**53 and value == int(value) else repr(value)


def probability_text(value: float) -> str:
    """Return what a probability is, as a percentage that never reads as certain."""
    return "< 0.1%" if value < 0.0005 else "> 99.9%" if value >= 0.9995 else f"= {value:.1%}"


class TextFormatter:
    """Rules for people. Text that could be mistaken for part of a rule is quoted."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns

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
            return self.is_missing(first.column, first.negated)
        if first.operator == EQUALS:
            return self.among(first.column, [each.value for each in alike], first.negated)
        return self.comparison(first)

    def name(self, column: int) -> str:
        name = self.columns[column].name
        # Or a column called 2 would give "2 <= 1".
        return json.dumps(name) if _NUMERAL.fullmatch(name) else self.value(name)

    def value(self, value: Any) -> str:
        if not isinstance(value, str):
            return number_text(value) if isinstance(value, float) else str(value)
        if _PLAIN_TEXT.fullmatch(value) and _RULE_WORDS.isdisjoint(value.split()):
            return value
        quoted = json.dumps(value, ensure_ascii=False)
        return "".join(sign if sign.isprintable() else json.dumps(sign)[1:-1] for sign in quoted)

    def joined(self, operator: str, parts: list[str]) -> str:
        return f" {operator} ".join(parts) or ("always" if operator == AND else "never")

    def among(self, column: int, values: list[Any], negated: bool) -> str:
        name, listed = self.name(column), ", ".join(map(self.value, values))
        if len(values) == 1:
            return f"{name} {'!=' if negated else '='} {listed}"
        return f"{name} {'not in' if negated else 'in'} {{{listed}}}"

    def comparison(self, condition: Condition) -> str:
        write = date_text if self.columns[condition.column].kind == DATE else number_text
        name, value = self.name(condition.column), write(condition.value)
        if condition.negated:
            return f"({name} {OPPOSITE[condition.operator]} {value} or missing)"
        return f"{name} {condition.operator} {value}"

    def is_missing(self, column: int, negated: bool) -> str:
        return f"{self.name(column)} is {'not ' if negated else ''}missing"
