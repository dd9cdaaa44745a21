"""The tables that a run works on: built-in sets, entries of the catalog, or the user's files."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import joblib
import pandas as pd
from kedro.io import AbstractDataset, CatalogConfigResolver, DataCatalog

from antsift.errors import InputError, suggest
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.previews import TablePreview, frame_preview
from antsift.storage.folders import content_hash
from antsift.tables.builtin import THESIS_SETS, builtin_frame, describe, descriptions
from antsift.tables.loading import list_tables

_BUILTIN = "antsift.runtime.sources.BuiltinDataset"


class BuiltinDataset(AbstractDataset[None, pd.DataFrame]):
    """A built-in set as a DataFrame with the target last, downloaded if need be."""

    def __init__(self, *, name: str, metadata: Any = None) -> None:
        self._name = name
        self.metadata = metadata

    def load(self) -> pd.DataFrame:
        return builtin_frame(self._name)

    def save(self, data: None) -> None:
        raise InputError(f"The built-in set {self._name} cannot be changed. Save to another entry.")

    def preview(self) -> TablePreview:
        return frame_preview(self.load())

    def _exists(self) -> bool:
        return True

    def _describe(self) -> dict[str, Any]:
        return {"name": self._name}


def builtin_entries() -> dict[str, Any]:
    """Return the catalog's entry `NAME.raw` for each built-in set."""
    return {
        f"{name}.raw": {"type": _BUILTIN, "name": name, "metadata": {"kedro-viz": {"layer": "raw"}}}
        for name in descriptions()
    }


@dataclass(frozen=True)
class Source:
    """One table of a run; its `name` is its namespace, and its folder in the catalog."""

    name: str
    location: str | None = None  # the user's file or openml:ID; None for an entry of the catalog
    target: str | None = None
    encoding: str | None = None
    own_entry: bool = False  # whether the user's conf defines that entry

    @property
    def entry(self) -> str:
        """The catalog entry that holds it, if it is no file."""
        return f"{self.name}.raw"

    @property
    def is_builtin(self) -> bool:
        """Whether it is a built-in set, and not merely named like one."""
        return self.location is None and not self.own_entry

    def content_hash(self, catalog: DataCatalog) -> str:
        """Return a hash that changes when the table does."""
        if self.own_entry:
            return data_hash(as_frame(catalog.load(self.entry), self.entry))
        if self.location is not None:
            return content_hash(self.location)
        description = describe(self.name)
        files = [
            content_hash(file.local_path) if file.local_path.is_file() else file.sha256
            for file in (*description.uci, *description.uci_labels)
        ]
        return text_hash(" ".join([self.name, *files]))


def find_sources(
    shared: SharedParameters, default_datasets: Sequence[str], catalog: dict[str, Any]
) -> list[Source]:
    """Return the tables that the parameters ask for, or else a pipeline's default ones."""
    if shared.table is not None:
        return [
            Source(name, location, shared.target, shared.encoding)
            for name, location in list_tables(shared.table).items()
        ]
    raw = {
        key: {"type": entry.get("type"), "metadata": entry.get("metadata") or {}}
        for key, entry in (builtin_entries() | catalog).items()
        if key.endswith(".raw") and isinstance(entry, dict)
    }
    resolver = CatalogConfigResolver(raw, None, DataCatalog.default_runtime_patterns)
    asked = shared.datasets or default_datasets
    names = [n for name in asked for n in (THESIS_SETS if name == "thesis" else [name])]
    sources = [_from_catalog(name, resolver, shared.target) for name in dict.fromkeys(names)]
    if shared.target and all(source.is_builtin for source in sources):
        raise InputError("`target` names a column of your own table; give table=PATH too.")
    return sources


def _from_catalog(name: str, resolver: CatalogConfigResolver, target: str | None) -> Source:
    key = f"{name}.raw"
    if key not in resolver.config and not resolver.match_dataset_pattern(key):
        known = [*(each.removesuffix(".raw") for each in resolver.config), "thesis"]
        raise InputError(
            f"There is no built-in data set {name!r}. {suggest(name, known)} "
            f"For your own, add {key} to the catalog."
        )
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"Rename {key}: a data set's name may hold letters, digits, - and _.")
    entry = resolver.resolve_pattern(key)
    if entry["type"] == _BUILTIN and name in descriptions():
        return Source(name)
    return Source(name, target=entry["metadata"].get("target", target), own_entry=True)


def as_frame(data: Any, entry: str) -> pd.DataFrame:
    """Return what a catalog entry loaded as a pandas DataFrame; polars and Arrow are converted."""
    frame = data.to_pandas() if hasattr(data, "to_pandas") else data
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"{entry} loads a {type(data).__name__}. Give it a type that loads a DataFrame, "
            "such as pandas.CSVDataset."
        )
    return frame


def data_hash(data: Any) -> str:
    """Return a hash of what a catalog entry loaded."""
    if isinstance(data, pd.DataFrame):
        # Equal frames need not pickle alike.
        data = repr(list(data.dtypes.items())), pd.util.hash_pandas_object(data).to_numpy()
    return str(joblib.hash(data, "sha1"))


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
