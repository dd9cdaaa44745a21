"""What the SQL for a user's own table cannot do."""

from antsift.findings import Finding

_UNTIL_THEN = "Until then, the SQL gives NULL for those rows."


def _numbers(finding: Finding, example: str, unit: str | None) -> str:
    return (
        f"SQL cannot read {finding.columns[0]!r} as it is written: values such as {example!r}. "
        f"Store them as plain numbers{f' of {unit}' if unit else ''}. {_UNTIL_THEN}"
    )


def _unnamed(finding: Finding) -> str:
    return (
        "The file's header does not name every column once. For the SQL, the table needs a row "
        f"for each case, and the columns {', '.join(map(repr, finding.columns))}."
    )


WORDING = {
    "sql_numbers": _numbers,
    "sql_dates": "SQL cannot read {column!r} as it is written: dates from text such as "
    "{example!r}. Store them as dates, or as text such as 2024-01-31. " + _UNTIL_THEN,
    "sql_unnamed": _unnamed,
}
