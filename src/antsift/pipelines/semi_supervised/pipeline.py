"""How the stages of `semi_supervised` connect."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.gathering import stack_datasets
from antsift.pipelines.ingest import bind, ingest
from antsift.pipelines.semi_supervised import nodes
from antsift.pipelines.semi_supervised.parameters import Parameters
from antsift.runtime.sources import Source
from antsift.studies.self_training.protocol import FOREST

_SETTINGS = ["params:semi_supervised", "params:seed"]


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set and learner, then the table of scores and the page."""
    learners = [*dict.fromkeys(parameters.trees), FOREST]
    scoring = [
        Node(
            bind(nodes.score_learner, learner=learner),
            ["table", *_SETTINGS],
            f"{learner}.self_training_scores",
            name=f"self_train_{learner}",
        )
        for learner in learners
    ]
    scored = [(source.name, learner) for source in sources for learner in learners]
    gather = Node(
        bind(stack_datasets, names=[name for name, _ in scored]),
        [f"{name}.{learner}.self_training_scores" for name, learner in scored],
        "semi_supervised_scores",
        name="gather_self_training_scores",
    )
    report = Node(
        nodes.write_report,
        ["semi_supervised_scores", _SETTINGS[0], *(f"{s.name}.table" for s in sources)],
        "semi_supervised_report",
        name="write_semi_supervised_report",
    )
    return Pipeline(
        [
            *(ingest(source, classes=True) for source in sources),
            *(Pipeline(scoring, namespace=s.name, parameters=set(_SETTINGS)) for s in sources),
            gather,
            report,
        ]
    )
