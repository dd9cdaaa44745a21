"""A user's own tables, classifiers and colonies, from `conf/` alone."""

import json
import shutil
import sys

import pandas as pd
import pytest
import yaml
from sklearn.datasets import load_iris

from antsift.errors import InputError
from antsift.runtime.registry import Registry
from tests.runtime.small import SMALL, records, run_small

COLONY = """
import numpy as np
from antsift.selection import Strategy
from antsift.selection.problem import count_runs


class Variance(Strategy):
    runs: int = 2
    scale: bool = False
    sign: int = -1

    def heuristic(self, problem):
        return {"variance": np.bincount(problem.features, problem.X.var(axis=0))}

    def run(self, problem, heuristic, number):
        route = np.argsort(self.sign * heuristic["variance"])
        return {"route": route, "chosen": np.argsort(route) < 2, "losses": np.empty(0)}

    def frequency_list(self, runs, seed):
        return count_runs(runs).sort_values("mean_position")
"""
TWIN = """
from antsift.selection import CosineColony, Strategy


class Twin(Strategy):
    runs: int = 5
    scale: bool = False

    def heuristic(self, problem):
        return CosineColony().heuristic(problem)

    def run(self, problem, heuristic, number):
        return CosineColony().run(problem, heuristic, number)

    def frequency_list(self, runs, seed):
        return CosineColony().frequency_list(runs, seed)
"""
OWN = {
    "estimators": {
        "ridge": {"class": "sklearn.linear_model.RidgeClassifier", "params": {"alpha": 3}}
    },
    "colonies": {"variance": {"class": "own_colony.Variance"}},
}
ACO_FS = [
    *SMALL,
    "aco_fs.strategies=variance",
    "aco_fs.classifiers=ridge",
    "aco_fs.feedback=linear",
]


