"""Findings about a table, in words."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from antsift._utils.score_text import rounded_score
from antsift.findings import Finding
from antsift.reports.options import option, options
from antsift.results.findings import Findings
from antsift.tables.names import listing

_ACTIONS_SHOWN = 4


def findings_json(findings: Findings) -> dict[str, Any]:
    """Return the keys that a selection and a rule list have alike in their JSON."""
    return {
        "ignored": {name: str(reason) for name, reason in findings.ignored.items()},
        "suspicious": {name: str(reason) for name, reason in findings.suspicious.items()},
        "assumed": assumed_json(findings.assumed),
        "checks": checks_json(findings.warnings),
        "notes": [str(note) for note in [*findings.warnings, *findings.notes]],
    }


def checks_json(warnings: Iterable[Finding]) -> dict[str, Any]:
    """Return the JSON's `checks`: each warning, with its second score if it has one."""
    return {
        "warnings": [
            {
                "kind": _kind(finding),
                "columns": finding.columns,
                "option": finding.option and option(finding.option),
                "headline": finding.headline,
                "text": str(finding),
                "score": _second_score(finding),
            }
            for finding in warnings
        ]
    }


def assumed_json(assumed: Iterable[Finding]) -> list[dict[str, Any]]:
    """Return the JSON's `assumed`: what was done unasked, and the way to undo it."""
    return [
        {
            "code": _kind(finding),
            "columns": finding.columns,
            "undo": options(finding.undo),
            "text": _with_undo(finding),
            "score": _second_score(finding),
        }
        for finding in assumed
    ]


def other_scores(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """Return the JSON's `other_scores`: those on other rows than the headline's."""
    scores = []
    for finding in findings:
        if score := _second_score(finding):
            column = finding.columns[0] if len(finding.columns) == 1 else None
            trivial = score.pop("baseline")
            scores.append({"kind": _kind(finding), "column": column, "trivial": trivial, **score})
    return scores


def assumed_parts(assumed: list[Finding]) -> list[tuple[str, str]]:
    """Return what stands under the headline: each action with its undo, then the score without."""
    parts = [(str(each), options(each.undo)) for each in assumed[:_ACTIONS_SHOWN]]
    for _, alike in groupby(assumed[_ACTIONS_SHOWN:], _kind):
        first, *others = alike
        also = listing([name for each in others for name in each.columns], _ACTIONS_SHOWN)
        said = f"{first} Likewise for {also}." if others else str(first)
        parts.append((said, options(first.undo)))
    for other in filter(None, map(_second_score, assumed)):
        score = rounded_score(other["metric"], other["score"])
        parts.append((f"For {other['rows']}, the score is {score}.", ""))
    return parts


def assumed_lines(assumed: list[Finding]) -> list[str]:
    """Return `assumed_parts` for the terminal."""
    return [f"{said} To undo: {undo}." if undo else said for said, undo in assumed_parts(assumed)]


def qualifier(warnings: Iterable[Finding]) -> str:
    """Such as " for new rows of known values of 'name'"; empty if any new rows will do."""
    scores = filter(None, map(_second_score, warnings))
    return next((f" for {score['usual_rows']}" for score in scores), "")


def _with_undo(finding: Finding) -> str:
    return f"{finding} To undo: {options(finding.undo)}."


def _kind(finding: Finding) -> str:
    """A finding that was stored as a sentence has its kind among its values."""
    return finding.values.get("kind", finding.code)


def _second_score(finding: Finding) -> dict[str, Any] | None:
    """Return a finding's score on other rows, with words for those and for the headline's rows."""
    if not (second := finding.values.get("second")):
        return None
    rows = {} if "rows" in second else _scored_rows(finding)
    return rows | {"low": None, "high": None, "useful": True, "vague": False} | second


def _scored_rows(finding: Finding) -> dict[str, Any]:
    columns = finding.columns
    groups = f"values of {columns[0]!r}" if len(columns) == 1 else "groups"
    new, known = f"new {groups}", f"new rows of known {groups}"
    later = f"later rows by {columns[0]!r}" if columns else "later rows"
    same_period = "new rows from the same period"
    rows, usual_rows = {
        "group": (new, known),
        "time": (later, same_period),
        "subjects": (known, new),
        "drift": (same_period, later),
        "wild_value": ("rows with wild values among them", "new rows without wild values"),
    }[finding.code]
    return {"rows": rows, "usual_rows": usual_rows}
