"""What the studies do with several data sets: tell the thesis's own, and join their results."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from kedro.pipeline import Node

from antsift.pipelines.wiring import Built, stage
from antsift.reports.latex import latex_table
from antsift.runtime.sources import Source
from antsift.studies.published import fixed_sizes


def published_size(source: Source) -> int | None:
    """Return how many features the thesis keeps of a set. A user's wine.csv is not its Wine."""
    return fixed_sizes().get(source.name) if source.is_builtin else None


def stack_datasets(*frames: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return `frames` as one, with each one's name in a first column, `dataset`."""
    stacked = pd.concat(frames, keys=names, names=["dataset"])
    return stacked.reset_index(level="dataset").reset_index(drop=True)


def latex_stage(
    study: str, entry: str, caption: str, shape: Callable[[Any], pd.DataFrame] = pd.DataFrame
) -> Node:
    """Return the node that writes a study's main table to `STUDY.tex`.

    Parameters
    ----------
    study : str
        The pipeline's name.
    entry : str
        The catalog entry that the table comes from.
    caption : str
    shape : callable, optional
        Turns that entry, as `data`, into the table; by default it is the table.

    Returns
    -------
    Node
    """
    return stage(
        latex_table,
        [Built(shape, {"data": entry})],
        f"{study}_latex",
        name=f"write_{study}_latex",
        tags=["report"],
        caption=caption,
    )
