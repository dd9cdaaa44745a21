"""Why a column cannot be the kind of target that was named."""

from antsift.errors import suggest
from antsift.findings import Finding
from antsift.reports.wording import fill

# What a column that must not be negative is called, and what it holds.
_ROLES = {
    "count": ("The target", "a count or an amount"),
    "time": ("The target", "a follow-up time"),
    "exposure": ("The exposure", "an exposure"),
}


def _not_numbers(finding: Finding, role: str, example: str) -> str:
    subject, meaning = _ROLES[role]
    return (
        f"{subject} {finding.columns[0]!r} holds {example!r}, but {meaning} is a number. "
        "Name another column."
    )


def _negative(finding: Finding, role: str, rows: int, first_row: int | None, value: float) -> str:
    subject, meaning = _ROLES[role]
    count = fill("{rows:# row}", rows=rows)
    where = "" if first_row is None else f", first in data row {first_row}"
    advice = fill("Correct that, or pass {--na-values:{value:g}}.", value=value)
    return (
        f"{subject} {finding.columns[0]!r} is negative in {count}{where}, but {meaning} is 0 or "
        f"more. {advice}"
    )


def _few_events(finding: Finding, events: int, least: int) -> str:
    return fill(
        "The column {column!r} marks {found}, where at least {least} are needed. Name another "
        "{--event}, or the value that marks one with {--positive}.",
        column=finding.columns[0],
        found=fill("{events:# event}", events=events) if events else "no events",
        least=least,
    )


def _unknown_event_value(finding: Finding, value: str, found: list[str]) -> str:
    return f"The event column {finding.columns[0]!r} never holds {value!r}. {suggest(value, found)}"


def _bad_horizon(finding: Finding, horizon: float, first: float, last: float, tested: bool) -> str:
    return fill(
        "The horizon {horizon:.15g} {fault}{rows}. Give a {--horizon} {start} to {last:.15g}, in "
        "the units of {column!r}.",
        horizon=horizon,
        fault="comes before the first event"
        if 0 < horizon < first
        else "lies outside the follow-up",
        rows=" of the rows that are tested" if tested else "",
        start=f"from {first:.15g}" if first else "above 0 and up",
        last=last,
        column=finding.columns[0],
    )


def _unsuitable_metric(finding: Finding, metric: str, task: str, suitable: list[str]) -> str:
    return f"{metric!r} is not a metric for {task}. {suggest(metric, suitable)}"


WORDING = {
    "amount_not_numbers": _not_numbers,
    "amount_negative": _negative,
    "few_counts": (
        "The target {column!r} is above 0 in only {rows} of the rows, where at least {least} are "
        "needed. Add rows."
    ),
    "count_without_exposure": (
        "The exposure {column!r} is 0 where {target!r} is not, in {rows:,} of the rows. Correct "
        "them, or take them out."
    ),
    "grades_need_order": (
        "The grades of {column!r} are words: {grades:list8}. List them from the lowest to the "
        "highest, as in {--order:low,medium,high}."
    ),
    "order_omits_grades": (
        "{--order} omits {grades:list8}, which {column!r} holds. List every grade, from the lowest "
        "to the highest."
    ),
    "order_repeats_grades": "{--order} has {grades:list} twice. List each grade once.",
    "survival_needs_event": (
        "{--task:survival} needs the column that marks the event. Add {--event}."
    ),
    "few_events": _few_events,
    "unknown_event_value": _unknown_event_value,
    "event_words_unclear": (
        "The event column {column!r} holds {found:list5}. Name the value that marks the event with "
        "{--positive}; the others then count as censored."
    ),
    "event_code_unclear": (
        "The name and the times do not settle which value of {column!r} marks the event. Pass "
        "{--positive:{first}} or {--positive:{second}}; the other then counts as censored."
    ),
    "horizon_outside_follow_up": _bad_horizon,
    "metric_unsuited_to_task": _unsuitable_metric,
}
