"""How the stages of `replication` connect."""

from collections import defaultdict
from functools import partial
from typing import Any

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.gathering import (
    gather_stage,
    in_each,
    latex_stage,
    page_stage,
    published_size,
    study_pipeline,
)
from antsift.pipelines.replication import nodes
from antsift.pipelines.replication.parameters import Parameters
from antsift.pipelines.wiring import Built, in_namespace, stage
from antsift.runtime.sources import Source
from antsift.selection import CosineColony
from antsift.studies import published
from antsift.studies.replication import experiments
from antsift.studies.replication.cells import published_cells
from antsift.studies.replication.page import replication_latex
from antsift.studies.tuning.factorial import THESIS_LEVELS

_CELLS, _CLAIMS = "replication_cells", "replication_claims"
_ROUTE = "params:replication.route"


def _experiments(source: Source) -> dict[str, Any]:
    size = published_size(source)
    chosen = {
        "sweeps": experiments.sweeps,
        "held_out": experiments.held_out,
        "fixed_sizes": partial(experiments.fixed_sizes, published_size=size),
        "whole_table": experiments.whole_table,
    }
    if size and source.name == published.TUNING_DATASET:
        chosen["factorial"] = partial(experiments.try_levels, levels=THESIS_LEVELS)
        chosen["iterations"] = partial(experiments.try_levels, levels=experiments.ITERATION_LEVELS)
    return chosen


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return each data set's experiments, their stacked results, and the verdicts on them."""
    parts: list[Any] = []
    colony = {"colony": Built(CosineColony, {"route": _ROUTE})}
    ran_on = defaultdict(list)
    for source in sources:
        for kind, experiment in _experiments(source).items():
            ran_on[kind].append(source.name)
            options = {} if kind == "whole_table" else colony
            repeat = stage(
                nodes.repeat,
                ["table", "params:replication.seeds", "params:seed", options],
                f"replicated_{kind}",
                name=f"replicate_{kind}",
                tags=["classifier", "imputation"],
                experiment=experiment,
            )
            parts.append(in_namespace(source.name, [repeat]))
    for kind, names in ran_on.items():
        stacked = f"replicated_{kind}"
        parts.append(gather_stage([(name, stacked) for name in names], stacked, f"gather_{kind}"))
    measured = Built(
        partial(experiments.Measurements, [s.name for s in sources if published_size(s)]),
        {kind: f"replicated_{kind}" for kind in ran_on},
    )
    tables = in_each(sources, "table")
    figures = ["orders", "held_out", *["agreement"] * any(map(published_size, sources))]
    return study_pipeline(
        sources,
        *parts,
        stage(published_cells, [measured], _CELLS, name="set_beside_published"),
        stage(nodes.judge_claims, [measured, _CELLS], _CLAIMS, name="judge_claims"),
        Node(nodes.draw_boundaries, None, "decision_boundaries", name="draw_boundaries"),
        latex_stage("replication", replication_latex, _CLAIMS),
        page_stage(
            "replication", nodes.write_report, [measured, _CELLS, _CLAIMS, tables, _ROUTE], figures
        ),
    )
