"""The graph of `mepar`."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines import study
from antsift.pipelines.mepar import nodes
from antsift.pipelines.mepar.parameters import Parameters
from antsift.pipelines.study import SEED
from antsift.pipelines.wiring import each, in_namespace
from antsift.runtime.binding import bind
from antsift.runtime.sources import Source
from antsift.studies.mepar.claims import CLAIMS
from antsift.studies.mepar.page import fitness_figure, mepar_latex

BASELINES = ("tree", "majority")
SUMMARY = "mepar_summary"


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return the models, a namespace for each data set, then the summary and the page."""
    strategies: list[str] = list(dict.fromkeys(parameters.strategies))
    datasets = [source.name for source in sources]
    claimed = [source.name for source in sources if source.is_builtin and source.name in CLAIMS]
    judged = claimed if "published" in strategies else []
    scores = each(datasets, *each([*strategies, *BASELINES], "mepar_scores"))
    figures = ["ranks"] if len(sources) > 1 else []
    return Pipeline(
        [
            study.read_tables(sources),
            *(
                Node(
                    bind(nodes.make_miner, strategy=strategy),
                    [f"params:mepar.{strategy}", "params:mepar.max_conditions"],
                    f"{strategy}_classifier",
                    name=f"make_{strategy}",
                )
                for strategy in strategies
            ),
            Node(
                nodes.make_baselines,
                "params:mepar.tree_leaves",
                ["tree_classifier", "majority_classifier"],
                name="make_baselines",
            ),
            *(study_table(dataset, strategies, dataset in judged) for dataset in datasets),
            Node(nodes.summarise, scores, SUMMARY, name="summarise_rules"),
            Node(mepar_latex, SUMMARY, "mepar_latex", name="write_mepar_latex", tags="report"),
            Node(
                bind(nodes.write_report, figures=figures),
                {"summary": SUMMARY, "parameters": "params:mepar", "seed": SEED}
                | each(datasets, "table", "mepar_splits", *each(strategies, "mepar_rules"))
                | each(judged, "mepar_verdict"),
                study.page_entries("mepar", figures),
                name="write_mepar_report",
                tags=["report", "figure"] if figures else "report",
            ),
        ]
    )


def study_table(dataset: str, strategies: list[str], is_judged: bool) -> Pipeline:
    """Return the nodes for one data set, in its namespace."""
    classifiers = {method: f"{method}_classifier" for method in (*strategies, *BASELINES)}
    mined = {strategy: f"{strategy}.mepar_rules" for strategy in strategies}
    steps = [
        Node(
            nodes.split_rows,
            ["table", "params:mepar.folds", SEED],
            "mepar_splits",
            name="split_for_rules",
            tags="splits",
        ),
        *(
            Node(
                bind(nodes.score_method, method=method),
                ["table", "mepar_splits", classifier, SEED],
                [f"{method}.mepar_scores", f"{method}.mepar_predictions"],
                name=f"score_{method}",
                tags="classifier",
            )
            for method, classifier in classifiers.items()
        ),
        *(
            Node(
                nodes.mine_rules,
                ["table", classifiers[strategy], SEED],
                rules,
                name=f"mine_{strategy}",
                tags="classifier",
            )
            for strategy, rules in mined.items()
        ),
        Node(fitness_figure, mined, "mepar_fitness", name="plot_fitness", tags="report"),
    ]
    if is_judged:
        inputs = ["table", "mepar_splits", "published.mepar_predictions", SEED]
        steps.append(Node(nodes.judge_published, inputs, "mepar_verdict", name="judge_published"))
    return in_namespace(dataset, steps, outside=classifiers.values())
