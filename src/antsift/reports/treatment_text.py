"""Sentences on codes, free text, trends, and the forecasts that need no model."""

import shlex

from antsift._utils.score_text import format_score
from antsift.evaluation.metrics import METRICS
from antsift.results.selection import Answer
from antsift.tables.names import listing

_TRENDS = {
    "level": "the recent level",
    "line": "a straight trend",
    "growth": "a straight trend, with the other effects in proportion to it",
}
_NAIVE = {"last_value": "repeating the last value", "last_season": "repeating the last season"}


def treatment_notes(answer: Answer) -> list[str]:
    """Say how the kept columns were taken, where that is not plain."""
    notes = []
    if codes := [name for name in answer.codes if name != answer.series]:
        notes.append(
            f"The whole numbers in {listing(codes, 5)} are taken as categories, since their order "
            f"says little of {answer.target!r}. --number {shlex.quote(codes[0])} overrides that."
        )
    if answer.words:
        notes.append(f"Taken as free text, by its words: {listing(answer.words, 5)}.")
    if answer.series:
        notes.append(
            f"The values of {answer.series!r} recur through the whole time, so each is taken for a "
            "series. The score is for later rows of these same series."
        )
    if answer.trend:
        within = f" within each {answer.series!r}" if answer.series else ""
        notes.append(
            f"Along {answer.trend.time!r}{within}, the model carries forward "
            f"{_TRENDS[answer.trend.kind]}, which predicted later rows best. The further ahead, "
            "the less sure that is."
        )
    return notes


def naive_sentences(answer: Answer) -> list[str]:
    """Set the score beside the forecasts that need no model, if there are any."""
    sign, parts = 1 if METRICS[answer.metric].greater_is_better else -1, []
    for name, naive in answer.naive.items():
        least, most = sorted(sign * end for end in (naive.difference.low, naive.difference.high))
        verdict = "worse" if least > 0 else "better" if most < 0 else "within noise"
        parts.append(
            f"{_NAIVE[name]} scores {format_score(answer.metric, naive.score)} ({verdict})"
        )
    return [f"With no model, {', and '.join(parts)}."] * bool(parts)


def words_sentences(answer: Answer, column: str) -> list[str]:
    """List a column's most telling words, if it is free text."""
    sides = answer.words.get(column, {})
    return [f"Towards {side}: {', '.join(words)}." for side, words in sides.items() if words]
