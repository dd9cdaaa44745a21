import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine

from antsift.checks.leaks import find_event_flag, find_leaks
from antsift.errors import InputError
from antsift.reports.messages.leaks import WORDING
from antsift.tables.loading import load_table
from antsift.tables.target import infer_task
from antsift.targets import KINDS, TargetOptions

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "defaults"
ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def findings(columns, y, name="y", task=None, **asked):
    X, y = pd.DataFrame(columns), pd.Series(y, name=name)
    target = KINDS[task or infer_task(y)].read(y, X, TargetOptions(**asked))
    X = X.drop(columns=[target.companion], errors="ignore")
    found = find_leaks(X, target, np.random.default_rng(0))
    for finding in found:
        assert finding.undo == {"keep": finding.columns}
        assert repr(finding.columns[0]) in WORDING["leak"](finding, **finding.values)
        json.dumps(finding.values, allow_nan=False)
    return found


def leaks(*arguments, **options):
    return {each.columns[0]: each.values["evidence"] for each in findings(*arguments, **options)}


def flag_of(columns, y, name):
    found = find_event_flag(pd.DataFrame(columns), pd.Series(y, name=name))
    return found and found.columns[0]


def watched(rng, first=40, last=60):
    """Return times and events of a study that watches each row for `first` to `last` months."""
    event, end = rng.exponential(40, ROWS), rng.uniform(first, last, ROWS)
    return np.minimum(event, end).round(1), (event < end).astype(int)


@pytest.mark.parametrize(
    ("file", "target", "options", "expected"),
    [
        ("reason_given_later", "churn", {}, {"cancel_reason": "blank"}),
        ("follow_up_time", "died", {}, {"months": "follow_up"}),
        ("time_beside_event", "months", {}, {"died": "event_flag"}),
        (
            "dates_give_duration",
            "days",
            {"task": "survival", "event": "recovered"},
            {"left": "sum"},
        ),
    ],
)
def test_the_case_files(file, target, options, expected):
    table = load_table(CASES / f"{file}.csv", target)
    assert leaks(table.X, table.y, target, **options) == expected


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_diabetes])
def test_real_predictors_stay(load):
    assert leaks(*load(return_X_y=True, as_frame=True)) == {}


def test_what_is_filled_in_after_a_class(rng):
    y, chance = rng.random(ROWS) < 0.3, rng.random(ROWS)
    reason, amount = rng.choice(["price", "moved"], ROWS), rng.uniform(1, 90, ROWS)
    columns = {
        "reason": np.where(y, reason, None),
        "sometimes": np.where(y & (chance < 0.6), reason, None),
        "renewed": pd.Series(pd.date_range("2030", periods=ROWS)).mask(y),
        "last_visit": np.where(y & (chance < 0.6), np.nan, amount),
        "worded": np.where(y, reason, "None"),
        "refund": np.where(y, amount, 0),
        "leaning": np.where(chance < 0.1 + 0.8 * y, np.nan, amount),
        "symptom": np.where(y & (chance < 0.6), "x", None),
        "colour": np.where(y, reason, "red"),
    }
    assert leaks(columns, y) == {
        **dict.fromkeys(["reason", "sometimes", "renewed", "last_visit"], "blank"),
        **dict.fromkeys(["worded", "refund"], "placeholder"),
    }


@pytest.mark.parametrize(("classes", "expected"), [(3, {"x": "blank"}), (20, {})])
def test_a_blank_class_counts_unless_it_is_one_of_many(rng, classes, expected):
    y = rng.integers(0, classes, ROWS).astype(str)
    assert leaks({"x": np.where(y == "1", np.nan, rng.random(ROWS))}, y) == expected


def test_renamed_classes_go_and_strong_predictors_stay(rng):
    y = rng.integers(0, 3, ROWS)
    columns = {
        "renamed": np.array(["q", "p", "r"])[y],
        "with_gaps": np.where(rng.random(ROWS) < 0.2, np.nan, 5 - y),
        "accurate_test": np.where(np.arange(ROWS) % 40 == 0, (y + 1) % 3, y),
        "separates": y + rng.random(ROWS),
        "has_feathers": y == 1,
    }
    found = leaks(columns, np.array(["a", "b", "c"])[y])
    assert found == {"renamed": "recoded", "with_gaps": "recoded"}


def test_a_rare_class_is_found_in_a_long_table_and_not_matched_by_chance_in_a_wide_one(rng):
    y = np.arange(30_000) % 1_000 == 0
    assert leaks({"copy": ~y, "noise": rng.random(len(y))}, y) == {"copy": "recoded"}
    assert leaks(rng.integers(0, 2, (12, 10_000)), np.arange(12) % 2) == {}


