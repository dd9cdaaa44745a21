"""The steps of a workflow: which is under way, and the checkpoints that a run resumes from."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import make_dataclass
from pathlib import Path
from typing import Any, TypeVar

from antsift.errors import InputError
from antsift.storage.files import atomic_path
from antsift.storage.records import read_record, record_bytes

Value = TypeVar("Value")
#: Takes a step's name, the number of steps done, and the number in all.
ShowProgress = Callable[[str, int, int], None]


class Steps:
    """Follows one run of a workflow.

    `checkpoints` is a folder for this table and these options alone. Without one, nothing is
    written.
    """

    def __init__(self, show: ShowProgress | None = None, checkpoints: Path | None = None) -> None:
        self._show, self._checkpoints = show, checkpoints
        self._done = self._total = 0

    def expect(self, total: int) -> None:
        """Say how many steps there will be."""
        self._total = total

    def begin(self, name: str) -> None:
        """Start a step whose result is not kept."""
        if self._show:
            self._show(name, self._done, self._total)
        self._done += 1

    def run(self, name: str, kind: Any, function: Callable[..., Value], *arguments: Any) -> Value:
        """Return `function(*arguments)`, of the type `kind`; from its checkpoint if it has one."""
        self.begin(name)
        if self._checkpoints is None:
            return function(*arguments)
        file = self._checkpoints / f"{name.replace(' ', '-')}.zip"
        checkpoint: Any = make_dataclass("Checkpoint", [("value", kind)])
        with suppress(InputError):  # it is absent or damaged
            return read_record(checkpoint, file).value
        value = function(*arguments)
        with atomic_path(file) as partial:
            partial.write_bytes(record_bytes(checkpoint(value)))
        return value
