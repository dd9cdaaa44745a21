"""Which stored results a run may take, and which nodes that leaves to run.

A result is taken only if its fingerprint and software are this run's. So a partial run gives what
the whole run would, or else is refused.
"""

import logging
from functools import cache, cached_property
from pickle import PicklingError
from uuid import uuid4

from kedro.io import DataCatalog, DatasetError, MemoryDataset
from kedro.pipeline import Node, Pipeline

from antsift.errors import InputError, suggest
from antsift.runtime.datasets import StoredDataset
from antsift.runtime.fingerprints import fingerprint, fingerprint_results, untranscoded
from antsift.runtime.records import RecordFolder, RunRecord, differences
from antsift.runtime.sources import data_hash

logger = logging.getLogger(__name__)


class StoredResults:
    """What earlier runs stored, set against the `record` of the run that is about to start.

    `whole` has every node, asked for or not, and `pinned` the versions that the user named.
    """

    def __init__(
        self,
        whole: Pipeline,
        catalog: DataCatalog,
        folder: RecordFolder,
        record: RunRecord,
        pinned: dict[str, str],
    ) -> None:
        self._whole, self._catalog, self._folder, self._record = whole, catalog, folder, record
        self._record_of, self._is_running = cache(folder.find), cache(folder.is_running)
        self._pinned = dict(pinned)
        for name, version in pinned.items():
            if version not in (stored := self._versions(name) or [version]):
                raise InputError(f"{name!r} has no version {version}. {suggest(version, stored)}")
        outside = {f"{name}.raw": content for name, content in record.inputs.items()}
        others = sorted(n for n in whole.inputs() - outside.keys() if not n.startswith("params:"))
        outside |= {name: self._take_latest(name) for name in others}
        self.fingerprints = fingerprint_results(
            whole, catalog, record.inputs, outside, self._check_pinned
        )

    def schedule(
        self, asked: Pipeline, version: str, only_missing: bool
    ) -> tuple[list[Node], dict[str, str]]:
        """Return the nodes to run as `version`, and the version of each result that is taken.

        Those `asked` for are joined by earlier ones whose results they need and cannot take.
        """
        nodes: list[Node] = []
        taken: dict[str, str | None] = {}
        wanted, needed = set(asked.nodes), set[str]()
        for node in reversed(self._whole.nodes):
            outputs = [n for n in node.outputs if untranscoded(n) in needed]
            if node in wanted:
                outputs += filter(self._lasts, node.outputs)
            if node not in wanted or (only_missing and node.outputs):
                found = {name: self._find(name, version, node in wanted) for name in outputs}
                if all(found.values()):
                    taken |= found
                    continue
            nodes.insert(0, node)
            needed.update(map(untranscoded, node.inputs))
        earlier = sorted(filter(self._lasts, asked.inputs() & self.fingerprints.keys()))
        if earlier and not any(map(self._catalog.exists, earlier)):
            raise _nothing_stored(earlier[0])
        pinned = {name: self._pinned[name] for name in asked.inputs() & self._pinned.keys()}
        return nodes, {name: v for name, v in sorted((taken | pinned).items()) if v}

    def content_hash(self, name: str) -> str | None:
        """Return a hash of what an entry holds, or None if it cannot be loaded and hashed."""
        try:
            return data_hash(self._catalog.load(name, self._pinned.get(name)))
        except (DatasetError, TypeError, PicklingError):
            return None

    def storing(self, nodes: list[Node]) -> list[Node]:
        """Return the nodes that store a result, and do not only hand one on in memory."""
        return [node for node in nodes if any(map(self._lasts, node.outputs))]

    def is_foreign(self, name: str) -> bool:
        """Tell whether an entry is stored by a dataset type that keeps no version for each run."""
        return self._lasts(name) and not isinstance(self._catalog.get(name), StoredDataset)

    def _lasts(self, name: str) -> bool:
        return not isinstance(self._catalog.get(name), MemoryDataset | None)

    def _versions(self, name: str) -> list[str]:
        dataset = self._catalog.get(name)
        return dataset.stored_versions() if isinstance(dataset, StoredDataset) else []

    def _take_latest(self, name: str) -> str:
        if ended := [version for version in self._versions(name) if not self._is_running(version)]:
            self._pinned.setdefault(name, ended[0])
        content = self.content_hash(name)
        if content is None and not self._catalog.exists(name):
            raise _nothing_stored(name)
        # What cannot be hashed, such as a connection, counts as changed.
        return content or uuid4().hex

    def _find(self, name: str, own: str, may_replace: bool) -> str | None:
        if name in self._pinned:
            return self._pinned[name]
        if self.is_foreign(name):
            candidates = self._writers(name, may_replace)
        else:
            stored = sorted(self._versions(name), key=lambda version: version != own)
            candidates = [v for v in stored if v == own or not self._is_running(v)]
        for version in candidates:
            earlier = self._record_of(version)
            if earlier and self._is_current(earlier, name, self.fingerprints[name]):
                return version
        return None

    def _is_current(self, earlier: RunRecord, name: str, expected: str) -> bool:
        same_software = earlier.packages == self._record.packages
        return same_software and earlier.fingerprints.get(name) == expected

    @cached_property
    def _every_record(self) -> dict[str, RunRecord]:
        return self._folder.records()

    def _writers(self, name: str, may_replace: bool) -> list[str]:
        """Return the runs that left in a foreign entry just what it holds now."""
        content = self.content_hash(name)
        writers = [v for v, r in self._every_record.items() if r.contents.get(name, "") == content]
        if content and not writers and not may_replace:
            raise InputError(
                f"{name!r} does not hold what any recorded run stored there, so its settings are "
                "unknown. Run the whole pipeline, which replaces it."
            )
        return writers

    def _check_pinned(self, name: str, expected: str) -> str:
        """Refuse a version that the user named if other settings made it."""
        if name not in self._pinned:
            return expected
        version = self._pinned[name]
        if self.is_foreign(name):
            return fingerprint(expected, version)
        earlier, refused = self._record_of(version), f"Cannot use {name!r} of run {version}"
        if earlier is None:
            raise InputError(
                f"{refused}: data/runs has no record of its settings. Leave out --load-versions."
            )
        if self._is_current(earlier, name, expected):
            return expected
        upstream = self._whole.to_outputs(name).datasets()
        same_target = earlier.parameters.get("target") == self._record.parameters.get("target")
        for table, content in self._record.inputs.items():
            changed = earlier.inputs.get(table) != content or not same_target
            if changed and f"{table}.table" in upstream:
                raise InputError(
                    f"The table {table!r} or its target has changed since run {version}, so that "
                    "run's results cannot be reused. Run the whole pipeline again."
                )
        used = tuple(f"{n.removeprefix('params:')}." for n in upstream if n.startswith("params:"))
        changes = differences(earlier.parameters, self._record.parameters)
        if causes := [text for key, text in changes.items() if f"{key}.".startswith(used)]:
            raise InputError(
                f"{refused}: {'; '.join(causes)}. Give that run's values with --params, or leave "
                "out --load-versions."
            )
        if earlier.packages == self._record.packages:
            raise InputError(
                f"{refused}: it was made from other inputs. Leave out --load-versions."
            )
        logger.warning("Using %r of run %s, which other software made.", name, version)
        # No later run may take what is built on it for a result of this software.
        return fingerprint(expected, version)


def _nothing_stored(name: str) -> InputError:
    return InputError(f"No {name!r} is stored yet. Run the pipeline that makes it first.")
