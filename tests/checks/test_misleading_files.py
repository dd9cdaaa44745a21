"""Files that once misled."""

import json
import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from antsift.commands.main import main
from antsift.results.options import SelectOptions
from antsift.tables.loading import load_table
from antsift.tables.reading import read_table
from antsift.workflows.select.planning import plan_selection
from tests.checks.scoring import checked

FILES = Path(__file__).parents[1] / "fixtures" / "misleading"
QUICK = ("--workers", 1, "--folds", 2)


def antsift(*arguments):
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def plan_of(name):
    return plan_selection(load_table(FILES / name, None), SelectOptions(), seed=0)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "columns", "least", "actions"),
    [
        ("one_wild_cell.csv", ["x0", "x1"], 0.87, ["wild_value"]),
        ("one_wild_cell_regression.csv", ["x0"], 0.94, ["wild_value"]),
        ("tick_or_blank.csv", ["has_garden"], 0.89, []),
        ("sorted_by_income.csv", ["income"], 0.85, []),
        ("gap_code.csv", ["flow"], 0.9, ["missing_code"] * 2),
    ],
)
def test_the_plan_lets_a_plain_linear_model_use_the_true_columns(name, columns, least, actions):
    plan = plan_of(name)
    model = make_pipeline(
        StandardScaler(), LogisticRegression() if plan.data.target.labels else Ridge()
    )
    scores = cross_val_score(model, plan.data.X[columns].fillna(0), plan.data.y, cv=plan.splits)
    assert scores.mean() > least
    assert [each.code for each in plan.assumed] == actions
    assert plan.hidden == {}


def test_near_copies_of_noise_give_the_nearest_neighbour_nothing():
    plan = plan_of("near_copies.csv")
    assert (
        cross_val_score(KNeighborsClassifier(1), plan.data.X, plan.data.y, cv=plan.splits).mean()
        < 0.62
    )


def test_a_random_walk_is_not_promised_for_later_rows():
    found = checked(read_table(FILES / "random_walk.csv"), "r2")[0][0]
    assert (found.code, found.columns, found.headline) == ("time", ["date"], True)
    assert found.values["second"]["score"] < 0


def test_a_declared_code_is_missing_in_training_and_in_new_rows():
    options = ("--na-values", -999, "--model", "linear", "--out", "out", "--json", *QUICK)
    answer = json.loads(antsift("select", FILES / "gap_code.csv", *options).stdout)
    assert answer["selected"] == ["flow"]
    assert answer["heldout"]["selected"] == pytest.approx(0.98, abs=0.015)
    pd.DataFrame({"flow": [20, -999]}).to_csv("new.csv", index=False)
    antsift("apply", "out", "new.csv")
    assert pd.read_csv("new-predictions.csv")["prediction"].between(1, 3).all()


@pytest.mark.slow
def test_people_taken_for_independent_are_warned_of_in_the_terminal_the_page_and_apply():
    table = FILES / "repeated_people.csv"
    command = ("select", table, "--independent-rows", "--out", "out", *QUICK)
    printed = antsift(*command).stdout
    result = next(Path("out").glob("*/result.json"))
    (warning,) = json.loads(antsift(*command, "--json").stdout)["checks"]["warnings"]
    assert warning["score"]["low"] < 0.55
    assert warning["option"] == "--group"
    assert "--group name" in warning["text"]
    assert f"Warning: {warning['text']}" in printed
    page = re.sub("</?span[^>]*>", "", result.with_name("report.html").read_text("utf-8"))
    assert warning["text"] in unescape(page)
    assert f"Warning: {warning['text']}" in antsift("apply", "out", table).output
