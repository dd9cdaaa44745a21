"""From raw parameters to the pipelines that they shape."""

import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from kedro.pipeline import Pipeline
from pydantic import BaseModel

import antsift.pipelines
from antsift.errors import InputError, suggest
from antsift.parameters import validate
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source, find_sources

PIPELINE_NAMES = tuple(
    module.name for module in pkgutil.iter_modules(antsift.pipelines.__path__) if module.ispkg
)
DEFAULT = "__default__"


class Plan(Mapping[str, Pipeline]):
    """The registered pipelines, each built and checked when first asked for.

    A folder of `antsift.pipelines` is a pipeline. It exports `Parameters`, the model of the
    section that bears its name; `DEFAULT_DATASETS`; and `create_pipeline(sources, parameters)`.
    """

    # Kedro calls the registry with no arguments, so the context leaves its plan here.
    current: ClassVar["Plan | None"] = None

    def __init__(self, raw: dict[str, Any]) -> None:
        known = [*SharedParameters.model_fields, *PIPELINE_NAMES]
        for key in raw:
            if key not in known:
                raise InputError(f"There is no parameter {key!r}. {_advise(key, known)}")
        self._raw = raw
        shared = {key: value for key, value in raw.items() if key not in PIPELINE_NAMES}
        self.shared = validate(SharedParameters, shared)
        table = self.shared.table
        if table is not None and not table.startswith("openml:"):
            located = str(Path(table).expanduser().absolute())
            self.shared = self.shared.model_copy(update={"table": located})
        self._pipelines: dict[str, Pipeline] = {}

    def resolve(self, name: str) -> str:
        """Return the pipeline that answers to `name`."""
        if name not in self:
            raise InputError(f"There is no pipeline {name!r}. {suggest(name, PIPELINE_NAMES)}")
        if name in (DEFAULT, "aco_fs"):
            wants_answer = self.shared.table is not None and not self.section("aco_fs").study
            return "select" if wants_answer else "aco_fs"
        return name

    def section(self, name: str) -> Any:
        """Return the checked parameters of one pipeline."""
        return validate(_module(name).Parameters, self._raw.get(name) or {}, name)

    def sources(self, name: str) -> list[Source]:
        """Return the tables that one pipeline will read."""
        return find_sources(self.shared, _module(name).DEFAULT_DATASETS)

    def parameters(self, names: Iterable[str]) -> dict[str, Any]:
        """Return the shared parameters and the sections of the named pipelines."""
        return self.shared.model_dump() | {name: self.section(name) for name in names}

    def __getitem__(self, name: str) -> Pipeline:
        if name not in self:
            raise KeyError(name)
        name = self.resolve(name)
        if name not in self._pipelines:
            create = _module(name).create_pipeline
            self._pipelines[name] = create(self.sources(name), self.section(name))
        return self._pipelines[name]

    def __contains__(self, name: object) -> bool:
        return name == DEFAULT or name in PIPELINE_NAMES

    def __iter__(self) -> Iterator[str]:
        return iter((DEFAULT, *PIPELINE_NAMES))

    def __len__(self) -> int:
        return 1 + len(PIPELINE_NAMES)


def _module(name: str) -> ModuleType:
    return import_module(f"antsift.pipelines.{name}")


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
