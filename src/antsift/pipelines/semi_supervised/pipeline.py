"""How the stages of `semi_supervised` connect."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.gathering import (
    gather_stage,
    in_each,
    latex_stage,
    page_stage,
    study_pipeline,
)
from antsift.pipelines.semi_supervised import nodes
from antsift.pipelines.semi_supervised.parameters import Parameters
from antsift.pipelines.wiring import in_namespace, only, stage
from antsift.runtime.sources import Source
from antsift.studies.self_training.page import semi_supervised_latex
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
    tables = in_each(sources, "table")
    scored = [(name, f"{learner}.self_training_scores") for name in tables for learner in learners]
    ranks = ["ranks", *(f"ranks_{tree}" for tree in parameters.trees)] * (len(tables) > 1)
    return study_pipeline(
        sources,
        *(in_namespace(name, map(_self_train, learners)) for name in tables),
        gather_stage(scored, _SCORES, "gather_self_training_scores"),
        page_stage(
            _STUDY,
            nodes.write_report,
            [_SCORES, f"params:{_STUDY}", "params:seed", tables],
            ["gains", "shares", *ranks],
        ),
        latex_stage(_STUDY, semi_supervised_latex, _SCORES),
    )
