import json
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from threadpoolctl import threadpool_info, threadpool_limits

import antsift
from antsift.commands.main import main
from antsift.errors import InputError
from tests.workflows.select.answering import planted
from tests.workflows.shop import KEPT, customers, result_for

QUICK = {"folds": 2, "progress": False}
PATHS = ("table", "report", "reduced", "result", "sql", "probability_sql")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def facts(printed):
    return {key: value for key, value in printed.items() if key not in PATHS}


@pytest.mark.slow
def test_the_result_is_the_commands():
    customers().to_csv("t.csv", index=False)
    options = ("--target", "left", "--ignore", "spend", "--keep", ",".join(KEPT), "--folds", 2)
    printed, result = command("select", "t.csv", *options, "--workers", 1), result_for("left")
    stored = antsift.load(printed["result"])
    assert printed["heldout"] == result.to_dict()["heldout"]
    assert facts(stored.to_dict()) == facts(result.to_dict())
    assert result.to_dict().keys() == printed.keys() - set(PATHS[1:])
    new = customers(30, seed=1)
    pd.testing.assert_frame_equal(stored.predict(new), result.predict(new))
    made = json.loads(Path(printed["result"], "result.json").read_text())["provenance"]
    assert (made["seed"], made["model"]) == (0, stored.model.identifier)
    assert (made["options"]["target"], made["options"]["folds"]) == ("left", 2)
    assert made["table_sha256"] == result.stored.provenance.table_sha256
    assert {"lightgbm", "numba", "pyreadstat", "antsift"} <= made["packages"].keys()


@pytest.mark.slow
def test_rules_are_the_commands():
    table = customers().drop(columns="spend")
    table.to_csv("t.csv", index=False)
    printed = command("rules", "t.csv", "--target", "left", "--folds", 2, "--workers", 1)
    result = antsift.mine_rules(table, "left", **QUICK)
    assert [result.to_dict()[key] for key in ("rules", "heldout")] == [
        printed[key] for key in ("rules", "heldout")
    ]
    result.save("saved")
    assert Path("saved/rules.sql").read_text().count("WHEN") >= len(printed["rules"]) - 1
    written = pd.read_csv(command("apply", "saved", "t.csv")["predictions"])
    assert written["prediction"].tolist() == result.predict(table)["prediction"].tolist()


@pytest.mark.slow
def test_every_library_s_frame_gives_one_result_in_threads_that_leave_nothing_behind():
    frame = planted(100, 3).assign(row=range(100), x0=lambda rows: rows["x0"].round(2).map(str))
    frames, before = [frame, pl.from_pandas(frame), pa.table(frame)], frame.copy()
    antsift.select(frame, "y", **QUICK)  # whatever is imported on first use

    def state():
        limits = [pool["num_threads"] for pool in threadpool_info()]
        return limits, list(warnings.filters), np.random.get_state()[1].tolist()  # noqa: NPY002

    with threadpool_limits(2, user_api="blas"):
        start, threads = state(), threading.active_count()
        with ThreadPoolExecutor(3) as pool:
            found = list(pool.map(lambda each: antsift.select(each, "y", **QUICK), frames))
        assert state() == start
        assert threading.active_count() <= threads
    assert found[0].to_dict() == found[1].to_dict() == found[2].to_dict()
    assert found[0].to_dict()["ignored"]["row"].startswith("row number")
    assert found[0].stored.columns[found[0].selected.index("x0")]["kind"] == "number"
    pd.testing.assert_frame_equal(frame, before)
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_it_imports_no_kedro_and_shows_progress():
    code = (
        "import sys, antsift, sklearn.datasets as d\n"
        "result = antsift.select(d.load_iris(as_frame=True).frame, folds=2); result.to_html()\n"
        "print([name for name in sys.modules if name.startswith('kedro')])"
    )
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "[]\n"
    assert "choosing columns" in ran.stderr


@pytest.mark.slow
def test_a_notebook_shows_the_report_and_a_saved_result_opens_whole():
    result = result_for("spend")
    assert result.to_html() in unescape(result._repr_html_())
    assert "to predict 'spend'" in repr(result)
    result.save("first")
    antsift.load("first").save("second")
    assert antsift.load("second").to_dict() == result.to_dict()
    with pytest.raises(InputError, match="never overwritten"):
        result.save("first")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "rbf"}, r"Add model='svm'\."),
        ({"keep": ["x0", "x1"], "max_features": 1}, "but max_features= is 1"),
        ({"miss_cost": -1}, "Bad parameter miss_cost"),
        ({"workers": 0}, "Bad parameter workers"),
    ],
)
def test_an_error_names_the_parameter(options, message):
    with pytest.raises(InputError, match=message):
        antsift.select(planted(), "y", **options)
