"""Copies, subjects and drift, and the scores on other folds, in words."""

from typing import Any

from antsift._utils.score_text import rounded_score
from antsift.findings import Finding
from antsift.reports.options import option
from antsift.reports.wording import Wording
from antsift.tables.names import listing


def metric_label(metric: str) -> str:
    from antsift.evaluation.metrics import METRICS  # slow to import, and most messages need none

    return METRICS[metric].label


def _subjects(finding: Finding, **_: Any) -> str:
    columns = finding.columns
    shared = f"share a value of {columns[0]!r}"
    shared = shared if len(columns) == 1 else f"agree in {listing(columns, 4)}"
    return (
        f"Rows that {shared} are taken for one subject, so the columns and the score are for "
        "new subjects."
    )


def _expected(second: dict[str, Any]) -> str:
    metric = second["metric"]
    text = f"a score of {rounded_score(metric, second['score'])}"
    if second["vague"]:
        text = f"{text}, very roughly"
    else:
        low, high = (rounded_score(metric, second[end]) for end in ("low", "high"))
        text = f"{text} (very likely {low} to {high})"
    return text if second["useful"] else f"{text}, not clearly better than guessing"


def _group(finding: Finding, second: dict[str, Any]) -> str:
    columns = finding.columns
    if len(columns) == 1:
        what, new = f"Rows that share a value of {columns[0]!r}", "values"
        advice = f"run again with {option('group', columns[0])}"
    else:
        what, new = f"Groups of rows that agree in {listing(columns, 4)}", "groups"
        advice = f"add a column that names the groups, and pass it as {option('group')}"
    return (
        f"{what} are alike: for new {new} expect {_expected(second)}. If you will predict for "
        f"those, {advice}."
    )


def _time(finding: Finding, second: dict[str, Any]) -> str:
    later = f"for later rows expect {_expected(second)}"
    if not finding.columns:
        return (
            f"The data drift with the order of the rows: {later}. If the file is in time order "
            "and you will predict later rows, pass a column of dates or row numbers as "
            f"{option('time')}."
        )
    return (
        f"The data drift with {finding.columns[0]!r}: {later}. If you will predict those, "
        f"run again with {option('time', finding.columns[0])}."
    )


WORDING: Wording = {
    "subjects": _subjects,
    "drift": "The data drift with {column!r}, so the columns and the score are for later rows.",
    "series": (
        "Each value of {column!r} is taken for a series that runs through the time, so the score "
        "is for later rows of these same series."
    ),
    "group": _group,
    "time": _time,
    "chance_repeats": (
        "{rows:# row} duplicate another, about as many as these few different values must give by "
        "chance, so they count as separate cases. If they are copies, name a {--group}."
    ),
    "duplicates": (
        "Duplicate rows: {rows:,}, each equal to an earlier row in every column used. "
        "No row was scored by a model that had seen its copy."
    ),
    "near_copies": (
        "Near-copies: {rows:# row} almost equal to an earlier one, and far from the rest. "
        "No row was scored by a model that had seen its near-copy."
    ),
    "loose_copies": (
        "Near-copies: rows share their target with their nearest neighbours more than separate "
        "cases would. Such rows were kept in one fold, so the score is for new cases."
    ),
    "shared_values": (
        "The score is for rows whose {column!r} is among those seen here. For other values of it, "
        "run again with {--group:{column}}."
    ),
}
