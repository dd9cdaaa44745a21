"""Each table is read, and its rule list is mined."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.ingest import ingest
from antsift.pipelines.rules.nodes import mine_rules
from antsift.pipelines.wiring import in_namespace
from antsift.runtime.binding import bind
from antsift.runtime.sources import Source
from antsift.workflows.calling import RuleParameters


def create_pipeline(sources: list[Source], parameters: RuleParameters) -> Pipeline:
    """Return the same nodes for each table."""
    return Pipeline([_for_table(source, parameters) for source in sources])


def _for_table(source: Source, parameters: RuleParameters) -> Pipeline:
    mining = Node(
        bind(mine_rules, source=source),
        inputs=["table", "params:rules", "params:seed"],
        outputs=["rules_result", "rules_sql", "rules_probability_sql", "rules_page"],
        name="mine_rules",
    )
    return ingest(source, **parameters.loading_options()) + in_namespace(source.name, [mining])
