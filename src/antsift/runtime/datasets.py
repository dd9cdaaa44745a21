"""Catalog entries that are versioned, saved atomically and marked with their format version."""

import base64
import glob
import json
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from kedro.io import AbstractVersionedDataset, DatasetError, Version
from kedro_datasets._typing import ImagePreview, JSONPreview, TablePreview
from matplotlib.figure import Figure

from antsift.errors import InputError
from antsift.reports.page import figure_png
from antsift.storage import FORMAT_VERSION, atomic_path, check_format_version, read_json, write_json
from antsift.tables.names import undefused
from antsift.tables.table import Table
from antsift.tables.writing import write_table

_PREVIEW_ROWS = 30
_PREVIEW_COLUMNS = 40
# These hold users' names for things, which a CSV reader would take for numbers if it could.
_NAME_COLUMNS = ("dataset", "column", "class")


class StorageError(InputError, DatasetError):
    """An `InputError` that Kedro does not wrap, so that it leaves a runner's process intact."""


class StoredDataset(AbstractVersionedDataset[Any, Any]):
    """A local file under `filepath/VERSION/`. Subclasses say how to read and write it."""

    versioned = True

    def __init__(
        self, *, filepath: str, version: Version | None = None, metadata: Any = None
    ) -> None:
        super().__init__(PurePosixPath(filepath), version or Version(None, None))
        self.metadata = metadata

    @abstractmethod
    def _read(self, path: Path) -> Any: ...

    @abstractmethod
    def _write(self, data: Any, path: Path) -> None: ...

    def load(self) -> Any:
        """Read the pinned version, or else the latest."""
        try:
            return self._read(self.path)
        except InputError as error:
            raise StorageError(str(error)) from error
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise StorageError(
                f"{self.path} is damaged or missing. Delete it, and run again to remake it."
            ) from error

    def save(self, data: Any) -> None:
        """Write this run's version; a resumed run may replace its own file."""
        try:
            with atomic_path(self._path_of(str(self.resolve_save_version()))) as partial:
                self._write(data, partial)
        except InputError as error:
            raise StorageError(str(error)) from error

    @property
    def path(self) -> Path:
        """The file that `load` reads."""
        return self._path_of(str(self.resolve_load_version()))

    def pin(self, load: str, save: str) -> None:
        """Fix the versions, so that no other run's file can be picked up."""
        self._version = Version(load, save)

    def stored_versions(self) -> list[str]:
        """Return the versions that were saved whole, newest first."""
        return [Path(path).parent.name for path in self._get_versions()]

    def _get_versions(self) -> list[str]:
        folder = Path(self._filepath)
        return sorted(map(str, folder.glob(f"*/{glob.escape(folder.name)}")), reverse=True)

    def _path_of(self, version: str) -> Path:
        return Path(self._get_versioned_path(version))

    def _exists(self) -> bool:
        pinned = self._version and self._version.load
        return self._path_of(pinned).is_file() if pinned else bool(self._get_versions())

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}


def _preview_frame(frame: pd.DataFrame) -> TablePreview:
    corner = frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    return TablePreview(json.loads(corner.to_json(orient="split", date_format="iso")))


def _write_parquet(frame: pd.DataFrame, path: Path, **facts: Any) -> None:
    table = pa.Table.from_pandas(frame)
    header = json.dumps({"format_version": FORMAT_VERSION, **facts}, default=lambda v: v.tolist())
    pq.write_table(
        table.replace_schema_metadata({**table.schema.metadata, "antsift": header}), path
    )


def _read_parquet(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        facts = json.loads((file.schema_arrow.metadata or {}).get(b"antsift", "{}"))
        check_format_version(facts.pop("format_version", None), path)
        return file.read().to_pandas(self_destruct=True, split_blocks=True), facts


class FrameDataset(StoredDataset):
    """A DataFrame as Parquet."""

    def _read(self, path: Path) -> pd.DataFrame:
        return _read_parquet(path)[0]

    def _write(self, data: pd.DataFrame, path: Path) -> None:
        _write_parquet(data, path)

    def preview(self) -> TablePreview:
        """The first rows, for kedro-viz."""
        return _preview_frame(self.load())


class CSVDataset(FrameDataset):
    """A DataFrame as CSV, with a last column `format_version`. Cells are safe in spreadsheets."""

    def _read(self, path: Path) -> pd.DataFrame:
        as_text = dict.fromkeys(_NAME_COLUMNS, "str")
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=as_text)
        for version in frame.pop("format_version").unique().tolist():
            check_format_version(version, path)
        for name in frame.select_dtypes("str"):
            frame[name] = frame[name].map(undefused, na_action="ignore").astype("str")
        return frame

    def _write(self, data: pd.DataFrame, path: Path) -> None:
        write_table(data.assign(format_version=FORMAT_VERSION), path)


class TableDataset(StoredDataset):
    """A `Table` as Parquet, the target last."""

    def _read(self, path: Path) -> Table:
        frame, facts = _read_parquet(path)
        y = frame.pop(frame.columns[-1])
        return Table.from_stored(frame, y, facts)

    def _write(self, data: Table, path: Path) -> None:
        _write_parquet(pd.concat([data.X, data.y], axis="columns"), path, **data.stored_facts())

    def preview(self) -> TablePreview:
        """The first rows, for kedro-viz."""
        table = self.load()
        return _preview_frame(pd.concat([table.y, table.X], axis="columns"))


class ArraysDataset(StoredDataset):
    """A dict of NumPy arrays as `.npz`, never pickled."""

    def _read(self, path: Path) -> dict[str, np.ndarray]:
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        check_format_version(int(arrays.pop("format_version")), path)
        return arrays

    def _write(self, data: dict[str, Any], path: Path) -> None:
        np.savez(path, allow_pickle=False, format_version=FORMAT_VERSION, **data)

    def preview(self) -> TablePreview:
        """The corner of the largest array, for kedro-viz."""
        return _preview_frame(pd.DataFrame(np.atleast_2d(max(self.load().values(), key=np.size))))


class JSONDataset(StoredDataset):
    """A dict as JSON."""

    def _read(self, path: Path) -> dict[str, Any]:
        return read_json(path)

    def _write(self, data: dict[str, Any], path: Path) -> None:
        write_json(path, data)

    def preview(self) -> JSONPreview:
        """The content, for kedro-viz."""
        return JSONPreview(json.dumps(self.load()))


class FigureDataset(StoredDataset):
    """A matplotlib figure as PNG. It loads as bytes, which pages can embed."""

    def _read(self, path: Path) -> bytes:
        return path.read_bytes()

    def _write(self, data: Figure, path: Path) -> None:
        path.write_bytes(figure_png(data))

    def preview(self) -> ImagePreview:
        """The picture, for kedro-viz."""
        return ImagePreview(base64.b64encode(self.load()).decode("ascii"))


class TextDataset(StoredDataset):
    """A page, or any other text, as UTF-8."""

    def _read(self, path: Path) -> str:
        return path.read_bytes().decode("utf-8")

    def _write(self, data: str, path: Path) -> None:
        path.write_bytes(data.encode("utf-8"))
