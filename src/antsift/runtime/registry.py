"""From raw parameters to the pipelines that they shape."""

import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from importlib import import_module
from inspect import signature
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from kedro.pipeline import Pipeline
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import antsift.pipelines
from antsift._utils.parameters import validate
from antsift.errors import InputError, suggest
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source, find_sources

PIPELINE_NAMES = tuple(
    module.name for module in pkgutil.iter_modules(antsift.pipelines.__path__) if module.ispkg
)
DEFAULT = "__default__"
# Gives a pipeline that needs the user's file a graph to show while none is named.
_PLACEHOLDER = Source("your_table", "your_table.csv")


class Plan(Mapping[str, Pipeline]):
    """The registered pipelines, each built from the `raw` parameters when first asked for.

    A folder of `antsift.pipelines` is a pipeline: see Adding a pipeline in docs/architecture.md.
    """

    # Kedro calls the registry with no arguments, so the context leaves its plan here.
    current: ClassVar["Plan | None"] = None

    def __init__(self, raw: dict[str, Any], catalog: dict[str, Any] | None = None) -> None:
        known = [*SharedParameters.model_fields, *PIPELINE_NAMES]
        for key in raw:
            if key not in known:
                raise InputError(f"There is no parameter {key!r}. {_advise(key, known)}")
        self._raw, self._catalog = raw, catalog or {}
        shared = {key: value for key, value in raw.items() if key not in PIPELINE_NAMES}
        self.shared = validate(SharedParameters, shared)
        table = self.shared.table
        if table is not None and not table.startswith("openml:"):
            located = str(Path(table).expanduser().absolute())
            self.shared = self.shared.model_copy(update={"table": located})
        self._pipelines: dict[str, Pipeline] = {}

    def updated(self, *changes: dict[str, Any]) -> "Plan":
        """Return the plan with some parameters replaced, by each of `changes` in turn."""
        return Plan(reduce(_merged, changes, self._raw), self._catalog)

    def resolve(self, name: str) -> str:
        """Return the pipeline that answers to `name`."""
        if name not in self:
            raise InputError(f"There is no pipeline {name!r}. {suggest(name, PIPELINE_NAMES)}")
        if name in (DEFAULT, "aco_fs"):
            wants_answer = self.shared.table is not None and not self.section("aco_fs").study
            return "select" if wants_answer else "aco_fs"
        return name

    def section(self, name: str) -> Any:
        return validate(_module(name).Parameters, self._raw.get(name) or {}, name)

    def sources(self, name: str) -> list[Source]:
        return find_sources(self.shared, _module(name).DEFAULT_DATASETS, self._catalog)

    def content_hashes(self, names: Iterable[str], catalog: Any) -> dict[str, str]:
        """Return a hash of each table that the named pipelines read, by its name."""
        sources = {source.name: source for name in names for source in self.sources(name)}
        return {name: sources[name].content_hash(catalog) for name in sorted(sources)}

    def parameters(self, names: Iterable[str]) -> dict[str, Any]:
        """Return the shared parameters and the sections of the named pipelines."""
        return self.shared.model_dump() | {name: self.section(name) for name in names}

    def plain_parameters(self, names: Iterable[str]) -> dict[str, Any]:
        return to_jsonable_python(self.parameters(names))

    def __getitem__(self, name: str) -> Pipeline:
        if name not in self:
            raise KeyError(name)
        name = self.resolve(name)
        if name not in self._pipelines:
            create = _module(name).create_pipeline
            shared = {"shared": self.shared} if "shared" in signature(create).parameters else {}
            sources = self.sources(name) or [_PLACEHOLDER]
            self._pipelines[name] = create(sources, self.section(name), **shared)
        return self._pipelines[name]

    def __contains__(self, name: object) -> bool:
        return name == DEFAULT or name in PIPELINE_NAMES

    def __iter__(self) -> Iterator[str]:
        return iter((DEFAULT, *PIPELINE_NAMES))

    def __len__(self) -> int:
        return 1 + len(PIPELINE_NAMES)


def _module(name: str) -> ModuleType:
    return import_module(f"antsift.pipelines.{name}")


def _merged(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _advise(key: str, known: list[str]) -> str:
    homes = [
        repr(path)
        for name in PIPELINE_NAMES
        for path in _paths(_module(name).Parameters, name)
        if path.endswith(f".{key}")
    ]
    return f"Write its full name: {' or '.join(homes)}." if homes else suggest(key, known)


def _paths(model: type[BaseModel], prefix: str) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield f"{prefix}.{name}"
        if isinstance(field.default, BaseModel):
            yield from _paths(type(field.default), f"{prefix}.{name}")
