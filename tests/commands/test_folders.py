"""What a command leaves in its folder, and what it never replaces."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import antsift
from antsift.commands.main import main
from antsift.errors import InputError
from antsift.results.stored import StoredSelection
from antsift.storage.folders import unfinished_runs
from antsift.workflows.apply.workflow import resized
from antsift.workflows.select import workflow

FORMAT_3 = Path(__file__).parents[1] / "fixtures" / "format-3"
QUICK = ("--target", "sick", "--out", "out", "--workers", 1, "--json")
SELECT = ("select", "t.csv", "--ignore", "remark", "--model", "linear", "--folds", 2, *QUICK)
SELECT += ("--max-features", 1)
OUT = Path("out")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def printed(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def predicted(*options, result=OUT):
    return pd.read_csv(printed("apply", result, "new.csv", "--json", *options)["predictions"])


def visits(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"dose": rng.normal(size=rows), "salt": rng.normal(size=rows)}).round(3)
    risk = 2 * frame["dose"] + frame["salt"] + rng.normal(0, 0.3, rows)
    return frame.assign(
        ward=rng.choice(["unusedA", "unusedB"], rows),
        remark=[f"ignored{number % 9}" for number in range(rows)],
        sick=np.where(risk > 0, "yes", "no"),
    )


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def failing(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("HOME", str(folder))
        patch.setenv("USERPROFILE", str(folder))
        visits().to_csv("t.csv", index=False)
        visits(60, seed=1).to_csv("new.csv", index=False)
        printed(*SELECT)
    return folder


@pytest.fixture(autouse=True)
def home(finished, tmp_path, monkeypatch):
    """A home folder with a table and its finished selection."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))


def test_only_the_reduced_table_holds_rows(finished):
    own = contents(OUT / "result-1")
    assert set(own) == {"result.json", "run.json", "model.antsift", "report.html", "reduced.csv"}
    assert {Path(name).suffix for name in contents(OUT / "data")} == {".json", ".csv"}
    assert sorted(path.name for path in OUT.iterdir()) == ["data", "result-1"]
    for name, content in contents(OUT).items():
        assert b"unusedA" not in content and b"ignored1" not in content, name
    assert not any(finished.name.encode() in content for content in own.values())


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rules", "label"])
def test_other_commands_keep_no_copy_of_the_table(command):
    shutil.rmtree(OUT)
    printed(command, "t.csv", "--ignore", "remark", *QUICK)
    holders = {name for name, content in contents(OUT).items() if b"ignored1" in content}
    assert holders <= {"result-1/predictions.csv", "result-1/to_label.csv"}
    assert not list(OUT.rglob("*.parquet")) and not list(OUT.rglob("*.zip"))


def test_the_same_command_does_no_work_and_keeps_deleted_rows_deleted(monkeypatch):
    monkeypatch.setattr(workflow, "run_select", failing(AssertionError))
    reduced = OUT / "result-1" / "reduced.csv"
    reduced.write_bytes(b"".join(reduced.read_bytes().splitlines(keepends=True)[:-5]))
    before = contents(OUT)
    assert Path(printed(*SELECT, "--workers", 2)["result"]).name == "result-1"
    assert contents(OUT) == before


@pytest.mark.slow
def test_going_back_to_earlier_options_makes_their_result_the_newest(monkeypatch):
    printed(*SELECT, "--max-features", 2)
    monkeypatch.setattr(workflow, "run_select", failing(AssertionError))
    assert Path(printed(*SELECT)["result"]).name == "result-3"
    assert contents(OUT / "result-3") == contents(OUT / "result-1")


def test_other_sizes_are_fitted_on_the_table_as_select_would():
    two = predicted("--features", 2)
    assert (two["prediction"] == two["sick"]).mean() > 0.9
    result = antsift.load(OUT)
    again = resized(result, 1, None)[0]
    pd.testing.assert_frame_equal(again.predict("new.csv"), result.predict("new.csv"))


