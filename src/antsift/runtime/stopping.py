"""Ending a run at once, with its workers. Saves are atomic, so nothing needs winding down."""

import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import cache

import psutil

from antsift.errors import CutShortError
from antsift.storage.files import is_disk_full


def why_cut_short(error: BaseException) -> str | None:
    """Return what to tell the user, if it was the machine that stopped a run."""
    if is_disk_full(error):
        return "The disk is full. Free some space and resume the run."
    if isinstance(error, MemoryError):
        return "Memory ran out. Resume the run with fewer workers, or use a smaller table."
    if isinstance(error, BrokenExecutor):
        return "A worker was killed, perhaps for lack of memory. Resume the run with fewer workers."
    return None


@contextmanager
def machine_errors() -> Iterator[None]:
    """Turn a full disk, a lack of memory or a killed worker into a `CutShortError`."""
    try:
        yield
    except Exception as error:
        if reason := why_cut_short(error):
            raise CutShortError(reason) from error
        raise


@contextmanager
def exit_on_interrupt(farewell: str) -> Iterator[None]:
    """Make Ctrl-C kill the workers, print `farewell` and end the process.

    A `KeyboardInterrupt` would wait for the running kernel, and then for a runner's pool. So a
    thread listens for the signal instead, which it can because kernels release the GIL.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    # The process that frees what killed workers shared would report each item as a leak.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    heard, signalled = socket.socketpair()
    signalled.setblocking(False)
    threading.Thread(target=_listen, args=(heard, farewell), daemon=True).start()
    with signalled:
        earlier = signal.set_wakeup_fd(signalled.fileno())
        signal.signal(signal.SIGINT, lambda *_: None)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.set_wakeup_fd(earlier)


def _listen(heard: socket.socket, farewell: str) -> None:
    with heard:
        while number := heard.recv(1):
            if number[0] == signal.SIGINT:
                try:
                    for child in multiprocessing.active_children():
                        child.terminate()
                    os.write(2, f"\n{farewell}\n".encode())
                finally:
                    os._exit(128 + signal.SIGINT)


@cache
def follow(parent: int) -> None:
    """In a worker: leave Ctrl-C to the process `parent`, and end when it does, even if killed."""

    def wait() -> None:
        # On Windows `os.getppid` goes on naming a parent that has died.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
