"""How the stages of `semi_supervised` connect."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.gathering import latex_stage, stack_datasets
from antsift.pipelines.ingest import ingest
from antsift.pipelines.semi_supervised import nodes
from antsift.pipelines.semi_supervised.parameters import Parameters
from antsift.pipelines.wiring import in_namespace, only, stage
from antsift.runtime.sources import Source
from antsift.studies.self_training.protocol import FOREST

_STUDY, _SCORES = "semi_supervised", "semi_supervised_scores"


def _self_train(learner: str) -> Node:
    used = ["shares", "repeats", "stratify", *([] if learner == FOREST else ["labelling"])]
    return stage(
        nodes.score_learner,
        ["table", only(Parameters, _STUDY, *used), "params:seed"],
        f"{learner}.self_training_scores",
        name=f"self_train_{learner}",
        tags=["classifier"],
        learner=learner,
    )


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set and learner, then the table of scores and the page."""
    learners = [*dict.fromkeys(parameters.trees), FOREST]
    scored = [(source.name, learner) for source in sources for learner in learners]
    tables = {source.name: f"{source.name}.table" for source in sources}
    return Pipeline(
        [
            *(ingest(source, classes=True) for source in sources),
            *(in_namespace(name, map(_self_train, learners)) for name in tables),
            stage(
                stack_datasets,
                [f"{name}.{learner}.self_training_scores" for name, learner in scored],
                _SCORES,
                name="gather_self_training_scores",
                names=[name for name, _ in scored],
            ),
            stage(
                nodes.write_report,
                [_SCORES, f"params:{_STUDY}", "params:seed", tables],
                "semi_supervised_report",
                name="write_semi_supervised_report",
                tags=["report"],
            ),
            latex_stage(
                _STUDY, _SCORES, "Mean accuracy at the smallest labelled share.", nodes.main_table
            ),
        ]
    )
