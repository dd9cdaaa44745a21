"""How the stages of `active_learning` connect."""

from kedro.pipeline import Pipeline

from antsift.pipelines.active_learning import nodes
from antsift.pipelines.active_learning.parameters import Parameters
from antsift.pipelines.gathering import latex_stage, stack_datasets
from antsift.pipelines.ingest import ingest
from antsift.pipelines.wiring import in_namespace, stage
from antsift.runtime.sources import Source
from antsift.studies.co_training.findings import curve_areas

_SETTINGS = ["params:active_learning", "params:seed"]
_CURVES, _AREAS = "active_learning_curves", "active_learning_areas"


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set, then the curves, their areas and the page."""
    tables = {source.name: f"{source.name}.table" for source in sources}
    trace = stage(
        nodes.trace_curves,
        ["table", *_SETTINGS],
        "learning_curves",
        name="trace_curves",
        tags=["classifier"],
    )
    return Pipeline(
        [
            *(ingest(source, classes=True) for source in sources),
            *(in_namespace(name, [trace]) for name in tables),
            stage(
                stack_datasets,
                [f"{name}.learning_curves" for name in tables],
                _CURVES,
                name="gather_curves",
                names=list(tables),
            ),
            stage(curve_areas, [_CURVES], _AREAS, name="measure_areas"),
            stage(
                nodes.write_report,
                [_CURVES, _AREAS, *_SETTINGS, tables],
                "active_learning_report",
                name="write_active_learning_report",
                tags=["report"],
            ),
            latex_stage(
                "active_learning", _AREAS, "Mean area under the learning curve.", nodes.main_table
            ),
        ]
    )
