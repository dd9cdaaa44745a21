"""How the stages of `active_learning` connect."""

from kedro.pipeline import Pipeline

from antsift.pipelines.active_learning import nodes
from antsift.pipelines.active_learning.parameters import Parameters
from antsift.pipelines.gathering import (
    gather_stage,
    in_each,
    latex_stage,
    page_stage,
    study_pipeline,
)
from antsift.pipelines.wiring import in_namespace, stage
from antsift.runtime.sources import Source
from antsift.studies.co_training.findings import curve_areas
from antsift.studies.co_training.page import active_learning_latex

_SETTINGS = ["params:active_learning", "params:seed"]
_STUDY, _CURVES, _AREAS = "active_learning", "active_learning_curves", "active_learning_areas"


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set, then the curves, their areas and the page."""
    tables = in_each(sources, "table")
    trace = stage(
        nodes.trace_curves,
        ["table", *_SETTINGS],
        "learning_curves",
        name="trace_curves",
        tags=["classifier"],
    )
    factors = ["architecture", "splitter", "learner"]
    figures = [f"curves_by_{factor}" for factor in (*factors, "default", "dataset")]
    figures += [f"ranks_by_{factor}" for factor in factors if len(tables) > 1]
    return study_pipeline(
        sources,
        *(in_namespace(name, [trace]) for name in tables),
        gather_stage([(name, "learning_curves") for name in tables], _CURVES, "gather_curves"),
        stage(curve_areas, [_CURVES], _AREAS, name="measure_areas"),
        page_stage(_STUDY, nodes.write_report, [_CURVES, _AREAS, *_SETTINGS, tables], figures),
        latex_stage(_STUDY, active_learning_latex, _AREAS),
    )
