"""Findings about a table, in words."""

import shlex
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from antsift._utils.score_text import format_score
from antsift.checks.findings import Assumption, DataChecks, DataWarning, OtherScore
from antsift.checks.plan import Plan
from antsift.evaluation.metrics import METRICS
from antsift.findings import Finding
from antsift.reports.messages import leaks as leak_text
from antsift.reports.messages import values as value_text
from antsift.reports.treatment_text import treatment_notes
from antsift.results.selection import Answer
from antsift.tables.names import counted, listing
from antsift.workflows.select.planning import SelectionPlan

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
_ACTIONS_SHOWN = 4


def answer_in_words(plan: SelectionPlan, answer: Answer, findings: list[Finding]) -> Answer:
    """Give an answer its warnings, its notes and its model's name."""
    checks, assumed, beaten = as_checks(findings), as_assumptions(findings), _beaten(answer)
    kernel = plan.settings.kernel
    named = MODEL_LABELS[answer.model] + (f" ({kernel} kernel)" if kernel else "")
    words = {
        "model_label": _blend_label(answer.model_weights) if answer.model == "auto" else named,
        "checks": checks,
        "assumed": assumed,
        "other_scores": other_scores(checks.warnings) + other_scores(assumed),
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
                kind=finding.code,
                option=finding.option and f"--{finding.option.replace('_', '-')}",
                **finding.model_dump(include={"columns", "headline"}),
                text=sentence(finding),
                score=_other_score(finding) if "second" in finding.values else None,
            )
            for finding in findings
            if not finding.undo
        ]
    )


def as_assumptions(findings: Iterable[Finding]) -> list[Assumption]:
    """Return what was done unasked, each as one line that ends in the way to undo it."""
    return [
        Assumption(
            code=finding.code,
            columns=finding.columns,
            undo=_as_flags(finding.undo),
            text=f"{sentence(finding)} To undo: {_as_flags(finding.undo)}.",
            score=_other_score(finding) if "second" in finding.values else None,
        )
        for finding in findings
        if finding.undo
    ]


def assumed_lines(assumed: list[Assumption]) -> list[str]:
    """Return the lines that stand under the headline: each action, then the score without it."""
    lines = [each.text for each in assumed[:_ACTIONS_SHOWN]]
    for _, alike in groupby(assumed[_ACTIONS_SHOWN:], lambda each: each.code):
        first, *others = alike
        also = listing([name for each in others for name in each.columns], _ACTIONS_SHOWN)
        lines.append(first.text + f" Likewise for {also}." * bool(others))
    for each in assumed:
        if other := each.score:
            score = f"{METRICS[other.metric].label} is {format_score(other.metric, other.score)}"
            lines.append(f"For {other.rows}, the {score}.")
    return lines


def _as_flags(options: dict[str, Any]) -> str:
    flags = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            flag = f"--{name.replace('_', '-')}"
            flags.append(flag if value is True else f"{flag} {shlex.quote(str(value))}")
    return " ".join(flags)


def other_scores(found: Iterable[DataWarning | Assumption]) -> list[dict[str, Any]]:
    """Return the scores on other rows than the headline's, as JSON values."""
    return [
        {
            "kind": each.code if isinstance(each, Assumption) else each.kind,
            "column": each.columns[0] if len(each.columns) == 1 else None,
            "trivial": each.score.baseline,
            **each.score.model_dump(exclude={"baseline"}),
        }
        for each in found
        if each.score
    ]


def table_notes(plan: Plan) -> list[str]:
    """Say what was done to the table on the way to its folds."""
    return [*plan.origin.notes, *map(sentence, plan.notes)]


def sentence(finding: Finding) -> str:
    return _WORDING[finding.code](finding, **finding.values)


def _other_score(finding: Finding) -> OtherScore:
    columns = finding.columns
    which = f"values of {columns[0]!r}" if len(columns) == 1 else "groups"
    groups = (f"new {which}", f"new rows of known {which}")
    later = f"later rows by {columns[0]!r}" if columns else "later rows"
    times = (later, "new rows from the same period")
    rows, usual_rows = {
        "group": groups,
        "time": times,
        "subjects": (f"{groups[1]}, with --independent-rows", groups[0]),
        "drift": (f"{times[1]}, with --independent-rows", later),
        "wild_value": ("rows with wild values among them", "new rows without wild values"),
    }[finding.code]
    return OtherScore(rows=rows, usual_rows=usual_rows, **finding.values["second"])


def _subjects(finding: Finding, **_: Any) -> str:
    columns = finding.columns
    shared = f"share a value of {columns[0]!r}"
    shared = shared if len(columns) == 1 else f"agree in {listing(columns, 4)}"
    return (
        f"Rows that {shared} are taken for one subject, so the columns and the score are for "
        "new subjects."
    )


def _drift(finding: Finding, **_: Any) -> str:
    return (
        f"The data drift with {finding.columns[0]!r}, so the columns and the score are for later "
        "rows."
    )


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


_WORDING: dict[str, Any] = {
    **leak_text.WORDING,
    **value_text.WORDING,
    "kept_leak": lambda finding: (
        f"{finding.columns[0]!r} gives the target away, and was kept on request. The score holds "
        "only if it is known before the target is."
    ),
    "subjects": _subjects,
    "drift": _drift,
    "series": lambda finding: (
        f"Each value of {finding.columns[0]!r} is taken for a series that runs through the time, "
        "so the score is for later rows of these same series."
    ),
    "reversed_event": lambda finding, marks, events, rows: (
        f"The event is where {finding.columns[0]!r} is {listing(marks)}, since that name is for "
        f"its absence: {events:,} of {counted(rows, 'row')}."
    ),
    "event": lambda finding, marks, events, rows: (
        f"The event is where {finding.columns[0]!r} is {listing(marks)}: {events:,} of "
        f"{counted(rows, 'row')}. The others count as censored. --positive names another value."
    ),
    "group": _group,
    "time": _time,
    "no_interval": _no_interval,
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
    "shared_values": lambda finding: (
        f"The score is for rows whose {finding.columns[0]!r} is among those seen here. For other "
        f"values of it, run again with --group {shlex.quote(finding.columns[0])}."
    ),
    "rare_class": lambda _, classes, rows: (
        f"Too rare to learn well, with under {rows} rows: class {listing(classes)}."
    ),
}
