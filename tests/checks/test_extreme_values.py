from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antsift
from antsift.checks.extreme_values import set_wild_values_aside
from antsift.errors import InputError
from antsift.tables.target import check_magnitudes, check_target
from antsift.targets import Classes, Quantity
from tests.workflows.select.answering import planted

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "defaults"
RNG = np.random.default_rng(0)


def set_aside(frame, spared=()):
    """Return the wild cells as (column, position), and the findings. The target comes last."""
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    target = (Quantity if y.dtype.kind == "f" else Classes).of(y)
    blanked, tame, findings = set_wild_values_aside(X, target, spared)
    cells = [(name, row) for name in X for row in np.flatnonzero(blanked[name].isna())]
    return cells + [(y.name, row) for row in np.flatnonzero(~tame)], findings


@pytest.mark.parametrize("wild", [[999_999], [-400], [5_000, 7_000], [1e300]])
def test_wild_cells_are_found_however_far_out(wild):
    frame = planted(1000)
    frame.loc[: len(wild) - 1, "x3"] = wild
    assert set_aside(frame)[0] == [("x3", row) for row in range(len(wild))]


@pytest.mark.slow
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.lognormal(0, 2, size),
        lambda rng, size: rng.pareto(1, size),
        lambda rng, size: rng.standard_cauchy(size),
        lambda rng, size: rng.negative_binomial(0.2, 0.1, size),
        lambda rng, size: (rng.random(size) < 0.1) * rng.lognormal(5, 1.5, size),
    ],
)
def test_long_tails_are_seldom_wild(draw):
    columns = draw(np.random.default_rng(0), (300, 300)).astype(float)
    noise = np.random.default_rng(1).normal(size=300)
    assert sum(bool(set_aside(pd.DataFrame({"a": a, "y": noise}))[0]) for a in columns) <= 6
    assert sum(bool(set_aside(pd.DataFrame({"a": noise, "y": y}))[0]) for y in columns) <= 15


def test_a_wild_target_costs_its_row_and_a_wild_feature_only_its_cell():
    frame = planted(1000, quantity=True)
    frame.loc[4, "y"], frame.loc[9, "x2"] = 2_512, -123_456
    cells, (target, feature) = set_aside(frame)
    assert cells == [("x2", 9), ("y", 4)]
    assert (target.values, feature.values) == ({"cells": [["y", 5]]}, {"cells": [["x2", 10]]})
    assert (target.headline, feature.headline) == (True, False)
    assert "512" not in str(target)
    assert frame["x2"][9] == -123_456
    assert set_aside(frame, [*target.undo["number"], *feature.undo["number"]])[0] == []


@pytest.mark.parametrize("file", ["warehouses.csv", "large_frauds.csv"])
def test_extremes_that_a_column_or_the_target_explains_stay(file):
    assert set_aside(pd.read_csv(FILES / file)) == ([], [])


def test_extremes_in_rows_that_are_like_any_others_are_wild():
    frame = pd.read_csv(FILES / "warehouses.csv").replace({"kind": {"warehouse": "flat"}})
    assert set_aside(frame)[0] == [("price", row) for row in (9, 168, 298, 309)]


@pytest.mark.parametrize(("row", "typed"), [(20, 999_999), (20, 41_234), (168, 5_603_000)])
def test_a_typing_error_among_true_extremes_is_set_aside_alone(row, typed):
    frame = pd.read_csv(FILES / "warehouses.csv")
    frame.loc[row, "price"] = typed
    assert set_aside(frame)[0] == [("price", row)]


def test_one_row_that_is_extreme_in_two_columns_stays_unless_it_is_filled_with_nines():
    area = np.r_[4_000, RNG.normal(100, 20, 300)]
    frame = pd.DataFrame({"area": area, "price": 3 * area + RNG.normal(0, 20, 301)})
    assert set_aside(frame)[0] == []
    frame.iloc[0] = 999_999
    assert set_aside(frame)[0] == [("area", 0), ("price", 0)]


def test_a_row_that_holds_most_of_the_variance_is_named():
    frame = pd.DataFrame({"a": RNG.normal(size=199), "y": 1.0 / np.arange(1, 200)})
    cells, (found,) = set_aside(frame)
    assert (cells, found.code, found.values["row"]) == ([], "dominant_row", 1)
    assert set_aside(frame.assign(y=np.log(frame["y"]))) == ([], [])


@pytest.mark.parametrize("factor", [1e200, 1e-200, np.r_[1e200, np.ones(149)]])
def test_a_target_that_cannot_be_computed_with_is_refused(factor):
    with pytest.raises(InputError, match="to compute with"):
        check_target(planted(quantity=True)["y"] * factor, "regression", "t")


def test_a_feature_that_cannot_be_computed_with_is_refused():
    frame = planted()
    with pytest.raises(InputError, match=r"'x1'.*to compute with"):
        check_magnitudes(frame.assign(x1=frame["x1"] * 1e200), "t")


@pytest.mark.slow
def test_fresh_large_amounts_are_flagged():
    result = antsift.select(FILES / "large_frauds.csv", workers=1, progress=False)
    large = pd.read_csv(FILES / "large_frauds_new.csv").query("amount > 1000")
    assert (result.model.predict(large)["prediction"] == "yes").mean() > 0.8
