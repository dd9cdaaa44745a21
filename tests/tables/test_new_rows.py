"""New rows reach the model alike however they were saved, or the difference is named."""

import json

import numpy as np
import pandas as pd
import pytest

from antsift.learning.dataset import Dataset, Schema
from antsift.learning.inputs import Inputs
from antsift.tables.loading import load_table
from antsift.tables.new_rows import NewRows
from antsift.tables.parsing.labels import match_labels
from antsift.targets import Classes
from tests.tables.findings import by_code, refused
from tests.tables.saved_forms import SAVERS, members
from tests.tables.test_layouts import CASES

APPLYING = CASES.with_name("applying")


def matched(training, new, **reading):
    table = load_table(training, None, **reading)
    data = Dataset(table.X, Classes.of(table.y), schema=Schema(table.conventions, table.forms))
    stored = json.loads(json.dumps(vars(Inputs.of(data, table.X))))
    return NewRows(new, stored["columns"], stored["conventions"]), table


def pair(tmp_path, old, new, **reading):
    for name, cells in (("old", old), ("new", new)):
        rows = "".join(f"{cell}\t{number % 2}\n" for number, cell in enumerate(cells))
        (tmp_path / f"{name}.tsv").write_text("x\ty\n" + rows, encoding="utf-8")
    rows = matched(tmp_path / "old.tsv", tmp_path / "new.tsv", keep=["x"], **reading)[0]
    return [None if pd.isna(value) else value for value in rows.rows["x"]], by_code(rows.notes)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(SAVERS)))
def test_rows_saved_in_one_form_match_a_table_saved_in_another(tmp_path, seed):
    rng = np.random.default_rng(seed)
    frame, savers = members(rng), list(SAVERS.values())
    training = savers[seed](frame, tmp_path / "old", rng)
    some = rng.choice(len(frame), rng.choice([1, 3, 40]), replace=False)
    shuffled = frame.iloc[some, rng.permutation(frame.shape[1] - 1)].reset_index(drop=True)
    new, table = matched(training, rng.choice(savers)(shuffled, tmp_path / "new", rng))
    assert table.X.shape[1] == frame.shape[1] - 1
    expected = table.X.iloc[some].reset_index(drop=True)
    for name, column in expected.items():
        kind = float if column.dtype.kind in "biuf" else column.dtype
        pd.testing.assert_series_equal(new.rows[name].astype(kind), column.astype(kind))


@pytest.mark.parametrize("file", ["booleans", "no_zeros", "one_row"])
def test_members_are_the_same_people_in_every_export(file):
    new = matched(APPLYING / "members.csv", APPLYING / f"members_new_{file}.csv")[0]
    assert new.rows.iloc[0].tolist()[1:] == [4.531, "A4", False, "Leeds", "yes"]
    assert set(new.rows["branch"]) <= {"01", "02", "03", "A4"}
    assert not new.notes


def test_a_workbooks_percentage_is_the_texts():
    new = matched(APPLYING / "percent.csv", APPLYING / "percent_new.xlsx")[0]
    assert (new.rows["w"].tolist(), new.notes) == ([80, 60, 10], [])
    assert new.copy_of(["w"])["w"].tolist() == ["80%", "60%", "10%"]


def test_a_result_of_format_1_still_takes_a_workbooks_percentage_for_a_fraction():
    new = NewRows(APPLYING / "percent_new.xlsx", [{"name": "w", "kind": "number"}])
    assert new.rows["w"].tolist() == [0.8, 0.6, 0.1]


def test_another_unit_is_refused():
    with refused("other_unit", old="kg", new="g"):
        matched(APPLYING / "kilograms.csv", APPLYING / "kilograms_new.csv")


def test_dates_take_the_training_order_with_a_note():
    new = matched(APPLYING / "day_first.csv", APPLYING / "day_first_new.csv")[0]
    assert new.rows["day"][0] == pd.Timestamp("2023-02-11")
    assert by_code(new.notes)["ambiguous_dates"]["order"] == "day-first"


@pytest.mark.parametrize(
    ("old", "new", "values", "code"),
    [
        (["5%", "60%", "90%"], ["0.8", "0.1"], [80, 10], "unit_assumed"),
        (["5%", "60%", "90%"], ["80", "0.5"], [80, 0.5], "unit_assumed"),
        (["0.05", "0.6", "0.9"], ["80%"], [0.8], "unit_assumed"),
        (["$5", "$60"], ["7"], [7], "unit_assumed"),
        (["1.5", "9.25"], ["4,531"], [4.531], "doubtful_decimal"),
        (["1,500.5", "9,250.25"], ["4,531"], [4531], ""),
        (
            ["1945-01-13", "1999-01-13"],
            ["13/01/50"],
            [pd.Timestamp("1950-01-13")],
            "century_assumed",
        ),
        (["2024-01-31T10:00Z"] * 2, ["2024-01-31"], [pd.Timestamp("2024-01-31")], "zone_assumed"),
        (["Leeds", "York"] * 5, ["Hull", "NA"], ["Hull", None], "unseen_labels"),
    ],
)
def test_what_is_in_doubt_is_settled_by_the_training_values(tmp_path, old, new, values, code):
    found, notes = pair(tmp_path, old, new)
    assert found == values
    assert code in notes if code else not notes


def test_declared_missing_values_are_remembered_even_where_training_had_none(tmp_path):
    assert pair(tmp_path, [1, 2], ["-999.0", 3], na_values=["-999"]) == ([None, 3], {})


def test_mixed_units_are_refused(tmp_path):
    with refused("new_rows_mix_units"):
        pair(tmp_path, ["$5", "$6"], ["$5", "$7", "€5"])


def test_a_label_matches_only_where_it_can_mean_one_category():
    assert match_labels(["TRUE", "0", "maybe"], ["no", "yes"]) == {
        "TRUE": "yes",
        "0": "no",
        "maybe": None,
    }
    assert match_labels(["FALSE", "f"], ["F", "M"]) == {"FALSE": None, "f": "F"}
    assert match_labels(["2.0", "1"], ["01", "001", "02"]) == {"2.0": "02", "1": None}
