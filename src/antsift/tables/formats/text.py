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
                raise InputError.of("not_text", table=name)
            context.note("code_page", encoding=encoding)
    try:
        text = path.open(encoding="utf-8" if encoding == "ascii" else encoding)
    except LookupError:
        raise InputError.of("unknown_encoding", encoding=encoding) from None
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
            raise InputError.of(
                "wrong_encoding", table=name, line=line, encoding=text.encoding
            ) from error
