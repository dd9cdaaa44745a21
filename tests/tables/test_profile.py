import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from antsift.tables.profile import moved_columns, profile_column


def loans(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "rate": rng.normal(12, 2.5, rows),
            "debt": rng.lognormal(8, 1, rows),
            "late": rng.poisson(0.5, rows),
            "owner": rng.random(rows) < 0.3,
            "score": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(600, 50, rows)),
            "purpose": rng.choice(["car", "home", "study"], rows, p=[0.6, 0.3, 0.1]),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D"),
        }
    )


def described(frame):
    columns = [{"name": name, "profile": profile_column(frame[name])} for name in frame]
    columns[5]["categories"] = ["car", "home", "study"]
    return json.loads(json.dumps(columns, allow_nan=False))


@pytest.mark.parametrize(
    ("name", "change", "rows", "expected"),
    [
        ("rate", lambda old: old / 100, 200, {"kind": "out_of_range", "rows": 200}),
        ("rate", lambda old: old / 100, 1, {"kind": "out_of_range", "rows": 1}),
        ("rate", lambda old: old.mask(old.index == 5, 9999), 200, {"kind": "out_of_range"}),
        ("debt", lambda old: old / 5, 200, {"kind": "shift"}),
        ("late", lambda old: old * 0, 100, {"kind": "stuck"}),
        ("score", lambda old: old.mask(old.index % 2 == 0), 200, {"kind": "missing"}),
        ("purpose", lambda old: old.replace("car", "boat"), 200, {"kind": "new_categories"}),
        ("purpose", lambda old: old.replace("car", "study"), 200, {"kind": "category_share"}),
    ],
)
def test_the_column_that_moved_is_named(name, change, rows, expected):
    new = loans(rows, 1)
    (found,) = moved_columns(described(loans(500, 0)), new.assign(**{name: change(new[name])}))
    assert (found.code, found.columns) == ("moved", [name])
    assert found.values["changes"][0].items() >= expected.items()
    assert str(found).startswith(f"{name!r} has moved")


def test_a_range_is_worded_in_the_units_of_its_column():
    new = loans(200, 1)
    new.loc[5, "rate"] = 9999
    new["opened"] += pd.Timedelta(days=2000)
    rate, opened = map(str, moved_columns(described(loans(500, 0)), new))
    assert "as far as 9,999" in rate
    assert "200 values outside the training range of 2020-01-" in opened


@pytest.mark.parametrize(("old", "new"), [(60, 2_000), (500, 3)])
def test_rows_like_the_old_seldom_seem_to_have_moved(old, new):
    alarms = [
        moved_columns(described(loans(old, seed)), loans(new, 99 - seed)) for seed in range(20)
    ]
    assert sum(map(bool, alarms)) <= 4


def changes(old, new):
    columns = [{"name": "a", "profile": profile_column(pd.Series(old))}]
    found = moved_columns(columns, {"a": np.asarray(new)})
    return [change["kind"] for each in found for change in each.values["changes"]]


def test_a_column_that_is_mostly_one_value_can_still_be_seen_to_die_or_change_its_unit():
    rng = np.random.default_rng(0)
    old, new = np.split(rng.lognormal(5, 1, 2_100) * (rng.random(2_100) < 0.2), [2_000])
    assert changes(old, new) == []
    assert changes(old, new * 0) == ["stuck"]
    assert changes(old, new / 100) == ["shift_beside_zeros"]
    assert changes(np.where(old > 0, "yes", "no"), ["no"] * 100) == ["category_share"]
    assert changes(old, [0.0] * 12) == []


def test_one_wild_value_does_not_move_a_large_batch():
    assert changes(loans(500, 0)["rate"], [*loans(5_000, 1)["rate"], 9999]) == []


@pytest.mark.parametrize("old_missing", [0, 7, 60, 190])
def test_missing_shares_differ_where_fishers_test_says_so(old_missing):
    for missing in range(0, 31, 2):
        table = [[old_missing, 200 - old_missing], [missing, 30 - missing]]
        is_large = abs(missing / 30 - old_missing / 200) >= 0.1
        old, new = (np.repeat([np.nan, 1.0], counts) for counts in table)
        expected = is_large and stats.fisher_exact(table).pvalue < 0.001
        assert changes(old, new) == ["missing"] * int(expected)


def test_columns_without_a_profile_or_values_are_passed_over():
    empty = {"name": "a", "profile": profile_column(pd.Series([np.nan] * 30))}
    assert moved_columns([{"name": "a"}, empty], pd.DataFrame({"a": [np.nan] * 9})) == []
