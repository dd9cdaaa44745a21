"""The graph of `semi_supervised`."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines import study
from antsift.pipelines.semi_supervised import nodes
from antsift.pipelines.semi_supervised.parameters import Parameters
from antsift.pipelines.study import SEED
from antsift.pipelines.wiring import each, in_namespace, params
from antsift.runtime.binding import bind
from antsift.runtime.sources import Source
from antsift.studies.self_training.page import semi_supervised_latex
from antsift.studies.self_training.protocol import FOREST

SCORES = "semi_supervised_scores"


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a node for each data set and learner, then the table of scores and the page."""
    datasets, trees = [source.name for source in sources], list(dict.fromkeys(parameters.trees))
    learners = [*trees, FOREST]
    protocol = params("semi_supervised", "shares", "repeats", "stratify", "labelling")
    train = [
        Node(
            bind(nodes.score_learner, learner=learner),
            {"table": "table", "seed": SEED} | protocol,
            f"{learner}.self_training_scores",
            name=f"self_train_{learner}",
            tags="classifier",
        )
        for learner in learners
    ]
    scores = each(datasets, *each(learners, "self_training_scores"))
    figures = ["gains", "shares"]
    if len(datasets) > 1:
        figures += ["ranks", *(f"ranks_{tree}" for tree in trees)]
    return Pipeline(
        [
            study.read_tables(sources),
            *(in_namespace(dataset, train) for dataset in datasets),
            Node(study.stack_datasets, scores, SCORES, name="gather_self_training_scores"),
            Node(
                semi_supervised_latex,
                SCORES,
                "semi_supervised_latex",
                name="write_semi_supervised_latex",
                tags="report",
            ),
            Node(
                bind(nodes.write_report, figures=figures),
                {"scores": SCORES, "parameters": "params:semi_supervised", "seed": SEED}
                | each(datasets, "table"),
                study.page_entries("semi_supervised", figures),
                name="write_semi_supervised_report",
                tags=["report", "figure"],
            ),
        ]
    )
