"""A pipeline from `kedro pipeline create`, beside antsift's own."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from antsift.commands.running import open_session
from antsift.runtime.installation import packaged_conf
from tests.runtime.small import completed, program, records, small_arguments, stored

CHECKOUT = Path(__file__).parents[2]
PIPELINE = """
from dataclasses import dataclass

from kedro.pipeline import Node, Pipeline


@dataclass
class Options:
    top: int


def take_head(ranked, options: Options):
    return ranked["column"][: options.top].tolist()


def describe(columns, alpha):
    return {"columns": columns, "alpha": alpha}


def create_pipeline(**kwargs) -> Pipeline:
    return Pipeline(
        [
            Node(take_head, ["wine.cosine.frequency_list", "params:stability"], "head"),
            Node(describe, ["head", "params:alpha"], "stable_columns", name="describe"),
        ]
    )
"""


@pytest.mark.slow
@pytest.mark.parametrize("source_dir", ["src", "."], ids=["checkout", "init"])
def test_a_scaffolded_pipeline_runs_beside_ours(tmp_path, antsift, undisturbed, source_dir):
    environment = dict(os.environ)
    if source_dir == "src":
        for folder in ("src/antsift", "conf"):
            shutil.copytree(CHECKOUT / folder, tmp_path / folder)
        for name in ("pyproject.toml", ".telemetry"):
            shutil.copy(CHECKOUT / name, tmp_path)
        environment["PYTHONPATH"] = str(tmp_path / "src")
    else:
        antsift("init")

    def kedro(*arguments):
        result = completed([program("kedro"), *arguments], tmp_path, env=environment)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "Warning" not in result.stderr
        return result.stdout

    kedro("pipeline", "create", "stability")
    assert {"aco_fs", "stability"} <= set(yaml.safe_load(kedro("registry", "list")))

    code = tmp_path / source_dir / "antsift/pipelines/stability/pipeline.py"
    code.write_text(PIPELINE)
    base = tmp_path / "conf/base"
    (base / "parameters_stability.yml").write_text("stability: {top: 3}\nalpha: 0.05")
    entry = {"type": "json.JSONDataset", "filepath": "data/stable.json"}
    (base / "catalog_stability.yml").write_text(yaml.dump({"stable_columns": entry}))
    kedro(*small_arguments())
    assert stored(tmp_path) == undisturbed

    stability = ["run", "--pipeline", "stability", "--params", "alpha=0.1"]
    kedro(*stability)
    found = json.loads((tmp_path / "data/stable.json").read_text())
    assert (len(found["columns"]), found["alpha"]) == (3, 0.1)

    code.write_text(PIPELINE.replace("options.top]", "options.top + 1]"))
    kedro(*stability, "--only-missing-outputs")
    assert len(json.loads((tmp_path / "data/stable.json").read_text())["columns"]) == 4

    described = kedro("catalog", "describe-datasets", "--pipeline", "stability")
    assert "stable_columns" in described and "wine.cosine.frequency_list" in described


@pytest.mark.parametrize(
    ("conf", "typed", "warned"),
    [("n_boot: 5", "seed=0", False), ("sed: 5", "seed=0", True), ("", "n_boot=5", True)],
)
def test_a_parameter_of_ones_own_stops_nothing(tmp_path, antsift, conf, typed, warned):
    antsift("init")
    (tmp_path / "conf/local/parameters.yml").write_text(conf)
    result = antsift("run", "--to-nodes", "wine.ingest", "--params", f"n_jobs=1,{typed}")
    assert result.exit_code == 0
    assert ("No node takes the parameter" in result.stderr) == warned
    assert [record["finished"] for record in records(tmp_path).values()] == [True]


def test_after_a_run_the_catalog_lists_its_entries(earlier_run):
    with open_session(earlier_run, str(packaged_conf())) as session:
        catalog = session.load_context().catalog
    assert {"summary", "wine.table", "wine.cosine.curves"} <= set(catalog.keys())
    assert catalog.filter(name_regex="frequency_list") == ["wine.cosine.frequency_list"]
    assert len(catalog.load("wine.cosine.frequency_list")) == 13
