from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

from antsift.evaluation.observed import observed_risks, observed_share
from antsift.inspection import decision_curves
from antsift.inspection.ratios import column_ratios
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import HeldOut, Predictions
from antsift.targets import Survival, as_target
from antsift.targets.counts import Amounts, Counts
from antsift.workflows.select.rates import risk_groups

KINDS = ["odds", "hazard", "rate", "amount"]
TRUE = np.exp([0.4, -0.7])


def planted(kind, seed=0, rows=500):
    rng = np.random.default_rng(seed)
    arm = rng.choice(["control", "treated"], rows, p=[0.65, 0.35])
    X = pd.DataFrame({"dose": rng.normal(size=rows), "arm": arm})
    ratio = np.exp(0.4 * X["dose"] - 0.7 * (arm == "treated")).to_numpy()
    times, ends = np.ceil(rng.exponential(50 / ratio)), rng.integers(20, 150, rows)
    years = rng.uniform(0.2, 3, rows)
    # Counts that vary far more than Poisson's.
    counts = rng.poisson(3 * years * ratio * rng.gamma(2, 0.5, rows)) * 1.0
    targets = {
        "odds": as_target((rng.random(rows) < ratio / (1 + ratio)) * 1),
        "hazard": Survival(np.minimum(times, ends), events=(times <= ends) * 1.0),
        "rate": Counts(counts, exposures=years),
        "amount": Amounts(rng.gamma(counts, 900.0), exposures=years),
    }
    return Dataset(X, targets[kind])


def table(data):
    return pd.DataFrame(column_ratios(data, 1)).set_index("column")


def ends(data):
    return table(data)[["value", "low", "high"]].to_numpy()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weighted", [False, True])
def test_intervals_hold_the_planted_ratios(kind, weighted):
    found = []
    for seed in range(40):
        weights = np.random.default_rng([seed, 1]).lognormal(0, 0.7, 500) if weighted else None
        found.append(ends(replace(planted(kind, seed), weights=weights)))
    value, low, high = np.transpose(found, (2, 0, 1))
    assert np.log(value).mean(axis=0) == pytest.approx(np.log(TRUE), abs=0.1)
    assert 0.88 <= np.mean((low < TRUE) & (high > TRUE)) <= 0.99


@pytest.mark.parametrize("kind", ["odds", "hazard"])
def test_plain_rows_give_what_statsmodels_does(kind):
    data = planted(kind)
    X = np.column_stack([data.X["dose"], data.X["arm"] == "treated"])
    if kind == "hazard":
        plain = sm.PHReg(data.y, X, data.target.events, ties="efron").fit()
    else:
        plain = sm.Logit(data.y, sm.add_constant(X, prepend=False)).fit(disp=False)
    expected = np.exp(np.column_stack([plain.params, plain.conf_int()]))[:2]
    assert ends(data) == pytest.approx(expected, rel=1e-4)
    assert table(data).loc["arm", ["level", "against"]].tolist() == ["treated", "control"]


@pytest.mark.parametrize("kind", KINDS)
def test_repeating_each_row_in_its_group_adds_no_evidence(kind):
    data = planted(kind)
    repeated = replace(data, groups=np.arange(500)).take(np.arange(500).repeat(4))
    assert ends(repeated) == pytest.approx(ends(data), rel=0.06)


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_that_parts_the_outcomes_or_repeats_another_spoils_no_ratio(kind):
    data = planted(kind)
    spared = (data.target.events if kind == "hazard" else data.y) == 0
    X = data.X.assign(twice=2 * data.X["dose"], immune=spared & (np.arange(500) % 3 == 0), flat=1)
    found = table(replace(data, X=X))
    assert found["penalised"].to_dict() == {"dose": False, "arm": False, "immune": True}
    assert 0 < found.loc["immune", "low"] < found.loc["immune", "high"] < 1
    assert (found["low"][:2] < TRUE * 1.1).all() and (found["high"][:2] > TRUE / 1.1).all()


def test_a_ratio_is_for_a_round_step_whatever_the_unit_and_the_gaps():
    data = planted("hazard", rows=3000)
    dose = (1000 * data.X["dose"]).mask(np.arange(3000) % 10 == 0)
    found = table(replace(data, X=data.X.assign(dose=dose))).loc["dose"]
    assert found["per"] == 1000 and found["low"] < TRUE[0] < found["high"]


def test_the_band_of_a_curve_has_greenwoods_variance():
    target = planted("hazard", rows=4000).target
    plain = sm.SurvfuncRight(target.values, target.events)
    rows, at = (np.ones(4000), np.arange(4000)), plain.surv_times[10:60:10]
    risk, low, high = np.transpose(observed_risks(target.values, target.events, *rows, at))
    assert 1 - risk == pytest.approx(plain.surv_prob[10:60:10])
    assert (high - low) / 2 / 1.96 == pytest.approx(plain.surv_prob_se[10:60:10], rel=0.002)


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_an_observed_share_has_wilsons_interval_for_its_groups(hits):
    units = np.arange(40).repeat(3)
    found = observed_share(units < hits, np.ones(120), units)
    assert found[1:] == pytest.approx(sm.stats.proportion_confint(hits, 40, method="wilson"))


@pytest.mark.parametrize("slope", [1.0, 0.5])
def test_the_calibration_of_classes_finds_the_planted_slope(slope):
    rng = np.random.default_rng(0)
    scores = rng.normal(-1, 1.5, 5000)
    curves = decision_curves(rng.random(5000) < expit(slope * scores), expit(scores))
    assert curves.calibration_slope["value"] == pytest.approx(slope, abs=0.07)
    held = [each["low"] < each["predicted"] < each["high"] for each in curves.calibration]
    assert (sum(held) >= 8) == (slope == 1)


@pytest.mark.parametrize("slope", [1.0, 0.5])
def test_risk_groups_have_the_planted_cut_offs_numbers_at_risk_and_slope(slope):
    rng, rows = np.random.default_rng(0), np.arange(3000)
    scores = rng.normal(size=3000)
    times, last = rng.exponential(30 * np.exp(-slope * scores)), rng.uniform(5, 60, 3000)
    target = Survival(np.minimum(times, last), events=(times <= last) * 1.0, horizons=(20.0,))
    predicted, true = (-np.expm1(-20 / 30 * np.exp(each * scores)) for each in (1, slope))
    heldout = HeldOut(target, [(rows[:0], rows)], "c_index")
    found = risk_groups(heldout, Predictions(np.exp(scores), predicted[:, None]))

    assert found.calibration_slope.value == pytest.approx(slope, abs=0.07)
    thirds = np.digitize(predicted, [group.cut_off for group in found.risk_groups]) - 1
    for third, (group, curve) in enumerate(zip(found.risk_groups, found.points, strict=True)):
        own, (interval,) = thirds == third, group.intervals
        assert group.rows == own.sum() == 1000
        assert interval.low - 0.01 < true[own].mean() < interval.high + 0.01
        assert curve["ticks"] == [0, 10, 20, 30, 40, 50]
        assert curve["at_risk"] == [(target.values[own] >= t).sum() for t in curve["ticks"]]
    bins = found.horizons[0].calibration
    assert (sum(each.low < each.predicted < each.high for each in bins) >= 8) == (slope == 1)
