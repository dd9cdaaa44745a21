"""Resolving the options against a table: its task, classes, metric and column names."""

from antsift.assessment.question import Question, SelectOptions
from antsift.checks.roles import Label, PlanOptions, coded_target, resolve_roles
from antsift.errors import InputError, suggest
from antsift.evaluation.heldout import rarer_class
from antsift.evaluation.metrics import METRICS, get_metric
from antsift.tables.encoding import is_categorical
from antsift.tables.names import find_column, match_name
from antsift.tables.table import Table
from antsift.tables.target import check_target, infer_task

_ROLES = {"group", "time", "weight", "keep", "ignore"}


def resolve_options(table: Table, options: SelectOptions, seed: int) -> Question:
    """Return the options in the table's own terms, or refuse what cannot be answered.

    Parameters
    ----------
    table : Table
    options : SelectOptions
    seed : int

    Returns
    -------
    Question
    """
    task = infer_task(table.y) if options.task == "auto" else options.task
    if options.task == "auto" and options.metric in METRICS and not is_categorical(table.y):
        task = METRICS[options.metric].task
    check_target(table.y, task, table.label)
    metric = options.metric or ("accuracy" if task == "classification" else "r2")
    get_metric(metric, task)
    if options.kernel and options.model != "svm":
        raise InputError("Only a support vector machine has a kernel. Add --model svm.")
    asked = PlanOptions(task=task, folds=options.folds, **options.model_dump(include=_ROLES))
    roles = resolve_roles(table, asked)
    if options.max_features is not None and len(roles.keep) > options.max_features:
        raise InputError(
            f"{len(roles.keep)} columns must be kept, but --max-features is "
            f"{options.max_features}. Raise it, or keep fewer."
        )
    codes, classes = coded_target(table, roles)
    positive = find_class(options.positive, classes)
    if positive is None and metric == "average_precision" and len(classes) == 2:
        positive = classes[rarer_class(codes)]
    known = [*table.X.columns, *table.ignored, str(table.y.name)]
    settled = {
        "task": task,
        "metric": metric,
        "metric_named": options.metric is not None,
        "kernel": (options.kernel or "rbf") if options.model == "svm" else None,
        "classes": classes,
        "positive": positive,
        "costs": {
            find_column(name, known, table.label): cost for name, cost in options.costs.items()
        },
        "seed": seed,
    }
    given = options.model_dump(include=set(SelectOptions.model_fields))
    return Question.model_validate(given | roles.model_dump(include=_ROLES) | settled)


def find_class(asked: Label | None, classes: list[Label]) -> Label | None:
    """Return the class that `--positive` names, if it was given."""
    if asked is None:
        return None
    if not classes:
        raise InputError("A positive class needs classes. Add --task classification, or drop it.")
    by_name = {str(label): label for label in classes}
    found = match_name(asked, by_name) or match_name(str(asked).removesuffix(".0"), by_name)
    if found is None:
        raise InputError(f"The target has no class {str(asked)!r}. {suggest(asked, by_name)}")
    return by_name[found]
