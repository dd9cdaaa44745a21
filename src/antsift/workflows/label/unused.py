"""The answers that could not be used."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from antsift._utils.parameters import ParameterModel
from antsift.findings import Finding

Reason = Literal[
    "no matching row",
    "table differs",
    "replaced",
    "wrong column",
    "other target",
    "declared missing",
]


class UnusedAnswer(ParameterModel):
    """A filled cell that is not among the labels: where it is, what it holds, and why not."""

    place: str
    label: str
    reason: Reason


def unused_notes(unused: Sequence[UnusedAnswer], source: str, target: str) -> Iterator[Finding]:
    """Yield a finding for each reason, with its cells."""
    for reason in get_args(Reason):
        if answers := [each.model_dump() for each in unused if each.reason == reason]:
            code = f"unused_{reason.replace(' ', '_')}"
            yield Finding.of(code, target, source=source, answers=answers)
