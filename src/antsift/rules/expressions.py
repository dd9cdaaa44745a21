"""Conditions on columns, joined by AND and OR.

NOT occurs only on single conditions: `negate` pushes it down by De Morgan's laws.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

AT_MOST, AT_LEAST, EQUALS, MISSING = "<=", ">=", "=", "missing"
AND, OR = "and", "or"

Rows = TypeVar("Rows", bound=Any)


class Condition(NamedTuple):
    """A test of the column at a position. A missing value fails a comparison, unless negated."""

    column: int
    operator: str
    value: Any = None
    negated: bool = False


class Junction(NamedTuple):
    """The AND or the OR of several expressions."""

    operator: str
    parts: tuple["Condition | Junction", ...]


Expression = Condition | Junction

ALWAYS = Junction(AND, ())
NEVER = Junction(OR, ())


def negate(expression: Expression) -> Expression:
    """Return the expression that holds exactly where `expression` does not."""
    if isinstance(expression, Condition):
        return expression._replace(negated=not expression.negated)
    opposite = OR if expression.operator == AND else AND
    return Junction(opposite, tuple(negate(part) for part in expression.parts))


def conditions(expression: Expression) -> Iterator[Condition]:
    """Yield every condition from left to right, repeats included."""
    if isinstance(expression, Condition):
        yield expression
    else:
        for part in expression.parts:
            yield from conditions(part)


def length(expression: Expression) -> int:
    return 1 if isinstance(expression, Condition) else sum(map(length, expression.parts))


def evaluate(expression: Expression, test: Callable[[Condition], Rows], everything: Rows) -> Rows:
    """Return the rows where `expression` holds, as a mask or as the bits of an integer.

    `test` gives the rows of one condition, and `everything` is all rows in the same form.
    """
    if isinstance(expression, Condition):
        return test(expression)
    rows = everything if expression.operator == AND else everything ^ everything
    for part in expression.parts:
        matched = evaluate(part, test, everything)
        rows = rows & matched if expression.operator == AND else rows | matched
    return rows


def paths(expression: Expression) -> Iterator[tuple[tuple[int, ...], Expression]]:
    """Yield the expression and everything inside it, each after the positions that lead to it."""
    yield (), expression
    if isinstance(expression, Junction):
        for position, part in enumerate(expression.parts):
            for path, inner in paths(part):
                yield (position, *path), inner


def replace(expression: Expression, path: tuple[int, ...], new: Expression | None) -> Expression:
    """Return `expression` with the part at `path` exchanged for `new`, or left out if None."""
    if not path or isinstance(expression, Condition):
        return NEVER if new is None else new
    position, parts = path[0], expression.parts
    left_out = new is None and len(path) == 1
    middle = () if left_out else (replace(parts[position], path[1:], new),)
    return Junction(expression.operator, parts[:position] + middle + parts[position + 1 :])


def shortenings(expression: Expression) -> list[tuple[Expression, int]]:
    """Return what remains without each part, or without the whole, and the conditions saved."""
    return [(replace(expression, path, None), length(part)) for path, part in paths(expression)]
