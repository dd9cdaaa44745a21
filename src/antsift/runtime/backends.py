"""Where `joblib.Parallel` sends its work: local processes, or a Dask cluster."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from joblib import parallel_config
from threadpoolctl import threadpool_limits

from antsift.errors import InputError
from antsift.runtime.local_workers import local_backend

if TYPE_CHECKING:
    from antsift.runtime.cluster import Cluster


def connect(scheduler: str) -> "Cluster":
    """Return this process's one connection to a Dask scheduler."""
    if find_spec("distributed") is None:
        raise InputError("A scheduler needs Dask. Install antsift with its [dask] extra.")
    from antsift.runtime.cluster import cluster_at

    return cluster_at(scheduler)


def backend(n_jobs: int, scheduler: str | None) -> parallel_config:
    """Return the context in which work goes to the scheduler, or else to `n_jobs` processes."""
    if scheduler is None:
        return local_backend(n_jobs)
    return parallel_config(connect(scheduler).backend(), n_jobs=-1)


def map_on_cluster(scheduler: str, step: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """Run steps side by side, since one alone has too few tasks to fill a cluster."""

    def in_thread(item: Any) -> Any:
        # A thread inherits neither joblib's backend nor OpenMP's limit.
        with threadpool_limits(1), backend(-1, scheduler):
            return step(item)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(in_thread, items))
