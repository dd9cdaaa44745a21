"""The catalog entry of a table for people to open."""

from pathlib import Path

import pandas as pd

from antsift.runtime.datasets import FrameDataset
from antsift.tables.forms import TEXT
from antsift.tables.writing import write_table


class SheetDataset(FrameDataset):
    """A CSV file with no column but its own; `result.json` beside it has the format version."""

    def _read(self, path: Path) -> pd.DataFrame:
        return pd.read_csv(path, dtype=TEXT, keep_default_na=False)

    def _write(self, data: pd.DataFrame, path: Path) -> None:
        write_table(data, path)