def test_a_label_of_few_rows_is_not_named(rng):
    y = np.where(np.arange(ROWS) < 4, "rare", "usual")
    (found,) = findings({"x": np.where(y == "rare", np.nan, rng.random(ROWS))}, y)
    assert "rare" not in json.dumps(found.values)


def test_a_quantity_in_other_forms(rng):
    y = rng.lognormal(5, 0.5, ROWS).round(2)
    units = {
        "pounds": (y * 2.20462).round(1),
        "fahrenheit": y * 1.8 + 32,
        "logarithm": np.log10(y).round(3),
        "inverse": (1e4 / y).astype("float32"),
        "tens": y.round(-1),
        "mistyped": np.where(np.arange(ROWS) % 200 == 0, y * 100, y),
    }
    others = {
        "rank": pd.Series(y).rank(),
        "band": pd.cut(y, [0, 100, 200, np.inf], labels=["small", "middling", "large"]),
        "is_large": y > 180,
        "surcharge": np.where(y > 180, rng.random(ROWS), np.nan),
        "estimate": (y * rng.normal(1, 0.01, ROWS)).round(2),
    }
    assert leaks(units | others, y) == {
        **dict.fromkeys(units, "units"),
        **{"rank": "recoded", "band": "banded", "is_large": "banded", "surcharge": "blank"},
    }


@pytest.mark.parametrize("curve", [np.asarray, np.exp])
def test_groups_that_differ_greatly_are_no_bands(rng, curve):
    group = rng.integers(0, 3, ROWS)
    assert leaks({"group": group}, curve(6 * group + rng.normal(size=ROWS))) == {}


def test_set_doses_with_little_noise_stay(rng):
    dose = rng.integers(1, 21, ROWS)
    assert leaks({"dose": dose}, (3 * dose + rng.normal(0, 0.2, ROWS)).round(2)) == {}


