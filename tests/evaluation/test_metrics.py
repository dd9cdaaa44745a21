import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, Ridge

from antsift.errors import InputError
from antsift.evaluation import metrics
from antsift.evaluation.batch_scores import CLASS_SCORES, NUMBER_SCORES, batch_scores

PAIRS = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1)


@given(PAIRS)
def test_rates_agree_with_scikit_learn(pairs):
    true, predicted = map(list, zip(*pairs, strict=True))
    for ours, theirs in (
        (metrics.precision, sk.precision_score),
        (metrics.recall, sk.recall_score),
        (metrics.f1, sk.f1_score),
    ):
        for positive, labels in ((None, None), ("a", ["a"])):
            expected = theirs(true, predicted, labels=labels, average="macro", zero_division=0)
            assert ours(true, predicted, positive) == pytest.approx(expected)


def test_a_worked_example():
    true = ["ill"] * 10 + ["well"] * 90
    predicted = ["ill"] * 6 + ["well"] * 85 + ["ill"] * 9
    assert metrics.confusion_matrix(true, predicted).to_numpy().tolist() == [[6, 4], [9, 81]]
    ill = metrics.class_metrics(true, predicted).loc["ill"]
    assert ill[["tp", "tn", "fp", "fn"]].tolist() == [6, 81, 9, 4]
    assert metrics.accuracy(true, predicted) == 0.87
    assert metrics.error_rate(true, predicted) == pytest.approx(0.13)
    assert metrics.majority_accuracy(true) == 0.9
    assert metrics.specificity(true, predicted, "ill") == 0.9
    assert metrics.specificity(true, predicted) == 0.75
    assert metrics.false_positive_rate(true, predicted, "ill") == 0.1
    assert metrics.false_negative_rate(true, predicted, "ill") == 0.4


def test_roc_is_each_class_against_the_rest():
    rng = np.random.default_rng(0)
    y, scores = rng.integers(0, 3, 90), rng.dirichlet(np.ones(3), 90)
    expected = sk.roc_auc_score(y, scores, multi_class="ovr")
    assert metrics.roc_auc(y, scores, [0, 1, 2]) == pytest.approx(expected)
    curve = metrics.roc_curve(y, scores[:, 2], 2)
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert metrics.roc_auc(y, scores, [0, 1, 2], positive=2) == pytest.approx(area)
    assert np.isnan(metrics.roc_auc([1, 1], scores[:2], [0, 1, 2]))


def test_regression_errors():
    functions = (metrics.mae, metrics.mse, metrics.rmse, metrics.r2)
    found = [function([0, 2, 4, 6], [0, 2, 4, 2]) for function in functions]
    assert found == pytest.approx([1, 4, 2, 0.2])


def test_a_metric_must_suit_the_task():
    assert not metrics.get_metric("mae", "regression").greater_is_better
    with pytest.raises(InputError) as refusal:
        metrics.get_metric("mae", "classification")
    assert refusal.value.finding.code == "metric_unsuited_to_task"


def test_macro_f1_counts_a_class_that_is_only_predicted():
    true, predicted = np.array([0, 0, 1, 1]), np.array([0, 2, 1, 1])
    assert metrics.f1(true, predicted) == pytest.approx(5 / 9)
    assert batch_scores("f1_macro", true, predicted[None]) == pytest.approx([5 / 9])
    assert metrics.balanced_accuracy(true, predicted) == 0.75


def random_case(task, seed, classes=3):
    rng = np.random.default_rng(seed)
    weights = rng.integers(0, 4, 40)
    if task == "regression":
        return *rng.normal(size=(2, 40)), None, weights
    chances = rng.dirichlet(np.ones(classes), 40)
    return np.arange(40) % classes, chances.argmax(axis=1), chances, weights


@pytest.mark.parametrize(
    "name", [k for k, m in metrics.METRICS.items() if m.task not in ("count", "survival")]
)
def test_a_weight_counts_as_that_many_copies(name):
    metric = metrics.METRICS[name]
    *case, weights = random_case(metric.task, 0)
    copied = [each if each is None else np.repeat(each, weights, axis=0) for each in case]
    assert metric.score(*case, sample_weight=weights) == pytest.approx(metric.score(*copied))


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_of_probabilities_agree_with_scikit_learn(classes):
    y, _, chances, weights = random_case("classification", 1, classes)
    for ours, theirs in ((metrics.log_loss, sk.log_loss), (metrics.brier, sk.brier_score_loss)):
        found = ours(y, chances, range(classes), sample_weight=weights)
        assert found == pytest.approx(theirs(y, chances, sample_weight=weights))
        found = ours(y, chances, range(classes), 1)
        assert found == pytest.approx(theirs(y == 1, chances[:, 1]))
    found = metrics.average_precision(y, chances, range(classes), 1)
    assert found == pytest.approx(sk.average_precision_score(y == 1, chances[:, 1]))


@pytest.mark.parametrize("scoring", CLASS_SCORES + NUMBER_SCORES)
@given(seed=st.integers(0, 1000), weighted=st.booleans())
def test_the_batch_form_agrees_with_each_metric(scoring, seed, weighted):
    metric = next(each for each in metrics.METRICS.values() if each.scorer == scoring)
    y, predicted, _, weights = random_case(metric.task, seed)
    y, weights = np.minimum(y, 1 + seed % 2), weights if weighted else None
    rows = np.stack([predicted, y, predicted[::-1]])
    sign = 1 if metric.greater_is_better else -1
    expected = [sign * metric.score(y, row, sample_weight=weights) for row in rows]
    assert batch_scores(scoring, y, rows, sample_weight=weights) == pytest.approx(expected)


@given(seed=st.integers(0, 1000))
def test_areas_agree_with_scikit_learn_on_tied_and_weighted_scores(seed):
    y, _, chances, weights = random_case("classification", seed, 2)
    tied = chances.round(1)
    for ours, theirs in (
        (metrics.roc_auc, sk.roc_auc_score),
        (metrics.average_precision, sk.average_precision_score),
    ):
        found = ours(y, tied, [0, 1], 1, sample_weight=weights)
        assert found == pytest.approx(theirs(y, tied[:, 1], sample_weight=weights))


@pytest.mark.parametrize("name", ["f1", "roc_auc", "log_loss", "brier"])
def test_a_metric_as_a_scorer_is_scikit_learns(name):
    y, _, X, _ = random_case("classification", 0)
    model = LogisticRegression().fit(X, y)
    expected = sk.get_scorer(metrics.METRICS[name].scorer)(model, X, y)
    assert metrics.MetricScorer(name)(model, X, y) == pytest.approx(expected)


@pytest.mark.parametrize(
    "scoring",
    [
        *NUMBER_SCORES,
        "neg_root_mean_squared_error",
        "neg_log_loss",
        "neg_brier_score",
        "roc_auc_ovr",
        "precision_macro",
        "recall_macro",
        "f1_macro",
    ],
)
def test_a_scikit_learn_name_means_the_same_metric(scoring):
    rng = np.random.default_rng(0)
    name = metrics.metric_name(scoring)
    task = metrics.METRICS[name].task
    assert metrics.get_metric(scoring, task) is metrics.get_metric(name, task)
    X = rng.normal(size=(90, 2))
    y = np.digitize(X[:, 0] + rng.normal(size=90), [-0.5, 0.5])
    model = (Ridge() if task == "regression" else LogisticRegression()).fit(X, y)
    expected = sk.get_scorer(scoring)(model, X, y)
    assert metrics.MetricScorer(name)(model, X, y) == pytest.approx(expected)
