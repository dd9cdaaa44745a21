"""Tables inside gzip, bzip2, xz and zip files."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from antsift.errors import InputError
from antsift.storage.files import is_disk_full
from antsift.tables.formats import limits
from antsift.tables.formats.context import ReadingContext
from antsift.tables.names import match_name

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.error)


@contextmanager
def unpacked(
    path: Path, context: ReadingContext, suffixes: Collection[str], limit: Callable[[str], int]
) -> Iterator[Path]:
    """Yield a temporary copy of the table in `path`, refusing it once it passes `limit(suffix)`."""
    with TemporaryDirectory(prefix="antsift-") as folder, ExitStack() as stack:
        try:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                name = _member(archive, context, suffixes)
                declared, stream = archive.getinfo(name).file_size, archive.open(name)
            else:
                name, declared, stream = path.stem, 0, _OPENERS[path.suffix.lower()](path)
            copy = Path(folder, "table" + PurePosixPath(name).suffix.lower())
            with stream, copy.open("wb") as written:
                while block := stream.read(2**22):
                    size = max(declared, written.tell() + len(block))
                    limits.check_bytes(context.name, size, limit(copy.suffix), unpacked=True)
                    written.write(block)
        except _DAMAGE as error:
            if isinstance(error, PermissionError) or is_disk_full(error):
                raise
            raise InputError.of(
                "damaged_archive", table=context.name, suffix=path.suffix
            ) from error
        yield copy


def _member(archive: zipfile.ZipFile, context: ReadingContext, suffixes: Collection[str]) -> str:
    # macOS packs a hidden twin of every file.
    paths = [PurePosixPath(each.filename) for each in archive.infolist() if not each.is_dir()]
    files = {str(each): each.suffix.lower() for each in paths if not each.name.startswith(".")}
    for kinds in (suffixes, (".data", ".dat", ".tab", ".jsonl", ".ndjson", ".json"), (".txt", "")):
        if tables := [name for name, suffix in files.items() if suffix in kinds]:
            break
    else:
        raise InputError.of("archive_without_table", table=context.name)
    if len(tables) == 1:
        return tables[0]
    if context.sheet is None:
        raise InputError.of("archive_with_several", table=context.name, tables=tables)
    wanted, context.sheet = context.sheet, None
    if (name := match_name(wanted, files)) is None:
        raise InputError.of("not_in_archive", table=context.name, wanted=wanted, choices=tables)
    return name
