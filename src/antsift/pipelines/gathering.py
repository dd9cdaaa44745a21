"""What the studies do with several data sets: tell the thesis's own, and join their results."""

import pandas as pd

from antsift.runtime.sources import Source
from antsift.studies.published import fixed_sizes


def published_size(source: Source) -> int | None:
    """Return how many features the thesis keeps of a set. A user's wine.csv is not its Wine."""
    return fixed_sizes().get(source.name) if source.is_builtin else None


def stack_datasets(*frames: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return `frames` as one, with each one's name in a first column, `dataset`."""
    stacked = pd.concat(frames, keys=names, names=["dataset"])
    return stacked.reset_index(level="dataset").reset_index(drop=True)
