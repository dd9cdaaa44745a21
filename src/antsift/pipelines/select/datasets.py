"""The catalog entry of a stored selection."""

from pathlib import Path

from antsift.runtime.datasets import JSONDataset
from antsift.workflows.result import Result
from antsift.workflows.result_folder import write_result


class SelectionDataset(JSONDataset):
    """`result.json` with the rest of its folder beside it. It loads as the JSON."""

    def _write(self, data: Result, path: Path) -> None:  # type: ignore[override]
        write_result(path, data.stored, data.fitted, data.reduced)
