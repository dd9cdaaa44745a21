"""Names for the inputs of nodes that span several namespaces."""

from collections.abc import Iterable
from typing import Any

from kedro.pipeline import Node, Pipeline


def in_namespace(
    namespace: str, nodes: Iterable[Node | Pipeline], outside: Iterable[str] = ()
) -> Pipeline:
    """Return the nodes in a namespace, which parameters and the `outside` entries stay out of."""
    inner = Pipeline(list(nodes))
    parameters = {name for name in inner.inputs() if name.startswith("params:")}
    inputs = inner.inputs().intersection(outside) - parameters
    return Pipeline(inner, namespace=namespace, inputs=inputs, parameters=parameters)


def params(section: str, *names: str) -> dict[str, str]:
    """Return a node's inputs that are some parameters of a section, each under its own name."""
    return {name: f"params:{section}.{name}" for name in names}


def each(namespaces: Iterable[str], *entries: str) -> dict[str, str]:
    """Return a node's inputs that are some entries of every namespace, such as `wine.table`.

    The node takes them as `**entries`, and sorts them with `by_namespace` or `within`.
    """
    names = [f"{namespace}.{entry}" for namespace in namespaces for entry in entries]
    return {name: name for name in names}


def by_namespace(entries: dict[str, Any], entry: str) -> dict[str, Any]:
    """Return one entry of each namespace: `wine.table` as `wine`."""
    end = f".{entry}"
    return {name.removesuffix(end): data for name, data in entries.items() if name.endswith(end)}


def within(entries: dict[str, Any], namespace: str) -> dict[str, Any]:
    """Return the entries of one namespace: `wine.table` as `table`."""
    start = f"{namespace}."
    return {n.removeprefix(start): data for n, data in entries.items() if n.startswith(start)}
