"""The catalog entry of a stored selection."""

from pathlib import Path

from antsift.runtime.datasets import JSONDataset
from antsift.workflows.select.packing import Packed


class SelectionDataset(JSONDataset):
    """`result.json` with its model and reduced table beside it. It loads as the JSON."""

    def _write(self, data: Packed, path: Path) -> None:  # type: ignore[override]
        data.write(path)
