"""The graph of `active_learning`."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines import study
from antsift.pipelines.active_learning import nodes
from antsift.pipelines.active_learning.parameters import Parameters
from antsift.pipelines.study import SEED
from antsift.pipelines.wiring import each, in_namespace
from antsift.runtime.binding import bind
from antsift.runtime.sources import Source
from antsift.studies.co_training.analysis import curve_areas
from antsift.studies.co_training.page import active_learning_latex

CURVES, AREAS = "active_learning_curves", "active_learning_areas"


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set, then the curves, their areas and the page."""
    datasets = [source.name for source in sources]
    settings = {"parameters": "params:active_learning", "seed": SEED}
    trace = Node(
        nodes.trace_curves,
        {"table": "table"} | settings,
        "learning_curves",
        name="trace_curves",
        tags="classifier",
    )
    factors = ["architecture", "splitter", "learner"]
    figures = [f"curves_by_{factor}" for factor in (*factors, "default", "dataset")]
    figures += [f"ranks_by_{factor}" for factor in factors if len(datasets) > 1]
    return Pipeline(
        [
            study.read_tables(sources),
            *(in_namespace(dataset, [trace]) for dataset in datasets),
            Node(
                study.stack_datasets,
                each(datasets, "learning_curves"),
                CURVES,
                name="gather_curves",
            ),
            Node(curve_areas, CURVES, AREAS, name="measure_areas"),
            Node(
                active_learning_latex,
                AREAS,
                "active_learning_latex",
                name="write_active_learning_latex",
                tags="report",
            ),
            Node(
                bind(nodes.write_report, figures=figures),
                {"curves": CURVES, "areas": AREAS} | settings | each(datasets, "table"),
                study.page_entries("active_learning", figures),
                name="write_active_learning_report",
                tags=["report", "figure"],
            ),
        ]
    )
