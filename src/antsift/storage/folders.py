"""Where commands put their results: OUT/result-1, OUT/result-2, … so that none is overwritten."""

import hashlib
import shutil
from pathlib import Path

from antsift.errors import InputError
from antsift.storage.files import atomic_path

RESULT_FILE, REPORT_FILE, RUN_FILE = "result.json", "report.html", "run.json"
QUESTIONS_FILE, PREDICTIONS_FILE = "to_label.csv", "predictions.csv"
#: How the name starts of the folder where a run works until it ends.
UNFINISHED = ".antsift-unfinished-"


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_hash(location: str | Path) -> str:
    """Return a hash of a file, of a folder's files and their names, or else of the name itself."""
    path = Path(location)
    if path.is_file():
        return file_hash(path)
    content = str(location)
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        content = str([(file.relative_to(path).as_posix(), file_hash(file)) for file in files])
    return hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()


def copy_file(original: Path, copy: Path) -> None:
    with atomic_path(copy) as partial:
        shutil.copyfile(original, partial)


def unfinished_runs(out: Path) -> list[Path]:
    """Return the working folders in `out`, of runs that are going on or were cut short."""
    return list(out.glob(f"{UNFINISHED}*"))


def numbered_results(out: Path) -> list[Path]:
    """Return the result folders in `out`, oldest first."""
    folders = [
        path for path in out.glob("result-*") if path.name.removeprefix("result-").isdecimal()
    ]
    return sorted(folders, key=_number)


def _number(folder: Path) -> int:
    return int(folder.name.removeprefix("result-"))


def fresh_folder(home: Path) -> Path:
    """Make and return the next result folder in `home`."""
    number = max(map(_number, numbered_results(home)), default=0)
    try:
        home.mkdir(parents=True, exist_ok=True)
        while True:
            number += 1
            try:
                (home / f"result-{number}").mkdir()
            except FileExistsError:
                continue  # another run took it
            return home / f"result-{number}"
    except OSError as error:
        raise cannot_write_in(home, error) from error


def cannot_write_in(home: Path, error: OSError) -> InputError:
    return InputError.of("folder_unwritable", path=str(home), reason=error.strerror)


def find_result(place: Path) -> Path:
    """Return the `result.json` that `place` means: itself, its own, or its newest."""
    if not place.exists():
        raise InputError.of("folder_missing", path=str(place))
    if place.is_file():
        return place
    if (place / RESULT_FILE).is_file():
        return place / RESULT_FILE
    found = _newest_result(place)
    for home in found.parents:
        if home.is_relative_to(place) and unfinished_runs(home):
            raise InputError.of("folder_run_unfinished", path=str(home), earlier=str(found.parent))
    return found


def _newest_result(place: Path) -> Path:
    for folder in [*reversed(numbered_results(place)), place]:
        if (folder / RESULT_FILE).is_file():
            return folder / RESULT_FILE
        if found := _newest_of_one_table(folder, place):
            return found
    raise InputError.of("folder_without_result", path=str(place))


def _newest_of_one_table(folder: Path, place: Path) -> Path | None:
    files = sorted(path for path in folder.rglob(RESULT_FILE) if path.is_file())
    files = [file for file in files if UNFINISHED not in str(file)]
    # The catalog keeps the versions of one result side by side, as result.json/VERSION/.
    homes = {file.parents[1] if file.parents[1].name == RESULT_FILE else file for file in files}
    if len(homes) > 1:
        example = str(files[-1].parent)
        raise InputError.of(
            "folder_of_several_tables", path=str(place), tables=len(homes), example=example
        )
    return files[-1] if files else None
