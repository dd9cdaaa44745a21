"""The card of `--model points`: in words, for the terminal and as SQL."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from antsift.reports.answer.kinds import risk_with_interval
from antsift.reports.answer.text import metric_text, score_text
from antsift.reports.decisions import class_text
from antsift.reports.options import option
from antsift.results.model_summary import CardLine
from antsift.results.scores import Score
from antsift.results.selection import Answer
from antsift.results.stored import StoredSelection
from antsift.rules.columns import DATE, Column, date_text
from antsift.rules.expressions import AT_LEAST, Condition
from antsift.rules.file_sql import FileSqlFormatter
from antsift.rules.formatting import TextFormatter, number_text, probability_text
from antsift.rules.stored import SQL_SCOPE
from antsift.tables.names import printable
from antsift.targets.threshold import Threshold

_MICROSECONDS_A_DAY = 86_400e6


def band_text(column: Column, test: str, value: Any, held: Sequence[float]) -> str:
    """Put a `CardLine` in words. `held` has the distinct numbers that the band's rows hold."""
    writer = TextFormatter([column])
    name = writer.name(0)
    if test == "missing":
        return f"{name} is missing" + (", or none of these" if value else "")
    if test != "between":
        listed = " or ".join(map(writer.value, value))
        return f"{name} is {listed}" if test == "in" else f"{name} is anything but {listed}"

    def write(number: float) -> str:
        is_date = column.kind == DATE
        return date_text(number * _MICROSECONDS_A_DAY) if is_date else number_text(float(number))

    low, high = value
    if low is None and high is None:
        return f"{name} is known"
    if len(held) == 1:
        return f"{name} is {write(held[0])}"
    if low is None:
        return f"{name} is {'before' if column.kind == DATE else 'under'} {write(high)}"
    if high is None:
        return f"{name} is {write(low)} or {'later' if column.kind == DATE else 'more'}"
    return f"{name} is {write(low)} to under {write(high)}"


def items(answer: Answer) -> list[list[CardLine]]:
    """Return the lines, column by column."""
    return [list(lines) for _, lines in groupby(answer.model.points, lambda line: line.column)]


def has_bands(answer: Answer) -> bool:
    """Tell whether each column's lines exclude each other, as they did not in format 3."""
    return answer.model.points[0].rows is not None


def how_to_add(answer: Answer) -> str:
    if has_bands(answer):
        return "For each column, take the one line that holds, and add up the points."
    return "Add up the points of all lines that hold. A missing value meets no line but its own."


def risk_titles(answer: Answer) -> dict[str, str]:
    """Name each column of risks."""
    event = "the event" if answer.findings.reverses_event else answer.question.event
    target = answer.source.target
    return {
        name: f"Chance of {class_text(target, name.removeprefix('probability_'))}"
        if name.startswith("probability_")
        else f"Risk of {event} by {target} {name.removeprefix('risk_at_')}"
        for name in answer.model.risk_by_total[0]
        if name.startswith(("probability_", "risk_at_"))
    }


def total_text(row: dict[str, Any]) -> str:
    lowest, highest = row["total"], row.get("highest_total", row["total"])
    return str(lowest) if lowest == highest else f"{lowest} to {highest}"


def risk_text(risk: float) -> str:
    return f"{risk:.0%}" if 0.1 <= risk < 0.99 else probability_text(risk).removeprefix("= ")


def risk_table(answer: Answer, name: str) -> list[list[str]]:
    """Give a header, then the totals that rows had, with one of their risks."""
    table = [["Total", risk_titles(answer)[name], "Observed (95% interval)", "Rows"]]
    for row in answer.model.risk_by_total:
        seen = row.get("observed", {}).get(name)
        observed = risk_with_interval(seen and Score(**seen))
        if row["rows"]:
            table.append([total_text(row), risk_text(row[name]), observed, f"{row['rows']:,}"])
    return table


def beside_auto(answer: Answer) -> str:
    own, auto = (
        score_text(answer, each)
        for each in (answer.scores.heldout["selected"], answer.scores.models["auto"])
    )
    return (
        f"On test rows, the card's {metric_text(answer)} is {own}; "
        f"{option('model', 'auto')} reaches {auto} on the same columns."
    )


def card_lines(answer: Answer) -> list[str]:
    """Return the bands with their points, and the risk of each total."""
    if not answer.model.points:
        return []
    lines = ["", how_to_add(answer)]
    lines += [f"  {line.points:2d}  {line.condition}" for line in answer.model.points]
    for name in risk_titles(answer):
        table = risk_table(answer, name)
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines += ["  " + "  ".join(map(str.rjust, row, widths)) for row in table]
    return [*lines, beside_auto(answer)]


def _sql_test(sql: FileSqlFormatter, at: int, line: CardLine, item: list[CardLine]) -> str:
    value: Any = line.value
    if line.test == "missing" and value:
        return sql.among(at, value, negated=True)
    if line.test == "in":
        return sql.among(at, value, negated=False)
    if line.test == "not in":
        missing = _sql_test(sql, at, item[-1], item)
        return f"{sql.among(at, value, negated=True)} AND ({missing}) IS NOT TRUE"
    if line.test != "between":
        return sql.expression(Condition(at, line.test, value))
    unit = _MICROSECONDS_A_DAY if line.kind == DATE else 1
    limits = [
        sql.comparison(Condition(at, AT_LEAST, limit * unit, negated=is_upper))
        for limit, is_upper in zip(value, (False, True), strict=True)
        if limit is not None
    ]
    return " AND ".join(f"({each})" for each in [sql.is_missing(at, negated=True), *limits])


def card_sql(stored: StoredSelection, threshold: Threshold | None = None) -> str:
    """Return one expression that gives each row's risk, or with a `threshold` its class.

    The risk is that by the first horizon, if there are any.
    """
    answer = stored.answer
    columns = [*dict.fromkeys(Column(line.column, line.kind) for line in answer.model.points)]
    sql = FileSqlFormatter(columns, stored.model_dump(include={"columns", "conventions"}))
    parts = []
    for item in items(answer):
        at = columns.index(Column(item[0].column, item[0].kind))
        parts += [
            f"-- {printable(line.condition)}\n"
            f"    CASE WHEN {_sql_test(sql, at, line, item)} THEN {line.points} ELSE 0 END"
            for line in item
            if line.points
        ]
    (name, title), *_ = risk_titles(answer).items()
    # A total that no row had goes with the next higher one, as in the model.
    pools = answer.model.risk_by_total
    outcomes = [repr(pool[name]) for pool in pools]
    if threshold:
        classes, title = answer.question.classes, f"The predicted {answer.source.target!r}"
        is_named = [name == f"probability_{label}" for label in classes]
        chances = np.array([np.where(is_named, pool[name], 1 - pool[name]) for pool in pools])
        outcomes = [sql.value(classes[code]) for code in threshold.decide(chances)]
    risks, total = "", min(0, pools[0]["total"])
    for pool, outcome in zip(pools, outcomes, strict=True):
        above = pool.get("highest_total", pool["total"]) + 1
        risks += "".join(f"\n    WHEN {each} THEN {outcome}" for each in range(total, above))
        total = above
    added = "\n    + ".join(parts) or "0"
    branch = f"WHEN 1 = 1 THEN CASE (\n    {added}\n  ){risks}\n    ELSE {outcomes[-1]}\n  END"
    source = TextFormatter([]).value(answer.source.table)
    purpose = f"{title}, from the total of the points, for rows like those of {source}."
    return sql.script([f"{purpose} {SQL_SCOPE}"], [branch], 0)
