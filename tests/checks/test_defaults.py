"""What `select` and `rules` do unasked, and what their models then deliver on fresh rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import antsift
from antsift.results.options import SelectOptions
from antsift.tables.loading import load_table
from antsift.workflows.select.planning import plan_selection
from benchmarks import misleading_tables as invented

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "defaults"
QUICK = {"workers": 1, "progress": False}


def plan_of(table, target=None, **options):
    keep = [options[role] for role in ("group", "time", "event") if role in options]
    loaded = load_table(table, target, keep=keep + options.get("keep", []), keep_ignored=True)
    return plan_selection(loaded, SelectOptions(**options), seed=0)


def actions(plan):
    return {each.code: each.columns for each in plan.assumed}


def visits(name, values=None):
    """Forty groups of ten rows, each with a level and two traits of its own."""
    rng, group = np.random.default_rng(0), np.arange(400) // 10
    traits = rng.normal(size=(40, 2)).round(2)[group]
    frame = pd.DataFrame({name: values(group) if values else group + 1})
    frame[["height", "weight"]], frame["dose"] = traits, rng.normal(size=400).round(2)
    return frame.assign(y=frame["dose"] + 2 * rng.normal(size=40)[group] + rng.normal(0, 0.3, 400))


def as_text(group):
    return [f"G{each}" for each in group]


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("claim_counts.csv", {}, {"count"}),
        ("code_in_target.csv", {}, {"missing_code"}),
        ("reason_given_later.csv", {}, {"leak"}),
        ("follow_up_time.csv", {}, {"leak"}),
        ("time_beside_event.csv", {"target": "months"}, {"event_flag"}),
        ("patients.csv", {}, {"subjects"}),
        ("drifting_days.csv", {}, {"drift"}),
        ("warehouses.csv", {}, set()),
        ("large_frauds.csv", {}, set()),
    ],
)
def test_each_action_is_undone_by_the_options_that_it_names(file, options, expected):
    result = plan_of(FILES / file, **options)
    assert {*actions(result)} == expected
    for finding in result.assumed:
        undo = dict(finding.undo)
        reading = {"number": undo.pop("number", [])}
        kept = undo.get("keep", [])
        table = load_table(FILES / file, options.get("target"), keep=kept, **reading)
        assert finding.code not in actions(plan_selection(table, SelectOptions(**undo), 0))


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("name", "values"), [("id", None), ("Patient No", None), ("hasta", as_text)]
)
def test_a_subject_is_never_tested_after_training_on_it(name, values, shuffled):
    frame = visits(name, values)
    frame = frame.sample(frac=1, random_state=0, ignore_index=True) if shuffled else frame
    plan = plan_of(frame)
    assert (actions(plan), plan.hidden) == ({"subjects": [name]}, {})
    assert name not in plan.data.X
    assert not any({*frame[name][a]} & {*frame[name][b]} for a, b in plan.splits)
    assert (actions(plan_of(frame, group=name)), plan_of(frame, group=name).hidden) == ({}, {})
    assert plan_of(frame, independent_rows=True).hidden["group"].columns == [name]


def test_traits_mark_a_subject_that_no_column_names():
    plan = plan_of(visits("id").drop(columns="id").sample(frac=1, random_state=0))
    assert sorted(actions(plan)["subjects"]) == ["height", "weight"]
    heights = plan.data.X[["height", "weight"]].apply(tuple, axis=1).to_numpy()
    assert not any({*heights[a]} & {*heights[b]} for a, b in plan.splits)


@pytest.mark.parametrize("name", ["postcode", "Store Name", "product_type"])
def test_a_place_or_a_category_is_no_subject(name):
    plan = plan_of(visits(name, as_text).sample(frac=1, random_state=0))
    assert (actions(plan), plan.hidden) == ({}, {})
    assert name in plan.data.X


@pytest.mark.slow
def test_the_headline_says_that_the_score_is_for_known_places():
    frame = visits("postcode", as_text).sample(frac=1, random_state=0)
    assert "with a known 'postcode'" in str(antsift.select(frame, folds=2, **QUICK)).splitlines()[2]


def test_a_panel_under_time_is_a_set_of_series():
    plan = plan_of(
        visits("id").assign(year=np.tile(np.arange(2001, 2011), 40))[
            ["id", "year", "height", "weight", "dose", "y"]
        ],
        time="year",
    )
    assert (actions(plan), plan.settings.series) == ({"series": ["id"]}, "id")


@pytest.mark.parametrize(
    ("name", "times", "expected"),
    [
        ("day", np.arange(300), {"drift": ["day"]}),
        ("period", 1990 + np.arange(300) // 10, {"drift": ["period"]}),
        ("row", np.arange(300), {}),
    ],
)
def test_only_a_column_of_times_is_followed_unasked(name, times, expected):
    frame = invented.dated_random_walk(np.random.default_rng(0))[0].drop(columns="date")
    frame.insert(0, name, times)
    frame["y"] += np.arange(300) / 10
    assert actions(plan_of(frame)) == expected


def test_a_rounded_measurement_with_a_rough_effect_is_no_subject():
    rng = np.random.default_rng(0)
    peak = rng.normal(50, 12, 900).round().astype(int)
    frame = pd.DataFrame({"peak": peak, "x": rng.normal(size=900)})
    plan = plan_of(frame.assign(y=rng.normal(size=200)[peak] + rng.normal(0, 0.3, 900)))
    assert (actions(plan), plan.hidden["group"].columns) == ({}, ["peak"])


def test_a_panel_of_places_is_scored_on_later_years():
    frame = visits("state", as_text)
    frame.insert(0, "year", np.tile(np.arange(63, 73), 40))
    plan = plan_of(frame.assign(y=frame["y"] + frame["year"]))
    assert actions(plan) == {"drift": ["year"]}
    assert "state" in plan.data.X


def test_a_measurement_that_is_named_after_a_subject_is_none():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "YearsAtCompany": rng.integers(0, 30, 900),
            "fish": rng.geometric(0.15, 900),
            "subject": rng.choice(["art", "law", "maths", "music", "latin", "drama", "sport"], 900),
            "x": rng.normal(size=900),
        }
    )
    assert actions(plan_of(frame.assign(y=frame["x"] + rng.normal(size=900)))) == {}


def fresh_rows(name):
    fresh = pd.read_csv(FILES / f"{name}_new.csv")
    return fresh, fresh.iloc[:, -1]


@pytest.mark.slow
def test_the_score_and_the_ranges_hold_for_new_patients():
    result, (fresh, truth) = antsift.select(FILES / "patients.csv", **QUICK), fresh_rows("patients")
    answer, predicted = result.to_dict(), result.predict(fresh)
    low, high = answer["intervals"]["selected"]
    assert low < r2_score(truth, predicted["prediction"]) < high < 0.6
    assert truth.between(predicted["prediction_low"], predicted["prediction_high"]).mean() > 0.8
    (other,) = answer["other_scores"]
    assert other["score"] > 0.9
    assert str(result).splitlines()[3].endswith("independent_rows=True.")


@pytest.mark.slow
def test_ranges_widen_with_the_distance_ahead(tmp_path):
    result = antsift.select(FILES / "drifting_days.csv", **QUICK)
    result.model.save(tmp_path / "model.antsift")
    fresh, truth = fresh_rows("drifting_days")
    predicted = antsift.load_model(tmp_path / "model.antsift").predict(fresh)
    assert truth.between(predicted["prediction_low"], predicted["prediction_high"]).mean() > 0.8
    later = result.predict(
        fresh.assign(date=pd.to_datetime(fresh["date"]) + pd.Timedelta(days=200))
    )
    widths = [each["prediction_high"] - each["prediction_low"] for each in (predicted, later)]
    assert (widths[1] > 1.2 * widths[0]).all()


@pytest.mark.slow
@pytest.mark.parametrize("job", [antsift.select, antsift.mine_rules])
def test_a_column_filled_in_after_the_outcome_is_left_out(job):
    result = job(FILES / "reason_given_later.csv", folds=3, **QUICK)
    fresh, truth = fresh_rows("reason_given_later")
    assert "cancel_reason" not in result.selected
    assert 0.7 < np.mean(result.predict(fresh)["prediction"] == truth) < 0.85
    (assumed,) = result.to_dict()["assumed"]
    assert (assumed["code"], assumed["columns"]) == ("leak", ["cancel_reason"])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["code_in_target", "warehouses"])
def test_codes_go_and_real_extremes_stay(name):
    result, (fresh, truth) = (
        antsift.select(FILES / f"{name}.csv", folds=2, **QUICK),
        fresh_rows(name),
    )
    assert r2_score(truth, result.predict(fresh)["prediction"]) > 0.9


@pytest.mark.slow
def test_an_event_is_not_named_after_its_absence():
    options = {"event": "censored", "folds": 2, "model": "points"}
    printed = str(antsift.select(FILES / "censored_flag.csv", "months", **options, **QUICK))
    assert "the time to the event" in printed
    assert "Risk of the event" in printed


def test_a_sample_keeps_the_base_rate():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=20_000), "y": np.arange(20_000) % 250 == 0})
    data = plan_of(frame, max_rows=2_000).data
    assert np.average(data.y, weights=data.weights) == pytest.approx(0.004, abs=0.001)
