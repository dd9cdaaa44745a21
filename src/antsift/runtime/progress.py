"""Progress on a terminal: the step under way, a running clock, and whether kernels compile."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from numba.core import event
from tqdm import tqdm

_POLL_SECONDS, _POLLED = 0.25, 16
_CLOCK = "[{elapsed}] {desc}"
_BAR = "{percentage:3.0f}%|{bar:24}| {n}/{total} " + _CLOCK

logger = logging.getLogger("antsift")


class Progress:
    """A line on the terminal that lasts as long as a `with` block, and is then erased."""

    def __init__(self, step: str) -> None:
        self._step, self._done, self._total = step, 0, 0
        self._results: dict[str, Callable[[], bool]] = {}
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def show(self, step: str, done: int, total: int) -> None:
        """Show the step under way, and a bar of those done."""
        self._step, self._done, self._total = step, done, total

    def count(self, results: dict[str, Callable[[], bool]]) -> None:
        """Show how many results are stored: a bar on a terminal, else a line for each tenth.

        Each one's test is polled, because Kedro calls no hook here for a node in another process.
        """
        self._results = results

    def close(self) -> None:
        self._ended.set()
        self._watcher.join()

    def _watch(self) -> None:
        marks, stored, tenths = compiling_marks(), set(), 0
        mark_compiling(marks)
        with tqdm(bar_format=_CLOCK, leave=False, disable=None, dynamic_ncols=True) as bar:
            while True:
                results, step = self._results, self._step
                awaited = islice((name for name in results if name not in stored), _POLLED)
                stored |= {name for name in awaited if results[name]()}
                if results:
                    step = next((name for name in results if name not in stored), "")
                    bar.bar_format, bar.n, bar.total = _BAR, len(stored), len(results)
                elif self._total:
                    bar.bar_format, bar.n, bar.total = _BAR, self._done, self._total
                if marks:
                    compiling = any(Path(marks).iterdir())
                    bar.set_description_str(f"compiling, once, for {step}" if compiling else step)
                elif step and results and 10 * len(stored) // len(results) > tenths:
                    tenths = 10 * len(stored) // len(results)
                    if logger.isEnabledFor(logging.INFO):
                        print(f"{len(stored)} of {len(results)} results stored", file=sys.stderr)
                if self._ended.wait(_POLL_SECONDS):
                    return


@cache
def _marks_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="antsift-")


def compiling_marks() -> str | None:
    """Return the folder where a process keeps a file while it compiles; None off a terminal."""
    return _marks_folder().name if sys.stderr.isatty() else None


@cache
def mark_compiling(marks: str | None) -> None:
    """From now on, keep a file in `marks` whenever this process compiles a kernel."""
    if marks is not None:
        event.register("numba:compile", _Marker(Path(marks, str(os.getpid()))))


class _Marker(event.Listener):
    def __init__(self, file: Path) -> None:
        self._file, self._depth = file, 0

    def on_start(self, event: Any) -> None:
        self._depth += 1
        self._file.touch()

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if self._depth <= 0:
            self._file.unlink(missing_ok=True)
