import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, get_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import antsift
from antsift import AntColonySelector, AntSiftClassifier, AntSiftRegressor, load_model
from antsift.errors import InputError
from antsift.evaluation import metrics
from antsift.selection import GuidedColony
from tests.workflows.select.answering import planted


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([AntSiftClassifier(), AntSiftRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [AntSiftClassifier, AntSiftRegressor])
def test_planted_columns_are_kept_and_predict_fresh_rows(kind, tmp_path):
    X, new = (planted(400, seed=seed, quantity=kind is AntSiftRegressor) for seed in (0, 5))
    y, truth = X.pop("y"), new.pop("y")
    model = kind(max_features=2, random_state=0).fit(X, y)
    assert sorted(model.selected_) == X.columns[model.support_].tolist() == ["x0", "x1"]
    assert model.score(new, truth) > 0.9
    model.model_.save(tmp_path / "m.antsift")
    found = load_model(tmp_path / "m.antsift").predict(new)["prediction"]
    np.testing.assert_array_equal(found, model.predict(new))
    threaded = clone(model).set_params(n_jobs=2).fit(X[::-1], y[::-1])
    assert threaded.model_.identifier == model.model_.identifier


def test_probabilities_follow_the_order_of_the_classes():
    X = planted(300, 2)
    y = pd.cut(X["x0"], [-9, -0.5, 0.5, 9], labels=["apple", "Pear", "fig"]).astype(str)
    model = AntSiftClassifier(model="linear", random_state=0).fit(X[["x0"]], y)
    assert model.classes_.tolist() == ["Pear", "apple", "fig"]
    assert np.mean(model.classes_[model.predict_proba(X[["x0"]]).argmax(axis=1)] == y) > 0.9


def test_a_metric_may_have_either_name():
    X = planted(120, 2, quantity=True)
    y = X.pop("y")
    ours, theirs = (
        AntSiftRegressor(model="linear", metric=name, random_state=0)
        for name in ("mae", "neg_mean_absolute_error")
    )
    assert (
        cross_val_score(ours, X, y, cv=2).tolist() == cross_val_score(theirs, X, y, cv=2).tolist()
    )
    with pytest.raises(InputError, match="not a metric for regression"):
        AntSiftRegressor(metric="accuracy").fit(X, y)


def visits(seed):
    rng = np.random.default_rng(seed)
    kind, hours, wait = rng.integers([[1], [0], [0]], [[4], [24 * 60], [99]], (3, 300))
    at = pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + pd.to_timedelta(hours, "h")
    X = pd.DataFrame({"kind": pd.Categorical(kind * 1.0), "at": at})
    X["wait"] = pd.to_timedelta(wait, "h")
    return X, 3 * (kind == 2) + 3 * (hours % 24 < 8) + wait / 30 + rng.normal(0, 0.1, 300)


def test_the_estimator_its_file_and_onnx_read_a_frame_alike(tmp_path):
    (X, y), (new, truth) = visits(0), visits(1)
    model = AntSiftRegressor(model="linear", always_keep=list(X), random_state=0).fit(X, y)
    model.model_.save(tmp_path / "m.antsift")
    same = new.assign(kind=new["kind"].astype(int), at=new["at"].dt.tz_convert("America/Lima"))
    assert model.score(same, truth) > 0.98
    expected = model.predict(new)
    for rows in (new, same, same.astype({"at": object, "wait": object})):
        np.testing.assert_allclose(model.predict(rows), expected)
        found = load_model(tmp_path / "m.antsift").predict(rows)
        np.testing.assert_allclose(found["prediction"], expected)

    runtime = pytest.importorskip("onnxruntime")
    from antsift.models.onnx import to_onnx

    columns = {
        "kind": same["kind"].astype(str).to_numpy(object),
        "at": same["at"].map(pd.Timestamp.timestamp).to_numpy(float),
        "wait": same["wait"].dt.total_seconds().to_numpy() / 3600,
    }
    (found,) = runtime.InferenceSession(to_onnx(model.model_)).run(["prediction"], columns)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_text_is_neither_parsed_nor_screened():
    cells = np.resize(["NA", "na", "1", "01", "Total", "2024-01-01"], 120)
    X, y = pd.DataFrame({" customer  id": cells}), np.resize(np.arange(6.0), 120)
    model = AntSiftRegressor(model="linear", random_state=0).fit(X, y)
    with_unseen = pd.concat([X[:6], pd.DataFrame({" customer  id": ["other"]})])
    assert model.predict(with_unseen)[:6] == pytest.approx(y[:6], abs=0.1)


def rare_class(labels, rows=400, noise=1.0):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    return X, np.where(X["a"] + rng.normal(0, noise, rows) > 1.3, labels[1], labels[0])


@pytest.mark.parametrize("labels", [(0, 1), (2, 1), (False, True), ("no", "yes")])
def test_f1_of_two_classes_is_that_of_the_positive_one(labels):
    X, y = rare_class(labels)
    folds, model = list(KFold(2).split(X)), LogisticRegression()

    def f1(model, X, y):
        return f1_score(y, model.predict(X), pos_label=labels[1])

    for name, scorer in (("f1", f1), ("f1_macro", get_scorer("f1_macro"))):
        selector = AntColonySelector(
            model,
            scoring=name,
            cv=folds,
            n_features_to_select=2,
            feedback="estimator",
            strategy=GuidedColony(iterations=1, runs=1),
            random_state=0,
        ).fit(X, y)
        expected = cross_val_score(model, X, y, scoring=scorer, cv=folds).mean()
        assert selector.sweep_["score"].iloc[-1] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("metric", ["f1", "recall"])
@pytest.mark.parametrize("labels", [(2, 1), ("no", "yes")])
def test_the_classifier_decides_for_the_positive_class_unless_asked_for_the_mean(metric, labels):
    X, y = rare_class(labels, 2000, noise=2.0)
    # The positive class is the common one here, which a mean over classes would lean against.
    y = np.where(y == labels[0], labels[1], labels[0])
    own, mean = (
        AntSiftClassifier(model="linear", metric=name, construct=False, random_state=0).fit(X, y)
        for name in (metric, f"{metric}_macro")
    )
    score = getattr(metrics, metric)
    assert score(y, own.predict(X), labels[1]) > score(y, mean.predict(X), labels[1])
    assert score(y, own.predict(X)) < score(y, mean.predict(X))


def test_importance_in_recall_is_about_the_positive_class():
    X, y = rare_class((0, 1))
    own, mean = (
        antsift.drop_column_importance(LogisticRegression(), X, y, metric=name)["value"]["a"]
        for name in ("recall", "recall_macro")
    )
    assert own > 2 * mean > 0


@pytest.mark.slow
@pytest.mark.parametrize("job", [antsift.select, antsift.mine_rules])
def test_a_numpy_integer_is_the_same_seed_for_a_whole_job(job, tmp_path):
    X, y = rare_class(("no", "yes"))
    quick = {"folds": 2, "workers": 1, "progress": False}
    plain, other = (job(X.assign(y=y)[:150], "y", seed=s, **quick) for s in (3, np.int64(3)))
    other.save(tmp_path / "result")
    assert antsift.load(tmp_path / "result").stored.provenance == plain.stored.provenance
    other.model.save(tmp_path / "m.antsift")
    assert load_model(tmp_path / "m.antsift").identifier == plain.model.identifier
