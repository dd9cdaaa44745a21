"""Risk segments, and row weights for every kind of list."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from antsift.rules import RuleList, _segments
from antsift.rules._candidate_lists import LearntRules
from antsift.rules._probabilities import describe_rules
from antsift.rules._weights import quantise
from antsift.rules.columns import Cells
from antsift.rules.expressions import Condition, Junction
from tests.rules.databases import in_sqlite
from tests.rules.samples import awkward, planted, quick, risky

KINDS = [{}, {"strategy": "published"}, {"metric": "balanced_accuracy"}, {"metric": "log_loss"}]


def segments(**options):
    return quick(metric="log_loss", **options)


def test_a_rare_class_gets_calibrated_segments_that_never_change_the_likeliest_class():
    errors, slopes = [], []
    for seed in range(5):
        X, y, _ = risky(4000, seed)
        model = segments(random_state=seed).fit(X, y)
        new, _, truth = risky(4000, seed + 100)
        chances = model.predict_proba(new)[:, 1]
        assert set(model.predict(new)) == {"no"}
        errors.append(np.mean((chances - truth) ** 2) / truth.var())
        slopes.append(np.polyfit(chances, truth, 1)[0])
    assert np.mean(errors) < 0.2
    assert np.mean(slopes) == pytest.approx(1, abs=0.2)
    assert quick().fit(*risky(40_000, 0)[:2]).n_conditions_ == 0


def test_segments_in_noise_are_few_and_cost_next_to_nothing():
    losses = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        model = segments().fit(rng.normal(size=(600, 10)), rng.random(600) < 0.2)
        chances = model.predict_proba(rng.normal(size=(2000, 10)))[:, 1]
        losses.append(np.mean((chances - 0.2) ** 2) / 0.16)
    assert np.mean(losses) < 0.02


def test_a_certain_class_is_nearly_but_never_quite_certain():
    (X, y), (new, truth) = planted(1000), planted(seed=1)
    # By single years, a cut that is one year out leaves a segment too small to be sure of.
    X["age"], new["age"] = X["age"] // 10, new["age"] // 10
    model = segments().fit(X, y)
    chances = model.predict_proba(new)
    assert model.score(new, truth) == 1
    assert 0 < chances.min() < 0.9 < chances.max(axis=1).min() <= chances.max() < 1


def test_a_long_rule_is_found_where_the_evidence_is_strong():
    X = pd.DataFrame(np.random.default_rng(0).random((3000, 6)) < 0.7)
    y = X.iloc[:, :5].all(axis=1)
    model = segments().fit(X, y)
    assert (model.n_conditions_, model.score(X, y)) == (5, 1)


def test_a_large_table_is_searched_on_a_sample_and_counted_whole(monkeypatch):
    monkeypatch.setattr(_segments, "_MOST_SEARCHED_ROWS", 2000)
    X, y, truth = risky(20_000, 0)
    model = segments().fit(X, y)
    assert model.rules_.to_frame()["coverage"].sum() == 20_000
    assert np.mean((model.predict_proba(X)[:, 1] - truth) ** 2) < 0.2 * truth.var()


@settings(max_examples=6)
@given(st.integers(0, 2**31), st.integers(2, 4), st.sampled_from([1, 2, 5, None]))
def test_segments_keep_their_limit_and_their_probabilities_in_every_form(seed, n_classes, limit):
    X, y = awkward(200, n_classes, seed)
    model = segments(max_conditions=limit).fit(X, y)
    stored, chances = RuleList.from_json(model.rules_.to_json()), model.predict_proba(X)
    assert 0 < model.n_conditions_ <= (limit or 20)
    assert all(rule.coverage for rule in stored)
    assert (str(stored), stored.segments) == (str(model.rules_), True)
    assert stored.predict(X).tolist() == model.predict(X).tolist()
    assert in_sqlite(stored.to_sql(stored.classes[0]), X) == pytest.approx(chances[:, 0])


@pytest.mark.parametrize("metric", ["log_loss", "brier", "average_precision"])
def test_segments_print_the_rarer_classes_probability(metric):
    X = pd.DataFrame({"plan": ["a"] * 200 + ["b"] * 800})
    y = np.where(np.arange(1000) < 60, "gone", "kept")
    rules = quick(metric=metric).fit(X, y).rules_
    assert str(rules).splitlines() == [
        "1. if plan = a",
        "   then P(gone) = 28.8%  [covers 200 rows: 60 gone (23.7% to 36.9%)]",
        "2. else P(gone) < 0.1%  [covers 800 rows: 0 gone (0.0% to 0.5%)]",
    ]
    assert "P(kept) = 71.2%" in rules.to_text("kept")


@pytest.mark.parametrize("options", KINDS, ids=str)
def test_heavy_rows_decide_whatever_the_weights_unit(options):
    rng = np.random.default_rng(0)
    X, heavy = pd.DataFrame(rng.random((900, 2)) < 0.5, columns=["a", "b"]), np.arange(900) < 300
    y, weights = np.where(heavy, X["a"], X["b"]), rng.uniform(1, 2, 900) * np.where(heavy, 40, 1)
    model = quick(**options).fit(X, y, weights)
    assert model.predict(X).tolist() == X["a"].tolist()
    assert quick(**options).fit(X, y, weights * 1024).rules_ == model.rules_
    first = model.rules_.apply(X) == 0
    right = np.average(y[first] == model.rules_[0].label, weights=weights[first])
    assert (model.rules_[0].coverage, model.rules_[0].precision) == (
        first.sum(),
        pytest.approx(right),
    )
    assert RuleList.from_json(model.rules_.to_json())[0] == model.rules_[0]


@pytest.mark.parametrize("options", KINDS, ids=str)
def test_equal_weights_change_nothing_and_zero_leaves_a_row_out(options):
    X, y = awkward(200, 3, 0)
    kept = y != y[0]
    assert (
        quick(**options).fit(X, y, 7.3 * kept).rules_
        == quick(**options).fit(X[kept], y[kept]).rules_
    )


@given(st.integers(0, 2**31), st.floats(0.1, 2))
def test_quantised_weights_are_few_and_keep_their_sum_and_their_order(seed, spread):
    weights = np.sort(np.random.default_rng(seed).lognormal(0, spread, 300))
    levels = quantise(weights)
    assert len(np.unique(levels)) <= 16
    assert levels.sum() == pytest.approx(weights.sum())
    assert (np.diff(levels) >= 0).all()
    assert np.abs(levels - weights).sum() < 0.2 * weights.sum()


@given(st.lists(st.integers(0, 40), min_size=3, max_size=3).filter(any), st.integers(1, 6))
@example([0, 3, 5], 4)
def test_shrinking_keeps_a_segments_commonest_class_and_its_intervals(counts, n_conditions):
    labels = np.repeat([0, 1, 2] * 2, [*counts, 1600, 300, 150])
    cells = Cells.of(pd.DataFrame({"row": np.arange(len(labels))}))
    rule = Junction("and", (Condition(0, "<=", sum(counts) - 1),) * n_conditions)
    lines = describe_rules(
        LearntRules([(rule, None)], None, []), cells, labels, np.ones(len(labels)), np.ones(3)
    )
    segment = RuleList(cells.columns, [0, 1, 2], lines, segments=True)[0]
    assert counts[segment.label] == max(counts)
    assert np.argmax(segment.probabilities) == segment.label
    for count, chance, interval in zip(
        counts, segment.probabilities, segment.intervals, strict=True
    ):
        low, high = binomtest(count, sum(counts)).proportion_ci()
        assert interval == pytest.approx((low, high), abs=1e-8)
        assert chance > 0 and low - 1e-8 <= chance <= high + 1e-8
