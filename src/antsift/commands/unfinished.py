"""Where a command keeps what it needs to resume. That may hold rows, so it does not last."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from antsift.errors import CutShortError, InputError
from antsift.storage.files import is_disk_full
from antsift.storage.folders import UNFINISHED, cannot_write_in, unfinished_runs

_LOCK_FILE, _CHECKPOINTS = "lock", "checkpoints"
_POLL_SECONDS = 0.2


@contextmanager
def working_folder(home: Path, name: str) -> Iterator[Path]:
    """Hold a folder in `home` that only its owner can read, for the run called `name`.

    It goes when the run ends, with a result or on bad input, and stays if the run is cut short.
    A run that ends with a result also removes what the dead runs before it left.
    """
    folder = home.absolute() / f"{UNFINISHED}{name}"
    new_parents = [parent for parent in folder.parents if not parent.exists()]
    lock = _wait_for(folder, home)
    try:
        yield folder / _CHECKPOINTS
    except InputError as error:
        if not _can_resume_after(error):
            _remove(folder, lock)
            with suppress(OSError):
                for parent in new_parents:
                    parent.rmdir()
        raise
    else:
        _remove(folder, lock)
        _remove_dead_runs(home)
    finally:
        lock.release()


def _wait_for(folder: Path, home: Path) -> FileLock:
    """Make and lock the folder, once the same command in another process has ended."""
    lock = FileLock(folder / _LOCK_FILE)
    while True:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire(blocking=False)
            return lock
        except Timeout:
            time.sleep(_POLL_SECONDS)
        except OSError as error:
            raise cannot_write_in(home, error) from error


def _can_resume_after(error: BaseException | None) -> bool:
    """Tell whether the machine stopped the run, and not its input."""
    while error is not None:
        if isinstance(error, CutShortError) or is_disk_full(error):
            return True
        error = error.__cause__ or error.__context__
    return False


def _remove_dead_runs(home: Path) -> None:
    for folder in unfinished_runs(home):
        lock = FileLock(folder / _LOCK_FILE)
        with suppress(OSError):  # it is still running, or another user's
            lock.acquire(blocking=False)
            _remove(folder, lock)


def _remove(folder: Path, lock: FileLock) -> None:
    # Emptied under the lock, since a waiting run takes the folder as soon as that is free.
    shutil.rmtree(folder / _CHECKPOINTS, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        (folder / _LOCK_FILE).unlink(missing_ok=True)
        folder.rmdir()
