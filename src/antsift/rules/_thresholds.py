"""Exact, round thresholds for a rule that was found with a few, and no needless negation."""

import math

import numpy as np

from antsift.rules._simplification import simplify
from antsift.rules.columns import DATE, Cells
from antsift.rules.expressions import (
    ALWAYS,
    AT_LEAST,
    AT_MOST,
    EQUALS,
    MISSING,
    NEVER,
    Condition,
    Expression,
    paths,
    replace,
)

# A day, an hour, a minute, a second and a microsecond.
_DATE_STEPS = (86_400e6, 3_600e6, 60e6, 1e6, 1.0)


def refine_rule(
    expression: Expression, cells: Cells, gains: np.ndarray, *, are_log_odds: bool = False
) -> Expression:
    """Move each threshold to its best place among all training values.

    `gains` holds what the list gains for each row that the rule covers. If they
    `are_log_odds`, the best place is the posterior median, which follows noise less than the
    maximum does.
    """
    for path, part in paths(expression):
        if not isinstance(part, Condition) or part.operator == MISSING:
            continue
        if part.operator == EQUALS:
            refined = _other_category(part, cells)
        else:
            if_true = cells.matches(replace(expression, path, ALWAYS))
            if_false = cells.matches(replace(expression, path, NEVER))
            refined = _best_threshold(
                part, cells, (if_true ^ if_false) & (gains != 0), gains, are_log_odds
            )
        expression = replace(expression, path, refined)
    return simplify(expression)


def _other_category(condition: Condition, cells: Cells) -> Condition:
    """Say "is b" for "is not a" where a and b are all there is."""
    codes, values, _ = cells.categories(condition.column)
    if not condition.negated or len(values) != 2 or cells.missing(condition.column).any():
        return condition
    other = 1 - values.index(condition.value)
    # A value that one row has would name that row.
    is_shared = np.count_nonzero(codes == other) > 1
    return Condition(condition.column, EQUALS, values[other]) if is_shared else condition


def _best_threshold(
    condition: Condition, cells: Cells, decided: np.ndarray, gains: np.ndarray, are_log_odds: bool
) -> Condition:
    column = cells.quantities(condition.column)
    present = ~np.isnan(column)
    values, ranks = np.unique(column[decided & present], return_inverse=True)
    if len(values) < 2:
        return condition
    wants_low = (condition.operator == AT_MOST) != condition.negated
    # Entry i is what the rule gains if the cut falls after the first i values.
    gained = np.append(0.0, np.cumsum(np.bincount(ranks, gains[decided & present])))
    gained *= 1 if wants_low else -1
    now = np.searchsorted(
        values, condition.value, "right" if condition.operator == AT_MOST else "left"
    )
    best = 1 + np.flatnonzero(gained[1:-1] >= max(gained[1:-1].max(), gained[now]) - 1e-9)
    if not len(best):
        return condition
    cut = best[(len(best) - 1) // 2]
    if are_log_odds:
        posterior = np.cumsum(np.exp(gained[1:-1] - gained[cut]))
        cut = 1 + np.searchsorted(posterior, posterior[-1] / 2)

    # A negation differs from the opposite comparison only in taking the missing values.
    negated = bool(condition.negated and gains[decided & ~present].sum() > 0)
    operator = AT_MOST if wants_low != negated else AT_LEAST
    is_date = cells.columns[condition.column].kind == DATE
    value = round_between(float(values[cut - 1]), float(values[cut]), operator, is_date)
    return Condition(condition.column, operator, value, negated)


def round_between(low: float, high: float, operator: str, is_date: bool = False) -> float:
    """Return a round threshold near the middle with which `operator` parts `low` from `high`."""
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    own = low if operator == AT_MOST else high
    if is_date:
        finest = next(step for step in _DATE_STEPS if low % step == 0 and high % step == 0)
        candidates = [round(middle / step) * step for step in _DATE_STEPS if step >= finest]
    elif reach > 0:
        coarsest = -math.floor(math.log10(reach)) - 2
        # Whole numbers keep whole thresholds: "3 or more", not "2.5 or more".
        finest_digits = 0 if low.is_integer() and high.is_integer() else coarsest + 3
        candidates = [round(middle, digits) for digits in range(coarsest, finest_digits + 1)]
    else:
        candidates = []
    fitting = (value for value in candidates if abs(value - middle) <= reach and low < value < high)
    return next(fitting, own) + 0.0
