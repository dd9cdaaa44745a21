"""The local worker processes. This module is light, since each of them imports it."""

import gc
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

import cloudpickle
from joblib import Parallel, ParallelBackendBase, delayed, effective_n_jobs, parallel_config
from threadpoolctl import threadpool_limits

from antsift.runtime.progress import compiling_marks, mark_compiling
from antsift.runtime.stopping import follow

# Loky shares a larger table through memory maps, which is worth its slower start.
_MOST_BYTES_TO_COPY = 20_000_000


def local_backend(n_jobs: int) -> parallel_config:
    """Return the context in which `joblib.Parallel` uses the local workers."""
    if _Forked.current is not None and n_jobs != 1:
        return parallel_config(_Forked.current, n_jobs=n_jobs)
    # Loky replaces a worker whose memory has grown, as a large table makes it, and loses no work.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    return parallel_config(
        "loky",
        n_jobs=n_jobs,
        inner_max_num_threads=1,
        initializer=_start_worker,
        initargs=_worker_arguments(),
    )


@contextmanager
def workers_started_early(n_jobs: int, module: str, *, fork: bool) -> Iterator[None]:
    """Have workers ready, with `module` imported, by the time that a command's run begins.

    Importing is most of a short run. So if it may `fork`, this process imports once and forks.
    Otherwise loky's workers import while this process does.
    """
    # The process that frees what killed workers shared would report each item as a leak.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    count = effective_n_jobs(n_jobs) if n_jobs else 1
    if count == 1:
        import_module(module)
        yield
    elif fork:
        _load(module)
        with forked_workers(n_jobs):
            yield
    else:
        with local_backend(n_jobs):
            loading = Parallel(return_as="generator")(delayed(_load)(module) for _ in range(count))
        try:
            import_module(module)
            yield
        finally:
            list(loading)


def suits_forking(table: str | Path | None) -> bool:
    """Tell whether workers may be forked for the user's `table`, or for the built-in ones."""
    if table is None:
        return sys.platform == "linux"
    is_small = Path(table).is_file() and Path(table).stat().st_size < _MOST_BYTES_TO_COPY
    return sys.platform == "linux" and is_small


@contextmanager
def forked_workers(n_jobs: int) -> Iterator[None]:
    """Fork the workers now. No other thread may hold a lock, since they would inherit it held."""
    count, given = effective_n_jobs(n_jobs), _worker_arguments()
    if count == 1:
        yield
        return
    gc.freeze()
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, given)
    pool.submit(int)  # The first task forks them all.
    _Forked.current = _Forked(pool, count)
    try:
        yield
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        _Forked.current = None
        pool.shutdown(cancel_futures=True)


def _worker_arguments() -> tuple[int, str | None, int]:
    return os.getpid(), compiling_marks(), gc.get_threshold()[0]


def _start_worker(parent: int, marks: str | None, gc_threshold: int) -> None:
    gc.set_threshold(gc_threshold)
    threadpool_limits(1)
    follow(parent)
    mark_compiling(marks)


def _load(module: str) -> None:
    import_module(module)
    gc.freeze()


def _call(pickled: bytes) -> bytes:
    return cloudpickle.dumps(cloudpickle.loads(pickled)())


class _Forked(ParallelBackendBase):
    """joblib's way to a pool of forked processes that lasts for a whole command."""

    current: ClassVar["_Forked | None"] = None
    supports_retrieve_callback = True

    def __init__(self, pool: ProcessPoolExecutor, count: int) -> None:
        super().__init__(nesting_level=0)
        self._pool, self._count = pool, count

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return 1 if n_jobs == 1 else self._count

    def submit(self, func: Any, callback: Callable[[Future[bytes]], None]) -> Future[bytes]:
        future = self._pool.submit(_call, cloudpickle.dumps(func))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[bytes]) -> Any:
        return cloudpickle.loads(out.result())
