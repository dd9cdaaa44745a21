"""Findings about a table, in words."""

import shlex
from collections.abc import Iterable
from typing import Any

from antsift.answer.facts import Answer
from antsift.answer.planning import SelectionPlan
from antsift.checks.findings import DataChecks, DataWarning, Finding, OtherScore
from antsift.checks.plan import Plan
from antsift.evaluation.metrics import METRICS
from antsift.evaluation.score_text import format_score
from antsift.reports.treatment_text import treatment_notes
from antsift.tables.names import counted, listing

MODEL_LABELS = {
    "auto": "the model chosen in each fold",
    "neighbours": "5 nearest neighbours",
    "linear": "a linear model",
    "forest": "a random forest",
    "boosting": "gradient boosting",
    "kernel": "a kernel model",
    "boosted_linear": "a boosted linear model",
    "svm": "a support vector machine",
    "points": "a points score",
}
_CELLS_NAMED = 5


def answer_in_words(plan: SelectionPlan, answer: Answer, findings: list[Finding]) -> Answer:
    """Give an answer its warnings, its notes and its model's name."""
    checks, beaten = as_checks(findings), _beaten(answer)
    kernel = plan.settings.kernel
    named = MODEL_LABELS[answer.model] + (f" ({kernel} kernel)" if kernel else "")
    words = {
        "model_label": _blend_label(answer.model_weights) if answer.model == "auto" else named,
        "checks": checks,
        "other_scores": checks.other_scores,
        "warnings": [*checks.headlines, *beaten],
        "notes": [*checks.notes, *beaten, *table_notes(plan), *treatment_notes(answer)],
    }
    return answer.model_copy(update=words)


def _blend_label(shares: dict[str, float]) -> str:
    ordered = sorted(shares, key=lambda name: -shares[name])
    *first, last = [MODEL_LABELS[name] for name in ordered if shares[name] >= 0.15]
    if shares[ordered[0]] >= 0.75 or not first:
        return ("" if shares[ordered[0]] > 0.999 else "mainly ") + MODEL_LABELS[ordered[0]]
    return f"a blend of {', '.join(first)} and {last}"


def _beaten(answer: Answer) -> list[str]:
    # A card always stands beside the score of `auto`.
    if not (rival := answer.beaten_by) or answer.points:
        return []
    columns = "the same" if rival["columns"] == "selected" else "all"
    theirs, own = (
        format_score(answer.metric, s) for s in (rival["score"], answer.heldout["selected"])
    )
    return [
        f"--model {answer.model} is clearly beaten: on {columns} columns, --model auto "
        f"reaches {METRICS[answer.metric].label} of {theirs}, against {own}."
    ]


def as_checks(findings: Iterable[Finding]) -> DataChecks:
    """Return the warnings as they are stored and shown."""
    return DataChecks(
        warnings=[
            DataWarning(
                **finding.model_dump(exclude={"values"}),
                text=sentence(finding),
                score=_other_score(finding) if "second" in finding.values else None,
            )
            for finding in findings
        ]
    )


def table_notes(plan: Plan) -> list[str]:
    """Say what was done to the table on the way to its folds."""
    return [*plan.origin.notes, *map(sentence, plan.notes)]


def sentence(finding: Finding) -> str:
    return _WORDING[finding.kind](finding, **finding.values)


def _leak(finding: Finding, evidence: str) -> str:
    first, *others = finding.columns
    also = f" The same goes for {listing(others)}." if others else ""
    return (
        f"Column {first!r} is suspicious, as {evidence}.{also} If it is only known once "
        "the target is, these scores will not hold on new rows: run again with --ignore."
    )


def _other_score(finding: Finding) -> OtherScore:
    columns = finding.columns
    if finding.kind == "group":
        which = f"values of {columns[0]!r}" if len(columns) == 1 else "groups"
        rows, usual_rows = f"new {which}", f"new rows of known {which}"
    elif finding.kind == "time":
        rows = f"later rows by {columns[0]!r}" if columns else "later rows"
        usual_rows = "new rows from the same period"
    else:
        rows, usual_rows = "rows with wild values among them", "new rows without wild values"
    return OtherScore(rows=rows, usual_rows=usual_rows, **finding.values["second"])


def _expected(finding: Finding) -> str:
    other = _other_score(finding)
    metric = other.metric
    text = f"{METRICS[metric].label} of {format_score(metric, other.score)}"
    if other.vague or other.low is None or other.high is None:
        text = f"{text}, very roughly"
    else:
        low, high = (format_score(metric, end) for end in (other.low, other.high))
        text = f"{text} (95% interval {low} to {high})"
    return text if other.useful else f"{text}, not clearly better than guessing"


def _group(finding: Finding, **_: Any) -> str:
    columns = finding.columns
    if len(columns) == 1:
        what, new = f"Rows that share a value of {columns[0]!r}", "values"
        advice = f"run again with --group {shlex.quote(columns[0])}"
    else:
        what, new = f"Groups of rows that agree in {listing(columns, 4)}", "groups"
        advice = "add a column that names the groups, and pass it as --group"
    return (
        f"{what} are alike: for new {new} expect {_expected(finding)}. If you will predict for "
        f"those, {advice}."
    )


def _time(finding: Finding, **_: Any) -> str:
    later = f"for later rows expect {_expected(finding)}"
    if not finding.columns:
        return (
            f"The data drift with the order of the rows: {later}. If the file is in time order "
            "and you will predict later rows, pass a column of dates or row numbers as --time."
        )
    return (
        f"The data drift with {finding.columns[0]!r}: {later}. If you will predict those, "
        f"run again with --time {shlex.quote(finding.columns[0])}."
    )


