"""A stored result of `antsift rules`, used on new rows and as SQL."""

from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from antsift.findings import Finding
from antsift.rules._thresholds import round_between
from antsift.rules.expressions import AT_LEAST
from antsift.rules.file_sql import FileSqlFormatter
from antsift.rules.formatting import TextFormatter
from antsift.rules.rule_list import RuleList
from antsift.targets.threshold import Threshold

SQL_SCOPE = (
    "Use it as SELECT <this expression> FROM your_table, in SQLite or DuckDB, with the columns "
    "named exactly as below. It allows for letter case, stray spaces and marks for missing values."
)
_SQL_KINDS = {
    "number": "Numbers must be plain, or written as in that file; other text counts as missing.",
    "date": "SQL cannot read dates from text, unless written as 2024-01-31 or 2024-01-31 14:05:00. "
    "Times are compared in UTC, and have an offset if and only if that file had zones. Other forms "
    "give NULL.",
}


def stored_rules(content: dict[str, Any]) -> RuleList:
    """Return the rule list in the content of a `result.json`."""
    return RuleList.from_dict(content.get("rule_list", {}))


def predict_rules(rules: RuleList, rows: pd.DataFrame) -> pd.DataFrame:
    """Return `prediction`, its `probability`, the `rule`'s number and each `probability_CLASS`."""
    chances = {f"probability_{label}": _rounded(rules.values(label)) for label in rules.classes}
    lines = pd.DataFrame(chances)
    lines.insert(0, "rule", lines.index + 1)
    own = [chances[f"probability_{label}"][at] for at, label in enumerate(rules.values())]
    lines.insert(0, "probability", own)
    lines.insert(0, "prediction", rules.values())
    return lines.iloc[rules.apply(rows)].set_axis(rows.index)


def list_at_threshold(rule_list: dict[str, Any], threshold: Threshold) -> dict[str, Any]:
    """Return a stored list in which each rule gives the class that a threshold calls for."""
    rules = RuleList.from_dict(rule_list)
    chances = np.column_stack([_rounded(rules.values(label)) for label in rules.classes])
    lines = zip([*rule_list["rules"], rule_list["default"]], threshold.decide(chances), strict=True)
    *first, default = (line | {"then": rules.classes[code]} for line, code in lines)
    return rule_list | {"rules": first, "default": default, "threshold": asdict(threshold)}


def threshold_table(rules: RuleList, label: Any) -> list[dict[str, float]]:
    """Return what `apply --threshold` does to the training rows, at each step that the list has.

    Segments' precision and recall follow from their probabilities, which allow for the search.
    """
    chances, weights = np.array(_rounded(rules.values(label))), rules.class_weights.sum(axis=1)
    hits = (
        weights * chances if rules.segments else rules.class_weights[:, rules.classes.index(label)]
    )
    steps = np.unique(chances[weights > 0])
    table = []
    for lower, step in pairwise(steps.tolist()):
        threshold = round_between(lower, step, AT_LEAST)
        flagged, found = weights[chances >= threshold].sum(), hits[chances >= threshold].sum()
        shares = {"flagged": flagged / weights.sum(), "precision": found / flagged}
        shares["recall"] = found / hits.sum()
        table.append({"threshold": threshold} | {k: round(float(v), 12) for k, v in shares.items()})
    return table


def _rounded(probabilities: list[float]) -> list[float]:
    """Round to four decimals, or to as many more as keep a probability from 0 and 1."""
    tails = (float(f"{min(each, 1 - each):.2g}") for each in probabilities)
    return [
        round(each, 4) if tail >= 0.001 else tail if each < 0.5 else round(1 - tail, 15)
        for each, tail in zip(probabilities, tails, strict=True)
    ]


def sql_findings(content: dict[str, Any]) -> list[Finding]:
    """Return each thing that SQL cannot do with a result's table."""
    return FileSqlFormatter(stored_rules(content).columns, content).findings()


def stored_sql(content: dict[str, Any], probability_of: Any = None) -> str:
    """Write a stored result as SQL for the user's own table.

    It gives each row's class as `antsift apply` does, or the probability of one class.
    """
    rules = stored_rules(content)
    sql, words = FileSqlFormatter(rules.columns, content), TextFormatter(rules.columns)
    outcomes, what = rules.values(probability_of), words.value(content["target"])
    if probability_of is not None:
        outcomes = _rounded(outcomes)
        what = f"the probability that {what} = {words.value(probability_of)}"
    kinds = {rules.columns[position].kind for position in sql.stored}
    source = words.value(content["source"]) if "source" in content else "the training table"
    paragraphs = [
        f"Gives {what} for rows like those of {source}. {SQL_SCOPE}",
        *(text for kind, text in _SQL_KINDS.items() if kind in kinds),
    ]
    branches = [
        f"-- {number}. {rule.text}\n  WHEN {sql.expression(rule.expression)}\n"
        f"    THEN {sql.value(outcome)}"
        for number, (rule, outcome) in enumerate(zip(rules, outcomes, strict=False), 1)
    ]
    return sql.script(paragraphs, branches, outcomes[-1])
