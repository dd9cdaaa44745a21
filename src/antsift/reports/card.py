"""The card of `--model points`, for the terminal and as SQL."""

from antsift.reports.answer.text import metric_text, score_text
from antsift.reports.options import option
from antsift.results.selection import Answer
from antsift.results.stored import StoredSelection
from antsift.rules.columns import Column
from antsift.rules.expressions import Condition
from antsift.rules.file_sql import FileSqlFormatter
from antsift.rules.formatting import TextFormatter, probability_text
from antsift.rules.stored import SQL_SCOPE
from antsift.tables.names import printable


def risk_titles(answer: Answer) -> dict[str, str]:
    """Name each column of risks."""
    names = [name for name in answer.model.risk_by_total[0] if name not in ("total", "rows")]
    return {
        name: f"Chance of {name.removeprefix('probability_')!r}"
        if name.startswith("probability_")
        else f"Risk by {answer.source.target} {name.removeprefix('risk_at_')}"
        for name in names
    }


def risk_text(risk: float) -> str:
    return probability_text(risk).removeprefix("= ")


def beside_auto(answer: Answer) -> str:
    own, auto = (
        score_text(answer, each)
        for each in (answer.scores.heldout["selected"], answer.scores.models["auto"])
    )
    return (
        f"The card's own held-out {metric_text(answer)} is {own}; "
        f"{option('model', 'auto')} reaches {auto} on the same columns."
    )


def card_lines(answer: Answer) -> list[str]:
    """Return the conditions with their points, and the risk of each total."""
    if not answer.model.points:
        return []
    titles = risk_titles(answer)
    return [
        "",
        "Add up the points. A missing value meets no condition but its own.",
        *(f"  {line.points:+d}  {line.condition}" for line in answer.model.points),
        "  ".join(["", "Total", *titles.values()]),
        *(
            f"  {row['total']:5d}"
            + "".join(f"  {risk_text(row[name]):>{len(title)}}" for name, title in titles.items())
            for row in answer.model.risk_by_total
        ),
        beside_auto(answer),
    ]


def card_sql(stored: StoredSelection) -> str:
    """Return one expression that gives each row's risk, by the first horizon if there are any."""
    answer = stored.answer
    columns = [*dict.fromkeys(Column(line.column, line.kind) for line in answer.model.points)]
    sql = FileSqlFormatter(columns, stored.model_dump(include={"columns", "conventions"}))
    parts = []
    for line in answer.model.points:
        condition = Condition(columns.index(Column(line.column, line.kind)), line.test, line.value)
        test = sql.expression(condition)
        parts.append(
            f"-- {printable(line.condition)}\n    CASE WHEN {test} THEN {line.points} ELSE 0 END"
        )
    (name, title), *_ = risk_titles(answer).items()
    risks = "".join(
        f"\n    WHEN {row['total']} THEN {row[name]!r}" for row in answer.model.risk_by_total
    )
    total = "\n    + ".join(parts) or "0"
    branch = f"WHEN 1 = 1 THEN CASE (\n    {total}\n  ){risks}\n  END"
    source = TextFormatter([]).value(answer.source.table)
    purpose = f"{title}, from the total of the points, for rows like those of {source}."
    return sql.script([f"{purpose} {SQL_SCOPE}"], [branch], 0)
