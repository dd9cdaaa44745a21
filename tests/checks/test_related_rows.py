import numpy as np
import pandas as pd
import pytest

from antsift.checks import near_copies
from antsift.checks.groups import find_hidden_groups
from antsift.checks.near_copies import find_near_copies
from antsift.checks.plan import plan_evaluation
from antsift.checks.roles import PlanOptions
from antsift.checks.time_order import find_hidden_time
from antsift.tables.target import encode_labels
from antsift.targets import as_target
from benchmarks import misleading_tables as invented
from tests.workflows.select.answering import planted, table_of


def made(make, seed):
    return make(np.random.default_rng(seed))[0]


def found_by(find, frame, unused=()):
    y = frame["y"].to_numpy() if frame["y"].dtype.kind == "f" else encode_labels(frame["y"])[0]
    X, rng = frame.drop(columns=["y", *unused]), np.random.default_rng(0)
    no_groups = [None] if find is find_hidden_time else []
    suspicion = find(X, frame[list(unused)], as_target(y), np.arange(len(y)), *no_groups, rng)
    return suspicion and sorted(suspicion.columns)


def mostly(expected, find, frames, **options):
    return sum(found_by(find, frame, **options) == expected for frame in frames) >= len(frames) - 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "find", "columns"),
    [
        (invented.named_people, find_hidden_groups, ["name"]),
        (invented.numbered_shops, find_hidden_groups, ["shop"]),
        (invented.unnamed_people, find_hidden_groups, ["age", "height", "schooling", "sex"]),
        (invented.dated_random_walk, find_hidden_time, ["date"]),
        (invented.dated_trend, find_hidden_time, ["date"]),
        (invented.undated_drift, find_hidden_time, []),
        (invented.changing_effect, find_hidden_time, []),
        (invented.independent_rows, find_hidden_groups, None),
        (invented.independent_rows, find_hidden_time, None),
    ],
)
def test_each_kind_of_table_gets_its_suspicion(make, find, columns):
    assert mostly(columns, find, [made(make, seed) for seed in range(3)])


def test_a_column_that_is_left_out_still_shows_its_groups():
    frames = [made(invented.named_people, seed) for seed in range(3)]
    assert mostly(["name"], find_hidden_groups, frames, unused=["name"])


@pytest.mark.parametrize("key", ["y", "x0"])
@pytest.mark.parametrize("quantity", [False, True])
def test_a_sorted_file_is_not_in_time_order(key, quantity):
    frames = [planted(200, 3, seed, quantity).sort_values(key, kind="stable") for seed in range(3)]
    assert mostly(None, find_hidden_time, frames)


def test_a_sorted_column_of_years_is_named_as_the_time():
    years = 1990 + np.arange(invented.ROWS) // 10
    frames = [made(invented.dated_random_walk, seed).assign(date=years) for seed in range(3)]
    assert mostly(["date"], find_hidden_time, frames)


def copied(cases, copies, columns=8, seed=0):
    rng = np.random.default_rng(seed)
    case = np.arange(cases * copies) % cases
    values = rng.normal(size=(cases, columns))[case] + rng.normal(0, 0.01, (len(case), columns))
    X = pd.DataFrame(values).add_prefix("x").assign(kind=rng.choice(list("abc"), cases)[case])
    return X, rng.integers(0, 2, cases)[case], case


@pytest.mark.parametrize(("copies", "columns"), [(2, 3), (2, 200), (10, 8)])
def test_near_copies_are_joined_and_nothing_else(copies, columns):
    X, y, case = copied(300 // copies, copies, columns)
    units = find_near_copies(X, as_target(y), np.random.default_rng(0))
    assert (pd.Series(units).groupby(case).nunique() == 1).mean() > 0.9
    assert (pd.Series(case).groupby(units).nunique() == 1).mean() > 0.9


def test_small_tight_classes_are_not_copies():
    X, _, case = copied(26, 10)
    assert len(set(find_near_copies(X, as_target(case), np.random.default_rng(0)))) == 260


def test_searching_in_blocks_finds_what_one_search_does(monkeypatch):
    X, y, case = copied(400, 2)
    monkeypatch.setattr(near_copies, "_BLOCK_ROWS", 200)
    units = find_near_copies(X, as_target(y), np.random.default_rng(0))
    assert (pd.Series(units).groupby(case).nunique() == 1).mean() > 0.97


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_rows_that_are_merely_crowded_are_not_copies(columns):
    rng = np.random.default_rng(0)
    tables = [pd.DataFrame(rng.lognormal(size=(300, columns))) for _ in range(3)]
    joined = [find_near_copies(X, as_target(X[0].to_numpy()), rng).max() < 299 for X in tables]
    assert sum(joined) <= 1


def test_near_copies_within_a_coarser_group_still_share_a_fold():
    X, y, case = copied(150, 2)
    frame = X.assign(town=[f"T{number % 25}" for number in case], y=y)
    plan = plan_evaluation(table_of(frame), PlanOptions(task="classification"), [])
    assert np.mean([np.isin(case[test], case[train]).mean() for train, test in plan.splits]) < 0.05
