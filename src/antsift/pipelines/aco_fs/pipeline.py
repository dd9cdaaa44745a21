"""How the stages of `aco_fs` connect."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.aco_fs import nodes, reporting, scoring
from antsift.pipelines.aco_fs.parameters import SPLITTING, Parameters
from antsift.pipelines.arguments import classifiers_argument, colony_argument, own_estimators
from antsift.pipelines.gathering import latex_stage, page_stage, study_pipeline
from antsift.pipelines.wiring import Built, in_namespace, only, stage
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source
from antsift.selection import CosineColony
from antsift.studies.aco_fs import figures
from antsift.studies.aco_fs.page import aco_fs_latex
from antsift.studies.nested import colony_seed

_SEED, _TUNED = "params:seed", "tuning.chosen_levels"
_SWEEPING = ("grid_points", "positive_class")
_settings = partial(only, Parameters, "aco_fs")


@dataclass(frozen=True)
class _Branch:
    """One strategy: its name, and the arguments that stand for its colony and its `scale`."""

    name: str
    colony: Any
    scale: Any
    runs: list[str]
    count: str

    @property
    def is_swept(self) -> bool:
        return self.count == "sweep"

    @property
    def is_published(self) -> bool:
        return self.name == "cosine" and self.is_swept

    @property
    def ranked(self) -> str:
        """The entry whose prefixes are swept."""
        return "frequency_list" if self.is_swept else "subset"


def _branch(name: str, parameters: Parameters, shared: SharedParameters) -> _Branch:
    colony, argument = colony_argument("aco_fs", name, parameters, shared)
    scale = f"{argument}.scale" if isinstance(argument, str) else Built(_scale, {"of": argument})
    if parameters.tuned:
        argument = Built(partial(nodes.tuned_colony, name), {"colony": argument, "tuned": _TUNED})
    runs = [f"colony_run_{number + 1}" for number in range(colony.runs)]
    return _Branch(name, argument, scale, runs, colony.count)


def _scale(of: Any) -> bool:
    return of.scale


def _selection(branch: _Branch) -> list[Node]:
    """Return the stages that choose features on all rows."""
    colony = branch.colony
    terms = {"colony": colony, "feedback": "params:aco_fs.feedback", "seed": _SEED}
    problem = Built(nodes.colony_problem, {"table": "table"} | terms)
    seed = Built(partial(colony_seed, branch.count), {"seed": _SEED})
    measured = listed = colony
    if branch.is_published:
        # The same results from fewer inputs, so that changing another setting reruns less.
        problem = Built(nodes.imputed_problem, {"imputed": "imputed", "seed": _SEED})
        listed = Built(CosineColony, {})
        if isinstance(colony, str):
            measured = Built(CosineColony, {"similarity": f"{colony}.similarity"})
    inputs = [
        problem,
        "heuristic",
        branch.runs,
        "frequency_list",
        colony,
        "params:aco_fs.tolerance",
    ]
    choosing = (nodes.choose_subset, inputs)
    if branch.count == "own":
        choosing = (nodes.keep_own_subset, ["frequency_list"])  # type: ignore[assignment]
    subset = stage(*choosing, "subset", name="choose_subset", tags=["subset"])
    return [
        stage(nodes.impute, ["table", branch.scale], "imputed", name="impute", tags=["imputation"]),
        stage(
            nodes.compute_heuristic,
            ["table", problem, measured],
            "heuristic",
            name="compute_heuristic",
            tags=["heuristic", "similarity_matrix"],
        ),
        *(
            stage(
                nodes.run_colony,
                [problem, "heuristic", colony],
                run,
                name=f"run_colony_{number + 1}",
                tags=["ant_colony"],
                number=number,
            )
            for number, run in enumerate(branch.runs)
        ),
        stage(
            nodes.list_frequencies,
            ["table", branch.runs, listed, seed],
            "frequency_list",
            name="list_frequencies",
            tags=["frequency_list"],
        ),
        *([] if branch.is_swept else [subset]),
    ]


def _scoring(branch: _Branch, classifiers: Built) -> list[Node]:
    """Return the stages that score a selection: on the rows that made it, and held out."""
    options = () if branch.is_published else ("feedback", "tolerance")
    selector = {option: f"params:aco_fs.{option}" for option in options}
    nested = _settings(*_SWEEPING, "inner_folds")
    control = _settings(*SPLITTING, *_SWEEPING, "inner_folds", "random_orders")
    subset, counts = ([], []) if branch.is_swept else (["subset"], ["split_orders"])
    return [
        stage(
            nodes.sweep_prefixes,
            ["imputed", branch.ranked, classifiers, _settings(*SPLITTING, *_SWEEPING), _SEED],
            "curves",
            name="sweep",
            tags=["classifier", "sweep"],
        ),
        stage(
            scoring.order_within_splits,
            ["table", branch.colony, selector, _settings(*SPLITTING), _SEED],
            "split_orders",
            name="order_within_splits",
            tags=["cross_validation", "held_out"],
        ),
        stage(
            scoring.score_heldout,
            ["table", "curves", "split_orders", classifiers, nested, _SEED, *subset],
            ["sweep_scores", "heldout_predictions"],
            name="score_heldout",
            tags=["classifier", "cross_validation", "held_out"],
            strategy=branch.name,
            count=branch.count,
        ),
        stage(
            scoring.score_random_orders,
            ["table", classifiers, branch.scale, control, _SEED, *counts],
            "random_scores",
            name="score_random_orders",
            tags=["classifier", "control"],
        ),
    ]


def _each(branches: list[_Branch], result: str, prefix: str = "") -> dict[str, str]:
    return {branch.name: f"{prefix}{branch.name}.{result}" for branch in branches}


def _figures(branches: list[_Branch], prefix: str = "") -> dict[str, Built]:
    """Return how each figure is drawn, by the name of its node; its entry is its function's."""
    each, table = partial(_each, branches, prefix=prefix), {"table": f"{prefix}table"}
    runs = {b.name: [f"{prefix}{b.name}.{run}" for run in b.runs] for b in branches}
    predicted = table | {"predictions": each("heldout_predictions")}
    positive = {"positive": "params:aco_fs.positive_class"}
    heuristics = {"heuristics": each("heuristic")}
    return {
        "plot_sweeps": Built(figures.sweep_figure, {"curves": each("curves")}),
        "plot_frequencies": Built(figures.frequency_figure, {"lists": each("frequency_list")}),
        "plot_heuristics": Built(figures.heuristic_figure, table | heuristics),
        "plot_convergence": Built(figures.convergence_figure, {"runs": runs}),
        "plot_confusion": Built(figures.confusion_figure, predicted),
        "plot_roc": Built(figures.roc_figure, predicted | positive),
    }


