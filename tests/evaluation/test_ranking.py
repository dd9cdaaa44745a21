import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from antsift.errors import InputError
from antsift.evaluation.ranking import (
    FAILS,
    HOLDS,
    UNCLEAR,
    compare_methods,
    friedman_p,
    holm,
    wilcoxon_p,
)


def planted_scores(n_datasets, seed=0, **levels):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"dataset": f"set {d}", "method": name, "score": level + rng.normal(0, 0.01)}
        for d in range(n_datasets)
        for name, level in levels.items()
        for _ in range(3)
    )


def test_a_planted_winner_is_found():
    comparison = compare_methods(planted_scores(20, a=0.7, b=0.7, best=0.8))
    assert comparison.summary.loc[0, ["method", "mean_rank", "firsts"]].tolist() == ["best", 1, 20]
    assert comparison.friedman_p < 0.001
    assert comparison.pair("best", "a")[["wins", "ties", "losses"]].tolist() == [20, 0, 0]
    assert comparison.pair("best", "a")["difference"] == pytest.approx(0.1, abs=0.01)
    verdicts = [comparison.verdict(*pair) for pair in [("best", "a"), ("a", "best")]]
    assert verdicts == [HOLDS, FAILS]


def test_equals_are_seldom_separated():
    found = [compare_methods(planted_scores(12, seed, a=0.7, b=0.7)) for seed in range(20)]
    # One false alarm is expected of each test.
    assert sum(each.verdict("a", "b") != UNCLEAR for each in found) <= 5
    assert sum(len(each.groups()) != 1 for each in found) <= 5


def test_lower_can_be_better():
    comparison = compare_methods(planted_scores(8, a=0.1, b=0.2), higher_is_better=False)
    assert comparison.verdict("a", "b") == HOLDS
    assert comparison.pair("a", "b")["wins"] == 8


@pytest.mark.parametrize("n_datasets", [1, 2, 3, 5])
def test_a_sweep_of_few_data_sets_proves_nothing(n_datasets):
    comparison = compare_methods(planted_scores(n_datasets, a=0.9, b=0.5))
    assert comparison.verdict("a", "b") == UNCLEAR
    assert comparison.groups() == [["a", "b"]]
    assert comparison.datasets_needed == 6
    assert np.isnan(comparison.friedman_p) == (n_datasets == 1)


def test_planned_pairs_need_less_correction():
    scores = planted_scores(6, a=0.9, b=0.7, c=0.5)
    assert compare_methods(scores).verdict("a", "b") == UNCLEAR
    assert compare_methods(scores, pairs=[("a", "b")]).verdict("a", "b") == HOLDS
    with pytest.raises(InputError, match="no scores"):
        compare_methods(scores, pairs=[("a", "z")])


def test_a_data_set_with_a_missing_method_is_left_out():
    comparison = compare_methods(planted_scores(3, a=0.9, b=0.5).iloc[3:])
    assert comparison.left_out == ["set 0"]
    assert len(comparison.means) == 2


def test_critical_difference_matches_demsar():
    comparison = compare_methods(planted_scores(14, a=0.1, b=0.2, c=0.3, d=0.4))
    assert comparison.critical_difference == pytest.approx(1.25, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_p_values_match_scipy_and_statsmodels(seed):
    rng = np.random.default_rng(seed)
    tied = rng.integers(-3, 6, 8).astype(float)
    assert wilcoxon_p(tied) == pytest.approx(stats.wilcoxon(tied).pvalue)
    scores = rng.normal(size=(60, 5))
    expected = stats.friedmanchisquare(*scores.T).pvalue
    assert friedman_p(stats.rankdata(scores, axis=1)) == pytest.approx(expected, abs=0.03)
    p_values = rng.random(7) / 4
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
