"""Events are read the right way round, and horizons can be scored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import antsift
from antsift.commands.main import main
from antsift.errors import InputError
from antsift.findings import Finding
from antsift.targets import Survival, TargetOptions
from antsift.workflows.select.rates import observed_risk
from tests.targets.cohorts import cohort

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
QUICK = {"folds": 2, "workers": 1, "progress": False}
TIMES = np.arange(1.0, 61)
DIED = np.arange(60) % 3 > 0
# The same rows in a study that ends at 50.
TRIAL_TIMES, TRIAL_DIED = np.minimum(TIMES, 50), DIED & (TIMES < 50)


def read(name, flags, times=TIMES, **options):
    asked = TargetOptions(event=name, **options)
    return Survival.read(pd.Series(times, name="months"), pd.DataFrame({name: flags}), asked)


@pytest.mark.parametrize(
    "name", ["censored", "isCensored", "Alive", "survived_5y", "CNSR", "event_free", "no_relapse"]
)
@pytest.mark.parametrize("spelling", [(0, 1), (0.0, 1.0), (False, True), ("no", "yes")])
def test_a_name_that_denies_the_event_turns_its_flag_round(name, spelling):
    target = read(name, np.where(DIED, *spelling))
    assert (target.events == DIED).all()
    assert target.is_reversed


@pytest.mark.parametrize(
    "name", ["status", "died", "delta", "not_censored", "uncensored", "survival_status", "license"]
)
def test_under_other_names_one_is_the_event(name):
    target = read(name, 1 * DIED)
    assert (target.events == DIED).all()
    assert not target.is_reversed


def test_words_speak_for_themselves():
    assert (read("survived", np.where(DIED, "dead", "alive")).events == DIED).all()


@pytest.mark.parametrize("name", ["cens", "CENSOR", "censor1", "survival", "dead_or_alive"])
@pytest.mark.parametrize("event", [0, 1])
def test_a_name_used_both_ways_is_settled_by_the_end_of_the_study_or_the_user(name, event):
    with pytest.raises(InputError) as refusal:
        read(name, np.where(DIED, event, 1 - event))
    assert refusal.value.finding == Finding.of("event_code_unclear", name, first="0", second="1")
    assert (read(name, np.where(DIED, event, 1 - event), positive=event).events == DIED).all()
    trial = read(name, np.where(TRIAL_DIED, event, 1 - event), TRIAL_TIMES)
    assert (trial.events == TRIAL_DIED).all()


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("censored", 1 * TRIAL_DIED),
        ("status", 1 - TRIAL_DIED),
        ("alive", 1 + TRIAL_DIED),
        ("alive", np.where(TRIAL_DIED, "gone", "yes")),
    ],
)
def test_a_flag_in_doubt_stops(name, flags):
    with pytest.raises(InputError) as refusal:
        read(name, flags, TRIAL_TIMES)
    assert refusal.value.finding.code in ("event_code_unclear", "event_words_unclear")


@pytest.mark.parametrize("horizon", [1.5, 61, 0, -1])
def test_a_horizon_that_cannot_be_scored_is_refused(horizon):
    with pytest.raises(InputError) as refusal:
        read("died", DIED, horizon=[12, horizon])
    assert refusal.value.finding.values == {
        "horizon": horizon,
        "first": 2,
        "last": 60,
        "tested": False,
    }


def test_the_default_horizon_waits_for_events():
    assert read("died", TIMES > 45).horizons == (50,)


def test_a_group_in_which_all_had_the_event_has_a_known_risk():
    target = read("died", DIED)
    rows = (np.ones(len(target)), np.arange(len(target)))
    assert observed_risk(target, *rows, np.arange(12), 30).value == 1
    assert observed_risk(target, *rows, np.arange(13), 30) is None


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, parse_constant=pytest.fail)


@pytest.mark.slow
def test_a_censored_flag_is_read_alike_by_select_and_apply(tmp_path):
    table = CASES / "defaults" / "censored_flag.csv"
    antsift.select(table, "months", event="censored", **QUICK).save(tmp_path / "result")
    applied = run("apply", tmp_path / "result", table, "--out", tmp_path / "risks.csv")
    assert applied["score"] == pytest.approx(0.73, abs=0.02)


@pytest.mark.slow
def test_a_trial_that_ends_at_the_horizon_keeps_its_survivors(tmp_path):
    options = "--target months --event died --horizon 36 --metric horizon_brier --folds 3"
    table = CASES / "misread" / "trial_ends_at_horizon.csv"
    found = run("select", table, *options.split(), "--workers", 1, "--out", tmp_path)
    assert found["heldout"]["selected"] == pytest.approx(0.207, abs=0.008)
    assert found["heldout"]["trivial"] == pytest.approx(0.241, abs=0.001)


def test_a_horizon_beyond_the_tested_rows_is_refused():
    table = cohort(200).assign(joined=np.arange(200))
    table.loc[0, "months"] = 500
    with pytest.raises(InputError) as refusal:
        antsift.select(table, "months", event="died", horizon=400, time="joined", **QUICK)
    assert refusal.value.finding.code == "horizon_outside_follow_up"
    assert refusal.value.finding.values["tested"]
