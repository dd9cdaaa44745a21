"""How the stages of `mepar` connect."""

from typing import Any

from kedro.pipeline import Pipeline

from antsift.pipelines.gathering import latex_stage, page_stage, study_pipeline
from antsift.pipelines.mepar import nodes
from antsift.pipelines.mepar.parameters import Parameters
from antsift.pipelines.wiring import Built, in_namespace, only, stage
from antsift.runtime.sources import Source
from antsift.studies.mepar.claims import CLAIMS
from antsift.studies.mepar.page import fitness_figure, mepar_latex

_SEED = "params:seed"


def _settings(method: str) -> Built:
    baselines = {"tree": ["tree_leaves"], "majority": []}
    return only(Parameters, "mepar", *baselines.get(method, [method, "max_conditions"]))


def _study(name: str, strategies: list[str], judged: bool) -> Pipeline:
    """Return the stages for one data set, in its namespace."""
    mined = {strategy: f"{strategy}.mepar_rules" for strategy in strategies}
    stages = [
        stage(
            nodes.split_rows,
            ["table", only(Parameters, "mepar", "folds"), _SEED],
            "mepar_splits",
            name="split_for_rules",
            tags=["splits"],
        ),
        *(
            stage(
                nodes.score_method,
                ["table", "mepar_splits", _settings(method), _SEED],
                [f"{method}.mepar_scores", f"{method}.mepar_predictions"],
                name=f"score_{method}",
                tags=["classifier"],
                method=method,
            )
            for method in (*strategies, *nodes.BASELINES)
        ),
        *(
            stage(
                nodes.mine_rules,
                ["table", _settings(strategy), _SEED],
                output,
                name=f"mine_{strategy}",
                tags=["classifier"],
                method=strategy,
            )
            for strategy, output in mined.items()
        ),
        stage(fitness_figure, mined, "mepar_fitness", name="plot_fitness", tags=["report"]),
    ]
    if judged:
        inputs = ["table", "mepar_splits", "published.mepar_predictions", _SEED]
        stages.append(stage(nodes.judge_published, inputs, "mepar_verdict", name="judge_published"))
    return in_namespace(name, stages)


def _findings(name: str, strategies: list[str]) -> dict[str, Any]:
    mined = {strategy: f"{name}.{strategy}.mepar_rules" for strategy in strategies}
    return {"table": f"{name}.table", "layout": f"{name}.mepar_splits", "mined": mined}


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return a namespace for each data set, then the summary and the page."""
    strategies: list[str] = list(dict.fromkeys(parameters.strategies))
    scored = [(s.name, method) for s in sources for method in (*strategies, *nodes.BASELINES)]
    judged = [
        s.name for s in sources if s.is_builtin and s.name in CLAIMS and "published" in strategies
    ]
    summarise = stage(
        nodes.summarise,
        [f"{name}.{method}.mepar_scores" for name, method in scored],
        "mepar_summary",
        name="summarise_rules",
        names=[name for name, _ in scored],
    )
    shown = [
        "mepar_summary",
        [_findings(source.name, strategies) for source in sources],
        [f"{name}.mepar_verdict" for name in judged],
        "params:mepar",
        _SEED,
    ]
    return study_pipeline(
        sources,
        *(_study(source.name, strategies, source.name in judged) for source in sources),
        summarise,
        page_stage("mepar", nodes.write_report, shown, ["ranks"] * (len(sources) > 1)),
        latex_stage("mepar", mepar_latex, "mepar_summary"),
    )
