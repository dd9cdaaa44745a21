"""One table's rule list and its held-out scores, as JSON, for the terminal and as a page."""

import json
from typing import Any

import pandas as pd

from antsift._utils.score_text import format_score, percent
from antsift.evaluation.metrics import METRICS
from antsift.reports.decisions import decision_views, lift_text
from antsift.reports.findings import assumed_lines, findings_json, qualifier
from antsift.reports.options import option
from antsift.reports.page import render_page
from antsift.results.rules import MetricScore, StoredRules
from antsift.rules.stored import stored_sql
from antsift.tables.names import counted, listing

# Classes are uneven when the commonest has this many times an equal share.
_UNEVEN = 1.3


def headline(result: StoredRules) -> str:
    """Say what was mined from what, and which segment is the riskiest."""
    rules, label = result.rules, result.heldout.decisions_class
    mined = (
        f"{counted(len(rules), 'rule')} with {counted(rules.n_conditions, 'condition')} for "
        f"{result.target!r}, from {counted(result.rows, 'row')} of {result.source}"
    )
    if not (rules.segments and len(rules)) or label is None or result.heldout.verdict == "nothing":
        return mined
    lines, code = [*rules, rules.default], rules.classes.index(label)
    place = max(range(len(lines)), key=lambda each: lines[each].probabilities[code])
    rule, average = lines[place], rules.class_weights[:, code].sum() / rules.class_weights.sum()
    where = rule.text + ", and no earlier rule holds" * (place > 0)
    return (
        f"{mined}. The riskiest segment is {place + 1}, where "
        f"{'no rule holds' if rule is rules.default else where}. In its "
        f"{counted(rule.coverage, 'row')} the chance of {str(label)!r} is "
        f"{percent(rule.probabilities[code])}, against {percent(average)} overall"
    )


def _scores(result: StoredRules) -> dict[str, MetricScore]:
    heldout = result.heldout
    low, high = heldout.interval
    chosen = MetricScore(value=heldout.score, low=low, high=high, baseline=heldout.trivial)
    return {result.metric: chosen} | heldout.scores


def _score_text(metric: str, score: MetricScore) -> str:
    value, low, high = (format_score(metric, each) for each in (score.value, score.low, score.high))
    return f"{value} (95% interval {low} to {high})"


def score_sentences(result: StoredRules) -> list[str]:
    """Give the headline's score, then the list's own, and for risk segments the ranking's."""
    scores = _scores(result)
    shown = [result.metric, result.mined_for, *["roc_auc"] * result.rules.segments]
    return [_score_sentence(result, name) for name in dict.fromkeys(shown) if name in scores]


def _score_sentence(result: StoredRules, name: str) -> str:
    heldout, metric, score = result.heldout, METRICS[name], _scores(result)[name]
    scored = (
        f"Held-out {metric.label}{qualifier(result.findings.warnings)}: {_score_text(name, score)}"
    )
    if name != "roc_auc":
        guess = "guessing the commonest class" if metric.needs == "values" else "giving the average"
        lower = "" if metric.greater_is_better else "; lower is better"
        return f"{scored}. Always {guess}: {format_score(name, score.baseline)}{lower}."
    if heldout.verdict == "nothing":
        return f"{scored}, which is no clear lift over chance."
    lift = f" {lift_text(heldout.decisions, heldout.decisions_class)}" if heldout.decisions else ""
    return f"{scored}.{lift}"


def method_sentence(result: StoredRules) -> str:
    """Say how the scores were measured."""
    apart = f", with each {result.group!r} kept on one side" if result.group else ""
    tested = f"later rows by {result.time!r}" if result.time else "the other rows"
    weighted = f" Rules and scores weigh each row by {result.weight!r}." if result.weight else ""
    figures = (
        "Each segment's counts, and the 95% intervals of their shares, are of training rows. Its "
        "probability is drawn towards the average, to allow for the search."
        if result.rules.segments
        else "The figures beside the rules count training rows, so they run higher."
    )
    return (
        f"In each of {counted(result.heldout.folds, 'fold')} a list was mined anew and scored on "
        f"{tested}{apart}.{weighted} {figures}"
    )


