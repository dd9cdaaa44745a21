from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import antsift
from antsift.checks.missing_codes import without_missing_codes
from antsift.tables.loading import load_table
from antsift.workflows.export import export
from tests.rules.databases import in_sqlite
from tests.workflows.select.answering import table_of

FILES = Path(__file__).parents[1] / "fixtures" / "cases" / "defaults"
RNG = np.random.default_rng(0)


def among(values, *extra, times=12):
    column = np.r_[values, np.repeat(extra, times)]
    return pd.DataFrame({"a": column, "y": np.random.default_rng(1).normal(size=len(column))})


def codes_in(frame, target="y"):
    _, found = without_missing_codes(table_of(frame, target), [])
    return {name: each.values["codes"] for each in found for name in each.columns}


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (RNG.normal(20, 3, 300), [-999]),
        (RNG.uniform(2, 900, 300), [-200]),
        (RNG.lognormal(4, 0.7, 300), [9999]),
        (RNG.integers(1, 6, 300), [98, 99]),
        (RNG.integers(0, 2, 300), [9]),
        (RNG.integers(18, 90, 300), [-1]),
        (RNG.normal(0, 1, 300), [-999, 9999]),
        (RNG.integers(1950, 2020, 300), [0]),
        (RNG.normal(50, 5, 30), [-32768]),
        (RNG.normal(0, 5, 300), [-3.4028235e38]),
    ],
)
def test_codes_are_found_in_a_feature_and_in_the_target(values, codes):
    frame = among(values, *codes)
    assert codes_in(frame) == {"a": codes}
    assert codes_in(frame, "a") == {"a": codes}


@pytest.mark.parametrize(
    ("values", "repeated"),
    [
        (RNG.uniform(500, 9_900, 300), 9999),
        (RNG.uniform(500, 30_000, 300), 9999),
        (RNG.lognormal(5, 0.5, 300), 0),
        (RNG.normal(1000, 20, 300), 0),
        (RNG.integers(18, 95, 300), 99),
        (RNG.integers(0, 60, 300), 100),
        (RNG.integers(0, 3, 300), -1),
        (RNG.normal(300, 30, 300), 5000),
        (RNG.uniform(0, 3, 300), np.log(0.01)),
        (RNG.choice([199, 499, 999, 1999, 4999], 300), 9999),
        (RNG.choice([1, 10, 100], 300), 1000),
        (np.zeros(300), 999),
    ],
)
def test_a_repeated_value_that_belongs_is_no_code(values, repeated):
    assert codes_in(among(values, repeated)) == {}


def test_a_cap_that_the_target_bears_out_stays_and_a_code_in_its_place_does_not():
    gains = np.r_[RNG.uniform(0, 40_000, 300), np.full(15, 99_999)]
    noise = RNG.normal(0, 8_000, len(gains))
    assert codes_in(pd.DataFrame({"a": gains, "y": gains + noise})) == {}
    hidden = np.r_[gains[:300], RNG.uniform(0, 40_000, 15)]
    assert codes_in(pd.DataFrame({"a": gains, "y": hidden + noise})) == {"a": [99_999]}


def test_columns_with_a_code_in_the_same_rows_do_not_vouch_for_each_other():
    first = RNG.integers(1, 6, 300)
    frame = pd.DataFrame({"a": first, "b": np.clip(first + RNG.integers(-1, 2, 300), 1, 5)})
    frame.iloc[:20] = 9
    assert codes_in(frame.assign(y=RNG.normal(size=300))) == {"a": [9], "b": [9]}


def test_a_class_called_99_stays_if_the_columns_tell_it_apart():
    frame = among(RNG.integers(1, 4, 300), 99, times=40)
    assert codes_in(frame.assign(y=frame["y"] + 3 * (frame["a"] == 99)), "a") == {}


def test_a_code_is_missing_only_in_its_own_column():
    table = load_table(FILES / "code_in_one_column.csv", None)
    cleaned, (found,) = without_missing_codes(table, [])
    assert cleaned.X.isna().sum().to_dict() == {"age": 0, "mood": 25, "visits": 0}
    assert (found.undo, cleaned.form("mood").missing) == ({"number": ["mood"]}, ["9"])
    assert not table.X.isna().any().any()


def test_a_code_in_the_target_costs_its_rows():
    cleaned, _ = without_missing_codes(load_table(FILES / "code_in_target.csv", None), [])
    assert (len(cleaned.X), cleaned.unlabelled_rows) == (375, 25)
    assert cleaned.y.min() > 0


def test_spared_and_declared_columns_keep_their_codes():
    path = FILES / "code_in_one_column.csv"
    assert without_missing_codes(load_table(path, None), ["mood"])[1] == []
    assert without_missing_codes(load_table(path, None, number=["mood"]), [])[1] == []


@pytest.mark.slow
def test_the_code_is_missing_in_new_rows_and_in_onnx(tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    result = antsift.select(FILES / "code_in_one_column.csv", folds=2, workers=1, progress=False)
    new = pd.DataFrame({"age": 50.0, "mood": [9, np.nan, 5], "visits": 9.0})
    new.to_csv(tmp_path / "new.csv", index=False)
    for rows in (new, tmp_path / "new.csv"):
        coded, blank, highest = result.model.predict(rows)["prediction"]
        assert coded == blank < highest
    export(result, tmp_path / "model.onnx")
    session = runtime.InferenceSession(tmp_path / "model.onnx")
    inputs = {each.name: new[each.name].to_numpy() for each in session.get_inputs()}
    assert session.run(["prediction"], inputs)[0].ravel() == pytest.approx([coded, blank, highest])


@pytest.mark.slow
def test_the_code_is_missing_in_sql(tmp_path):
    frame = pd.read_csv(FILES / "code_in_one_column.csv")
    frame = frame.assign(score=np.where(frame["mood"].isin([4, 5]), "high", "low"))
    export(antsift.mine_rules(frame, folds=2, workers=1, progress=False), tmp_path / "rules.sql")
    new = pd.DataFrame({"age": 50, "mood": [9, None, 5], "visits": 9})
    assert in_sqlite((tmp_path / "rules.sql").read_text(), new) == ["low", "low", "high"]
