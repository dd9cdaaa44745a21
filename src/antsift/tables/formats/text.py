"""Opening a text file in its encoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from antsift.errors import InputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# A table has few words to judge by. With more candidates, "Größe" is taken for Chinese.
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1254")
_EVIDENCE_BYTES = 2**22
_ADVICE = "name its --encoding, such as cp1252 (Western), cp1254 (Turkish) or cp932 (Japanese)"


@contextmanager
def open_text(path: Path, encoding: str | None, notes: list[str], name: str) -> Iterator[TextIO]:
    """Open `path` in `encoding`, or in the one that chardet finds; a code page is noted."""
    if encoding is None:
        with path.open("rb") as raw:
            encoding = chardet.detect(
                raw.read(_EVIDENCE_BYTES),
                max_bytes=_EVIDENCE_BYTES,
                include_encodings=_UNICODE + _CODE_PAGES,
                compat_names=False,
            )["encoding"]
        if encoding is None:
            raise InputError(
                f"{name} is not text. Give it the extension of its format, or an --encoding."
            )
        if encoding in _CODE_PAGES:
            notes.append(f"The file was read as {encoding}. If letters look wrong, {_ADVICE}.")
    try:
        text = path.open(encoding="utf-8" if encoding == "ascii" else encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    with text:
        try:
            yield text
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} text: {_ADVICE}.") from error
