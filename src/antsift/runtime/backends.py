"""Where `joblib.Parallel` sends its work: local processes, or a Dask cluster."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from joblib import parallel_config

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
