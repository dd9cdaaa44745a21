"""Process-wide settings that a fit needs, borrowed safely by several threads at once."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)
_lock, _borrowed, _borrowers = threading.Lock(), ExitStack(), list[None]()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, so that sums come out the same whatever the number of cores.

    The first thread in saves that limit and the warning filters, and the last one out restores
    them. Each doing so for itself would leave another's settings behind.
    """
    with _lock:
        if not _borrowers:
            _borrowed.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            _borrowed.enter_context(warnings.catch_warnings())
        _borrowers.append(None)
    try:
        yield
    finally:
        with _lock:
            _borrowers.pop()
            if not _borrowers:
                _borrowed.close()
