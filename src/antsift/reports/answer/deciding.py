"""What the stored model's yes or no is worth."""

from antsift._utils.score_text import rounded_percent
from antsift.reports.options import option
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


def _hardly_called(answer: Answer) -> list[str]:
    errors, label = answer.scores.errors, answer.scores.positive_class
    if not isinstance(errors, ClassErrors):
        return []
    places = [at for at, each in enumerate(errors.classes) if each["class"] == label]
    if not places:
        return []
    rows = errors.classes[places[0]]["rows"]
    called = sum(row[places[0]] for row in errors.confusion)
    if called >= _ALMOST_NEVER * rows:
        return []
    return [
        f"But the model almost never predicts {str(label)!r}: it did for "
        f"{counted(called, 'test row')}, where {rows:,} had it.",
        f"Rank the rows by their chance, or say how many false alarms a miss is worth, as in "
        f"{option('miss_cost', 10)}.",
    ]
