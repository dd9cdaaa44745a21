"""What was done about the kind of target, codes for missing values and wild values, in words."""

from typing import Any

from antsift.findings import Finding
from antsift.reports.messages.related_rows import metric_label
from antsift.reports.options import option
from antsift.reports.wording import Wording
from antsift.tables.names import counted, listing

_CELLS_NAMED = 5
_WHY_ORDERED = {
    "stored": "the file stores their order",
    "words": "its words form a scale",
    "fit": "the other columns change steadily along its numbers",
    "shares": "its numbers and their shares look like a scale",
}


def _missing_code(finding: Finding, codes: list[float], cells: int, in_target: bool) -> str:
    written = " or ".join(f"{code:.15g}" for code in codes)
    columns = listing(finding.columns, 5)
    why = "a code for a missing value, far from the real ones"
    if in_target:
        return f"Left out {counted(cells, 'row')} where {columns} is {written}: {why}."
    return f"Read {written} as missing in {columns} ({counted(cells, 'cell')}): {why}."


def _wild_value(finding: Finding, cells: list[list[Any]], **_: Any) -> str:
    places = [f"data row {row} of {name!r}" for name, row in cells[:_CELLS_NAMED]]
    if len(cells) > _CELLS_NAMED:
        places.append(f"{len(cells) - _CELLS_NAMED:,} more")
    wild = f"{counted(len(cells), 'wild value')} ({', '.join(places)})"
    why = "far beyond the rest of the column, and explained by no other column"
    if not finding.headline:
        return f"Read {wild} as missing: {why}."
    rows = "row" if len(cells) == 1 else "rows"
    return f"Left out the {rows} with {wild}: {why}."


def _no_interval(_: Finding, metric: str) -> str:
    advice = f" {option('metric', 'mae')} is steadier." if metric in ("r2", "mse", "rmse") else ""
    return (
        f"No reliable interval can be given for the {metric_label(metric)}: a few large errors "
        f"decide it, and new rows may hold larger ones.{advice}"
    )


def _count(finding: Finding, whole: bool) -> str:
    name = finding.columns[0]
    if whole:
        return f"Took {name!r} for a count: its whole numbers start low and thin out as they rise."
    return f"Took {name!r} for an amount that is often zero: never negative, with a long tail."


def _rating(finding: Finding, evidence: str) -> str:
    return f"Took {finding.columns[0]!r} for ordered grades: {_WHY_ORDERED[evidence]}."


WORDING: Wording = {
    "missing_code": _missing_code,
    "wild_value": _wild_value,
    "dominant_row": (
        "Data row {row} holds {share:.0%} of the variance of {column!r} and seems real, so it was "
        "kept, but squared errors and R² rest largely on it: {--metric:mae} is steadier."
    ),
    "no_interval": _no_interval,
    "count": _count,
    "rating": _rating,
}
