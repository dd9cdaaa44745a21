"""One table's rule list and its held-out scores, as JSON, for the terminal and as a page."""

import json
from dataclasses import astuple
from typing import Any

import pandas as pd

from antsift._utils.score_text import percent, rounded_percent, rounded_score
from antsift.evaluation.metrics import METRICS
from antsift.reports.decisions import class_text, decision_views, lift_text
from antsift.reports.findings import assumed_lines, assumed_parts, findings_json, qualifier
from antsift.reports.metrics import meaning
from antsift.reports.options import option
from antsift.reports.page import render_page
from antsift.results.rules import MetricScore, RuleTest, StoredRules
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
    verdicts = [verdict for verdict, _ in trust(result)]
    is_doubted = bool(verdicts) and verdicts[place] != "Yes"
    where = rule.text + ", and no earlier rule holds" * (place > 0)
    return (
        f"{mined}. The riskiest segment is {place + 1}, where "
        f"{'no rule holds' if rule is rules.default else where}. In its "
        f"{counted(rule.coverage, 'row')} the chance of {class_text(result.target, label)} is "
        f"{percent(rule.probabilities[code])}, against {rounded_percent(average)} overall"
        f"{', though the tests did not confirm that' * is_doubted}"
    )


def _scores(result: StoredRules) -> dict[str, MetricScore]:
    heldout = result.heldout
    low, high = heldout.interval
    chosen = MetricScore(value=heldout.score, low=low, high=high, baseline=heldout.trivial)
    return {result.metric: chosen} | heldout.scores


def _rounded(metric: str, score: MetricScore) -> list[str]:
    """Write a score, the ends of its interval and the baseline's score."""
    figures = (score.value, score.low, score.high, score.baseline)
    return [rounded_score(metric, each, (score.high - score.low) / 2) for each in figures]


def score_sentences(result: StoredRules) -> list[str]:
    """Say what score to expect, what it means, and what the rows at the top hold."""
    heldout, name = result.heldout, result.metric
    value, low, high, guessed = _rounded(name, _scores(result)[name])
    rows = qualifier(result.findings.warnings).strip() or "on new rows"
    sentences = [
        f"Expect a score of {value} (very likely {low} to {high}) {rows}, where guessing scores "
        f"{guessed}.",
        f"The score ({METRICS[name].label}) is {meaning(name)}.",
    ]
    if heldout.decisions and heldout.verdict != "nothing" and METRICS[name].needs != "values":
        sentences.append(lift_text(heldout.decisions, result.target, heldout.decisions_class))
        if result.rules.segments and heldout.decisions_class not in result.rules.values():
            sentences.append(
                f"But no segment predicts {str(heldout.decisions_class)!r}. Rank the rows by their "
                f"chance, or give {option('threshold', 'P')} when you predict or export."
            )
    return sentences


def trust(result: StoredRules) -> list[tuple[str, str]]:
    """Say of each rule, and last of the default, whether to trust it and why."""
    rules, tests = result.rules, result.heldout.rule_tests
    if not (len(rules) and tests):
        return []
    found = []
    for rule, test in zip([*rules, rules.default], tests, strict=True):
        stated = rule.precision
        if rules.segments:
            stated = rule.probabilities[rules.classes.index(test.label)]
        why = f"Found again in {test.folds} of {result.heldout.folds} tests"
        if test.share:
            value, low, high = map(rounded_percent, astuple(test.share))
            why += f", where {value} ({low} to {high}) were {str(test.label)!r}"
        found.append((_verdict(result, test, stated), f"{why}."))
    return found


def _verdict(result: StoredRules, test: RuleTest, stated: float) -> str:
    if not test.share or test.folds <= result.heldout.folds / 2:
        return "Unconfirmed"
    _, low, high = astuple(test.share)
    if low <= test.overall <= high:
        return "No different from average"
    if (low > test.overall) != (stated > test.overall):
        return "No"
    is_overstated = stated > high if stated > test.overall else stated < low
    return "Yes, but overstated" if is_overstated else "Yes"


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
        f"In each of {counted(result.heldout.folds, 'test')} a list was made anew and scored on "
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
        found.append("In the tests, the rules did not clearly beat guessing. Do not rely on them.")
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
        *assumed_lines(result.findings.assumed),
        *score_sentences(result),
        *(f"Warning: {warning}" for warning in warnings_about(result)),
        f"\n{result.rules.to_text(result.positive)}\n",
        *(
            f"Trust rule {number}? {verdict}. {why}"
            for number, (verdict, why) in enumerate(trust(result), 1)
        ),
        f"The first rule that matches decides. {method_sentence(result)}",
    ]


def _score_table(result: StoredRules) -> pd.DataFrame:
    rows = []
    for metric, score in _scores(result).items():
        value, low, high, guessed = _rounded(metric, score)
        rows.append(
            (f"{METRICS[metric].label}, {meaning(metric)}", value, f"{low} to {high}", guessed)
        )
    return pd.DataFrame(rows, columns=["Measure", "Rules", "95% interval", "Guessing"])


def rules_page(result: StoredRules) -> str:
    """Render a rule list and its scores."""
    curves, label = result.heldout.decisions, result.heldout.decisions_class
    return render_page(
        "rules.html",
        result=result,
        rules=result.rules,
        headline=headline(result),
        sentences=score_sentences(result),
        assumed=assumed_parts(result.findings.assumed),
        trust=trust(result),
        method=method_sentence(result),
        scores=_score_table(result),
        warnings=warnings_about(result),
        notes=notes_about(result),
        views=decision_views(curves, label)
        if curves and result.heldout.verdict != "nothing"
        else None,
        sql=stored_sql(result.model_dump()),
    )
