"""Copying a finished run's files to where people look for them, and knowing that run again."""

from dataclasses import asdict, dataclass
from pathlib import Path

from antsift.errors import InputError
from antsift.storage.files import is_whole, read_json, write_json
from antsift.storage.folders import (
    RESULT_FILE,
    RUN_FILE,
    copy_file,
    file_hash,
    fresh_folder,
    numbered_results,
)


@dataclass(frozen=True)
class _Run:
    """`run.json`: a hash of all that the result depends on, and of each file as it was written."""

    request: str
    files: dict[str, str]


def finished_result(home: Path, request: str) -> Path | None:
    """Return the result that `request` has in `home` already, unless the work must be done."""
    earlier = numbered_results(home)
    runs = {folder: run for folder in earlier if (run := _run_of(folder))}
    runs = {folder: run for folder, run in runs.items() if run.request == request}
    if not runs or any(_is_damaged(folder, run) for folder, run in runs.items()):
        return None
    if earlier[-1] in runs:
        return earlier[-1]
    # Other options were tried since, and `apply` takes the newest folder.
    for folder, run in runs.items():
        if all(file_hash(folder / name) == written for name, written in run.files.items()):
            return publish(home, request, {name: folder / name for name in run.files})
    return None


def publish(home: Path, request: str, files: dict[str, Path]) -> Path:
    """Return the folder of a run's `files`: the newest in `home` if that has them, or a new one.

    `files` has each original by its path inside the folder, in the order to copy.
    Every folder of that run gets back the files that are missing or damaged.
    """
    run = _Run(request, {name: file_hash(original) for name, original in files.items()})
    earlier = numbered_results(home)
    folders = [folder for folder in earlier if _came_from(folder, run)]
    if not folders or folders[-1] != earlier[-1]:
        folders.append(fresh_folder(home))
    for folder in folders:
        # First, so that the same command completes a folder that a kill left half filled.
        write_json(folder / RUN_FILE, asdict(run))
        for name, original in files.items():
            if _needs_copy(folder / name, original):
                copy_file(original, folder / name)
    return folders[-1]


def _run_of(folder: Path) -> _Run | None:
    try:
        return _Run(**read_json(folder / RUN_FILE))
    except (InputError, TypeError):
        return None


def _came_from(folder: Path, run: _Run) -> bool:
    if earlier := _run_of(folder):
        return earlier.request == run.request or earlier.files == run.files
    results = [name for name in run.files if Path(name).name == RESULT_FILE]
    return all(
        (folder / name).is_file() and file_hash(folder / name) == run.files[name]
        for name in results
    )


def _is_damaged(folder: Path, run: _Run) -> bool:
    return any(_seems_damaged(folder / name, written) for name, written in run.files.items())


def _seems_damaged(file: Path, written: str) -> bool:
    """A table or a query that is merely shorter is not: people delete rows."""
    if not file.is_file():
        return True
    if file_hash(file) == written:
        return False
    # A crash leaves blocks of zeros. UTF-16 has only single ones.
    is_zeroed = file.suffix != ".parquet" and bytes(4) in file.read_bytes()
    return file.suffix == ".antsift" or is_zeroed or not is_whole(file)


def _needs_copy(copy: Path, original: Path) -> bool:
    """People edit tables, queries and pages, so those are replaced only if nothing is lost."""
    if not _seems_damaged(copy, file_hash(original)):
        return False
    if not copy.exists() or copy.suffix in (".json", ".antsift"):
        return True
    left, whole = copy.read_bytes(), original.read_bytes()
    is_same = (byte in (0, own) for byte, own in zip(left, whole, strict=False))
    return len(left) <= len(whole) and all(is_same)