@pytest.mark.slow
def test_a_forecast_of_another_size_is_read_alike_and_widens_alike():
    rng = np.random.default_rng(0)
    days = visits(300).assign(
        day=pd.date_range("2020-01-01", periods=300), ward=["Ağrı", "Muş"] * 150
    )
    days["sick"] = 3 * days["dose"] + np.arange(300) ** 2 / 3000 + rng.normal(0, 0.3, 300)
    days.to_csv("days.csv", index=False, encoding="cp1254")
    options = {"time": "day", "model": "linear", "folds": 2, "encoding": "cp1254", "keep": "ward"}
    antsift.select("days.csv", "sick", workers=1, progress=False, **options).save("saved")
    result = antsift.load("saved")
    assert result.model.widening
    again = resized(result, len(result.selected), None)[0]
    assert again.predict(days)["prediction"].equals(result.predict(days)["prediction"])
    later = days[:2].assign(dose=0, day=pd.to_datetime(["2020-11-01", "2022-11-01"]))
    for count in (1, 4):
        found = resized(result, count, None)[0].predict(later)
        assert (found["prediction_high"] - found["prediction_low"]).diff().iloc[-1] > 0


def test_a_table_that_moved_or_changed_is_named():
    expected = predicted("--features", 2)
    Path("t.csv").rename("moved.csv")
    refused = run("apply", OUT, "new.csv", "--features", 2)
    assert refused.exit_code == 1 and "--training-table" in refused.stderr
    assert len(predicted()) == 60
    assert predicted("--features", 2, "--training-table", "moved.csv").equals(expected)
    for changed in (visits()[:-1], visits().drop(columns="sick")):
        changed.to_csv("t.csv", index=False)
        refused = run("apply", OUT, "new.csv", "--features", 2)
        assert refused.exit_code == 1 and "has changed" in refused.stderr


def test_a_table_is_found_when_it_moved_with_its_results():
    Path("project").mkdir()
    for name in ("t.csv", "out"):
        shutil.move(name, "project")
    assert "salt" in predicted("--features", 2, result="project/out")


@pytest.mark.parametrize("name", ["frame.parquet", "frame.csv"])
def test_a_result_from_a_frame_takes_that_frame_from_a_file(name):
    options = {"ignore": "remark", "model": "linear", "max_features": 1, "folds": 2}
    antsift.select(visits(), "sick", workers=1, progress=False, **options).save("saved")
    assert set(contents("saved")) == {"result.json", "model.antsift", "report.html", "reduced.csv"}
    assert "--training-table" in run("apply", "saved", "new.csv", "--features", 2).stderr
    getattr(visits(), f"to_{name.partition('.')[2]}")(name, index=False)
    found = predicted("--features", 2, "--training-table", name, result="saved")
    assert found.equals(predicted("--features", 2))


def test_format_3_fits_other_sizes_from_its_own_rows_and_is_saved_with_them():
    antsift.load(FORMAT_3 / "selection").save("copy")
    assert contents("copy") == contents(FORMAT_3 / "selection")
    stored = antsift.load("copy").stored
    assert isinstance(stored, StoredSelection)
    shutil.copy(FORMAT_3 / "new.csv", "new.csv")
    count = len(stored.columns) + 1
    assert set(stored.answer.selection.ranking[:count]) < set(
        predicted("--features", count, result="copy")
    )


@pytest.mark.parametrize("name", ["report.html", "reduced.csv", "model.antsift", "result.json"])
def test_save_replaces_no_file_and_writes_nothing(name):
    Path("mine").mkdir()
    Path("mine", name).write_text("mine")
    with pytest.raises(InputError, match=name):
        antsift.load(OUT).save("mine")
    assert contents("mine") == {name: b"mine"}


def test_save_copies_none_of_the_files_that_the_user_put_beside_a_result():
    shutil.copy("t.csv", OUT / "result-1")
    antsift.load(OUT).save(".")
    antsift.load(".").save("shared")
    assert set(contents("shared")) == {"result.json", "model.antsift", "report.html", "reduced.csv"}


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_stopped_rerun_is_private_and_holds_back_the_older_result(monkeypatch, error):
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "fit_fold", failing(error))
        assert run(*SELECT, "--ignore", "dose").exit_code != 0
    (work,) = unfinished_runs(OUT)
    assert os.name == "nt" or work.stat().st_mode & 0o077 == 0
    for command in (("apply", OUT, "new.csv"), ("export", OUT, "--out", "m.antsift")):
        refused = run(*command)
        assert refused.exit_code == 1 and str(OUT / "result-1") in refused.stderr
    with pytest.raises(InputError, match="not finished"):
        antsift.load(OUT)
    assert len(predicted(result=OUT / "result-1")) == 60

    printed(*SELECT)
    assert not unfinished_runs(OUT)
    assert antsift.load(OUT).selected == ["dose"]


