"""How the steps of `rules` connect."""

from kedro.pipeline import Pipeline

from antsift.pipelines.ingest import ingest
from antsift.pipelines.rules import nodes
from antsift.pipelines.rules.parameters import LEARNER_FIELDS, PLAN_FIELDS, Parameters
from antsift.pipelines.wiring import in_namespace, only, stage
from antsift.reports.rules import rules_page
from antsift.runtime.sources import Source


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return the same steps for each table."""
    plan, seed = ["rules_sample", "rules_layout"], "params:seed"
    found = [*plan, "rules_mined", "rules_heldout"]
    planning = only(Parameters, "rules", "as_classes", *PLAN_FIELDS)
    mining = only(Parameters, "rules", *LEARNER_FIELDS)
    scoring = only(Parameters, "rules", "positive", *LEARNER_FIELDS)
    storing = only(Parameters, "rules", "positive", "metric")
    steps = [
        stage(nodes.lay_out_folds, ["table", planning, seed], plan, name="lay_out_rule_folds"),
        stage(
            nodes.mine_rules,
            [*plan, mining, seed],
            "rules_mined",
            name="mine_rules",
            tags=["classifier"],
        ),
        stage(nodes.score_heldout, [*plan, scoring, seed], "rules_heldout", name="score_rules"),
        stage(nodes.check_table, [*found, scoring, seed], "rules_checks", name="check_rules"),
        stage(
            nodes.store_result,
            [*found, "rules_checks", storing],
            "rules_result",
            name="store_rules",
        ),
        stage(nodes.write_sql, ["rules_result"], "rules_sql", name="write_sql"),
        stage(
            nodes.write_probability_sql,
            ["rules_result"],
            "rules_probability_sql",
            name="write_probability_sql",
        ),
        stage(rules_page, ["rules_result"], "rules_page", name="write_rules_page", tags=["report"]),
    ]
    loading = parameters.loading_options() | {"keep_ignored": True}
    return Pipeline(
        [
            *(ingest(source, **loading) for source in sources),
            *(in_namespace(source.name, steps) for source in sources),
        ]
    )
