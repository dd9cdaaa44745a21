import json

import numpy as np
import pandas as pd
import pytest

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
    ("name", "change", "rows", "words"),
    [
        ("rate", lambda old: old / 100, 200, "200 values outside the training range"),
        ("rate", lambda old: old / 100, 1, "1 value outside"),
        ("rate", lambda old: old.mask(old.index == 5, 9999), 200, "as far as 9,999"),
        ("debt", lambda old: old / 5, 200, "most values lie from"),
        ("score", lambda old: old.mask(old.index % 2 == 0), 200, "it is missing in 5"),
        ("purpose", lambda old: old.replace("car", "boat"), 200, "are new categories"),
        ("purpose", lambda old: old.replace("car", "study"), 200, "of it, against"),
        ("opened", lambda old: old + pd.Timedelta(days=2000), 200, "range of 2020-01-"),
    ],
)
def test_the_column_that_moved_is_named(name, change, rows, words):
    new = loans(rows, 1)
    (sentence,) = moved_columns(described(loans(500, 0)), new.assign(**{name: change(new[name])}))
    assert sentence.startswith(repr(name))
    assert words in sentence


@pytest.mark.parametrize(("old", "new"), [(60, 2_000), (500, 3)])
def test_rows_like_the_old_seldom_seem_to_have_moved(old, new):
    alarms = [
        moved_columns(described(loans(old, seed)), loans(new, 99 - seed)) for seed in range(20)
    ]
    assert sum(map(bool, alarms)) <= 4


def test_columns_without_a_profile_or_values_are_passed_over():
    empty = {"name": "a", "profile": profile_column(pd.Series([np.nan] * 30))}
    assert moved_columns([{"name": "a"}, empty], pd.DataFrame({"a": [np.nan] * 9})) == []
