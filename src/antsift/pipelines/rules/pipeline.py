"""How the steps of `rules` connect."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.ingest import ingest
from antsift.pipelines.rules import nodes
from antsift.pipelines.rules.parameters import Parameters
from antsift.pipelines.wiring import in_namespace, only, stage
from antsift.runtime.sources import Source
from antsift.workflows.rules import steps as rules


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return the same steps for each table."""
    loading = parameters.loading_options() | {"keep_ignored": True}
    steps = [in_namespace(source.name, _steps(source)) for source in sources]
    return Pipeline([*(ingest(source, **loading) for source in sources), *steps])


def _steps(source: Source) -> list[Node]:
    planning = only(Parameters, "rules", "as_classes", *rules.PLAN_FIELDS)
    mining = only(Parameters, "rules", *rules.LEARNER_FIELDS)
    scoring = only(Parameters, "rules", "positive", *rules.LEARNER_FIELDS)
    plan, found = "rules_plan", ["rules_mined", "rules_scores"]
    stored = ["table", plan, *found, "params:rules"]
    return [
        stage(
            rules.plan_rules, ["table", planning, "params:seed"], plan, name="lay_out_rule_folds"
        ),
        stage(rules.mine_list, [plan, mining], found[0], name="mine_rules", tags=["classifier"]),
        stage(rules.score_rules, [plan, scoring], found[1], name="score_rules"),
        stage(nodes.store_result, stored, "rules_result", name="store_rules", source=source),
        stage(nodes.write_sql, ["rules_result"], "rules_sql", name="write_sql"),
        stage(
            nodes.write_probability_sql,
            ["rules_result"],
            "rules_probability_sql",
            name="write_probability_sql",
        ),
        stage(
            nodes.write_page,
            ["rules_result"],
            "rules_page",
            name="write_rules_page",
            tags=["report"],
        ),
    ]
