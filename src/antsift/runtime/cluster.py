"""A joblib backend for Dask that sends each table once and survives the loss of a worker.

joblib's own backend scatters data to a worker, where it dies with that worker. Here a table is
a task, which the scheduler keeps and can hand out again.
"""

import asyncio
import hashlib
import logging
import pickle
import threading
import time
import warnings
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import uuid4

import cloudpickle
from distributed import Client, Future, KilledWorker, Security, comm
from joblib import ParallelBackendBase, parallel_config
from threadpoolctl import threadpool_limits

from antsift._utils.versions import installed_packages
from antsift.errors import CutShortError, InputError

_CONNECT_SECONDS = 4
_WORKER_WAIT_SECONDS = 30
_POLL_SECONDS = 1
_SMALL_BYTES = 4096

logger = logging.getLogger(__name__)

_clusters: dict[str, "Cluster"] = {}
_connecting = threading.Lock()


def cluster_at(address: str) -> "Cluster":
    """Return this process's one connection to a scheduler."""
    with _connecting:
        if address not in _clusters:
            _clusters[address] = Cluster(address)
        return _clusters[address]


async def _greet(address: str) -> None:
    # A client would wait for ever on a port that accepts and says nothing, as a dashboard's does.
    connecting = comm.connect(address, **Security().get_connection_args("client"))
    connection = await asyncio.wait_for(connecting, _CONNECT_SECONDS)
    await connection.close()


class Cluster:
    """A connection to a scheduler, and the large values that have been sent over it."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._sent: dict[str, Future] = {}
        self._sending = threading.Lock()
        # Dask logs tracebacks for what is reported here in a line, and advises scattering.
        for name in ("distributed.client", "distributed.comm", "distributed.batched"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            # In a thread, since a notebook's own has an event loop already.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _greet(address)).result()
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. "
                "Start one with `dask scheduler`, or correct the address."
            ) from error
        try:
            self._check_workers()
        except InputError:
            self.client.close()
            raise
        self.threads = sum(self.client.nthreads().values())
        self._closed = threading.Event()
        self._failure: str | None = None
        threading.Thread(target=self._watch_workers, daemon=True).start()

    def _watch_workers(self) -> None:
        """End the run if the last worker goes and none comes; its tasks would wait for ever."""
        # Whatever else breaks the connection also cancels the tasks, which report it.
        with suppress(OSError, RuntimeError, CancelledError, AttributeError):
            while not self._closed.wait(_POLL_SECONDS):
                try:
                    if not self.client.nthreads():
                        self._check_workers()
                except InputError as error:
                    self._failure = f"{error} Then resume the run."
                    self.client.close()
                    return

    def _check_workers(self) -> None:
        try:
            if not self.client.nthreads():
                logger.warning(
                    "The Dask scheduler has no worker. Waiting %d seconds for one.",
                    _WORKER_WAIT_SECONDS,
                )
            self.client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler has no workers. Start one: `dask worker {self.address}`."
            ) from error
        ours = installed_packages()
        for worker, theirs in self.client.run(installed_packages, on_error="return").items():
            if isinstance(theirs, Exception):
                raise InputError(f"The worker {worker} cannot import antsift. Install it there.")
            for name, version in ours.items():
                if theirs.get(name) == version:
                    continue
                difference = f"The worker {worker} has {name} {theirs.get(name)}, not {version}."
                if name.startswith("antsift"):
                    raise InputError(f"{difference} Install the same there, and restart it.")
                logger.warning("%s Results may differ from local ones.", difference)

    def send(self, payload: bytes) -> Future:
        """Return a pickled value as it lies on the cluster, sending it unless it is there."""
        key = f"shared-{hashlib.sha256(payload).hexdigest()}"
        with self._sending:
            if key not in self._sent:
                self._sent[key] = self.client.submit(pickle.loads, payload, key=key)
            return self._sent[key]

    def backend(self) -> "ClusterBackend":
        """Return a backend for one node, whose failure then cancels no other node's tasks."""
        return ClusterBackend(self)

    def lost(self) -> InputError:
        """Return the error for a connection that broke, or was left without workers."""
        return CutShortError(
            self._failure
            or f"Lost the Dask scheduler at {self.address}. Start it again and resume the run."
        )

    def close(self) -> None:
        """Disconnect, which frees what the cluster holds for this run."""
        self._closed.set()
        _clusters.pop(self.address, None)
        with suppress(OSError):
            self.client.close()


class _Shared(NamedTuple):
    """Stands in a call for a value that travels on its own."""

    position: int


def _call(packed: bytes, *shared: Any) -> Any:
    def restore(value: Any) -> Any:
        return shared[value.position] if isinstance(value, _Shared) else value

    function, args, kwargs = pickle.loads(packed)
    # Never lifted, since another of the worker's threads may be in the middle of a task.
    threadpool_limits(1)
    with parallel_config("sequential"):
        return restore(function)(*map(restore, args), **{k: restore(v) for k, v in kwargs.items()})


class ClusterBackend(ParallelBackendBase):
    """Runs each of joblib's calls as one Dask task."""

    supports_retrieve_callback = True
    default_n_jobs = -1

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(nesting_level=0)
        self._cluster = cluster
        # Spares pickling a table again for every task of one loop.
        self._seen: dict[int, tuple[weakref.ref[Any], Future]] = {}
        self._running: set[Future] = set()

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Return the cluster's threads; at least two, or joblib would run the work here."""
        return 1 if n_jobs == 1 else max(2, self._cluster.threads)

    def submit(self, func: Any, callback: Callable[[Future], None] | None = None) -> Future:
        """Send one call; joblib's batches hold one each, as the base class sizes them."""
        ((function, args, kwargs),) = func.items
        shared: list[Future] = []

        def pack(value: Any) -> Any:
            future = self._send_if_large(value)
            if future is None:
                return value
            shared.append(future)
            return _Shared(len(shared) - 1)

        if self._cluster.client.status != "running":
            raise self._cluster.lost()
        call = (pack(function), list(map(pack, args)), {k: pack(v) for k, v in kwargs.items()})
        key = f"{getattr(function, '__name__', 'call').strip('_')}-{uuid4().hex}"
        future = self._cluster.client.submit(_call, cloudpickle.dumps(call), *shared, key=key)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        future.add_done_callback(callback)
        return future

    def _send_if_large(self, value: Any) -> Future | None:
        seen, future = self._seen.get(id(value), (None, None))
        if seen is not None and seen() is value:
            return future
        payload = cloudpickle.dumps(value)
        if len(payload) < _SMALL_BYTES:
            return None
        future = self._cluster.send(payload)
        with suppress(TypeError):  # lists and dicts take no weak references
            self._seen[id(value)] = (weakref.ref(value), future)
        return future

    def retrieve_result_callback(self, out: Future) -> list[Any]:
        """Return a finished call's result, as a batch of one."""
        # A future that is asked while its client closes never answers. One whose worker died is
        # no longer done, and is computed again.
        client = self._cluster.client
        while client.status == "running" and not out.done():
            time.sleep(_POLL_SECONDS)
        if client.status != "running" or out.cancelled():
            raise self._cluster.lost()
        try:
            return [out.result()]
        except KilledWorker as error:
            raise CutShortError(
                "Several Dask workers died on the same task. Give them more memory, then resume."
            ) from error
        except CancelledError as error:
            raise self._cluster.lost() from error

    def abort_everything(self, ensure_ready: bool = True) -> None:
        if self._cluster.client.status == "running":
            self._cluster.client.cancel(list(self._running))

    def terminate(self) -> None:
        """End a loop, after which its arguments may be changed in place."""
        self._seen.clear()
