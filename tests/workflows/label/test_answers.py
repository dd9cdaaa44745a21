"""Every case starts from a result folder as format 1 wrote it."""

import os
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antsift.storage.files import write_json
from antsift.storage.folders import file_hash
from antsift.tables.writing import write_table
from antsift.workflows.label.answers import collect_answers, remember_predictions
from antsift.workflows.label.matching import row_keys
from antsift.workflows.label.sheets import read_as_typed

FIXTURE = Path(__file__).parents[2] / "fixtures" / "format-1" / "tickets"
TYPED = ["EU", "NA", "APAC", "NA", "null", "EU", "?", "APAC", "N/A", "EU"]
CLOCK = count(1_800_000_000)


def opened(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


TABLE = opened(FIXTURE / "tickets.csv")
SHEET = opened(FIXTURE / "result-1" / "to_label.csv").assign(topic=TYPED)
EXPECTED = dict(zip(SHEET["ticket"], TYPED, strict=True))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURE / "result-1", "out/result-1")
    written = {"predictions.csv": file_hash(Path("out/result-1/predictions.csv"))}
    write_json(Path("out/result-1/run.json"), {"files": written})
    remember_predictions(Path("out/result-1"))
    shutil.copy(FIXTURE / "tickets.csv", ".")


def save(sheet, name="result-1/to_label.csv"):
    write_table(sheet, Path("out", name))
    os.utime(Path("out", name), (next(CLOCK),) * 2)


def collect(table="tickets.csv", by="ticket", **reading):
    """Return the labels by ticket, and everything that was collected."""
    found = collect_answers(Path("out"), table, "topic", reading)
    cells = read_as_typed(table, "topic")
    names = dict(zip(row_keys(cells, "topic"), cells[by], strict=True))
    return {names[key]: label for key, label in found.labels.items()}, found


def listed(found):
    return [(each.label, each.reason) for each in found.unused]


def test_keys_are_those_of_format_1():
    keys = row_keys(read_as_typed("tickets.csv", "topic"), "topic")
    assert keys.tolist() == opened("out/result-1/predictions.csv")["antsift_key"].tolist()


@pytest.mark.parametrize(
    "name",
    ["result-1/to_label.csv", "result-1/to_label (1).csv", "result-1/a/done.xlsx", "mine.tsv"],
)
def test_a_sheet_counts_under_any_name_and_without_its_result(name):
    save(SHEET, name)
    Path("out/result-1/result.json").unlink()
    labels, found = collect()
    assert (labels, found.unused, found.notes) == (EXPECTED, [], [])


@pytest.mark.parametrize("suffixes", [("xlsx", "csv"), ("csv", "xlsx")])
def test_the_newer_sheet_counts_and_the_older_fills_its_blanks(suffixes):
    save(SHEET, f"result-1/to_label.{suffixes[0]}")
    save(SHEET.assign(topic=["US", "na", *[""] * 8]), f"result-1/to_label.{suffixes[1]}")
    labels, found = collect()
    assert labels == EXPECTED | {"T9": "US", "T90": "na"}
    assert listed(found) == [("EU", "replaced")]


def test_every_sheet_of_a_workbook_is_read():
    with pd.ExcelWriter("out/result-1/to_label.xlsx") as book:
        SHEET[:9].to_excel(book, sheet_name="Monday", index=False)
        SHEET[9:].to_excel(book, sheet_name="Tuesday", index=False)
        pd.DataFrame().to_excel(book, sheet_name="Empty")
    labels, found = collect()
    assert (labels, found.notes) == (EXPECTED, [])


DAYS = pd.to_datetime(TABLE["opened"])
TYPED_TABLE = TABLE.astype({"a": float, "b": float}).assign(opened=DAYS)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("t.csv", TABLE.assign(opened=DAYS.dt.strftime("%d/%m/%Y"))),
        ("t.csv", TABLE.assign(opened=DAYS.dt.strftime("%m/%d/%y"))),
        ("t.csv", TABLE.assign(opened=DAYS.dt.strftime("day %j"))),
        ("t.csv", TABLE.assign(a=TABLE["a"].str.replace(".", ",")).iloc[::-1, ::-1]),
        ("t.csv", TABLE.assign(added=range(120)).drop(columns="b")),
        ("t.csv", TABLE.rename(columns={"a": "first", "b": "second"})),
        ("t.xlsx", TYPED_TABLE),
        ("t.parquet", TYPED_TABLE.astype({"a": "float32"}).sort_values("b")),
    ],
)
def test_answers_survive_saving_the_table_in_another_form(name, table):
    save(SHEET)
    write_table(table, name)
    labels, found = collect(name)
    assert (labels, found.unused) == (EXPECTED, [])


@pytest.mark.parametrize("seed", range(5))
def test_an_answer_finds_its_own_row_or_is_listed(seed):
    rng = np.random.default_rng(seed)
    save(SHEET.drop(columns=["antsift_key", "antsift_row"][: seed % 3]))
    table = TABLE.sample(frac=rng.uniform(0.1, 0.9), random_state=seed)
    write_table(table[rng.permutation(table.columns)], "t.csv")
    labels, found = collect("t.csv")
    left = set(table["ticket"])
    assert labels == {ticket: label for ticket, label in EXPECTED.items() if ticket in left}
    assert listed(found) == [(v, "no matching row") for k, v in EXPECTED.items() if k not in left]


def test_copies_of_a_row_keep_their_own_answers():
    table = pd.DataFrame({"x": [1, 2, 1, 1], "y": list("abaa"), "topic": ""})
    sheet = table.assign(topic=["p", "", "", "q"], antsift_key=row_keys(table, "topic"))
    save(sheet)
    write_table(table[["y", "x", "topic"]], "t.csv")
    assert sorted((key[-1], label) for key, label in collect("t.csv", "x")[1].labels.items()) == [
        ("0", "p"),
        ("2", "q"),
    ]


def test_a_label_can_be_corrected_or_blanked_among_the_predictions():
    save(SHEET)
    given = SHEET.assign(antsift_label=TYPED, antsift_status="given")
    save(given.assign(topic=["US", "", *TYPED[2:]]), "result-2/predictions.csv")
    labels, found = collect()
    assert labels == EXPECTED | {"T9": "US", "T90": ""}
    assert listed(found) == [("EU", "replaced"), ("NA", "replaced")]


def test_cells_that_cannot_be_used_are_listed_with_the_reason():
    rows = opened("out/result-1/predictions.csv").assign(mine="")
    rows.loc[0, "antsift_label"], rows.loc[1, "mine"], rows.loc[2, "topic"] = "EU", "US", "-9"
    save(rows, "result-1/predictions.csv")
    save(SHEET.rename(columns={"topic": "region"}))
    Path("out/result-1/to_label.ods").write_bytes(b"PK")
    labels, found = collect(na_values=["-9"])
    assert not labels
    assert sorted(listed(found)) == [
        ("-9", "declared missing"),
        ("EU", "wrong column"),
        ("US", "wrong column"),
    ]
    assert sorted(str(note).split(". ")[0] for note in found.notes) == [
        "No answer was taken from result-1/to_label.csv",
        "No answer was taken from result-1/to_label.ods",
    ]


def test_answers_for_another_target_are_listed_and_not_used():
    save(SHEET)
    found = collect_answers(Path("out"), "tickets.csv", "a", {})
    assert (found.labels, listed(found)) == ({}, [(label, "other target") for label in TYPED])