def test_time_is_no_recoding_of_a_running_total(rng):
    day = np.arange(ROWS)
    assert leaks({"day": day, "month": day // 30}, rng.exponential(size=ROWS).cumsum()) == {}


def test_counts(rng):
    y, years = rng.poisson(1.2, ROWS), rng.uniform(0.5, 2, ROWS)
    columns = {"paid": y * rng.uniform(50, 900, ROWS), "any": y > 0, "rate": y / years}
    columns |= {"last_year": rng.poisson(0.2 + y), "years": years}
    found = leaks(columns, y, task="count", exposure="years")
    assert found == {"paid": "placeholder", "any": "banded", "rate": "placeholder"}


def test_a_rate_gives_a_count_away(rng):
    years = rng.uniform(0.5, 2, ROWS)
    y = rng.poisson(30 * years)
    columns = {"rate": (y / years).round(2), "years": years}
    assert leaks(columns, y, task="count", exposure="years") == {"rate": "units"}


def test_grades(rng):
    y = rng.integers(1, 6, ROWS)
    columns = {"stars": y * 20, "happy": y >= 4, "best": y == 5, "mood": y + rng.normal(size=ROWS)}
    found = leaks(columns, y, task="ordinal")
    assert found == {"stars": "recoded", "happy": "banded", "best": "banded"}


def test_a_time_to_an_event_is_given_away_by_either_half(rng):
    months, died = watched(rng)
    columns = {"died": died, "cause": np.where(died, "heart", None), "years": months / 12}
    found = findings(columns, months, "months", task="survival", event="died")
    assert {each.columns[0]: each.values["target"] for each in found} == {
        "cause": "died",
        "years": "months",
    }


@pytest.mark.parametrize(
    ("names", "sign", "scale", "expected"),
    [
        (["casual", "registered"], 1, 1, ["casual", "registered"]),
        (["least", "most"], 1, 0.5, ["least", "most"]),
        (["base_fare", "tip"], 1, 1, ["tip"]),
        (["revenue", "cost"], -1, 1, ["revenue"]),
        (["kg_before", "kg_after"], -1, 1, ["kg_after"]),
        (["kg_2030", "kg_2031"], -1, 1, ["kg_2031"]),
    ],
)
def test_sums_and_differences(rng, names, sign, scale, expected):
    first, second, other = rng.uniform(10, 200, (3, ROWS)).round(1)
    y = (scale * (first + sign * second)).round(1)
    columns = {names[1]: np.where(other < 30, np.nan, second), "other": other, names[0]: first}
    assert leaks(columns, y) == dict.fromkeys(expected, "sum")
    assert leaks(columns, (y + rng.normal(0, 0.5, ROWS)).round(1)) == {}


@pytest.mark.parametrize(("per_day", "shift"), [(1, 1), (24, 0), (1 / 7, 0), (1 / 30.44, 0)])
def test_the_later_of_two_dates_goes(rng, per_day, shift):
    start = pd.Timestamp("2030") + pd.to_timedelta(rng.integers(0, 9_000, ROWS), "D")
    days = rng.integers(1, 400, ROWS)
    columns = {"b": start + pd.to_timedelta(days, "D"), "a": start}
    assert leaks(columns, (days * per_day + shift).round(1)) == {"b": "sum"}


def test_a_difference_is_found_among_thousands_of_columns(rng):
    X = pd.DataFrame(rng.normal(size=(60, 5_000))).add_prefix("gene")
    assert leaks(X, X["gene4000"] - X["gene17"]) == {"gene4000": "sum"}


@pytest.mark.parametrize(
    ("time", "outcome", "first", "is_leak"),
    [
        ("futime", "outcome", 1, True),
        ("time", "DEATH_EVENT", 1, True),
        ("days", "status", 1, True),
        ("weeks_with_us", "churn", 40, True),
        ("months", "churn", 1, False),
        ("tenure", "churn", 40, False),
        ("months_since_surgery", "died", 1, False),
        ("month", "died", 1, False),
        ("marker", "died", 1, False),
    ],
)
def test_the_less_the_names_say_the_more_the_values_must(rng, time, outcome, first, is_leak):
    times, events = watched(rng, first)
    assert leaks({time: times}, events, outcome) == ({time: "follow_up"} if is_leak else {})


def test_the_date_on_which_follow_up_ended_goes(rng):
    months, died = watched(rng)
    start = pd.Timestamp("2030") + pd.to_timedelta(rng.integers(0, 900, ROWS), "D")
    columns = {"enrolled": start, "last_seen": start + pd.to_timedelta(months * 30, "D")}
    assert leaks(columns, died, "died") == {"last_seen": "follow_up_end"}


def test_two_events_in_one_table(rng):
    months, died = watched(rng)
    relapse = rng.exponential(30, ROWS)
    flags = {"died": died, "relapsed": relapse < months}
    until_relapse = np.minimum(relapse, months)
    assert flag_of(flags, until_relapse, "months_until_relapsed") == "relapsed"
    with pytest.raises(InputError, match="event="):
        flag_of(flags, until_relapse, "months")
    columns = {"died": died, "months_followed": months + rng.random(ROWS)}
    found = leaks(columns, until_relapse, "months", task="survival", event="died")
    assert found == {"months_followed": "follow_up"}


def test_a_name_alone_is_no_follow_up(rng):
    times, events = watched(rng, first=1)
    assert leaks({"futime": np.sort(times)}, np.arange(ROWS) % 2, "died") == {}
    assert leaks({"time": times}, 1 - events, "died") == {}
    assert leaks({"time": times}, np.where(events, "good", "bad"), "status") == {}
    assert leaks({"futime": times, "status": events ^ (times < 2)}, events, "treated") == {}


def test_a_rule_with_a_threshold_is_no_follow_up(rng):
    years, has_income = rng.uniform(0, 20, 3_000), rng.random(3_000) < 0.7
    assert leaks({"years_employed": years}, (years > 8) & has_income, "approved") == {}


def test_an_event_flag_needs_both_names_and_the_values(rng):
    times, events = watched(rng)
    assert flag_of({"sex": rng.integers(0, 2, ROWS), "died": events}, times, "months") == "died"
    assert flag_of({"censored": 1 - events}, times, "months") == "censored"
    assert flag_of({"status": np.where(events, "dead", "alive")}, times, "time") == "status"
    assert flag_of({"smoker": events}, times, "months") is None
    assert flag_of({"died": events}, times, "price") is None
    assert flag_of({"status": np.where(events, "single", "married")}, times, "years") is None
    assert flag_of({"died": np.arange(ROWS) % 2}, np.arange(ROWS) + 500, "days") is None


def test_a_flag_that_would_be_read_backwards_is_only_left_out(rng):
    times, events = watched(rng)
    assert flag_of({"status": 1 - events}, times, "months") is None
    assert leaks({"status": 1 - events}, times, "months") == {"status": "event_flag"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1, 1e200])
def test_odd_columns_give_no_finding_and_no_warning(rng, size):
    columns = {
        "time": np.full(ROWS, np.nan),
        "constant": np.ones(ROWS),
        "huge": rng.random(ROWS) * 1e300,
        "nullable": pd.array([1, None, 3] * (ROWS // 3), dtype="Int64"),
        "status": pd.array([True, None, None] * (ROWS // 3), dtype="boolean"),
        "days": pd.to_timedelta(rng.integers(0, 9, ROWS), "D"),
    }
    assert leaks(columns, rng.random(ROWS) * size, "months") == {}
    assert leaks(columns, rng.integers(0, 2, ROWS), "died") == {}
