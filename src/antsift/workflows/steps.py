"""The steps of a workflow: which is under way, and the checkpoints that a run resumes from."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, make_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from antsift.errors import InputError
from antsift.storage.files import atomic_path
from antsift.storage.records import read_record, record_bytes

Value = TypeVar("Value")
#: Takes a step's name, the number of steps done, and the number in all.
ShowProgress = Callable[[str, int, int], None]


@dataclass
class Steps:
    """Follows one run of a workflow.

    `checkpoints` is a folder for this table and these options alone; without one, nothing is
    written. `map` runs steps that do not depend on each other, by default one after another.
    """

    show: ShowProgress | None = None
    checkpoints: Path | None = None
    map: Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]] = map
    _begun: int = 0
    _total: int = 0

    def expect(self, total: int) -> None:
        """Say how many steps there will be."""
        self._total = total

    def begin(self, name: str) -> None:
        """Start a step whose result is not kept."""
        if self.show:
            self.show(name, self._begun, self._total)
        self._begun += 1

    def run(self, name: str, kind: Any, function: Callable[..., Value], *arguments: Any) -> Value:
        """Return `function(*arguments)`, of the type `kind`; from its checkpoint if it has one."""
        self.begin(name)
        if self.checkpoints is None:
            return function(*arguments)
        file = self.checkpoints / f"{name.replace(' ', '-')}.zip"
        checkpoint = _record_class(kind)
        with suppress(InputError):  # it is absent or damaged
            return read_record(checkpoint, file).value
        value = function(*arguments)
        with atomic_path(file) as partial:
            partial.write_bytes(record_bytes(checkpoint(value)))
        return value


@cache
def _record_class(kind: Any) -> Any:
    """Return a dataclass that holds one value, since only dataclasses are stored as records."""
    return make_dataclass("Checkpoint", [("value", kind)])
