import json

import numpy as np
import pandas as pd
import pytest

from antsift.reports.options import for_terminal
from antsift.tables.loading import list_tables, load_table
from antsift.tables.names import file_name
from antsift.tables.screening import (
    identifier_columns,
    screen_columns,
    shared_identifiers,
    subject_columns,
)
from antsift.tables.table import Table
from antsift.tables.target import check_target, infer_task
from tests.tables.findings import by_code, refused
from tests.tables.patients import patients

ROWS = 300
RNG = np.random.default_rng(0)
WORDS = ["the", "pain", "was", "mild", "after", "lunch", "and", "rest"]


def load(tmp_path, frame, target="outcome", **options):
    frame.to_csv(tmp_path / "t.csv", index=False)
    return load_table(tmp_path / "t.csv", target, **options)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("a", np.arange(ROWS), "row_number"),
        ("a", np.arange(ROWS, 0, -1), "row_number"),
        ("a", np.tile(np.arange(ROWS // 2), 2), "row_number"),
        ("a", np.cumsum(RNG.integers(1, 4, ROWS)), "row_number"),
        ("a", RNG.permutation(ROWS) + 5000, "identifier"),
        ("Unnamed: 0", RNG.choice(10**6, ROWS, replace=False), "identifier"),
        ("PatientID", RNG.integers(0, 80, ROWS), "identifier"),
        ("a", [f"P{number}" for number in range(ROWS)], "identifier"),
        ("a", [" ".join(RNG.choice(WORDS, 7)) for _ in range(ROWS)], "free_text"),
        ("a", [7] * ROWS, "constant"),
        ("a", [np.nan] * ROWS, "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unfit_columns_are_found(name, values, reason):
    frame = pd.DataFrame({name: values})
    assert screen_columns(frame)[name].code == reason
    assert screen_columns(frame, keep=[name]) == {}


def test_measurements_are_not_taken_for_identifiers():
    frame = pd.DataFrame(
        {
            "price": RNG.integers(10_000, 900_000, ROWS),
            "count": RNG.integers(0, ROWS, ROWS),
            "sorted": np.sort(RNG.normal(size=ROWS)),
            "body mass index": RNG.normal(25, 4, ROWS),
            "acid": RNG.integers(0, 80, ROWS),
            "hour": np.arange(ROWS) % 24,
            "type_id": RNG.integers(0, 4, ROWS),
            "ticked": RNG.choice(["x", None], ROWS),
            "answer": RNG.choice(["I agree with this fully", "I do not agree at all"], ROWS),
        }
    )
    assert screen_columns(frame) == {}


def test_rows_without_a_target_are_left_out_and_counted(tmp_path):
    frame = patients().assign(outcome=[1, 0, None] * 20)
    table = load(tmp_path, frame, " OUTCOME")
    assert table.y.tolist() == [1, 0] * 20
    assert table.y.dtype == np.int64
    assert table.unlabelled_rows == 20
    assert by_code(table.notes)["unlabelled_rows"]["rows"] == 20
    assert len(load(tmp_path, frame, keep_unlabelled=True).X) == 60


def test_columns_can_be_ignored_and_kept(tmp_path):
    frame = patients().assign(n=range(60), m=range(60))
    table = load(tmp_path, frame, ignore=["Age"], keep=["m"])
    assert list(table.ignored) == ["age", "n"]
    assert list(table.X) == ["dose", "income", "city", "visit", "smoker", "m"]


@pytest.mark.parametrize(
    ("frame", "options", "code"),
    [
        (patients(), {"target": "outcom"}, "unknown_target"),
        (patients(), {"ignore": ["doze"]}, "unknown_column"),
        (patients(), {"ignore": ["dose"], "keep": ["dose"]}, "ignored_and_kept"),
        (patients().replace({"age": {patients().age[0]: np.inf}}), {}, "infinite_cell"),
        (patients().assign(outcome=None), {}, "target_empty"),
        (patients()[["outcome"]].assign(n=range(60)), {}, "only_the_target"),
    ],
)
def test_what_cannot_be_loaded_is_named(tmp_path, frame, options, code):
    with refused(code):
        load(tmp_path, frame, **options)


def test_a_folder_lists_its_tables_under_distinct_safe_names(tmp_path):
    for name in ("a.csv", "a.ARFF", "şehir.xlsx", "x y.tsv", "~$lock.xlsx", "README.txt"):
        (tmp_path / name).touch()
    tables = list_tables(tmp_path)
    assert len(tables) == 4
    assert "şehir" in tables
    assert all(name == file_name(name) for name in tables)
    (tmp_path / "empty").mkdir()
    with refused("folder_without_table"):
        list_tables(tmp_path / "empty")


def test_file_names_stay_in_their_folder_and_apart():
    names = [file_name(text) for text in ("a/b", "a_b", "a\\b", "..", "<script>", "")]
    assert len(set(names)) == 6
    assert not set("".join(names)) & set("/\\.<>")


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["a", "b", "c"] * 10, "classification"),
        ([1, 2, 3] * 10, "classification"),
        ([0.5, 1.5] * 15, "classification"),
        ([0.5, 1.5, 2.5] * 10, "regression"),
        (list(range(26)) * 10, "classification"),
        (list(range(20, 50)) * 10, "regression"),
        (list(range(30)) * 3 + [0] * 40, "regression"),
    ],
)
def test_the_task_is_inferred(values, task):
    assert infer_task(pd.Series(values)) == task


@pytest.mark.parametrize(
    ("values", "task", "code"),
    [
        (["a", "b"] * 3, "classification", "too_few_labelled"),
        (["a"] * 30, "classification", "target_one_class"),
        (["a", "b"] * 15, "regression", "target_is_text"),
        (np.arange(30.0), "classification", "target_too_varied"),
        (pd.date_range("2024", periods=30), "regression", "target_is_time"),
    ],
)
def test_an_unfit_target_is_refused(values, task, code):
    with refused(code):
        check_target(pd.Series(values, name="y"), task, "t.csv")


def test_a_comma_lists_columns_unless_it_is_part_of_a_name(tmp_path):
    frame = patients().rename(columns={"income": "age,dose"})
    assert list(load(tmp_path, frame, ignore=["age,dose"]).ignored) == ["age,dose"]
    assert list(load(tmp_path, frame, ignore=["age, city"]).ignored) == ["age", "city"]


def test_a_hint_names_its_option_as_the_reader_would_type_it(tmp_path):
    with refused("unknown_target") as refusal:
        load(tmp_path, pd.DataFrame(np.eye(3), columns=[5.1, 3.5, 0]))
    assert "pass no_header=True" in str(refusal.value)
    with for_terminal():
        assert "pass --no-header" in str(refusal.value)


def test_a_stored_table_keeps_its_findings(tmp_path):
    table = load(tmp_path, patients().assign(row=range(60), outcome=[1, 0, None] * 20))
    stored = Table.from_stored(table.X, table.y, json.loads(json.dumps(table.stored_facts())))
    assert stored.ignored["row"].code == "row_number"
    assert (stored.notes, stored.ignored, stored.details) == (table.notes, table.ignored, {})
    assert (stored.source, stored.unlabelled_rows) == ("t.csv", 20)


def test_a_table_stored_with_sentences_still_knows_its_identifiers():
    reasons = {
        "mail": "identifier: it holds e-mail addresses, which recur",
        "n": "row number: it counts up from row to row",
        "age": "left out on request",
    }
    facts = {"name": "t", "notes": ["A note."], "details": {"ignored": dict(reasons), "answers": 3}}
    table = Table.from_stored(patients(), patients()["outcome"], facts)
    assert {name: str(why) for name, why in table.ignored.items()} == reasons
    assert identifier_columns(table.ignored) == ["mail", "n"]
    assert subject_columns(table.ignored) == shared_identifiers(table.ignored) == ["mail"]
    assert (list(map(str, table.notes)), table.details) == (["A note."], {"answers": 3})
