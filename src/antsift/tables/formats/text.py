"""Opening a text file in its encoding."""

import codecs
import string
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import chardet

from antsift.errors import InputError
from antsift.tables.formats.context import ReadingContext

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# A table has few words to judge by. With more candidates, "Größe" is taken for Chinese.
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1254")
_EVIDENCE_BYTES = 2**22
# These read alike in every code page, and at a file's start chardet takes BM or MZ for a signature.
_PLAIN_WORD = (string.ascii_letters + string.digits).encode()


@contextmanager
def open_text(path: Path, context: ReadingContext) -> Iterator[TextIO]:
    """Open `path` in the named encoding, or in the one that chardet finds.

    Code pages are easily mistaken for each other, so new rows that are not Unicode take their
    training table's.
    """
    encoding, name = context.encoding, context.name
    if encoding is None:
        with path.open("rb") as raw:
            encoding = chardet.detect(
                raw.read(_EVIDENCE_BYTES).lstrip(_PLAIN_WORD),
                max_bytes=_EVIDENCE_BYTES,
                include_encodings=_UNICODE + _CODE_PAGES,
                compat_names=False,
            )["encoding"]
        if encoding not in _UNICODE:
            encoding = context.usual.encoding or encoding
            if encoding is None:
                raise InputError(
                    f"{name} is not text. Give it the extension of its format, or an --encoding."
                )
            context.notes.append(
                f"The file was read as {encoding}. If letters look wrong, name its --encoding, "
                "such as cp1252 (Western), cp1254 (Turkish) or cp932 (Japanese)."
            )
    try:
        text = path.open(encoding="utf-8" if encoding == "ascii" else encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    if not codecs.lookup(text.encoding).name.startswith("utf"):
        context.code_page = encoding
    with text:
        try:
            yield text
        except UnicodeError as error:
            after = len(getattr(error, "object", b"")) - getattr(error, "start", 0)
            under = cast(BinaryIO, text.buffer)
            place = under.tell() - after
            under.seek(0)
            line = under.read(place).count(b"\n") + 1
            raise InputError(
                f"Line {line:,} of {name} is not {text.encoding} text. Retype it, or name the "
                "file's encoding; --encoding latin-1 opens any file, but may garble accents."
            ) from error
