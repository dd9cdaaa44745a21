"""An answer as one flat JSON object. docs/reference.md lists its keys."""

from typing import Any

from antsift.reports.answer.text import model_label
from antsift.reports.findings import findings_json, other_scores
from antsift.results.selection import Answer

_OF_QUESTION = {"task", "task_inferred", "metric_named", "positive", "model", "strategy"}
_OF_QUESTION |= {"tolerance", "seed", "group", "time", "weight", "event", "exposure", "series"}


def answer_json(answer: Answer) -> dict[str, Any]:
    """Return the fields of all the parts side by side, with the findings in words."""
    findings = answer.findings
    selection, explanation = answer.selection.model_dump(), answer.explanation.model_dump()
    columns = zip(selection["columns"], explanation["columns"], strict=True)
    return {
        **answer.source.model_dump(),
        **answer.question.model_dump(include=_OF_QUESTION),
        **selection,
        **answer.scores.model_dump(),
        **answer.model.model_dump(),
        **explanation,
        "columns": [chosen | explained for chosen, explained in columns],
        "model_label": model_label(answer),
        **findings_json(findings),
        "warnings": [str(warning) for warning in findings.headlines],
        "other_scores": other_scores([*findings.warnings, *findings.assumed]),
        "search_notes": [str(note) for note in findings.search_notes],
    }
