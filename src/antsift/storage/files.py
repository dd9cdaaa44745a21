"""Files that are whole or absent, and JSON that carries its format version."""

import errno
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from pydantic_core import from_json, to_json

from antsift.errors import InputError

FORMAT_VERSION = 4
_PARTIAL = ".partial-"
_ENDINGS = {".parquet": b"PAR1", ".html": b"</html>"}


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path beside `target` to write to; it becomes `target` only once complete."""
    if target.name.startswith(_PARTIAL):
        # Within another atomic save, whose errors name the file that users know.
        yield target
        return
    partial = target.with_name(f"{_PARTIAL}{uuid4().hex[:12]}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(target, error) from error


def remove_partial_files(folder: Path) -> None:
    """Delete what killed saves left in a folder that nothing else is writing to."""
    for file in folder.glob(f"{_PARTIAL}*"):
        file.unlink()


def is_whole(path: Path) -> bool:
    """Tell whether a stored file is there, neither zeroed nor, if its kind shows it, cut short."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 64))
            end = file.read()
        if path.suffix == ".antsift":
            return zipfile.is_zipfile(path)
        if path.suffix == ".json":
            return "format_version" in from_json(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return False
    is_zeroed = not end or end.endswith(bytes(4))
    return not is_zeroed and end.rstrip().endswith(_ENDINGS.get(path.suffix, b""))


def is_disk_full(error: BaseException) -> bool:
    """Tell whether a write failed for want of space, or on a quota."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cannot_write(path: Path, error: OSError) -> InputError:
    if is_disk_full(error):
        return InputError.of("disk_full", path=str(path))
    return InputError.of("file_unwritable", path=str(path), cause=error.strerror or str(error))


def check_format_version(found: object, path: Path) -> int:
    """Return a stored file's version, or refuse one that this release cannot read."""
    if not isinstance(found, int):
        raise InputError.of("not_antsift_file", path=str(path))
    if found > FORMAT_VERSION:
        raise InputError.of("newer_format", path=str(path), version=found)
    return found


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Store `content` atomically, with a `format_version` key. NumPy values become plain ones."""
    versioned = {"format_version": FORMAT_VERSION, **content}
    text = to_json(versioned, indent=1, fallback=lambda value: value.tolist())
    with atomic_path(path) as partial:
        partial.write_bytes(text + b"\n")


def read_json(path: Path) -> dict[str, Any]:
    return read_versioned_json(path)[0]


def read_versioned_json(path: Path) -> tuple[dict[str, Any], int]:
    """Return what `write_json` stored, and its format version."""
    try:
        content = from_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError.of("unreadable_json", path=str(path), cause=str(error)) from error
    version = content.pop("format_version", None) if isinstance(content, dict) else None
    return content, check_format_version(version, path)
