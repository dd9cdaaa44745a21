"""The graph of `aco_fs`: a namespace for each data set, and in it a branch for each strategy."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines import methods
from antsift.pipelines.aco_fs import nodes, reporting, scoring
from antsift.pipelines.aco_fs.parameters import Parameters
from antsift.pipelines.study import SEED, read_tables
from antsift.pipelines.wiring import each, in_namespace, params
from antsift.runtime.binding import bind
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source
from antsift.selection import Strategy
from antsift.studies.aco_fs.page import aco_fs_latex

CLASSIFIERS, LEVELS = "aco_fs_classifiers", "tuning.chosen_levels"


def create_pipeline(
    sources: list[Source], parameters: Parameters, shared: SharedParameters
) -> Pipeline:
    """Return the whole study."""
    colonies = {
        name: methods.find_colony(name, parameters, shared) for name in parameters.strategies
    }
    # The catalog entry of each colony as it is configured, and as it runs.
    configured = {name: methods.colony_entry("aco_fs", name, shared) for name in colonies}
    running = {name: f"tuned_{name}" for name in colonies} if parameters.tuned else configured
    tune = [
        Node(
            bind(nodes.tune_colony, name=name),
            [configured[name], LEVELS],
            running[name],
            name=f"tune_{name}",
        )
        for name in colonies
        if parameters.tuned
    ]
    outside = [CLASSIFIERS, *configured.values(), *running.values()]

    split = Node(
        scoring.split_rows,
        {"table": "table", "seed": SEED}
        | params("aco_fs", "protocols", "holdouts", "test_share", "folds"),
        "splits",
        name="split_rows",
    )
    branches = [
        in_namespace(
            name,
            select_features(name, colony, configured[name], running[name])
            + score_selection(name, colony, configured[name], running[name]),
            outside=["table", "splits", *outside],
        )
        for name, colony in colonies.items()
    ]
    one_table = [split, *branches, *set_side_by_side(colonies)]

    datasets = [source.name for source in sources]
    settings = methods.definitions(parameters.classifiers, shared)
    settings |= {f"{name}.colony": entry for name, entry in running.items()}
    settings |= {"tuned": LEVELS} if parameters.tuned else {}
    return Pipeline(
        [
            read_tables(sources),
            methods.classifiers_node("aco_fs.classifiers", parameters.classifiers, shared),
            *methods.colony_nodes(colonies, shared),
            *tune,
            *(in_namespace(dataset, one_table, outside) for dataset in datasets),
            *write_up(datasets, colonies, settings),
        ]
    )


def select_features(name: str, colony: Strategy, configured: str, running: str) -> list[Node]:
    """Return the nodes of a branch that choose features on all rows."""
    if _is_published(name, colony):
        pose = Node(nodes.imputed_problem, ["imputed", SEED], "problem", name="pose_problem")
    else:
        inputs = ["table", running, "params:aco_fs.feedback", SEED]
        pose = Node(nodes.colony_problem, inputs, "problem", name="pose_problem")
    runs = _runs(colony)
    steps = [
        Node(nodes.impute, ["table", configured], "imputed", name="impute", tags="imputation"),
        pose,
        Node(
            nodes.compute_heuristic,
            ["table", "problem", running],
            "heuristic",
            name="compute_heuristic",
            tags=["heuristic", "similarity_matrix"],
        ),
        *(
            Node(
                bind(nodes.run_colony, number=number),
                ["problem", "heuristic", running],
                run,
                name=f"run_colony_{number + 1}",
                tags="ant_colony",
            )
            for number, run in enumerate(runs)
        ),
        Node(
            nodes.list_frequencies,
            ["table", running, SEED, *runs],
            "frequency_list",
            name="list_frequencies",
            tags="frequency_list",
        ),
    ]
    if colony.count == "selector":
        inputs = ["problem", "heuristic", "frequency_list", running, "params:aco_fs.tolerance"]
        steps.append(
            Node(nodes.choose_subset, inputs + runs, "subset", name="choose_subset", tags="subset")
        )
    if colony.count == "own":
        steps.append(
            Node(
                nodes.keep_own_subset,
                "frequency_list",
                "subset",
                name="choose_subset",
                tags="subset",
            )
        )
    return steps


def score_selection(name: str, colony: Strategy, configured: str, running: str) -> list[Node]:
    """Return the nodes of a branch that score it: on the rows that it saw, and held out."""
    sweeping = {"classifiers": CLASSIFIERS, "seed": SEED}
    sweeping |= params("aco_fs", "grid_points", "positive_class")
    nested = sweeping | {"table": "table"} | params("aco_fs", "inner_folds")
    selector = {} if _is_published(name, colony) else params("aco_fs", "feedback", "tolerance")
    has_subset = colony.count != "sweep"
    return [
        Node(
            nodes.sweep_prefixes,
            {"imputed": "imputed", "ranked": _ranked(colony), "splits": "splits"} | sweeping,
            "curves",
            name="sweep",
            tags=["classifier", "sweep"],
        ),
        Node(
            scoring.order_within_splits,
            {"table": "table", "colony": running, "splits": "splits", "seed": SEED} | selector,
            "split_orders",
            name="order_within_splits",
            tags=["cross_validation", "held_out"],
        ),
        Node(
            bind(scoring.score_heldout, strategy=name, count=colony.count),
            {"curves": "curves", "split_orders": "split_orders"}
            | ({"subset": "subset"} if has_subset else {})
            | nested,
            ["sweep_scores", "heldout_predictions"],
            name="score_heldout",
            tags=["classifier", "cross_validation", "held_out"],
        ),
        Node(
            scoring.score_random_orders,
            {"colony": configured, "splits": "splits"}
            | ({"split_orders": "split_orders"} if has_subset else {})
            | params("aco_fs", "random_orders")
            | nested,
            "random_scores",
            name="score_random_orders",
            tags=["classifier", "control"],
        ),
    ]


def set_side_by_side(colonies: dict[str, Strategy]) -> list[Node | Pipeline]:
    """Return the nodes that make one data set's tables and figures from all its branches."""
    table = {"table": "table"}
    predictions = table | each(colonies, "heldout_predictions")
    ranked = {f"{name}.ranked": f"{name}.{_ranked(colony)}" for name, colony in colonies.items()}
    tables = [
        Node(
            reporting.list_imputed_means,
            "table",
            "imputed_means",
            name="list_imputed_means",
            tags="imputation",
        ),
        Node(
            reporting.measure_classes,
            predictions,
            "class_metrics",
            name="measure_classes",
            tags=["metrics", "confusion_matrix"],
        ),
        Node(
            reporting.choose_columns,
            each(colonies, "sweep_scores") | ranked,
            "chosen_columns",
            name="choose_columns",
            tags="subset",
        ),
    ]
    if "cosine" in colonies:
        tables.append(
            Node(
                reporting.tabulate_similarity_matrix,
                "cosine.heuristic",
                "similarity_matrix",
                name="tabulate_similarity_matrix",
                tags="similarity_matrix",
            )
        )
    curves, lists = each(colonies, "curves"), each(colonies, "frequency_list")
    heuristics, runs = table | each(colonies, "heuristic"), _all_runs(colonies)
    positive = params("aco_fs", "positive_class")
    figures = [
        Node(reporting.plot_sweeps, curves, "sweep_figure", name="plot_sweeps"),
        Node(reporting.plot_frequencies, lists, "frequency_figure", name="plot_frequencies"),
        Node(reporting.plot_heuristics, heuristics, "heuristic_figure", name="plot_heuristics"),
        Node(reporting.plot_convergence, runs, "convergence_figure", name="plot_convergence"),
        Node(reporting.plot_confusion, predictions, "confusion_figure", name="plot_confusion"),
        Node(reporting.plot_roc, predictions | positive, "roc_figure", name="plot_roc"),
    ]
    return [*tables, Pipeline(figures, tags="figure")]