@pytest.fixture
def project(tmp_path, antsift, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    antsift("init")
    flowers = load_iris(as_frame=True).frame[::2].rename(columns={"target": "kind"})
    flowers[["kind", *flowers.columns[:4]]].to_csv(tmp_path / "flowers.csv", index=False)
    entry = {"type": "pandas.CSVDataset", "filepath": "flowers.csv", "metadata": {"target": "kind"}}
    (tmp_path / "conf/local/catalog.yml").write_text(yaml.dump({"flowers.raw": entry}))
    (tmp_path / "conf/local/parameters.yml").write_text(yaml.dump(OWN | {"datasets": "flowers"}))
    (tmp_path / "own_colony.py").write_text(COLONY)
    yield tmp_path
    sys.modules.pop("own_colony", None)


def latest(folder, name):
    return max(folder.glob(f"data/**/{name}/*/{name}"))


@pytest.mark.slow
def test_all_three_join_aco_fs_and_an_edit_to_any_is_noticed(project, antsift):
    arguments = ["run", "--only-missing-outputs", "--params", ",".join(ACO_FS)]
    result = antsift(*arguments)
    assert result.exit_code == 0, result.output
    row = pd.read_csv(latest(project, "summary.csv")).iloc[0]
    assert (row["dataset"], row["strategy"], row["classifier"]) == ("flowers", "variance", "ridge")
    assert row["heldout_score"] > 0.55
    assert pd.read_parquet(latest(project, "subset.parquet"))["column"][0] == "petal length (cm)"
    assert "RidgeClassifier" in latest(project, "aco_fs.html").read_text("utf-8")

    early = [*arguments, "--to-nodes", "run_colony_1"]
    assert "3 of 3 nodes" in antsift(*early).stdout
    (project / "own_colony.py").write_text(COLONY + "# edited")
    assert "1 of 3 nodes" in antsift(*early).stdout
    (project / "flowers.csv").write_text((project / "flowers.csv").read_text() + "0,5,3,1,0.2\n")
    assert "0 of 3 nodes" in antsift(*early).stdout


@pytest.mark.slow
@pytest.mark.parametrize("count", ["sweep", "selector", "own"])
def test_with_the_same_count_a_colony_and_its_twin_score_the_same(project, antsift, count):
    (project / "own_colony.py").write_text(TWIN)
    twin = {"twin": {"class": "own_colony.Twin", "count": count}}
    (project / "conf/local/parameters.yml").write_text(yaml.dump({"colonies": twin}))
    chosen = ["datasets=wine", "aco_fs.strategies=cosine+twin", "aco_fs.feedback=linear"]
    chosen += [
        "aco_fs.cosine.runs=5",
        "aco_fs.cosine.iterations=10",
        f"aco_fs.cosine.count={count}",
    ]
    result = antsift("run", "--to-nodes", "summarise", "--params", ",".join([*SMALL, *chosen]))
    assert result.exit_code == 0, result.output
    summary = pd.read_csv(latest(project, "summary.csv"), index_col="strategy")
    pd.testing.assert_frame_equal(
        *(summary.loc[n].reset_index(drop=True) for n in ("cosine", "twin"))
    )
    assert set(summary["count"]) == {count}


def test_they_join_the_comparison_and_the_tuning(project, antsift):
    methods = (
        "comparison.methods=variance+random,comparison.classifiers=ridge,comparison.holdouts=2"
    )
    parameters = f"n_jobs=1,datasets=flowers+iris,{methods}"
    antsift(
        "run",
        "--pipelines",
        "comparison",
        "--to-nodes",
        "summarise_comparison",
        "--params",
        parameters,
    )
    summary = pd.read_csv(latest(project, "comparison.csv"))
    assert len(summary.query("method == 'variance' and classifier == 'ridge'")) == 2

    tuning = "tuning.strategy=variance,tuning.classifier=ridge,tuning.factors.sign=-1+1"
    parameters = f"n_jobs=1,{tuning},tuning.holdouts=2,tuning.replicates=1"
    antsift("run", "--pipelines", "tuning", "--to-nodes", "choose_levels", "--params", parameters)
    assert list(json.loads(latest(project, "chosen_levels.json").read_text())["levels"]) == ["sign"]


def test_a_record_imports_only_what_the_users_conf_names(project, antsift):
    antsift("run", "--to-nodes", "run_colony_1", "--params", ",".join(ACO_FS))
    ((version, record),) = records(project).items()
    assert antsift("repeat", f"data/runs/{version}.json").exit_code == 0

    (project / "unnamed.py").write_text(COLONY)
    record["parameters"]["colonies"]["variance"]["class"] = "unnamed.Variance"
    (project / "sent.json").write_text(json.dumps(record))
    assert "your conf does not" in antsift("repeat", "sent.json").stderr
    assert "unnamed" not in sys.modules


@pytest.mark.parametrize(
    ("group", "definition", "message"),
    [
        ("estimators", {"class": "sklearn.svm.SVD"}, "Cannot import sklearn.svm.SVD"),
        ("estimators", {"class": "sklearn.svm.SVR"}, "is not a scikit-learn classifier"),
        ("estimators", {"class": "sklearn.svm.SVC", "params": {"c": 1}}, "Mend `params`"),
        ("estimators", {"type": "sklearn.svm.SVC"}, "give it `class`"),
        ("colonies", {"class": "sklearn.svm.SVC"}, "no subclass of antsift.selection.Strategy"),
        (
            "colonies",
            {"class": "antsift.selection.CosineColony", "params": {"rho": 2}},
            "params.rho",
        ),
        ("colonies", {"class": "antsift.selection.CosineColony", "count": 3}, "mine.count"),
    ],
)
def test_a_bad_definition_is_named(group, definition, message):
    key = "classifiers" if group == "estimators" else "strategies"
    with pytest.raises(InputError, match=message):
        Registry({group: {"mine": definition}, "aco_fs": {key: "mine"}})["aco_fs"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"type": "pandas.CSVDataset", "filepath": "none.csv"}, "Mend that entry"),
        ({"type": "pandas.NoDataset", "filepath": "flowers.csv"}, "Mend that entry"),
        ({"type": "text.TextDataset", "filepath": "flowers.csv"}, "flowers.raw loads a str"),
    ],
)
def test_a_bad_raw_entry_gets_one_line(project, antsift, entry, message):
    (project / "conf/local/catalog.yml").write_text(yaml.dump({"flowers.raw": entry}))
    (line,) = antsift("run").output.splitlines()
    assert message in line


@pytest.mark.slow
def test_compare_gives_what_differed_and_the_paired_change(tmp_path, earlier_run, antsift):
    shutil.copytree(earlier_run, tmp_path, dirs_exist_ok=True)
    (first,) = records(tmp_path)
    second, third = (run_small(tmp_path, c).version for c in ("aco_fs.cosine.scale=true", "seed=1"))
    found = json.loads(antsift("compare", first, second, "--json").stdout)
    assert found["differed"] == {"aco_fs.cosine.scale": [False, True]}
    (change,) = found["scores"]
    summaries = sorted(tmp_path.glob("data/08_reporting/summary.csv/*/*"))
    before, after, _ = (pd.read_csv(file)["heldout_score"][0] for file in summaries)
    assert (change["first"], change["change"]) == pytest.approx((before, after - before))
    assert change["paired"] and change["low"] < change["change"] < change["high"]

    unpaired = antsift("compare", first, third).stdout
    assert "seed: 0 -> 1" in unpaired
    assert "is not paired" in unpaired
    assert "has no run 2020" in antsift("compare", first, "2020").stderr
