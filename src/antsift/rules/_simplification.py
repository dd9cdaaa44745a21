"""Shorter expressions that hold on exactly the same rows, whatever the table."""

from antsift.rules.expressions import (
    ALWAYS,
    AND,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    NEVER,
    OR,
    Condition,
    Expression,
    Junction,
    conditions,
    length,
    negate,
)


def simplify(expression: Expression) -> Expression:
    """Return an equivalent expression that is no longer, with its parts in a fixed order."""
    while (simpler := _simplify(expression, ())) != expression:
        expression = simpler
    return expression


def _simplify(expression: Expression, facts: tuple[Expression, ...]) -> Expression:
    """Simplify for rows on which all `facts` hold."""
    if any(_implies(fact, expression) for fact in facts):
        return ALWAYS
    opposite = negate(expression)
    if any(_implies(fact, opposite) for fact in facts):
        return NEVER
    if isinstance(expression, Condition):
        return expression
    parts = list(expression.parts)
    for position, part in enumerate(parts):
        # A part matters only where the others are true, under AND, or false, under OR.
        others = parts[:position] + parts[position + 1 :]
        given = others if expression.operator == AND else map(negate, others)
        parts[position] = _simplify(part, (*facts, *given))
    return _factor(_join(expression.operator, parts))


def _parts(expression: Expression, operator: str) -> tuple[Expression, ...]:
    if isinstance(expression, Junction) and expression.operator == operator:
        return expression.parts
    return (expression,)


def _join(operator: str, parts: list[Expression]) -> Expression:
    flat = [inner for part in parts for inner in _parts(part, operator)]
    decisive = NEVER if operator == AND else ALWAYS
    if decisive in flat:
        return decisive
    return flat[0] if len(flat) == 1 else Junction(operator, tuple(sorted(flat, key=_order)))


def _order(expression: Expression) -> tuple[int, list[tuple[int, bool, str]]]:
    """Put short parts first, then go by column, with lower bounds before upper ones."""
    return length(expression), [
        (test.column, (test.operator == AT_LEAST) == test.negated, str(test.value))
        for test in conditions(expression)
    ]


def _factor(expression: Expression) -> Expression:
    """Turn (a and b) or (a and c) into a and (b or c), and likewise with the two exchanged."""
    if isinstance(expression, Condition) or not expression.parts:
        return expression
    inner = OR if expression.operator == AND else AND
    groups = [_parts(part, inner) for part in expression.parts]
    shared = [part for part in groups[0] if all(part in group for group in groups)]
    if not shared:
        return expression
    rests = [_join(inner, [part for part in group if part not in shared]) for group in groups]
    return _join(inner, [*shared, _join(expression.operator, rests)])


def _implies(fact: Expression, claim: Expression) -> bool:
    """Tell whether `claim` is sure to hold where `fact` does. False may mean unknown."""
    if isinstance(claim, Junction) and claim.operator == AND:
        return all(_implies(fact, part) for part in claim.parts)
    if isinstance(fact, Junction) and fact.operator == OR:
        return all(_implies(part, claim) for part in fact.parts)
    if isinstance(claim, Junction) and any(_implies(fact, part) for part in claim.parts):
        return True
    if isinstance(fact, Junction):
        return any(_implies(part, claim) for part in fact.parts)
    return isinstance(claim, Condition) and _condition_implies(fact, claim)


def _condition_implies(fact: Condition, claim: Condition) -> bool:
    if fact.column != claim.column:
        return False
    if fact.negated:
        return claim.negated and _is_within(claim, fact)
    return _excludes(fact, claim) if claim.negated else _is_within(fact, claim)


def _is_within(narrow: Condition, wide: Condition) -> bool:
    """Compare two tests of one column, ignoring their negation."""
    if narrow.operator != wide.operator:
        return False
    if narrow.operator == AT_MOST:
        return narrow.value <= wide.value
    if narrow.operator == AT_LEAST:
        return narrow.value >= wide.value
    return narrow.value == wide.value


def _excludes(one: Condition, other: Condition) -> bool:
    """Tell whether no value passes both tests, ignoring their negation."""
    if one.operator == other.operator:
        return one.operator == EQUALS and one.value != other.value
    if MISSING in (one.operator, other.operator):
        return True
    upper, lower = (one, other) if one.operator == AT_MOST else (other, one)
    return upper.value < lower.value
