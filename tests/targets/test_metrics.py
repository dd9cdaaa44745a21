"""The metrics and solvers of the further kinds of target agree with other libraries'."""

from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import linear_model, metrics

from antsift.evaluation import censored
from antsift.evaluation.intervals import jackknife
from antsift.evaluation.metrics.counts import deviance, deviance_explained
from antsift.evaluation.metrics.probabilities import ranked_probability_score
from antsift.models.solvers import likelihood_path
from antsift.targets import Counts, Survival
from antsift.targets.counts import Amounts


@pytest.fixture
def followed():
    """Times and risks with many ties."""
    rng = np.random.default_rng(0)
    risks = rng.integers(1, 9, 150) / 10
    times, events = np.ceil(rng.exponential(5 / risks)), rng.random(150) < 0.7
    return (
        np.c_[times, events, np.full(150, 8.0)],
        risks,
        np.rec.fromarrays([events, times], names="event,time"),
    )


def test_harrells_c_and_kaplan_meier_are_scikit_survivals(followed):
    truth, risks, y = followed
    sksurv = pytest.importorskip("sksurv.metrics")
    harrell = sksurv.concordance_index_censored(y["event"], y["time"], risks)[0]
    assert censored.harrell_c(truth, risks) == pytest.approx(harrell)
    from sksurv.nonparametric import kaplan_meier_estimator

    at, curve = kaplan_meier_estimator(y["event"], y["time"])
    assert censored.kaplan_meier(*truth.T[:2], np.ones(150), at) == pytest.approx(curve)


def test_without_tied_times_the_weighted_metrics_are_scikit_survivals(followed):
    truth, risks, y = followed
    sksurv = pytest.importorskip("sksurv.metrics")
    y["time"] = truth[:, 0] = truth[:, 0] - np.random.default_rng(1).random(150)
    uno = sksurv.concordance_index_ipcw(y, y, risks, tau=8)[0]
    assert censored.uno_c(truth, risks) == pytest.approx(uno)
    brier = sksurv.brier_score(y, y, 1 - risks, 8)[1][0]
    assert censored.horizon_brier(truth, risks[:, None], [0]) == pytest.approx(brier)


@pytest.mark.parametrize("horizon", [1, 3, 5])
def test_in_whole_years_censoring_leaves_the_true_scores(horizon):
    """A fifth are lost each year, and the study ends after five."""
    rng = np.random.default_rng(0)
    hazards = 0.2 * np.exp(rng.normal(size=60_000))
    years = np.ceil(rng.exponential(1 / hazards))
    followed = np.minimum(rng.geometric(0.2, len(years)), 5)
    risks, horizons = -np.expm1(-hazards * horizon), np.full(len(years), horizon)
    seen = np.c_[np.minimum(years, followed), years <= followed, horizons]

    true_brier = np.mean((risks - (years <= horizon)) ** 2)
    assert censored.horizon_brier(seen, risks[:, None], [0]) == pytest.approx(true_brier, abs=0.003)
    true_c = censored.harrell_c(np.c_[years, years <= horizon], risks)
    assert censored.uno_c(seen, risks) == pytest.approx(true_c, abs=0.003)


def test_a_risk_of_one_for_all_is_wrong_for_those_who_reach_the_end():
    times, events = np.array([1, 2, 3, 3, 3.0]), np.array([1, 1, 1, 0, 0.0])
    assert censored.brier_at(times, events, np.ones(5), 3, np.ones(5)) == pytest.approx(0.4)
    assert np.isnan(censored.brier_at(times, events, np.ones(5), 4, np.ones(5)))


def test_concordance_counts_weighted_pairs(followed):
    truth, risks, _ = followed
    weights, right, pairs = np.random.default_rng(1).random(150), 0, 0
    for (a, (time, event, _)), (b, (other, ended, _)) in permutations(enumerate(truth), 2):
        if event and (time < other or (time == other and not ended)):
            pairs += weights[a] * weights[b]
            right += weights[a] * weights[b] * (1 + np.sign(risks[a] - risks[b])) / 2
    assert censored.harrell_c(truth, risks, sample_weight=weights) == pytest.approx(right / pairs)


def test_the_quick_jackknife_is_the_plain_one(followed):
    (truth, risks, _), blocks = followed, np.arange(150) % 7
    weights = np.random.default_rng(1).random(150)
    plain = jackknife(
        lambda rows: censored.harrell_c(truth[rows], risks[rows], sample_weight=weights[rows]),
        blocks,
    )
    assert censored.harrell_c_without_blocks(truth, risks, weights, blocks) == pytest.approx(plain)


