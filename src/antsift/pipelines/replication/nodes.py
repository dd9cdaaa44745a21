"""The stages of `replication`."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure

from antsift.studies.classes import class_codes
from antsift.studies.replication.boundaries import decision_regions
from antsift.studies.replication.claims import judge
from antsift.studies.replication.controls import run_controls
from antsift.studies.replication.experiments import Measurements
from antsift.studies.replication.figures import boundaries_figure
from antsift.studies.replication.page import replication_page
from antsift.studies.replication.verdicts import Judged
from antsift.tables.table import Table


def repeat(
    table: Table, n_seeds: int, seed: int, options: dict[str, Any], *, experiment: Callable
) -> pd.DataFrame:
    """Run one experiment on one table, once for each seed."""
    y, seeds = class_codes(table)[0], range(seed, seed + n_seeds)
    parts = Parallel()(delayed(experiment)(table.X, y, each, **options) for each in seeds)
    stacked = [part.assign(seed=each) for each, part in zip(seeds, parts, strict=True)]
    return pd.concat(stacked, ignore_index=True)


def judge_claims(measured: Measurements, cells: pd.DataFrame) -> dict[str, list[Judged]]:
    """Give each claim a verdict and its evidence."""
    return {"claims": judge(measured, cells)}


def draw_boundaries() -> Figure:
    """Draw what each classifier makes of the thesis's 30 points."""
    return boundaries_figure(decision_regions())


def write_report(
    measured: Measurements,
    cells: pd.DataFrame,
    claims: dict[str, list[Judged]],
    tables: dict[str, Table],
    route: str,
) -> str:
    """Make the page."""
    boundaries = draw_boundaries() if measured.published_sets else None
    return replication_page(
        claims["claims"], cells, run_controls(measured), boundaries, tables, route
    )
