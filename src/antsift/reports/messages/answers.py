"""What a result says of its model and its kept columns, or why it cannot be opened."""

from typing import Any

from antsift._utils.score_text import format_score
from antsift.evaluation.metrics import METRICS
from antsift.findings import Finding
from antsift.reports.options import option
from antsift.tables.names import listing

_TRENDS = {
    "level": "the recent level",
    "line": "a straight trend",
    "growth": "a straight trend, with the other effects in proportion to it",
}


def _model_beaten(
    _: Finding, model: str, on_all_columns: bool, metric: str, score: float, own_score: float
) -> str:
    return (
        f"{option('model', model)} is clearly beaten: on {'all' if on_all_columns else 'the same'} "
        f"columns, {option('model', 'auto')} reaches {METRICS[metric].label} of "
        f"{format_score(metric, score)}, against {format_score(metric, own_score)}."
    )


def _taken_as_codes(finding: Finding, target: str) -> str:
    return (
        f"The whole numbers in {listing(finding.columns, 5)} are taken as categories, since their "
        f"order says little of {target!r}. {option('number', finding.columns[0])} overrides that."
    )


def _trend_carried(finding: Finding, trend: str, series: str | None) -> str:
    within = f" within each {series!r}" if series else ""
    return (
        f"Along {finding.columns[0]!r}{within}, the model carries forward {_TRENDS[trend]}, which "
        "predicted later rows best. The further ahead, the less sure that is."
    )


WORDING: dict[str, Any] = {
    "damaged_result": "{path} is damaged. Run the command that made it again, which restores it.",
    "not_a_result": "{path} cannot be applied. Name a result of antsift select or rules.",
    "gives_target_away": "it gives the target away",
    "model_beaten": _model_beaten,
    "taken_as_codes": _taken_as_codes,
    "taken_as_text": "Taken as free text, by its words: {columns:list5}.",
    "taken_as_series": (
        "The values of {column!r} recur through the whole time, so each is taken for a series. "
        "The score is for later rows of these same series."
    ),
    "trend_carried": _trend_carried,
}
