import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics

from antsift._utils.score_text import format_score
from antsift.commands.main import main
from tests.tables.saved_forms import SAVERS, members

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
QUICK = ("--folds", 2, "--workers", 1, "--json")
SELECT = ("select", "visits.csv", "--model", "linear", "--out", "{a} ${b}", *QUICK)
SELECT += ("--target", "sick", "--group", "ward", "--time", "day", "--na-values", "-999")


def antsift(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def printed(*arguments):
    result = antsift(*arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def applied(result, table, *options):
    if isinstance(table, pd.DataFrame):
        table.to_csv(table := "new.csv", index=False)
    said = printed("apply", result, table, "--json", *options)
    read = pd.read_parquet if said["predictions"].endswith(".parquet") else pd.read_csv
    return said, read(said["predictions"])


def visits(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(10, 2, (rows, 3)).round(2), columns=["dose", "salt", "noise"])
    risk = frame["dose"] + 0.7 * frame["salt"] + rng.normal(0, 1, rows)
    day = np.arange(rows) // 3
    return frame.assign(day=day, ward=day // 2, sick=np.where(risk > 18.5, "yes", "no"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A working folder and an output folder whose names look like templates."""
    folder = tmp_path_factory.mktemp("apply") / "${a} {b}"
    folder.mkdir()
    training = visits(240, 0)
    training.loc[::40, "dose"] = -999
    training.to_csv(folder / "visits.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return folder, printed(*SELECT)


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("mined")
    training = SAVERS["typed_by_hand"](members(rng, 150), folder / "old", rng)
    return training, printed("rules", training, "--out", folder / "out", *QUICK)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_score_on_new_rows_stands_beside_the_promised_one(home):
    answer, new = home[1], visits(100, 1)
    new.loc[:9, "sick"] = None
    said, table = applied(answer["result"], new)
    assert {"day", "ward", "sick"} <= set(table)
    known = table.dropna()
    area = metrics.roc_auc_score(known["sick"], known["probability_yes"])
    assert (said["metric"], said["score"]) == (answer["metric"], pytest.approx(area))
    assert area > 0.8
    assert (said["scored_rows"], said["warnings"]) == (90, [])
    assert said["promised"]["value"] == answer["heldout"]["selected"]
    text = antsift("apply", answer["result"], "new.csv").stdout
    assert f"is {format_score('roc_auc', area)}" in text
    assert f"promised {format_score('roc_auc', answer['heldout']['selected'])}" in text
    assert "score" not in applied(answer["result"], new.drop(columns="sick"))[0]


def test_a_threshold_decides_the_positive_class(home):
    said, table = applied(home[1]["result"], visits(100, 1), "--threshold", 0.1)
    flagged = table["prediction"] == "yes"
    assert flagged.equals(table["probability_yes"] >= 0.1)
    assert flagged.sum() == said["threshold"]["rows"] > (table["probability_yes"] >= 0.5).sum()
    assert said["threshold"]["recall"] == pytest.approx(flagged[table["sick"] == "yes"].mean())
    table = applied(home[1]["result"], "new.csv", "--threshold", 0.1, "--positive", "NO")[1]
    assert (table["prediction"] == "no").equals(table["probability_no"] >= 0.1)


def test_fewer_features_need_fewer_columns(home):
    new = visits(100, 1)[["dose", "sick"]]
    new.to_csv("new.csv", index=False)
    assert "'salt'" in antsift("apply", home[1]["result"], "new.csv").stderr
    said, _ = applied(home[1]["result"], new, "--features", 1)
    assert said["promised"]["value"] == home[1]["curve"][0]["score"]


def test_a_declared_missing_value_is_remembered(home):
    new = visits(4, 1).assign(dose=[-999, None, 8, 14], salt=10.0)
    chances = applied(home[1]["result"], new)[1]["probability_yes"]
    assert chances[2] < chances[0] == chances[1] < chances[3]


def test_a_column_that_moved_is_in_the_headline(home):
    new = visits(100, 1)
    new.assign(dose=new["dose"] / 100).to_csv("new.csv", index=False)
    lines = antsift("apply", home[1]["result"], "new.csv").stdout.splitlines()
    assert lines[1].startswith("Warning: 'dose' has moved")


@pytest.mark.parametrize(
    ("result", "options", "cause"),
    [
        ("rules", ["--features", 1], "no ranking"),
        ("selection", ["--threshold", 0.3], "Name the threshold's class with --positive"),
        ("selection", ["--threshold", 0.3, "--positive", "il"], "Did you mean 'ill'"),
        ("selection", ["--positive", "ill"], "Add one"),
    ],
)
def test_an_option_that_does_not_fit_the_result_is_refused(result, options, cause):
    refused = antsift("apply", FORMAT_1 / result, "new.csv", *options)
    assert refused.exit_code == 1
    assert cause in refused.stderr


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_running_again_restores_a_damaged_result_and_keeps_what_was_typed(home, monkeypatch):
    monkeypatch.chdir(home[0])
    result = Path(home[1]["result"])
    whole = {path: path.read_bytes() for path in result.iterdir()}
    (result / "reduced.csv").write_text("my own notes")
    for damaged in (["model.antsift", "run.json"], ["result.json"]):
        for name in damaged:
            cut_short(result / name)
        assert "again, which restores it" in antsift("apply", result, "visits.csv").stderr
        assert printed(*SELECT)["result"] == str(result)
    whole[result / "reduced.csv"] = b"my own notes"
    assert {path: path.read_bytes() for path in result.iterdir()} == whole


def test_running_again_restores_a_rule_list(mined):
    training, answer = mined
    cut_short(Path(answer["result"], "result.json"))
    again = printed("rules", training, "--out", training.parent / "out", *QUICK)
    assert again == answer
    assert applied(answer["result"], training)[0]["rows"] == 150


def test_predictions_do_not_depend_on_how_either_table_was_saved(mined, tmp_path):
    rng, result = np.random.default_rng(1), mined[1]["result"]
    new = members(rng, 40)
    for name, saver in SAVERS.items():
        table = applied(result, saver(new, tmp_path / name, rng))[1]
        assert (table["prediction"] == new["y"]).mean() > 0.9, name
        if name == "plain":
            first = table["prediction"].tolist()
        assert table["prediction"].tolist() == first, name


def test_reasons_name_the_columns_that_moved_each_row_most(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    antsift("export", home[1]["result"], "--out", "sick.antsift")
    new = visits(3, 1).assign(dose=[15, 10, 5], salt=[10, 16, 10])
    said, rows = applied("sick.antsift", new, "--reasons", 99, "--positive", "yes")
    assert rows["reason_1"].tolist() == ["dose", "salt", "dose"]
    assert np.sign(rows["reason_1_effect"]).tolist() == [1, 1, -1]
    total = rows.filter(like="_effect").sum(axis=1) + said["reasons"]["average"]
    assert total.tolist() == pytest.approx(rows["probability_yes"].tolist(), abs=1e-6)
