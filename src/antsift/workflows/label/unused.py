"""The answers that could not be used, and what to tell the person who typed them."""

from collections.abc import Iterator, Sequence
from typing import Literal

from antsift._utils.parameters import ParameterModel
from antsift.tables.names import counted

Reason = Literal[
    "no matching row",
    "table differs",
    "replaced",
    "wrong column",
    "other target",
    "declared missing",
]

_CELLS_SHOWN = 20
_NOTES: dict[Reason, str] = {
    "no matching row": "No row of {source} matches {answers}, since rows or columns have changed: "
    "{cells}. Type those labels into the table itself.",
    "table differs": "The table and the earlier answers differ in {rows}, and the table's label "
    "counts: {cells}. Correct or blank it in the table itself.",
    "replaced": "The sheets disagree in {rows}, and the newer sheet counts. Not used: {cells}.",
    "wrong column": "Only the column {target!r} is read. Not used: {cells}. Type labels there.",
    "other target": "Not used, being for another target than {target!r}: {cells}.",
    "declared missing": "Not used, since --na-values declares them missing: {cells}.",
}


class UnusedAnswer(ParameterModel):
    """A filled cell that is not among the labels: where it is, what it holds, and why not."""

    place: str
    label: str
    reason: Reason


def unused_notes(unused: Sequence[UnusedAnswer], source: str, target: str) -> Iterator[str]:
    """Yield a sentence for each reason, which names the cells."""
    for reason, note in _NOTES.items():
        cells = [
            f"{repr(each.label[:60]) if each.label else 'a blank'} ({each.place})"
            for each in unused
            if each.reason == reason
        ]
        if cells:
            more = len(cells) - _CELLS_SHOWN
            rest = f" and {more:,} more, listed in result.json" if more > 0 else ""
            yield note.format(
                source=source,
                target=target,
                answers=counted(len(cells), "earlier answer"),
                rows=counted(len(cells), "row"),
                cells=", ".join(cells[:_CELLS_SHOWN]) + rest,
            )
