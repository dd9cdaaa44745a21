"""`functools.partial` for nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import unwrap
from types import MethodType
from typing import Any

from kedro.pipeline import Node


def bind(function: Callable[..., Any], /, **fixed: Any) -> Callable[..., Any]:
    """Fix some of a node's arguments, keeping its name and code for logs and kedro-viz."""
    return _Binding(function, fixed).as_method()


def bound_arguments(node: Node) -> dict[str, Any]:
    """Return the arguments that `bind` fixed for a node."""
    binding = getattr(node.func, "__self__", None)
    return binding.fixed if isinstance(binding, _Binding) else {}


@dataclass(eq=False)
class _Binding:
    """A function with some arguments fixed.

    Kedro gets it as a bound method: kedro-viz shows no code for a `partial`, and
    `ParallelRunner` cannot pickle a closure.
    """

    function: Callable[..., Any]
    fixed: dict[str, Any]

    def as_method(self) -> MethodType:
        call: Any = lambda self, /, *args, **named: self.function(*args, **self.fixed, **named)  # noqa: E731
        # kedro-viz takes a node's file from its code object, and does not unwrap it for that.
        code = unwrap(self.function).__code__
        place = {"co_filename": code.co_filename, "co_firstlineno": code.co_firstlineno}
        call.__code__ = call.__code__.replace(**place)
        return MethodType(wraps(self.function)(call), self)

    def __getattr__(self, name: str) -> MethodType:
        # Unpickling looks a method up by its name, which is the function's.
        if "function" not in vars(self) or name != self.function.__name__:
            raise AttributeError(name)
        return self.as_method()