def _no_interval(_: Finding, metric: str) -> str:
    return (
        f"No reliable interval can be given for the {METRICS[metric].label}: a few large errors "
        "decide it, and new rows may hold larger ones. Take the intervals shown as too narrow."
        + (" --metric mae is steadier." if metric in ("r2", "mse", "rmse") else "")
    )


def _missing_code(finding: Finding, code: float, cells: int) -> str:
    return (
        f"{code:.15g} fills {counted(cells, 'cell')} of {listing(finding.columns, 5)}, far from "
        "the other values, and was taken as a real number. If it stands for a missing value, run "
        f"again with --na-values {code:.15g}."
    )


def _wild_value(finding: Finding, cells: list[tuple[str, int, float]], **scored: Any) -> str:
    named = "; ".join(
        f"{value:.15g} in data row {row} of {name!r}" for name, row, value in cells[:_CELLS_NAMED]
    )
    more = f"; and {len(cells) - _CELLS_NAMED:,} more" if len(cells) > _CELLS_NAMED else ""
    one = len(cells) == 1
    treated = f"{'It' if one else 'They'} counted as missing"
    if finding.headline:
        treated = f"{'Its row was' if one else 'Their rows were'} left out"
    if metric := scored.get("metric"):
        score = format_score(metric, scored["second"]["score"])
        treated += f"; with {'it' if one else 'them'} the {METRICS[metric].label} is {score}"
    return (
        f"{counted(len(cells), 'wild value')}, far beyond the rest of the column: {named}{more}. "
        f"{treated}. Check {'it' if one else 'them'} in the file."
    )


def _dominant_row(finding: Finding, value: float, row: int, share: float) -> str:
    return (
        f"One value, {value:.15g} in data row {row}, holds {share:.0%} of the variance of "
        f"{finding.columns[0]!r}, so squared errors and R² rest largely on it. It was kept, as "
        "the column has a long tail. --metric mae is steadier."
    )


def _follow_up(finding: Finding) -> str:
    event, time = finding.columns
    return (
        f"{time!r} behaves like the follow-up time of {event!r}: it is shorter where that "
        "happened. If so, it is not known in advance, and these scores will not hold. Run again "
        f"with --target {shlex.quote(time)} --event {shlex.quote(event)}."
    )


def _count(finding: Finding, whole: bool, classes: int) -> str:
    looks = "a count" if whole else "an amount that is often zero"
    taken = f"{classes} unordered classes" if classes else "a plain quantity"
    return (
        f"{finding.columns[0]!r} looks like {looks}, but was taken as {taken}. If it is one, run "
        "again with --task count."
    )


def _rating(finding: Finding, order: list[str]) -> str:
    words = f" --order {shlex.quote(','.join(order))}" if order else ""
    return (
        f"{finding.columns[0]!r} looks like a rating, but was taken as unordered classes. If they "
        f"have an order, run again with --task ordinal{words}."
    )


_WORDING: dict[str, Any] = {
    "follow_up": _follow_up,
    "count": _count,
    "rating": _rating,
    "event": lambda finding, marks, events, rows: (
        f"The event is where {finding.columns[0]!r} is {listing(marks)}: {events:,} of "
        f"{counted(rows, 'row')}. The others count as censored. --positive names another value."
    ),
    "leak": _leak,
    "group": _group,
    "time": _time,
    "missing_code": _missing_code,
    "wild_value": _wild_value,
    "no_interval": _no_interval,
    "dominant_row": _dominant_row,
    "undated": lambda finding, rows: (
        f"{counted(rows, 'row')} without a value for {finding.columns[0]!r} left out."
    ),
    "sampled": lambda _, drawn, rows: (
        f"The columns were chosen and scored on {drawn:,} of the {rows:,} rows, drawn at random, "
        "and the model learnt from those. --max-rows uses more."
    ),
    "chance_repeats": lambda _, rows: (
        f"{counted(rows, 'row')} duplicate another, about as many as these few different values "
        "must give by chance, so they count as separate cases. If they are copies, name a --group."
    ),
    "duplicates": lambda _, rows: (
        f"Duplicate rows: {rows:,}, each equal to an earlier row in every column used. "
        "No row was scored by a model that had seen its copy."
    ),
    "near_copies": lambda _, rows: (
        f"Near-copies: {counted(rows, 'row')} almost equal to an earlier one, and far from the "
        "rest. No row was scored by a model that had seen its near-copy."
    ),
    "loose_copies": lambda _: (
        "Near-copies: rows share their target with their nearest neighbours more than separate "
        "cases would. Such rows were kept in one fold, so the score is for new cases."
    ),
    "few_effective_rows": lambda finding, rows, effective: (
        f"The weights in {finding.columns[0]!r} are so uneven that the {rows:,} rows are worth "
        f"about {effective:,.0f} equal ones. The intervals and q-values allow for that."
    ),
    "shared_identifier": lambda finding: (
        f"Rows share values of {finding.columns[0]!r}. If such rows belong together, run again "
        f"with --group {shlex.quote(finding.columns[0])} to keep them in one fold."
    ),
    "rare_class": lambda _, classes, rows: (
        f"Too rare to learn well, with under {rows} rows: class {listing(classes)}."
    ),
}
