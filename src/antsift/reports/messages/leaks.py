"""Why a column was left out as a leak, in words."""

from typing import Any

from antsift.findings import Finding
from antsift.reports.wording import Wording

_REASONS = {
    "recoded": "it is {target!r} recoded",
    "banded": "it is {target!r} cut into bands",
    "units": "it is {target!r} copied, rounded or in other units",
    "follow_up": (
        "it looks like the follow-up time of {target!r}, which is known only once the outcome is"
    ),
    "follow_up_end": (
        "it looks like the last day of follow-up for {target!r}, which is known only afterwards"
    ),
    "event_flag": (
        "it looks like the record of how the time {target!r} ended, which is known only afterwards"
    ),
}


def _leak(finding: Finding, evidence: str, target: str, **facts: Any) -> str:
    if evidence in ("blank", "placeholder"):
        reason = f"{_emptiness(evidence, target, **facts)}, so it seems to be set after the outcome"
    elif evidence == "sum":
        how = "difference between" if facts["difference"] else "sum of"
        reason = f"{target!r} can be worked out from the {how} it and {facts['other']!r}"
    else:
        reason = _REASONS[evidence].format(target=target)
    return f"Left out {finding.columns[0]!r}: {reason}."


def _emptiness(
    evidence: str,
    target: str,
    label: str | None = None,
    end: str | None = None,
    filled: bool = False,
    exactly: bool = True,
    always: bool = True,
) -> str:
    empty = "blank" if evidence == "blank" else "zero or none"
    if end:
        return f"whether it is {empty} tells whether {target!r} has its {end} value"
    if label is None:
        return f"whether it is {empty} gives {target!r} away"
    state = "filled in" if filled else empty
    where = ("" if always else "almost ") + ("exactly" if exactly else "only")
    return f"it is {state} {where} where {target!r} is {label!r}"


WORDING: Wording = {
    "leak": _leak,
    "kept_leak": (
        "{column!r} gives the target away, and was kept on request. The score holds only if it is "
        "known before the target is."
    ),
    "only_leaks": (
        "{table} has no column to learn from but {columns:list}, which gives the target away. "
        "If it is known in advance, name it with {--keep}."
    ),
    "event_flag": (
        "Took {target!r} as the time to an event, and {column!r} as whether the event happened: "
        "their names and values fit that."
    ),
    "several_event_flags": (
        "The target {target!r} looks like the time to an event, which one of {columns:list} marks. "
        "Name that column with {--event}, or pass {--task:regression}."
    ),
}
