"""How the stages of `tuning` connect."""

from kedro.pipeline import Pipeline

from antsift.pipelines.arguments import classifiers_argument, colony_argument, own_estimators
from antsift.pipelines.gathering import in_each, latex_stage, page_stage, study_pipeline
from antsift.pipelines.tuning import nodes
from antsift.pipelines.tuning.parameters import Parameters, factorial_design, iterations_design
from antsift.pipelines.wiring import Built, in_namespace, only, stage
from antsift.runtime.parameters import SharedParameters
from antsift.runtime.sources import Source
from antsift.studies.tuning.page import tuning_latex

_SEED, _CHOSEN, _ANOVA = "params:seed", "tuning.chosen_levels", "tuning_anova"


def create_pipeline(
    sources: list[Source], parameters: Parameters, shared: SharedParameters
) -> Pipeline:
    """Return each data set's experiments, and one choice of levels and one page for them all."""
    colony, argument = colony_argument("tuning", parameters.strategy, parameters, shared)
    checked = factorial_design(colony, parameters.factors)
    design = Built(factorial_design, {"colony": argument, "factors": "params:tuning.factors"})
    experiments = {"tuning_runs": ("run_cells", design)}
    if parameters.iteration_levels and hasattr(colony, "iterations"):
        iterations_design(checked, parameters.iteration_levels)
        longer = {"design": design, "counts": "params:tuning.iteration_levels"}
        experiments["tuning_iterations"] = ("vary_iterations", Built(iterations_design, longer))
    classifier = classifiers_argument("tuning.classifier", [parameters.classifier], shared)
    used = ("holdouts", "test_share", "replicates", "response", "feedback")
    protocol = only(Parameters, "tuning", *used)

    def experiments_on(name: str) -> Pipeline:
        stages = (
            stage(
                nodes.run_cells,
                ["table", varied, classifier, protocol, _SEED],
                entry,
                name=node,
                tags=["ant_colony", "classifier", "imputation"],
                dataset=name,
            )
            for entry, (node, varied) in experiments.items()
        )
        return in_namespace(name, stages)

    results = {entry: in_each(sources, entry) for entry in experiments}
    runs = results["tuning_runs"]
    shown = {
        "chosen": _CHOSEN,
        "design": design,
        "runs": runs,
        "longer": results.get("tuning_iterations", {}),
        "tables": in_each(sources, "table"),
        "estimators": own_estimators([parameters.classifier], shared),
        "parameters": "params:tuning",
        "seed": _SEED,
    }
    kinds = ["main_effects", "residuals", *["interactions"] * (len(checked.varied) > 1)]
    kinds += ["iterations"] * ("tuning_iterations" in results)
    prefixes = [*[""] * (len(runs) > 1), *(f"{name}_" for name in runs)]
    figures = [prefix + kind for prefix in prefixes for kind in kinds]
    choice = [design, "params:tuning.strategy", runs]
    return study_pipeline(
        sources,
        *map(experiments_on, runs),
        stage(nodes.tabulate_variance, [runs], _ANOVA, name="tabulate_variance", tags=["anova"]),
        stage(nodes.choose_levels, choice, _CHOSEN, name="choose_levels", tags=["anova"]),
        latex_stage("tuning", tuning_latex, _ANOVA, "params:tuning.classifier", argument),
        page_stage("tuning", nodes.write_report, shown, figures),
    )
