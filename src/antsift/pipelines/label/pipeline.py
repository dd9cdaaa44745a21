"""Each table is read, and its rows to label are chosen."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.ingest import ingest
from antsift.pipelines.label.nodes import choose_rows
from antsift.pipelines.wiring import in_namespace
from antsift.runtime.binding import bind
from antsift.runtime.sources import Source
from antsift.workflows.label.parameters import LabelParameters
from antsift.workflows.label.workflow import loading_for_labels


def create_pipeline(sources: list[Source], parameters: LabelParameters) -> Pipeline:
    """Return the same nodes for each table."""
    return Pipeline([_for_table(source, parameters) for source in sources])


def _for_table(source: Source, parameters: LabelParameters) -> Pipeline:
    loading = parameters.loading_options() | loading_for_labels(source.target)
    choosing = Node(
        bind(choose_rows, source=source),
        inputs=["table", "params:label", "params:seed"],
        outputs=["label_questions", "label_predictions", "label_result"],
        name="choose_rows",
    )
    return ingest(source, **loading) + in_namespace(source.name, [choosing])
