"""The checks of a table, with a decision tree as the procedure."""

from functools import partial

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from antsift.checks import run_checks
from antsift.checks.plan import PlanOptions, plan_evaluation
from antsift.evaluation.heldout import Predictions
from antsift.tables.matrices import ordinal_matrix
from tests.assessment.answering import table_of


def tree(plan, calls, train, test):
    calls.append((train, test))
    X = ordinal_matrix(plan.X).T
    model = (DecisionTreeClassifier if plan.classes else DecisionTreeRegressor)(random_state=0)
    model.fit(X[train], plan.y[train])
    return Predictions(
        model.predict(X[test]), model.predict_proba(X[test]) if plan.classes else None
    )


def checked(frame, metric, used=(), **options):
    task = "regression" if frame["y"].dtype.kind == "f" else "classification"
    plan, calls = plan_evaluation(table_of(frame), PlanOptions(task=task, **options)), []
    folds = Predictions.concatenate([tree(plan, [], *split) for split in plan.splits])
    score = plan.held_out(metric).score(folds)
    return run_checks(
        plan, partial(tree, plan, calls), metric=metric, heldout=score, used=used
    ), calls
