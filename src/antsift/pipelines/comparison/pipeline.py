"""How the stages of `comparison` connect."""

from functools import partial
from typing import Any

from kedro.pipeline import Pipeline

from antsift.pipelines.arguments import (
    COLONIES,
    check_name,
    classifiers_argument,
    colony_argument,
    own_estimators,
)
from antsift.pipelines.comparison import nodes
from antsift.pipelines.comparison.parameters import METHODS, Parameters
from antsift.pipelines.gathering import (
    gather_stage,
    in_each,
    latex_stage,
    page_stage,
    published_size,
    study_pipeline,
)
from antsift.pipelines.wiring import in_namespace, only, stage
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source
from antsift.studies.comparison.page import comparison_latex

_SUMMARY, _COSTS, _SEED = "comparison_summary", "comparison_costs", "params:seed"
_settings = partial(only, Parameters, "comparison")


def create_pipeline(
    sources: list[Source], parameters: Parameters, shared: SharedParameters
) -> Pipeline:
    """Return a namespace for each data set, and the ranking over them all."""
    for method in parameters.methods:
        check_name(method, METHODS, shared.colonies, "colonies")
    colonies = {
        method: colony_argument("comparison", method, parameters, shared)[1]
        for method in parameters.methods
        if method in (*COLONIES, *shared.colonies)
    }
    classifiers = classifiers_argument("comparison.classifiers", parameters.classifiers, shared)
    is_free, scale = parameters.size == "own", "params:comparison.scale"
    terms = ["methods", "filters", "size", "budget", "feedback", "guided", "holdouts", "test_share"]
    choosing: list[Any] = [_settings(*terms, *["scale"] * is_free), classifiers if is_free else {}]

    def contest(source: Source) -> Pipeline:
        scoring, tags = (
            ["table", "comparison_subsets", classifiers, scale],
            ["classifier", "held_out"],
        )
        choose = stage(
            nodes.choose_subsets,
            ["table", colonies, *choosing, _SEED],
            ["comparison_subsets", _COSTS],
            name="choose_subsets",
            tags=["subset", "ant_colony"],
            published_size=published_size(source),
        )
        score = stage(
            nodes.score_subsets,
            scoring,
            "comparison_scores",
            name="score_subsets",
            tags=[*tags, "imputation"],
            dataset=source.name,
        )
        trace = stage(
            nodes.score_trails, scoring, "comparison_trails", name="score_trails", tags=tags
        )
        return in_namespace(source.name, [choose, score, trace])

    scores = list(in_each(sources, "comparison_scores").values())
    tables, estimators = in_each(sources, "table"), own_estimators(parameters.classifiers, shared)
    shown = [scores, _COSTS, in_each(sources, "comparison_trails"), tables, colonies, estimators]
    ranks = [f"ranks_{name}" for name in parameters.classifiers if len(sources) > 1]
    figures = [*dict.fromkeys(ranks), "convergence", "front"]
    return study_pipeline(
        sources,
        *map(contest, sources),
        gather_stage([(name, _COSTS) for name in tables], _COSTS, "gather_costs"),
        stage(
            nodes.summarise,
            [scores, _COSTS],
            _SUMMARY,
            name="summarise_comparison",
            tags=["report"],
        ),
        latex_stage("comparison", comparison_latex, _SUMMARY, _COSTS, _settings("metric", "scale")),
        page_stage("comparison", nodes.write_report, [*shown, "params:comparison", _SEED], figures),
    )