def warnings_about(result: StoredRules) -> list[str]:
    """Return the reasons not to trust the list as it stands."""
    heldout, rules = result.heldout, result.rules
    found = [str(warning) for warning in result.findings.headlines]
    if not len(rules):
        found.append("No rule was worth its conditions, so the list only guesses.")
    elif heldout.skewed and heldout.verdict != "nothing" and not heldout.decides:
        found.append(
            "The rules rank rows better than chance, but their "
            f"{METRICS[result.mined_for].label} did not clearly beat guessing."
        )
    elif not heldout.decides:
        found.append(
            "On held-out rows the rules did not clearly beat guessing. Do not rely on them."
        )
    given = {rule.label for rule in (*rules, rules.default) if rule.coverage}
    never = [label for label in rules.classes if label not in given and not rules.segments]
    guessed = _scores(result)[result.mined_for].baseline
    uneven = result.mined_for == "accuracy" and guessed > _UNEVEN / len(rules.classes)
    if never and (len(rules) or uneven):
        found.append(f"The list never predicts {listing(never)}.")
    if uneven and (never or not heldout.decides):
        found[-1] += (
            f" The classes are uneven, so try {option('metric', 'log_loss')} for risk segments, or "
            f"{option('metric', 'balanced_accuracy')}."
        )
    return found


def notes_about(result: StoredRules) -> list[str]:
    """Return what was done to the table on the way in, less the headline's warnings."""
    left_out = (f"Left out {name!r}: {why}." for name, why in result.findings.ignored.items())
    return [*map(str, result.findings.remarks), *left_out]


def rules_json(result: StoredRules) -> dict[str, Any]:
    """Return what `antsift rules --json` prints, less the paths."""
    facts = {"rows", "target", "metric", "mined_for", "positive", "heldout"}
    return {
        **json.loads(result.model_dump_json(include=facts)),
        **findings_json(result.findings),
        "warnings": warnings_about(result),
        "n_conditions": result.rules.n_conditions,
        "rules": json.loads(result.rules.to_frame().to_json(orient="records")),
    }


def terminal_lines(result: StoredRules) -> list[str]:
    """Return the lines that `antsift rules` prints."""
    return [
        f"{headline(result)}.",
        *score_sentences(result),
        *assumed_lines(result.findings.assumed),
        *(f"Warning: {warning}" for warning in warnings_about(result)),
        f"\n{result.rules.to_text(result.positive)}\n",
        f"The first rule that matches decides. {method_sentence(result)}",
    ]


def _score_table(result: StoredRules) -> pd.DataFrame:
    rows = [
        (
            METRICS[metric].label[0].upper() + METRICS[metric].label[1:],
            format_score(metric, score.value),
            f"{format_score(metric, score.low)} to {format_score(metric, score.high)}",
            format_score(metric, score.baseline),
        )
        for metric, score in _scores(result).items()
    ]
    return pd.DataFrame(rows, columns=["Measure", "Rules", "95% interval", "Baseline"])


def rules_page(result: StoredRules) -> str:
    """Render a rule list and its scores."""
    curves, label = result.heldout.decisions, result.heldout.decisions_class
    return render_page(
        "rules.html",
        result=result,
        rules=result.rules,
        headline=headline(result),
        sentences=score_sentences(result),
        assumed=assumed_lines(result.findings.assumed),
        method=method_sentence(result),
        scores=_score_table(result),
        warnings=warnings_about(result),
        notes=notes_about(result),
        views=decision_views(curves, label)
        if curves and result.heldout.verdict != "nothing"
        else None,
        sql=stored_sql(result.model_dump()),
    )
