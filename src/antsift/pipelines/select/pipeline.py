"""How the steps connect. Each fold is a node, so a killed run loses little."""

from kedro.pipeline import Node, Pipeline

from antsift.pipelines.ingest import ingest
from antsift.pipelines.select import nodes
from antsift.pipelines.select.parameters import Parameters
from antsift.pipelines.wiring import bind, in_namespace, stage
from antsift.runtime.sources import Source
from antsift.workflows.select.planning import plan_selection
from antsift.workflows.select.selection import select_in_folds


def create_pipeline(sources: list[Source], parameters: Parameters) -> Pipeline:
    """Return the steps for each table, and the summary over them."""
    names = [source.name for source in sources]
    summary = Node(
        bind(nodes.summarise, names=names),
        [f"{name}.answer" for name in names],
        "summary",
        name="summarise_answers",
    )
    steps = [in_namespace(source.name, _steps(source, parameters.folds)) for source in sources]
    loading = parameters.loading_options() | {"keep_ignored": True}
    return Pipeline([*(ingest(source, **loading) for source in sources), *steps, summary])


def _steps(source: Source, folds: int) -> list[Node]:
    fits = [f"fold_fit_{fold + 1}" for fold in range(folds)]
    plan, choices, model = "selection_plan", "selection_choices", "fitted_model"
    asked, chosen = ["table", "params:select", "params:seed"], [plan, choices]
    stored = ["table", plan, "answer", model, "params:select"]
    return [
        Node(plan_selection, asked, plan, name="lay_out_folds"),
        Node(select_in_folds, plan, choices, name="choose_columns"),
        *(
            stage(nodes.predict_held_out, chosen, fit, name=f"predict_fold_{fold + 1}", fold=fold)
            for fold, fit in enumerate(fits)
        ),
        Node(nodes.fit_model, [*chosen, *fits], model, name="fit_model"),
        Node(nodes.draw_conclusions, [*chosen, model, *fits], "answer", name="draw_conclusions"),
        stage(
            nodes.store_selection, stored, "answer_result", name="store_selection", source=source
        ),
        Node(nodes.write_page, "answer", "answer_page", name="write_page"),
    ]
