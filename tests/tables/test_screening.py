import numpy as np
import pandas as pd
import pytest

from antsift.tables import screening
from antsift.tables.screening import screen_columns

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        np.unique(RNG.lognormal(10.5, 0.5, 60).round()),
        np.unique(RNG.integers(20_000, 90_000, 300)),
        np.unique(RNG.lognormal(10.5, 0.5, 60).round())[::-1],
        RNG.choice([1, np.nan], 60),
        pd.array(RNG.choice([True, None], 60), dtype="boolean"),
    ],
)
def test_sorted_measurements_and_ticks_are_kept(values):
    assert screen_columns(pd.DataFrame({"a": values})) == {}


@pytest.mark.parametrize(
    "values", [np.flatnonzero(RNG.random(600) < 0.3), np.cumsum(RNG.integers(55, 66, 60))]
)
def test_a_counter_with_rows_missing_is_still_a_row_number(values):
    assert screen_columns(pd.DataFrame({"a": values}))["a"].code == "row_number"


@pytest.mark.parametrize("rows", [12, 100, 2_500])
def test_clearing_columns_in_blocks_agrees_with_judging_each(rows):
    counter = np.arange(rows)
    X = pd.DataFrame(
        {
            "noise": RNG.normal(size=rows),
            "holes": np.where(counter % 3, RNG.normal(size=rows), np.nan),
            "genotype": RNG.integers(0, 3, rows),
            "user_id": RNG.integers(0, rows // 3, rows),
            "serial": RNG.permutation(rows),
            "restarts": counter % (rows // 3),
            "even": counter / 10,
            "flat": 0.5,
            "empty": np.nan,
        }
    )
    each = {name: screening._reason(column) for name, column in X.items()}
    assert screen_columns(X) == {name: reason for name, reason in each.items() if reason}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", np.arange(20, 170, 0.5)),
        ("a", np.linspace(1, 0, 60)),
        ("a", np.arange(0, 1_000, 5)),
        ("a", RNG.permutation(np.arange(400, 800, 2))),
        ("a", np.arange(-20, 40)),
        ("dose_mg", np.arange(1, 101)),
        ("Temperature (K)", np.tile(np.arange(273, 373), 3)),
    ],
)
def test_a_designed_sweep_is_kept(name, values):
    assert screen_columns(pd.DataFrame({name: values})) == {}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a", np.arange(1_001, 1_101)),
        ("a", np.arange(100.0)[::-1]),
        ("a", np.arange(500_000, 501_000, 10)),
        ("order_no", np.arange(10, 1_000, 10)),
        ("dose_id", np.arange(100)),
        ("index", np.linspace(0, 1, 60)),
    ],
)
def test_an_even_counter_is_left_out(name, values):
    assert screen_columns(pd.DataFrame({name: values}))[name].code == "row_number"
