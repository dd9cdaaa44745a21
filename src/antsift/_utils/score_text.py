"""Scores and values as people read them."""

import math

_PERCENTAGES = ("accuracy", "error_rate", "balanced_accuracy", "precision", "recall", "specificity")
_IN_TARGET_UNITS = ("mae", "mse", "rmse", "poisson_deviance", "tweedie_deviance")


def is_percentage(metric: str) -> bool:
    """Tell whether a metric reads best as a percentage."""
    return metric in _PERCENTAGES


def format_quantity(value: float) -> str:
    """Write a number in a column's own units, to about four digits."""
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e12 else f"{value:.4g}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def value_text(value: float) -> str:
    """Write a value of a column. One under 10,000, such as a year, has no comma."""
    return f"{value:.4g}" if abs(value) < 9_999.5 else format_quantity(value)


def format_score(metric: str, value: float) -> str:
    """Write a score of the metric called `metric`."""
    if metric in _IN_TARGET_UNITS or abs(value) >= 100:
        return format_quantity(value)
    if 0.999 < value < 1 - 1e-9:
        value = 0.999  # only a perfect score may look perfect
    return f"{value:z.1%}" if is_percentage(metric) else f"{value:z.3f}"


def rounded_quantity(value: float, margin: float = math.inf) -> str:
    """Write a number to the first digit of its `margin` of error, and to two digits at least."""
    unit = min(abs(margin), abs(value) / 10)
    if not unit > abs(value) / 1e4:
        return format_quantity(value)
    return format_quantity(round(value, -math.floor(math.log10(unit))))


def rounded_percent(share: float) -> str:
    """Write a share in whole per cent, unless that would hide its distance from none or all."""
    return f"{share:.0%}" if 0.02 <= share <= 0.98 or share in (0, 1) else percent(share)


def rounded_score(metric: str, value: float, margin: float = math.inf) -> str:
    """Write a score with no more digits than its `margin` of error supports."""
    if metric in _IN_TARGET_UNITS or abs(value) >= 100:
        return rounded_quantity(value, margin)
    if not margin >= 0.01 or 0 < abs(value) < 0.01 or 0.99 < value < 1:
        return format_score(metric, value)
    return f"{value:z.0%}" if is_percentage(metric) else f"{value:z.2f}"
