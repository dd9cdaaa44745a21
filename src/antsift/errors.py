"""The error that users can mend, and the warning about new rows."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from antsift.findings import Finding


class InputError(ValueError):
    """Bad input. It reads as one line that names the cause and the fix.

    Attributes
    ----------
    finding : Finding or None
        The cause as data. A fault in an estimator's argument or in `conf/` has only its sentence.
    """

    @classmethod
    def of(cls, code: str, /, *columns: str, **values: Any) -> Self:
        """Return the error that carries ``Finding.of(code, *columns, **values)``."""
        from antsift.findings import Finding  # pydantic is slow to import, and --help needs none

        return cls(Finding.of(code, *columns, **values))

    @property
    def finding(self) -> "Finding | None":
        return None if isinstance(self.args[0], str) else self.args[0]


class CutShortError(InputError):
    """Something other than its input stopped a run, which can be resumed."""


class DataWarning(UserWarning):
    """New rows are unlike the training rows, so the promised score may not hold for them.

    Attributes
    ----------
    finding : Finding
        The column, and how it has moved.
    """

    @property
    def finding(self) -> "Finding":
        return self.args[0]


def suggest(word: object, choices: Iterable[object]) -> str:
    """Return a sentence that offers the choice nearest to `word`, or lists the first few."""
    names = [str(choice) for choice in choices]
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(str(word).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    shown = ", ".join(repr(name) for name in names[:20])
    return f"Choose from {shown}{', …' if len(names) > 20 else '.'}"
