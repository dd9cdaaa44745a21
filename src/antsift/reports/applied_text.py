"""What `antsift apply` prints."""

from typing import Any

from antsift.results.applied import Applied


def applied_lines(applied: Applied) -> list[str]:
    """Return the warnings, and then the sentences on the threshold, the reasons and the score."""
    warnings = [f"Warning: {warning}" for warning in applied.warnings]
    return [*warnings, *map(str, applied.figures)]


def applied_json(applied: Applied) -> dict[str, Any]:
    """Return the same as JSON values, with the notes."""
    figures = {finding.code: finding.values for finding in applied.figures}
    content: dict[str, Any] = {}
    if "threshold" in figures:
        rates = figures.get("threshold_rates", {}).get("rates", {})
        values = {name: rate["value"] for name, rate in rates.items()}
        content["threshold"] = figures["threshold"] | values
    if "reasons" in figures:
        content["reasons"] = figures["reasons"]["about"]
    content |= figures.get("new_rows_score", {})
    warnings = list(map(str, applied.warnings))
    return content | {"warnings": warnings, "notes": [*warnings, *map(str, applied.notes)]}
