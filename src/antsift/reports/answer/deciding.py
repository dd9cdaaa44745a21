"""What the stored model's yes or no is worth."""

from antsift._utils.score_text import rounded_percent
from antsift.reports.options import options
from antsift.results.scores import ClassErrors
from antsift.results.selection import Answer
from antsift.tables.names import counted

# A class is almost never predicted if it is so for under this share of as many rows as have it.
_ALMOST_NEVER = 0.1


def decision_sentences(answer: Answer) -> list[str]:
    """Give the cost of the model's calls if a miss has one, or say that it hardly makes any."""
    return _cost(answer) if answer.scores.decision_cost else _hardly_called(answer)


def _cost(answer: Answer) -> list[str]:
    cost = answer.scores.decision_cost
    assert cost
    own, everyone, no_one = (
        f"{100 * each:,.1f}" for each in (cost.model, cost.everyone, cost.no_one)
    )
    sentences = [
        f"A miss costs {cost.miss_cost:g} times a false alarm, so the model predicts "
        f"{str(answer.scores.positive_class)!r} from a chance of {cost.threshold:.3g} up: for "
        f"{rounded_percent(cost.flagged)} of the test rows.",
        f"Counted in false alarms, that cost {own} for every 100 rows, against {everyone} for "
        f"calling everyone and {no_one} for calling no one.",
    ]
    if cost.model >= min(cost.everyone, cost.no_one):
        sentences.append("At this cost, the model saved nothing.")
    return sentences


def neglected_class(answer: Answer) -> int | None:
    """Return the place, among the errors, of a class of interest that is almost never predicted."""
    errors = answer.scores.errors
    if not isinstance(errors, ClassErrors):
        return None
    for place, each in enumerate(errors.classes):
        matters = len(errors.classes) == 2 or each["class"] == answer.scores.positive_class
        if matters and _times_called(errors, place) < _ALMOST_NEVER * each["rows"]:
            return place
    return None


def _times_called(errors: ClassErrors, place: int) -> int:
    return sum(row[place] for row in errors.confusion)


def _hardly_called(answer: Answer) -> list[str]:
    errors, place = answer.scores.errors, neglected_class(answer)
    if place is None:
        return []
    assert isinstance(errors, ClassErrors)
    label, rows = errors.classes[place]["class"], errors.classes[place]["rows"]
    remedy: dict[str, object] = {"miss_cost": 10}
    if label != answer.scores.positive_class:
        remedy["positive"] = label
    return [
        f"But the model almost never predicts {str(label)!r}: it did for "
        f"{counted(_times_called(errors, place), 'test row')}, where {rows:,} had it.",
        "Rank the rows by their chance, or say how many false alarms a miss is worth, as in "
        f"{options(remedy)}.",
    ]