def test_a_resumed_run_redoes_a_step_whose_checkpoint_is_damaged(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "draw_conclusions", failing(KeyboardInterrupt))
        assert run(*SELECT, "--out", "again").exit_code != 0
    (checkpoint,) = Path("again").rglob("scoring-fold-2.zip")
    checkpoint.write_bytes(checkpoint.read_bytes()[:100])
    monkeypatch.setattr(workflow, "select_in_folds", failing(AssertionError))
    printed(*SELECT, "--out", "again")
    assert contents("again/result-1") == contents(OUT / "result-1")


def test_a_run_does_not_resume_from_the_checkpoints_of_a_table_that_changed(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(workflow, "draw_conclusions", failing(KeyboardInterrupt))
        assert run(*SELECT, "--out", "again").exit_code != 0
    visits().rename(columns={"dose": "salt", "salt": "dose"}).iloc[:, [1, 0, 2, 3, 4]].to_csv(
        "t.csv", index=False
    )
    assert printed(*SELECT, "--out", "again")["selected"] == ["salt"]


def test_bad_input_leaves_nothing():
    before = contents(OUT)
    assert run(*SELECT, "--positive", "perhaps").exit_code == 1
    assert contents(OUT) == before and not unfinished_runs(OUT)
    assert run(*SELECT, "--positive", "perhaps", "--out", "a/b").exit_code == 1
    assert not Path("a").exists()


@pytest.mark.slow
def test_a_killed_rerun_is_finished_by_two_commands_at_once():
    command = [sys.executable, "-m", "antsift", *map(str, SELECT), "--ignore", "dose"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as killed:
        while not list(OUT.rglob("choosing-columns.zip")) and killed.poll() is None:
            time.sleep(0.02)
        killed.send_signal(signal.SIGTERM)
    assert run("apply", OUT, "new.csv").exit_code == 1
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    results = {json.loads(process.communicate()[0])["result"] for process in both}
    assert [Path(result).name for result in results] == ["result-2"]
    assert not unfinished_runs(OUT)
    assert antsift.load(OUT).selected == ["salt"]


@pytest.mark.slow
def test_ctrl_c_ends_a_command_with_one_line_and_keeps_its_checkpoints():
    command = [sys.executable, "-m", "antsift", *map(str, SELECT), "--workers=2", "--seed=1"]
    # A shell starts background jobs, such as a test run, with Ctrl-C ignored.
    heard = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heard) as stopped:
        while not list(OUT.rglob("choosing-columns.zip")) and stopped.poll() is None:
            time.sleep(0.02)
        stopped.send_signal(signal.SIGINT)
        errors = stopped.communicate()[1]
    assert stopped.returncode == 130 and len(errors.strip().splitlines()) == 1
    assert list(OUT.rglob("choosing-columns.zip"))


@pytest.mark.slow
def test_the_commands_runs_can_be_compared_and_repeated():
    visits().to_csv("t.csv", index=False)
    for most in (2, 3):
        score = printed(*SELECT, "--max-features", most)["heldout"]["selected"]
    first, *_, last = sorted((OUT / "data" / "runs").glob("*.json"))
    compared = printed("compare", first, last, "--folder", OUT, "--json")
    assert compared["differed"]["select.max_features"] == [1, 3]
    assert compared["scores"][0]["second"] == pytest.approx(score)
    assert run("repeat", last).exit_code == 0


def test_init_keeps_the_users_choice_on_telemetry():
    Path(".telemetry").write_text("mine")
    assert run("init").exit_code == 0
    assert Path(".telemetry").read_text() == "mine"
