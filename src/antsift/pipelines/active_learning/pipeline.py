"""How the stages of `active_learning` connect."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.active_learning import nodes
from antsift.pipelines.active_learning.parameters import Parameters
from antsift.pipelines.gathering import stack_datasets
from antsift.pipelines.ingest import bind, ingest
from antsift.runtime.sources import Source
from antsift.studies.co_training.findings import curve_areas

_SETTINGS = ["params:active_learning", "params:seed"]
_CURVES, _AREAS = "active_learning_curves", "active_learning_areas"


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set, then the curves, their areas and the page."""
    names = [source.name for source in sources]
    trace = Node(nodes.trace_curves, ["table", *_SETTINGS], "learning_curves", name="trace_curves")
    return Pipeline(
        [
            *(ingest(source, classes=True) for source in sources),
            *(Pipeline([trace], namespace=name, parameters=set(_SETTINGS)) for name in names),
            Node(
                bind(stack_datasets, names=names),
                [f"{name}.learning_curves" for name in names],
                _CURVES,
                name="gather_curves",
            ),
            Node(curve_areas, _CURVES, _AREAS, name="measure_areas"),
            Node(
                nodes.write_report,
                [_CURVES, _AREAS, _SETTINGS[0], *(f"{name}.table" for name in names)],
                "active_learning_report",
                name="write_active_learning_report",
            ),
        ]
    )
