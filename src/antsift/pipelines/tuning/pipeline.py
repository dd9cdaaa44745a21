"""The graph of `tuning`."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines import methods, study
from antsift.pipelines.study import SEED
from antsift.pipelines.tuning import nodes
from antsift.pipelines.tuning.parameters import Parameters, factorial_design, iterations_design
from antsift.pipelines.wiring import each, in_namespace, params
from antsift.runtime.binding import bind
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source
from antsift.studies.tuning.page import tuning_latex

CLASSIFIERS, DESIGN, ITERATIONS = "tuning_classifiers", "tuning_design", "iterations_design"
CHOSEN, ANOVA = "tuning.chosen_levels", "tuning_anova"


def create_pipeline(
    sources: list[Source], parameters: Parameters, shared: SharedParameters
) -> Pipeline:
    """Return each data set's experiments, and one choice of levels and one page for them all."""
    colony = methods.find_colony(parameters.strategy, parameters, shared)
    entry = methods.colony_entry("tuning", parameters.strategy, shared)
    design = factorial_design(colony, parameters.factors)
    datasets = [source.name for source in sources]
    runs = each(datasets, "tuning_runs")
    splitting = {"table": "table", "seed": SEED} | params("tuning", "holdouts", "test_share")
    split = Node(study.hold_out, splitting, "tuning_splits", name="split_for_tuning")
    steps: list[Node | Pipeline] = [
        Node(factorial_design, [entry, "params:tuning.factors"], DESIGN, name="design_factorial"),
        *(in_namespace(dataset, [split]) for dataset in datasets),
        *(experiment(dataset, DESIGN, "tuning_runs", "run_cells") for dataset in datasets),
    ]
    shown = runs | each(datasets, "table") | methods.definitions([parameters.classifier], shared)
    kinds = ["main_effects", "residuals", *(["interactions"] if len(design.varied) > 1 else [])]

    if parameters.iteration_levels and hasattr(colony, "iterations"):
        iterations_design(design, parameters.iteration_levels)  # refuses bad levels before any work
        steps += [
            Node(
                iterations_design,
                [DESIGN, "params:tuning.iteration_levels"],
                ITERATIONS,
                name="design_iterations",
            ),
            *(experiment(d, ITERATIONS, "tuning_iterations", "vary_iterations") for d in datasets),
        ]
        shown |= each(datasets, "tuning_iterations")
        kinds.append("iterations")

    figures = [f"{dataset}_{kind}" for dataset in datasets for kind in kinds]
    figures += kinds if len(datasets) > 1 else []
    return Pipeline(
        [
            study.read_tables(sources),
            methods.classifiers_node("tuning.classifier", [parameters.classifier], shared),
            *methods.colony_nodes([parameters.strategy], shared),
            *steps,
            Node(nodes.tabulate_variance, runs, ANOVA, name="tabulate_variance", tags="anova"),
            Node(
                nodes.choose_levels,
                {"design": DESIGN} | params("tuning", "strategy") | runs,
                CHOSEN,
                name="choose_levels",
                tags="anova",
            ),
            Node(
                tuning_latex,
                [ANOVA, "params:tuning.classifier", entry],
                "tuning_latex",
                name="write_tuning_latex",
                tags="report",
            ),
            Node(
                bind(nodes.write_report, figures=figures),
                {"chosen": CHOSEN, "design": DESIGN, "parameters": "params:tuning", "seed": SEED}
                | shown,
                study.page_entries("tuning", figures),
                name="write_tuning_report",
                tags=["report", "figure"],
            ),
        ]
    )


def experiment(dataset: str, design: str, output: str, name: str) -> Pipeline:
    """Return the node that runs the cells of a design on one data set."""
    run = Node(
        bind(nodes.run_cells, dataset=dataset),
        {"table": "table", "design": design, "classifiers": CLASSIFIERS}
        | {"splits": "tuning_splits", "seed": SEED}
        | params("tuning", "replicates", "response", "feedback"),
        output,
        name=name,
        tags=["ant_colony", "classifier", "imputation"],
    )
    return in_namespace(dataset, [run], outside=[design, CLASSIFIERS])
