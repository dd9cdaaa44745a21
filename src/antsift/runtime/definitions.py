"""The classifiers and colonies that a user's `conf` names by import path."""

import inspect
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from antsift._utils.versions import source_hash
from antsift.errors import InputError


def _check_form(definition: dict[str, Any]) -> dict[str, Any]:
    params = definition.get("params") or {}
    well_formed = isinstance(definition.get("class"), str) and isinstance(params, dict)
    if not well_formed or definition.keys() - {"class", "params"}:
        raise ValueError("give it `class`, an import path, and if need be `params`, a mapping")
    return {"class": definition["class"], "params": params}


def _check_colony_form(definition: dict[str, Any]) -> dict[str, Any]:
    count = {key: value for key, value in definition.items() if key == "count"}
    return _check_form({key: definition[key] for key in definition.keys() - count}) | count


Definition = Annotated[dict[str, Any], AfterValidator(_check_form)]
ColonyDefinition = Annotated[dict[str, Any], AfterValidator(_check_colony_form)]


def class_paths(value: Any) -> Iterator[str]:
    """Yield the import path of every definition in `value`, nested ones too."""
    if _is_definition(value):
        yield value["class"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from class_paths(item)


def import_class(path: str) -> type:
    """Return the class at an import path, such as `sklearn.svm.SVC`."""
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"Cannot import {path}: {error}. Correct the path, install its package, or put its "
            "module beside conf/."
        ) from error
    if not inspect.isclass(found):
        raise InputError(f"{path} is not a class. Name one, such as sklearn.svm.SVC.")
    return found


def instantiate(value: Any) -> Any:
    """Return `value` with each definition in it replaced by an instance of its class."""
    if _is_definition(value):
        kind, params = import_class(value["class"]), instantiate(value.get("params") or {})
        try:
            return kind(**params)
        except TypeError as error:
            raise InputError(f"Cannot make a {value['class']}: {error}. Mend `params`.") from error
    if isinstance(value, dict):
        return {key: instantiate(item) for key, item in value.items()}
    return [instantiate(item) for item in value] if isinstance(value, list) else value


def code_of(path: str) -> str:
    """Return what identifies a class's code: its package's version, or a hash of the user's own."""
    names = {kind.__module__.partition(".")[0] for kind in import_class(path).__mro__}
    installed = [sysconfig.get_path(place) for place in ("stdlib", "purelib", "platlib")]
    parts = []
    for name in sorted(names - {"antsift"}):
        module = sys.modules.get(name)
        files = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
        own = [Path(f) for f in files if f and not any(map(Path(f).is_relative_to, installed))]
        parts += [str(getattr(module, "__version__", "")), *map(source_hash, own)]
    return " ".join(parts)


def _is_definition(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("class"), str)