def write_up(
    datasets: list[str], colonies: dict[str, Strategy], settings: dict[str, str]
) -> list[Node]:
    """Return the nodes that gather every data set: the summary, its LaTeX and the page."""
    scores = each(datasets, *each(colonies, "sweep_scores", "random_scores"))
    drawn = each(colonies, "curves", "frequency_list", "heuristic", "heldout_predictions")
    shown = each(datasets, "table", "chosen_columns", "class_metrics", *drawn, *_all_runs(colonies))
    return [
        Node(reporting.summarise, scores, "summary", name="summarise", tags="report"),
        Node(aco_fs_latex, "summary", "aco_fs_latex", name="write_aco_fs_latex", tags="report"),
        Node(
            reporting.write_report,
            {"summary": "summary", "parameters": "params:aco_fs", "seed": SEED} | settings | shown,
            "aco_fs_report",
            name="write_report",
            tags="report",
        ),
    ]


def _is_published(name: str, colony: Strategy) -> bool:
    """Tell whether a branch is the thesis's, whose ants see only the imputed table."""
    return name == "cosine" and colony.count == "sweep"


def _ranked(colony: Strategy) -> str:
    """Return the entry whose prefixes are swept."""
    return "frequency_list" if colony.count == "sweep" else "subset"


def _runs(colony: Strategy) -> list[str]:
    return [f"colony_run_{number + 1}" for number in range(colony.runs)]


def _all_runs(colonies: dict[str, Strategy]) -> dict[str, str]:
    runs = [f"{name}.{run}" for name, colony in colonies.items() for run in _runs(colony)]
    return {run: run for run in runs}
