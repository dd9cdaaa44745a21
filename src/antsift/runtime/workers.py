"""The hooks that give each node its workers."""

import multiprocessing
import os
import threading
from contextlib import ExitStack
from multiprocessing.util import register_after_fork

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from threadpoolctl import threadpool_limits

from antsift.reports.options import for_terminal
from antsift.runtime.backends import backend
from antsift.runtime.stopping import follow
from antsift.runtime.terminal import print_messages


class WorkerHooks:
    """Enters joblib's backend around each node, since a runner's threads do not inherit it."""

    def __init__(self) -> None:
        self._thread = threading.local()
        # ParallelRunner forks a manager before any hook is called.
        register_after_fork(self, lambda _: follow(os.getppid()))

    @hook_impl
    def before_node_run(self, catalog: DataCatalog) -> None:
        scheduler, n_jobs = catalog.load("params:scheduler"), catalog.load("params:n_jobs")
        self._thread.entered = entered = ExitStack()
        entered.enter_context(for_terminal())
        parent = multiprocessing.parent_process()
        if parent is not None:
            follow(parent.pid)
            print_messages()
        if parent is not None or threading.current_thread() is not threading.main_thread():
            # The runner fills the cores with nodes. OpenMP's limit holds for one thread only.
            n_jobs = 1
            entered.enter_context(threadpool_limits(1))
        entered.enter_context(backend(n_jobs, scheduler))

    @hook_impl
    def after_node_run(self) -> None:
        self._thread.entered.close()

    @hook_impl
    def on_node_error(self) -> None:
        self._thread.entered.close()
