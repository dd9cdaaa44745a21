from dataclasses import replace

import numpy as np
import pytest

from antsift.evaluation.metrics import METRICS
from antsift.evaluation.splits import holdout_splits, shuffled_folds
from antsift.learning.heldout import HeldOut, Predictions


def guesses(y, right, rng):
    """Probabilities that favour the true class in about the share `right` of the rows."""
    values = np.where(rng.random(len(y)) < right, y, 1 - y)
    favoured = rng.uniform(0.6, 0.9, len(y))
    chance = np.where(values == 1, favoured, 1 - favoured)
    return Predictions(values, np.c_[1 - chance, chance])


def test_the_baseline_is_pooled_and_so_never_below_chance():
    y = np.arange(20) % 2
    leave_one_out = [(np.delete(np.arange(20), row), np.array([row])) for row in range(20)]
    heldout = HeldOut(y, leave_one_out)
    assert heldout.score(heldout.baseline) == 0.5


def test_the_baseline_is_the_best_constant_for_the_metric():
    y = np.array([0] * 80 + [1] * 20)
    heldout = HeldOut(y, shuffled_folds(y, 5, 0))
    assert heldout.scores(heldout.baseline)["average_precision"] == pytest.approx(0.2)
    assert heldout.scores(heldout.baseline)["brier"] == pytest.approx(0.16)
    assert replace(heldout, metric="f1", positive=1).baseline.values[0] == 1
    assert replace(heldout, weights=1 + 9.0 * y).baseline.values[0] == 1
    skewed = replace(heldout, y=y * 10.0, metric="mae")
    assert skewed.baseline.values[0] == 0
    assert replace(skewed, metric="r2").baseline.values[0] == 2


@pytest.mark.parametrize(
    "metric", [name for name, each in METRICS.items() if each.task == "classification"]
)
def test_good_predictions_beat_the_baseline_in_each_metrics_direction(metric):
    y = np.arange(200) % 2
    heldout = HeldOut(y, shuffled_folds(y, 4, 0), metric)
    found = heldout.assess(guesses(heldout.truth, 0.95, np.random.default_rng(0)))
    assert found.verdict == "predicts"
    assert (found.gain.value > 0) == METRICS[metric].greater_is_better
    assert found.score.low < found.score.value < found.score.high


def test_a_coin_is_called_nothing_though_it_beats_the_baselines_f1():
    y = np.arange(200) % 2
    heldout = HeldOut(y, shuffled_folds(y, 4, 0), "f1")
    coins = [guesses(heldout.truth, 0.5, np.random.default_rng(seed)) for seed in range(20)]
    assert np.mean([heldout.score(coin) for coin in coins]) > heldout.score(heldout.baseline) + 0.1
    assert sum(heldout.has_signal(coin) for coin in coins) <= 2


def test_folds_with_different_scales_are_ranked_apart():
    y = np.array([0, 1, 0, 1])
    halves = np.split(np.arange(4), 2)
    chance = np.array([0.1, 0.2, 0.8, 0.9])
    heldout = HeldOut(y, [halves[::-1], halves], "roc_auc")
    assert heldout.score(Predictions(y, np.c_[1 - chance, chance])) == 1


def test_copies_repeated_tests_and_uneven_weights_add_no_evidence():
    def lowest(y, splits, **options):
        heldout = HeldOut(y, splits, **options)
        return heldout.interval(Predictions(heldout.truth)).low

    y = np.arange(20) % 2
    once = lowest(y, shuffled_folds(y, 2, 0))
    copied, units = np.repeat(y, 10), np.repeat(np.arange(20), 10)
    splits = shuffled_folds(copied, 2, 0, groups=units)
    assert lowest(copied, splits, units=units) == pytest.approx(once)
    assert lowest(y, holdout_splits(y, 30, 0.5, 0)) == pytest.approx(once)
    weights = np.where(np.arange(200) % 10, 1e-9, 1)
    assert lowest(copied, splits, weights=weights) == pytest.approx(once)
    assert lowest(copied, splits) > once + 0.1
