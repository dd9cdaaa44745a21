from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from antsift.evaluation.intervals import jackknife, pareto_fit, unseen_tail
from antsift.evaluation.metrics import METRICS
from antsift.evaluation.metrics.classes import COUNTED, counts_without_blocks
from antsift.evaluation.splits import shuffled_folds
from antsift.learning.heldout import HeldOut, Predictions
from antsift.pipelines.comparing import paired_interval
from antsift.targets import Counts
from benchmarks.coverage import Line, Rates, TwoClasses, misses


@pytest.mark.slow
@pytest.mark.parametrize(
    ("population", "rows", "weights", "new_rows", "repeats"),
    [
        (TwoClasses(0.02, 3), 600, "even", False, 60),
        (TwoClasses(0.5, 4), 100, "1 in 20 weighs 100", False, 60),
        (Rates("times", 0.05), 200, "even", True, 30),
        (Rates("counts", 0.03), 600, "even", True, 60),
        (Line("t(2.1)"), 400, "even", False, 100),
        (Line("normal"), 150, "lognormal", True, 100),
    ],
    ids=str,
)
def test_every_metrics_interval_holds_nine_times_in_ten(
    population, rows, weights, new_rows, repeats
):
    found = misses(population, rows, weights, new_rows, repeats=repeats)
    assert found["missed"].max() <= 0.1
    assert population == Line("t(2.1)") or found["given"].min() > 0.9


@pytest.mark.parametrize("shape", [-0.3, 0.2, 0.9])
def test_the_pareto_fit_is_near_the_likeliest(shape):
    excesses = np.sort(stats.genpareto(shape, scale=3).rvs(2_000, random_state=0))
    likeliest, _, scale = stats.genpareto.fit(excesses, floc=0)
    assert pareto_fit(excesses) == pytest.approx((likeliest, scale), rel=0.01, abs=0.01)


def share_refused(noise, rows):
    samples = noise.rvs((1_000, rows), random_state=0) ** 2
    return np.mean([np.isinf(unseen_tail(losses, rows, slice(None))) for losses in samples])


def test_normal_errors_seldom_lose_their_interval_and_wild_ones_do():
    assert share_refused(stats.norm(), 30) == pytest.approx(0.05, abs=0.02)
    assert share_refused(stats.norm(), 50) == pytest.approx(0.03, abs=0.015)
    assert share_refused(stats.cauchy(), 150) > 0.95


@pytest.mark.parametrize("losses", [[0.0] * 50, [1.0] * 50, [0.0] * 900 + [1.0] * 100, [2.0]])
def test_tied_losses_have_no_heavy_tail(losses):
    assert unseen_tail(np.array(losses), len(losses), slice(None)) < 0.05


@pytest.mark.parametrize("metric", ["poisson_deviance", "poisson_d2", "tweedie_deviance"])
def test_counts_with_a_heavy_tail_get_no_interval(metric):
    rng, rows = np.random.default_rng(0), np.arange(1_000)
    heldout = HeldOut(Counts(np.floor(rng.pareto(0.8, 1_000))), [(rows[:0], rows)], metric)
    assert not heldout.is_reliable(Predictions(rng.uniform(1, 3, 1_000)))


def test_rare_counts_get_an_interval_unless_a_few_rows_hold_the_weight():
    rng, rows = np.random.default_rng(0), np.arange(600)
    heldout = HeldOut(Counts(1.0 * (rows % 30 == 1)), [(rows[:0], rows)], "poisson_deviance")
    predicted = Predictions(rng.uniform(0.01, 0.06, 600))
    assert heldout.is_reliable(predicted)
    assert not replace(heldout, weights=np.where(rows % 20, 1.0, 100.0)).is_reliable(predicted)


@pytest.mark.parametrize("name", COUNTED)
@pytest.mark.parametrize("positive", [None, 1, 3])
def test_counting_once_is_the_plain_jackknife(name, positive):
    rng = np.random.default_rng(0)
    y, values, blocks = rng.choice(4, (3, 40), p=[0.5, 0.3, 0.17, 0.03])
    weights = rng.lognormal(size=40)
    plain = jackknife(
        lambda rows: METRICS[name].score(y[rows], values[rows], None, positive, weights[rows]),
        blocks,
    )
    fast = counts_without_blocks(name, y, values, positive, weights, blocks)
    np.testing.assert_allclose(fast, plain, atol=1e-12)


def lowest(metric, positives, called):
    y = (np.arange(600) < positives).astype(int)
    heldout = HeldOut(y, shuffled_folds(y, 5, 0), metric, 1)
    return heldout.interval(Predictions((heldout.rows < called).astype(int))).low


def test_a_share_rests_on_its_own_denominator():
    assert lowest("precision", 300, 5) == pytest.approx(0.57, abs=0.005)
    assert lowest("recall", 5, 300) == pytest.approx(0.57, abs=0.005)
    assert lowest("specificity", 595, 5) == pytest.approx(0.57, abs=0.005)
    assert lowest("balanced_accuracy", 12, 12) == pytest.approx(0.88, abs=0.005)


def on_new_rows(y, values, metric):
    rows = np.arange(len(y))
    heldout = HeldOut(y, [(rows[:0], rows)], metric, shared_training=False)
    return heldout.interval(Predictions(values))


@pytest.mark.parametrize("metric", ["r2", "mae", "f1"])
def test_the_order_of_new_rows_changes_nothing(metric):
    rng = np.random.default_rng(0)
    y, values = rng.integers(0, 3, (2, 500)) + (0 if metric == "f1" else rng.random((2, 500)))
    order = rng.permutation(500)
    first, second = on_new_rows(y, values, metric), on_new_rows(y[order], values[order], metric)
    assert (first.low, first.high) == pytest.approx((second.low, second.high), rel=1e-9)


def test_only_shared_training_rows_widen_a_comparison():
    rng = np.random.default_rng(0)
    y = rng.normal(size=40)
    heldout = HeldOut(y, shuffled_folds(y, 2, 0), "mse")
    first, second = (Predictions(rng.normal(size=40)) for _ in range(2))
    plain = stats.ttest_rel(*((heldout.truth - each.values) ** 2 for each in (first, second)))
    margin = np.ptp(plain.confidence_interval())
    for shared, factor in ((False, 1), (True, 3)):
        found = replace(heldout, shared_training=shared).difference(first, second)
        assert found.high - found.low == pytest.approx(margin * np.sqrt(factor))


@pytest.mark.parametrize(("splits", "tested", "factor"), [(10, 1 / 2, 11), (30, 1 / 3, 16)])
def test_two_runs_are_compared_by_nadeau_and_bengios_test(splits, tested, factor):
    scores, numbers = np.random.default_rng(0).normal(size=splits), np.arange(splits)
    changes = pd.DataFrame({"split": numbers, "unit": numbers, "score": scores})
    found = paired_interval(changes.assign(weight=1, tested=tested, rounds=1))
    plain = np.ptp(stats.ttest_1samp(scores, 0).confidence_interval())
    assert found["high"] - found["low"] == pytest.approx(plain * np.sqrt(factor))
