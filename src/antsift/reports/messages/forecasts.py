"""Words about forecasts from a series' own past."""

from typing import Any

from antsift.findings import Finding


def _past_carried(finding: Finding, target: str, series: str | None, is_stored: bool) -> str:
    within = f" within each {series!r}" if series else ""
    start = (
        f"Along {finding.columns[0]!r}{within}, earlier values of {target!r} predict later ones."
    )
    if not is_stored:
        return (
            f"{start} They belong to people, so the model stores none, and the score is without "
            "them. To use them, put the earlier rows, with their targets, among the new ones."
        )
    return (
        f"{start} The model stores the latest and forecasts from them, together with the columns. "
        "Targets among new rows are used too, each for later rows only."
    )


def _distance_ahead(finding: Finding, least: float, most: float, in_days: bool) -> str:
    span = f"{most:,.4g}" if least == most else f"{least:,.4g} to {most:,.4g}"
    unit = (" day" if most == 1 else " days") if in_days else ""
    return (
        f"The score is for rows {span}{unit} ahead in {finding.columns[0]!r} of the last known "
        "target, with no target known in between."
    )


WORDING: dict[str, Any] = {
    "past_carried": _past_carried,
    "distance_ahead": _distance_ahead,
    "past_used": (
        "Each value of {column!r} in these rows helped to predict later rows, never its own. That "
        "is easier than what the result was scored on; without the column, the two are alike."
    ),
    "past_unreadable": (
        "{column!r} cannot be read as in training, so the new rows' own targets did not help to "
        "predict later rows."
    ),
    "onnx_history": (
        "ONNX cannot express a model that forecasts from each series' own past. "
        "Export to a .antsift file instead."
    ),
}
