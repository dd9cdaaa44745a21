"""The sentences of `antsift apply`."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

from antsift._utils.score_text import format_quantity, format_score
from antsift.evaluation.metrics import METRICS
from antsift.results.stored import Expectation, Score, Stored
from antsift.tables.names import counted, listing


def warnings_of(stored: Stored) -> list[str]:
    """Return what changes the score to expect from a result."""
    warnings, verdict = stored.checks.headlines, stored.expectation.verdict
    if verdict == "weak":
        warnings.append("On held-out rows this result did not clearly beat the trivial guess.")
    elif verdict != "predicts":
        warnings.append("On held-out rows this result did no better than chance.")
    return warnings


def _score_text(metric: str, score: Score) -> str:
    value, *ends = (format_score(metric, each) for each in astuple(score) if each is not None)
    return f"{value} ({ends[0]} to {ends[1]})" if ends else value


def score_sentence(target: str, expected: Expectation, score: Score, rows: int) -> str:
    """Put a score on new rows beside the promised one."""
    metric = expected.metric
    promised = expected.score and f"; the result promised {_score_text(metric, expected.score)}"
    return (
        f"On the {counted(rows, 'row')} with a value for {target!r}, the "
        f"{METRICS[metric].label} is {_score_text(metric, score)}{promised or ''}."
    )


def threshold_sentence(threshold: float, label: object, rows: int) -> str:
    return (
        f"At a threshold of {threshold:g}, {str(label)!r} is predicted for {counted(rows, 'row')}."
    )


def rates_sentence(label: object, rates: dict[str, Score]) -> str:
    said = " and ".join(f"the {name} is {_score_text(name, rate)}" for name, rate in rates.items())
    return f"For {str(label)!r}, {said}. The promise was made without a threshold."


def reasons_sentence(about: dict[Any, Any]) -> str:
    label, average = about["class"], about["average"]
    if isinstance(average, dict):
        moved = "the predicted class's probability from its average"
    else:
        what = about.get("output", "the prediction")
        what = what if label is None else f"the probability of {str(label)!r}"
        moved = f"{what} from its average of {format_quantity(average)}"
    return (
        f"A reason's effect is how far that column moves {moved}; the effects of all "
        "columns add up to the whole. They describe the model, not causes."
    )


def unweighted_sentence(weight: str) -> str:
    return (
        f"The promise weighs each row by {weight!r}. These rows lack that column, so their score "
        "is unweighted, and the two may differ for that reason alone."
    )


def unfamiliar_sentence(rows: int, columns: Iterable[str]) -> str:
    return (
        f"Marked as unfamiliar: {counted(rows, 'row')} with an unseen category or a value out of "
        f"range, in {listing(columns, 5)}."
    )
