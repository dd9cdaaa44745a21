"""The error that users can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the fix."""


class CutShortError(InputError):
    """Something other than its input stopped a run, which can be resumed."""


def suggest(word: object, choices: Iterable[object]) -> str:
    """Return a sentence that offers the choice nearest to `word`, or lists the first few."""
    names = [str(choice) for choice in choices]
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(str(word).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    shown = ", ".join(repr(name) for name in names[:20])
    return f"Choose from {shown}{', …' if len(names) > 20 else '.'}"
