"""Numbers and effects in words."""

import numpy as np

from antsift._utils.score_text import format_quantity

# A bend counts once it is this share of the whole range.
_BEND = 0.25


def percent(share: float) -> str:
    return f"{share:.1%}"


def value_text(value: float) -> str:
    """Write a value of a column. One under 10,000, such as a year, has no comma."""
    return f"{value:.4g}" if abs(value) < 9_999.5 else format_quantity(value)


def shape_text(name: str, labels: list[str], levels: list[str], curve: np.ndarray) -> str:
    """Say how a curve runs along an ordered column; `levels` is the curve in words."""
    top, bottom, span = int(curve.argmax()), int(curve.argmin()), np.ptp(curve)
    largest_fall = (np.maximum.accumulate(curve) - curve).max()
    largest_rise = (curve - np.minimum.accumulate(curve)).max()
    at = [f"{level} at {label}" for level, label in zip(levels, labels, strict=True)]
    if min(largest_fall, largest_rise) <= _BEND * span:
        verb = "rises" if largest_rise > largest_fall else "falls"
        return f"{verb} as {name} increases, from {at[0]} to {at[-1]}"
    ends = curve[[0, -1]]
    peak, dip = curve[top] - ends.max(), ends.min() - curve[bottom]
    if peak > _BEND * span >= dip:
        return f"rises and then falls as {name} increases, with a peak of {at[top]}"
    if dip > _BEND * span >= peak:
        return f"falls and then rises as {name} increases, with a low of {at[bottom]}"
    return f"goes up and down with {name}, between {at[bottom]} and {at[top]}"
