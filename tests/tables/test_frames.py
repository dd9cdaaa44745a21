import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from antsift.findings import Finding
from antsift.learning.dataset import Dataset, Schema
from antsift.learning.inputs import Inputs
from antsift.tables.loading import load_table
from antsift.tables.new_rows import NewRows
from antsift.tables.reading import read_table
from antsift.targets import Classes
from tests.tables.findings import refused

ROWS = 60


def messy():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"p{row}" for row in range(ROWS)],
            "dose": rng.normal(size=ROWS).round(2),
            "price": [f"${each:,}" for each in rng.integers(1000, 90_000, ROWS)],
            "spent": [*map(str, rng.normal(size=ROWS - 2).round(2)), "NA", None],
            "seen": [f"{day}/03/2024" for day in rng.integers(1, 29, ROWS)],
            "ward": rng.choice(["North", "north ", "South", "?"], ROWS),
            "branch": rng.integers(1, 9, ROWS),
            "y": rng.choice(["ill", "well"], ROWS),
        }
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas, lambda f: f.to_dict("list")]
)
def test_a_frame_is_read_as_its_csv_file_is(tmp_path, convert):
    frame = messy()
    frame.to_csv(tmp_path / "t.csv", index=False)
    saved, held = load_table(tmp_path / "t.csv", "y"), load_table(convert(frame), "y")
    pd.testing.assert_frame_equal(held.X, saved.X)
    pd.testing.assert_series_equal(held.y, saved.y)
    assert held.X.dtypes.map(lambda dtype: dtype.kind).tolist() == list("fifMOi")
    assert (held.notes, held.ignored) == (saved.notes, saved.ignored)
    assert held.conventions == saved.conventions
    pd.testing.assert_frame_equal(frame, messy())


def test_odd_names_an_index_and_odd_types_are_read():
    columns = [
        [1, "2", 3.5],
        pd.Categorical([1.0, 2.0, None]),
        pd.array([1, None, 3], "Int64"),
        [[1], [2], 3],
        [Decimal("0.1"), None, Decimal(2)],
        [datetime.date(2024, 1, 31)] * 3,
        pd.Categorical([0, 1, 0]),
    ]
    frame = pd.DataFrame(dict(enumerate(columns))).set_axis(
        [0, "a", "a", "l", ("b", 1), "d", 7], axis=1
    )
    table = load_table(frame.set_axis(pd.Index([5, 5, 9], name="ward")), 7, keep=["d"])
    assert table.X.astype(object).where(table.X.notna(), None).to_dict("list") == {
        "ward": [5, 5, 9],
        "0": [1, 2, 3.5],
        "a": ["1", "2", None],
        "a (4)": [1, None, 3],
        "b 1": [0.1, None, 2],
        "d": [pd.Timestamp("2024-01-31")] * 3,
    }
    assert table.y.tolist() == [0, 1, 0]
    assert table.notes[0] == Finding.of("nested_columns", "l")


def test_totals_leave_a_training_frame_but_new_rows_all_stay():
    frame = pd.DataFrame({"shop": [*"abababab", "Total"], "sold": [*range(8), 28]})
    assert len(read_table(frame)) == 8
    assert len(read_table(frame, conventions={})) == 9


def test_a_dict_of_single_values_is_one_row_and_ragged_columns_are_refused():
    assert read_table({"a": 1, "b": "2.5", "c": None}).iloc[0, :2].tolist() == [1, 2.5]
    with refused("not_a_table"):
        read_table({"a": [1], "b": [1, 2]})


@pytest.mark.parametrize("saved", [False, True])
def test_declared_columns_are_read_so_and_remembered(tmp_path, saved):
    frame = messy().assign(rate=["38.8 p", ":", "007"] * 20, id=[f"Said {n}" for n in range(ROWS)])
    frame.to_csv(tmp_path / "t.csv", index=False)
    declared = {"category": ["Branch"], "number": ["rate"], "text": ["id"]}
    table = load_table(tmp_path / "t.csv" if saved else frame, "y", **declared)
    assert table.X["branch"].tolist() == frame["branch"].astype(str).tolist()
    np.testing.assert_array_equal(table.X["rate"][:3], [38.8, np.nan, 7])
    assert table.X["id"].tolist() == frame["id"].tolist()
    assert table.form("id").declared == "text"
    assert table.conventions.declared == {"branch": "category", "rate": "number", "id": "text"}
    data = Dataset(table.X, Classes.of(table.y), schema=Schema(table.conventions, table.forms))
    stored = vars(Inputs.of(data, ["branch", "rate"]))
    new = NewRows({"branch": [2.0], "rate": ["40.1 b"]}, stored["columns"], stored["conventions"])
    assert new.rows.to_dict("list") == {"branch": ["2"], "rate": [40.1]}


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"number": ["ward"]}, "not_numbers"),
        ({"number": ["dose"], "text": ["dose"]}, "declared_twice"),
        ({"category": ["brunch"]}, "unknown_column"),
    ],
)
def test_a_declaration_that_cannot_hold_is_refused(options, code):
    with refused(code):
        load_table(messy(), "y", **options)


def test_json_is_read_as_records_columns_or_lines(tmp_path):
    frame = messy()
    frame.to_json(tmp_path / "records.json", orient="records")
    frame.to_json(tmp_path / "columns.json")
    frame.to_json(tmp_path / "split.json", orient="split")
    frame.to_json(tmp_path / "lines.jsonl", orient="records", lines=True)
    for path in tmp_path.iterdir():
        pd.testing.assert_frame_equal(read_table(path), read_table(frame))
    (tmp_path / "t.json").write_text(json.dumps([{"a": {"b": 0.3}, "zip": "007"}]))
    assert read_table(tmp_path / "t.json").to_dict("list") == {"zip": ["007"], "a.b": [0.3]}
    assert len(read_table((tmp_path / "lines.jsonl").rename(tmp_path / "lines.json"))) == ROWS
    (tmp_path / "t.jsonl").write_text('{"a": 1}\n{"a": 2}\n{"a": 3,}\n')
    with refused("not_json_table"):
        read_table(tmp_path / "t.jsonl")
