"""Files that once misled, through the commands."""

import json
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from antsift.commands.main import main

FILES = Path(__file__).parents[1] / "fixtures" / "misleading"
QUICK = ("--workers", 1, "--folds", 2)


def antsift(*arguments):
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def select(name, *options, model="linear"):
    arguments = ("select", FILES / name, "--model", model, "--out", "out", "--json", *QUICK)
    return json.loads(antsift(*arguments, *options).stdout)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "columns", "least", "note"),
    [
        ("one_wild_cell.csv", ["x0", "x1"], 0.87, "999999 in data row 8 of 'x0'"),
        ("one_wild_cell_regression.csv", ["x0"], 0.94, "999999 in data row 8 of 'x0'"),
        ("tick_or_blank.csv", ["has_garden"], 0.89, ""),
        ("sorted_by_income.csv", ["income"], 0.85, ""),
    ],
)
def test_the_true_columns_are_kept(name, columns, least, note):
    answer = select(name)
    assert sorted(answer["selected"]) == columns
    assert answer["heldout"]["selected"] > least
    assert note in " ".join(answer["notes"])
    assert answer["other_scores"] == []


def test_a_code_is_named_and_once_declared_is_remembered():
    assert any("--na-values -999" in each for each in select("gap_code.csv")["warnings"])
    answer = select("gap_code.csv", "--na-values", -999)
    assert (answer["selected"], answer["warnings"]) == (["flow"], [])
    assert answer["heldout"]["selected"] == pytest.approx(0.98, abs=0.015)
    pd.DataFrame({"flow": [20, -999]}).to_csv("new.csv", index=False)
    antsift("apply", "out", "new.csv")
    assert pd.read_csv("new-predictions.csv")["prediction"].between(1, 3).all()


def test_near_copies_of_noise_predict_nothing():
    assert select("near_copies.csv", model="neighbours")["verdict"] == "nothing"


def test_a_random_walk_is_not_promised_for_later_rows():
    answer = select("random_walk.csv", model="neighbours")
    assert answer["heldout"]["selected"] > 0.7
    assert answer["other_scores"][0]["score"] < 0
    assert "--time date" in answer["warnings"][0]


@pytest.mark.parametrize("command", [("select", "--model", "neighbours"), ("rules",)])
def test_repeated_people_are_warned_of_in_the_terminal_the_page_and_apply(command):
    table = FILES / "repeated_people.csv"
    printed = antsift(*command, table, "--out", "out", *QUICK).stdout
    result = next(Path("out").glob("*/result.json"))
    (warning,) = json.loads(result.read_text())["checks"]["warnings"]
    assert warning["score"]["low"] < 0.55
    assert "--group name" in warning["text"]
    assert f"Warning: {warning['text']}" in printed
    assert warning["text"] in unescape(result.with_name("report.html").read_text("utf-8"))
    assert f"Warning: {warning['text']}" in antsift("apply", "out", table).output