def _reports(branches: list[_Branch]) -> list[Node]:
    """Return the tables and figures that set one data set's branches side by side."""
    means = stage(
        reporting.list_imputed_means,
        ["table"],
        "imputed_means",
        name="list_imputed_means",
        tags=["imputation"],
    )
    matrix = stage(
        reporting.tabulate_similarity_matrix,
        ["cosine.heuristic"],
        "similarity_matrix",
        name="tabulate_similarity_matrix",
        tags=["similarity_matrix"],
    )
    return [
        means,
        *(matrix for branch in branches if branch.name == "cosine"),
        stage(
            reporting.measure_classes,
            ["table", _each(branches, "heldout_predictions")],
            "class_metrics",
            name="measure_classes",
            tags=["metrics", "confusion_matrix"],
        ),
        stage(
            reporting.choose_columns,
            [_each(branches, "sweep_scores"), {b.name: f"{b.name}.{b.ranked}" for b in branches}],
            "chosen_columns",
            name="choose_columns",
            tags=["subset"],
        ),
        *(
            stage(drawn.build, drawn.inputs, drawn.build.__name__, name=name, tags=["figure"])
            for name, drawn in _figures(branches).items()
        ),
    ]


def _study(name: str, branches: list[_Branch]) -> dict[str, Any]:
    """Return what the page shows of one data set. It draws each branch apart, to fit a phone."""
    apart = [_figures([branch], f"{name}.") for branch in branches]
    together = _figures(branches, f"{name}.")
    pictures = {way.build.__name__: [each[key] for each in apart] for key, way in together.items()}
    pictures["sweep_figure"] = [together["plot_sweeps"]]
    entries = {"table": "table", "chosen": "chosen_columns", "metrics": "class_metrics"}
    return {key: f"{name}.{entry}" for key, entry in entries.items()} | {"figures": pictures}


def create_pipeline(
    sources: list[Source], parameters: Parameters, shared: SharedParameters
) -> Pipeline:
    """Return a namespace for each data set, holding a branch for each strategy."""
    names = [source.name for source in sources]
    branches = [_branch(name, parameters, shared) for name in dict.fromkeys(parameters.strategies)]
    classifiers = classifiers_argument("aco_fs.classifiers", parameters.classifiers, shared)
    tuned = [_TUNED] if parameters.tuned else []
    chains = {b.name: _selection(b) + _scoring(b, classifiers) for b in branches}
    scores = {
        name: [[f"{name}.{b}.sweep_scores", f"{name}.{b}.random_scores"] for b in chains]
        for name in names
    }
    shown = [
        "summary",
        {name: _study(name, branches) for name in names},
        {branch.name: branch.colony for branch in branches},
        own_estimators(parameters.classifiers, shared),
        "params:aco_fs",
        _SEED,
        *tuned,
    ]
    outside = {levels: levels for levels in tuned}
    return study_pipeline(
        sources,
        *(
            in_namespace(f"{name}.{strategy}", chain, inputs={"table": f"{name}.table"} | outside)
            for name in names
            for strategy, chain in chains.items()
        ),
        *(in_namespace(name, _reports(branches)) for name in names),
        stage(reporting.summarise, [scores], "summary", name="summarise", tags=["report"]),
        latex_stage("aco_fs", aco_fs_latex, "summary"),
        page_stage("aco_fs", reporting.write_report, shown, name="write_report"),
    )
