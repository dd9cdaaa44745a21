import numpy as np
import pytest

from antsift.models.ranges import fit_range, half_widths

SPREADS = {
    "even": np.ones_like,
    "growing": lambda at: np.exp(3 * at),
    "wide in the middle": lambda at: 0.2 + np.exp(-50 * (at - 0.5) ** 2),
    "wide at both ends": lambda at: 0.1 + (2 * at - 1) ** 2,
    "wide in one fifth": lambda at: np.where((at > 0.2) & (at < 0.4), 4.0, 1.0),
}


def draw(spread, rows, rng):
    """Return the truth and the predictions. The errors are skewed."""
    predicted = rng.random(rows)
    return predicted + SPREADS[spread](predicted) * (rng.gamma(2, size=rows) - 2), predicted


@pytest.mark.parametrize("rows", [500, 5_000])
@pytest.mark.parametrize("spread", SPREADS)
def test_the_range_holds_in_each_fifth_of_the_predictions(spread, rows):
    rng, by_fifth = np.random.default_rng(0), []
    for _ in range(10):
        rule = fit_range(*draw(spread, rows, rng), np.ones(rows))
        truth, predicted = draw(spread, 10_000, rng)
        covered = np.abs(truth - predicted) <= half_widths(rule, predicted)
        fifths = (5 * predicted).astype(int)
        by_fifth.append(np.bincount(fifths, covered) / np.bincount(fifths))
    assert np.mean(by_fifth, axis=0).min() > 0.85
    assert np.mean(by_fifth) < (0.97 if rows < 1_000 else 0.95)


@pytest.mark.parametrize("share_wrong", [0, 0.05, 1])
def test_few_distinct_predictions_and_few_errors_give_a_sound_rule(share_wrong):
    rng = np.random.default_rng(0)
    predicted = rng.choice([1.0, 2.0], 600)
    truth = predicted + (rng.random(600) < share_wrong) * rng.normal(0, predicted)
    rule = fit_range(truth, predicted, np.ones(600))
    assert np.all(np.diff(rule.at) > 0) and np.all(np.diff(rule.factors) >= 0)
    for level in (0.9, 0.99):
        widths = half_widths(rule, predicted, level)
        assert np.mean(np.abs(truth - predicted) <= widths + 1e-9) >= level - 0.01
        assert widths.max() < 10
