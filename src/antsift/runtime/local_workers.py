"""The local worker processes. This module is light, since each of them imports it."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from antsift.runtime.progress import compiling_marks, mark_compiling
from antsift.runtime.stopping import follow

# Importing the libraries makes a million objects, which the collector would scan again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def local_backend(n_jobs: int) -> parallel_config:
    """Return the context in which `joblib.Parallel` uses the local workers."""
    return parallel_config(
        "loky",
        n_jobs=n_jobs,
        inner_max_num_threads=1,
        initializer=_start_worker,
        initargs=(os.getpid(), compiling_marks()),
    )


@contextmanager
def workers_started_early(n_jobs: int, module: str) -> Iterator[None]:
    """Let the workers import `module` while this process imports its own libraries.

    That saves some seconds of a short run.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # The process that frees what killed workers shared would report each item as a leak.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    loading = []
    if n_jobs and (count := effective_n_jobs(n_jobs)) > 1:
        with local_backend(n_jobs):
            loading = Parallel(return_as="generator")(delayed(_load)(module) for _ in range(count))
    try:
        yield
    finally:
        list(loading)


def _start_worker(parent: int, marks: str | None) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    follow(parent)
    mark_compiling(marks)


def _load(module: str) -> None:
    import_module(module)
    gc.freeze()
