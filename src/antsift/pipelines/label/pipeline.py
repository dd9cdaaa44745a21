"""How the steps of `label` connect."""

from kedro.pipeline import Pipeline

from antsift.pipelines.ingest import ingest
from antsift.pipelines.label import nodes
from antsift.pipelines.label.parameters import Parameters
from antsift.pipelines.wiring import Built, in_namespace, only, stage
from antsift.runtime.sources import Source

_SEED = "params:seed"
_ANSWERS = ("answers", "unused_answers", "sheet_notes")


def _only(*fields: str) -> Built:
    return only(Parameters, "label", *fields)


def _steps(source: Source, parameters: Parameters) -> Pipeline:
    cells, pool, advice, questions = "label_cells", "label_pool", "label_advice", "label_questions"
    steps = [
        stage(
            nodes.copy_cells,
            ["table", _only(*parameters.reading_options())],
            cells,
            name="copy_cells",
            source=source,
        ),
        stage(
            nodes.gather_labels,
            ["table", cells, _only(*_ANSWERS, "skip", "keep_case", "keep_na")],
            pool,
            name="gather_labels",
        ),
        stage(
            nodes.choose_and_predict,
            [pool, _only("skip", "batch_size"), _SEED],
            advice,
            name="choose_and_predict",
            tags=["classifier"],
        ),
        stage(
            nodes.lay_out_sheets,
            [cells, pool, advice],
            [questions, "label_predictions"],
            name="lay_out_sheets",
        ),
        stage(
            nodes.describe_result,
            [pool, advice, questions, _SEED],
            "label_result",
            name="describe_labels",
            tags=["report"],
        ),
    ]
    # As text, a new class among numbered ones is not mistaken for a slip.
    as_text = [source.target] if source.target else []
    read = ingest(
        source, keep_unlabelled=True, text_columns=as_text, **parameters.loading_options()
    )
    return read + in_namespace(source.name, steps)


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return the same steps for each table."""
    return Pipeline([_steps(source, parameters) for source in sources])
