"""The checks of a table whose rows are taken for independent, by a decision tree."""

from functools import partial

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from antsift.checks.plan import plan_evaluation
from antsift.checks.rescoring import run_checks
from antsift.checks.roles import PlanOptions
from antsift.learning.heldout import Predictions
from antsift.tables.matrices import ordinal_matrix
from tests.workflows.select.answering import table_of


def tree(plan, calls, train, test):
    calls.append((train, test))
    X = ordinal_matrix(plan.data.X).T
    model = (DecisionTreeClassifier if plan.data.target.labels else DecisionTreeRegressor)(
        random_state=0
    )
    model.fit(X[train], plan.data.y[train])
    return Predictions(
        model.predict(X[test]), model.predict_proba(X[test]) if plan.data.target.labels else None
    )


def checked(frame, metric, **options):
    task = "regression" if frame["y"].dtype.kind == "f" else "classification"
    plan, calls = (
        plan_evaluation(
            table_of(frame), PlanOptions(task=task, independent_rows=True, **options), []
        ),
        [],
    )
    folds = Predictions.concatenate([tree(plan, [], *split) for split in plan.splits])
    score = plan.held_out(metric).score(folds)
    found = run_checks(plan, partial(tree, plan, calls), plan.held_out(metric), score)
    return found, calls
