"""The first node of every pipeline, and a helper for nodes with fixed arguments."""

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from kedro.pipeline import Node, Pipeline

from antsift.errors import InputError
from antsift.runtime.sources import Source
from antsift.tables.builtin import load_builtin
from antsift.tables.loading import load_table
from antsift.tables.table import Table
from antsift.tables.target import check_target, infer_task


class _Bound(partial[Any]):
    """Keeps its name on the way to another process, where a plain `partial` loses it."""


def bind(function: Callable[..., Any], **fixed: Any) -> Callable[..., Any]:
    """Fix some of a node's arguments, keeping its name for logs and kedro-viz."""
    bound = update_wrapper(_Bound(function, **fixed), function)
    # Kedro checks a node's inputs against the signature of whatever `__wrapped__` names.
    del bound.__wrapped__
    return bound


def read_source(source: Source, *, classes: bool = False, **options: Any) -> Table:
    """Load a built-in set or a user's file, whose target must be classes if `classes` is set.

    `options` go to `load_table`.
    """
    if source.location is None:
        return load_builtin(source.name)
    options.setdefault("encoding", source.encoding)
    table = load_table(source.location, source.target, **options)
    if classes:
        if table.y.dtype.kind == "f" and infer_task(table.y) == "regression":
            raise InputError(
                f"The target {table.y.name!r} of {table.name} is a quantity, and this pipeline "
                "needs classes. Name another column, or use `antsift select`."
            )
        check_target(table.y, "classification", table.name)
    return table


def ingest(source: Source, **options: Any) -> Pipeline:
    """Return the node `NAME.ingest`, which makes `NAME.table`. See `read_source` for options."""
    read = bind(read_source, source=source, **options)
    return Pipeline([Node(read, None, "table", name="ingest")], namespace=source.name)
