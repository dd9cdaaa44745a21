"""Rule lists as JSON values."""

from typing import Any, NamedTuple

from antsift.errors import InputError
from antsift.rules.columns import CATEGORY, DATE, NUMBER, Column, date_number, date_text
from antsift.rules.expressions import (
    ALWAYS,
    AND,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    OR,
    Condition,
    Expression,
    Junction,
    negate,
)

_OPERATORS = {
    NUMBER: (AT_MOST, AT_LEAST, MISSING),
    DATE: (AT_MOST, AT_LEAST, MISSING),
    CATEGORY: (EQUALS, MISSING),
}


class Line(NamedTuple):
    """What is stored of a rule or the default. `weights` is empty if the rows had none."""

    expression: Expression
    label: int  # a position among the classes
    counts: list[int]
    probabilities: list[float]
    weights: tuple[float, ...] = ()


def write(columns: tuple[Column, ...], classes: list[Any], lines: list[Line]) -> dict[str, Any]:
    """Return a rule list, whose last line is the default, as JSON values."""

    def outcome(line: Line) -> dict[str, Any]:
        figures = {"counts": [*line.counts], "probabilities": [*line.probabilities]}
        weights = {"weights": [*line.weights]} if line.weights else {}
        return {"then": classes[line.label], **figures, **weights}

    return {
        "columns": [column._asdict() for column in columns],
        "classes": list(classes),
        "rules": [
            {"if": _write_expression(line.expression, columns), **outcome(line)}
            for line in lines[:-1]
        ],
        "default": outcome(lines[-1]),
    }


def _write_expression(expression: Expression, columns: tuple[Column, ...]) -> dict[str, Any]:
    if isinstance(expression, Junction):
        return {
            expression.operator: [_write_expression(part, columns) for part in expression.parts]
        }
    name, kind = columns[expression.column]
    test = {"column": name, "operator": expression.operator}
    if expression.operator != MISSING:
        test["value"] = date_text(expression.value) if kind == DATE else expression.value
    return {"not": test} if expression.negated else test


def read(content: dict[str, Any]) -> tuple[tuple[Column, ...], list[Any], list[Line]]:
    """Undo `write`."""
    try:
        columns = tuple(Column(column["name"], column["kind"]) for column in content["columns"])
        classes = list(content["classes"])
        lines = [
            _read_line(_read_expression(rule["if"], columns), rule, classes)
            for rule in content["rules"]
        ]
        return columns, classes, [*lines, _read_line(ALWAYS, content["default"], classes)]
    except (KeyError, TypeError, ValueError) as error:
        cause = f"{error} is absent" if isinstance(error, KeyError) else error
        raise InputError(
            f"The stored rule list is damaged: {cause}. Restore it, or mine the rules again."
        ) from error


def _read_line(expression: Expression, stored: dict[str, Any], classes: list[Any]) -> Line:
    counts, probabilities = [*map(int, stored["counts"])], [*map(float, stored["probabilities"])]
    weights = tuple(map(float, stored.get("weights", ())))
    if not len(counts) == len(probabilities) == len(weights or counts) == len(classes):
        raise ValueError("a rule does not have one figure for each class")
    return Line(expression, classes.index(stored["then"]), counts, probabilities, weights)


def _read_expression(stored: dict[str, Any], columns: tuple[Column, ...]) -> Expression:
    if "not" in stored:
        return negate(_read_expression(stored["not"], columns))
    for joint in (AND, OR):
        if joint in stored:
            return Junction(joint, tuple(_read_expression(part, columns) for part in stored[joint]))
    position = [column.name for column in columns].index(stored["column"])
    kind, operator = columns[position].kind, stored["operator"]
    if operator not in _OPERATORS[kind]:
        raise ValueError(f"{operator!r} is no test of a {kind}")
    if operator == MISSING:
        return Condition(position, MISSING)
    value = stored["value"]
    if not isinstance(value, str | int | float):
        raise ValueError(f"{value!r} is no {kind}")
    if kind != CATEGORY:
        value = date_number(str(value)) if kind == DATE else float(value)
    return Condition(position, operator, value)
