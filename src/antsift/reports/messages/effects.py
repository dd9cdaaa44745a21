"""How a prediction moves with a column, in a sentence."""

from typing import Any

from antsift._utils.score_text import format_quantity, percent
from antsift.findings import Finding

_SHAPES = {
    "untraced": "cannot be traced along {name}, whose values have too few rows to be shown",
    "flat": "hardly moves with {name}",
    "no_direction": "moves with {name} in no one direction: that depends on the other columns",
    "higher_if_missing": "is higher where {name} is missing: {0} against {1}",
    "lower_if_missing": "is lower where {name} is missing: {0} against {1}",
    "rises": "rises as {name} increases, from {0} at {labels[0]} to {1} at {labels[1]}",
    "falls": "falls as {name} increases, from {0} at {labels[0]} to {1} at {labels[1]}",
    "peak": "rises and then falls as {name} increases, with a peak of {0} at {labels[0]}",
    "dip": "falls and then rises as {name} increases, with a low of {0} at {labels[0]}",
    "wavy": "goes up and down with {name}, between {0} at {labels[0]} and {1} at {labels[1]}",
    "category": (
        "is highest where {name} is {labels[0]!r} ({0}), and lowest where it is {labels[1]!r} ({1})"
    ),
    "cycle": (
        "is highest where the {part} of {name} is {labels[0]} ({0}), and lowest where it is "
        "{labels[1]} ({1})"
    ),
}
_STRETCHES = {
    "all": "What was observed",
    "high": "At high values, what was observed",
    "low": "At low values, what was observed",
}


def _effect(finding: Finding, target: str, shape: str, **facts: Any) -> str:
    name = finding.columns[0]
    write = percent if facts["is_chance"] else format_quantity
    direction = _SHAPES[shape].format(
        *map(write, facts.get("levels", [])),
        name=name,
        labels=facts.get("labels"),
        part=facts["kind"].replace("day_of_week", "weekday"),
    )
    if "ratio" in facts:
        direction += f": a {facts['ratio_name']} of {facts['ratio']:.2f} from lowest to highest"
    sentence = f"The predicted {target} {direction}."
    if other := facts.get("reversed_by"):
        observed = _STRETCHES[facts["stretch"]]
        return (
            f"{sentence} {observed} runs the other way: {other}, which goes with {name}, accounts "
            "for that."
        )
    if facts.get("often_opposed"):
        return f"{sentence} That is the average: for many rows it runs the other way."
    return sentence


WORDING = {"column_effect": _effect}
