"""How kernels are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import extending, njit
from numba.core.dispatcher import Dispatcher

# Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
_REORDERING = {"reassoc", "contract", "nsz", "arcp"}


def _kernels_elsewhere(function: Callable[..., Any]) -> bytes:
    """Return the source of the kernels that a function's file imports, and of those they do."""
    imported = list(function.__globals__.values())
    modules = [each for each in imported if inspect.ismodule(each)]
    imported += [each for module in modules for each in vars(module).values()]
    kernels = (each.py_func for each in imported if isinstance(each, Dispatcher))
    files = {each.__code__.co_filename: each for each in kernels}
    files.pop(function.__code__.co_filename, None)
    return b"".join(
        Path(file).read_bytes() + each.__qualname__.encode() for file, each in files.items()
    )


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"nogil": True, "error_model": "numpy"}
    if called := _kernels_elsewhere(function):
        # numba compiles a called kernel into its caller, but watches only the caller's file. The
        # cache goes by a function's name, so the other files' content becomes part of that.
        function.__qualname__ += f"_{hashlib.sha256(called).hexdigest()[:8]}"
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable.
        return njit(**options)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a single-threaded kernel that is cached on disk and releases the GIL."""
    return _compile(function)


def vector_kernel(function: Callable[..., Any]) -> Any:
    """Compile like `kernel`, giving up the order of floating-point sums for speed."""
    return _compile(function, fastmath=_REORDERING)


def intrinsic(function: Callable[..., Any]) -> Any:
    """numba's decorator, whose own type counts the context that callers never pass."""
    return extending.intrinsic(function)