def test_whole_weights_act_as_copies(followed):
    truth, risks, _ = followed
    weights = np.random.default_rng(1).integers(1, 4, 150)
    rows = np.arange(150).repeat(weights)
    assert censored.uno_c(truth, risks, sample_weight=1.0 * weights) == pytest.approx(
        censored.uno_c(truth[rows], risks[rows])
    )
    assert censored.brier_at(*truth.T[:2], risks, 8, weights) == pytest.approx(
        censored.horizon_brier(truth[rows], risks[rows, None], [0])
    )


@pytest.mark.parametrize("power", [1, 1.5])
def test_deviances_are_scikit_learns(power):
    rng = np.random.default_rng(0)
    exposure, weights, rates = rng.uniform(0.2, 2, (3, 100))
    truth = np.c_[rng.poisson(exposure * rates), exposure]
    theirs = {"power": power, "sample_weight": exposure * weights}
    for own, other in (
        (deviance, metrics.mean_tweedie_deviance),
        (deviance_explained, metrics.d2_tweedie_score),
    ):
        expected = other(truth[:, 0] / exposure, rates, **theirs)
        assert own(truth, rates, power=power, sample_weight=weights) == pytest.approx(expected)


def test_the_ranked_probability_score_grows_with_the_distance():
    scores = [ranked_probability_score(np.array([0]), [sure], range(3)) for sure in np.eye(3)]
    assert scores == [0, 0.5, 1]


def solved(X, target):
    path = likelihood_path(X, target, np.ones((1, len(X))), np.ones(X.shape[1]), [2.0, 2.0])
    return list(path)[-1].ravel()


def test_the_linear_model_is_coxs(followed):
    _, risks, y = followed
    X = np.c_[(risks - 0.5) * 4, np.random.default_rng(1).normal(size=(150, 2))]
    cox = pytest.importorskip("sksurv.linear_model").CoxPHSurvivalAnalysis
    expected = cox(alpha=2.0, ties="efron").fit(X, y).coef_
    assert solved(X, Survival.of_records(y)) == pytest.approx(expected, abs=1e-3)


def test_rows_of_no_weight_have_no_part_in_the_likelihood(followed):
    _, risks, y = followed
    target, kept = Survival.of_records(y), np.arange(150) % 3 > 0
    loss, slopes = target.likelihood(risks[None], 1.0 * kept[None])
    own_loss, own_slopes = target.take(kept).likelihood(risks[None, kept], np.ones((1, 100)))
    assert loss == pytest.approx(own_loss)
    assert slopes[0, kept] == pytest.approx(own_slopes[0])
    assert not slopes[0, ~kept].any()


def test_the_likelihoods_gradient_is_its_slope(followed):
    _, risks, y = followed
    target, weights = Survival.of_records(y), np.random.default_rng(1).random((1, 150))
    slopes = approx_fprime(risks, lambda scores: target.likelihood(scores[None], weights)[0], 1e-6)
    assert target.likelihood(risks[None], weights)[1][0] == pytest.approx(slopes, abs=1e-4)


def test_rows_without_events_say_nothing():
    target = Survival(np.arange(5.0), events=np.zeros(5))
    loss, slopes = target.likelihood(np.ones((1, 5)), np.ones((1, 5)))
    assert loss == 0 and not slopes.any()


def test_whole_years_leave_the_true_hazard_ratio():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5_000, 1))
    years = np.ceil(rng.exponential(1 / (0.3 * np.exp(X[:, 0]))))
    target = Survival(np.minimum(years, 5), events=1.0 * (years <= 5))
    assert solved(X, target) == pytest.approx([1], abs=0.08)


@pytest.mark.parametrize("kind", [Counts, Amounts])
def test_the_linear_model_is_tweedies(kind):
    rng = np.random.default_rng(0)
    X, exposure = rng.normal(size=(300, 3)), rng.uniform(0.2, 2, 300)
    target = kind(rng.poisson(exposure * np.exp(X[:, 0] / 2)).astype(float), exposures=exposure)
    alpha = 2 * target.dispersion / exposure.sum()
    other = linear_model.TweedieRegressor(power=kind.power, alpha=alpha, fit_intercept=False)
    expected = other.fit(X, target.matrix[:, 0], exposure).coef_
    assert solved(X, target) == pytest.approx(expected, abs=1e-3)
