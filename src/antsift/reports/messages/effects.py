"""What was observed along a column, and how the prediction moves with it, in a few sentences."""

from typing import Any

import numpy as np

from antsift._utils.score_text import format_quantity
from antsift.findings import Finding
from antsift.tables.names import listing

_SHAPES = {
    "flat": "hardly moves",
    "no_direction": "moves in no one direction: that depends on the other columns",
    "higher_if_missing": "is higher where {name} is missing: {0} against {1}",
    "lower_if_missing": "is lower where {name} is missing: {0} against {1}",
    "rises": "rises as {name} increases, from {0} to {1}",
    "falls": "falls as {name} increases, from {0} to {1}",
    "peak": "rises and then falls: from {0} to {1} to {2}",
    "dip": "falls and then rises: from {0} to {1} to {2}",
    "wavy": "goes up and down, between {0} and {1}",
    "category": "is highest for {labels[0]} ({0}) and lowest for {labels[1]} ({1})",
}
_CYCLES = {"day_of_week": "weekday", "month": "month", "hour": "hour"}
_STRETCHES = {
    "all": "The table",
    "high": "At high values the table",
    "low": "At low values the table",
}


def _effect(finding: Finding, target: str, shape: str, kind: str, **facts: Any) -> str:
    name, *linked = finding.columns
    if shape == "untraced" or not facts["labels"]:
        return f"The values of {name} have too few rows each to be shown."

    # Three digits will do, unless the figures differ only beyond them.
    figures = [*facts["observed"], *facts["levels"]]
    digits = 3 if 20 * np.ptp(figures) > np.abs(figures).max() else 6

    def write(figure: float) -> str:
        if facts["is_chance"]:
            return f"{figure:.0%}" if 0.095 <= figure <= 0.99 else f"{figure:.1%}"
        return format_quantity(float(f"{figure:.{digits}g}"))

    labels = [f"about {each}" if each in facts["approximate"] else each for each in facts["labels"]]
    if kind == "category" and not shape.endswith("missing"):
        labels = [repr(label) for label in labels]
    subject = f"the {_CYCLES[kind]} of {name}" if kind in _CYCLES else name
    observed = dict(zip(labels, facts["observed"], strict=True))
    seen = [
        f"{write(figure)} where {'it' if place else subject} is {label}"
        for place, (label, figure) in enumerate(observed.items())
    ]
    if len(seen) > 1:
        seen[-1] = f"and {seen[-1]}"
    held = "the other columns held still"
    if linked:
        held = f"{listing(linked)} moving along with it and the rest held still"
    direction = _SHAPES[shape].format(*map(write, facts["levels"]), name=name, labels=labels)
    measured = target if facts["is_chance"] else f"average {target}"
    sentences = [
        f"In the table, the {measured} is {', '.join(seen)}.",
        f"With {held}, the prediction {direction}.",
    ]
    if other := facts.get("reversed_by"):
        sentences.append(
            f"{_STRETCHES[facts['stretch']]} runs the other way, mainly through {other}, which "
            f"goes with {name}."
        )
    elif facts.get("often_opposed"):
        sentences.append("That is the average: for many rows it runs the other way.")
    return " ".join(sentences)


WORDING = {"column_effect": _effect}
