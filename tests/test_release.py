"""Programs, commands and a `conf/` that were written for an earlier release keep working."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from kedro.framework.cli.project import run as kedro_run
from kedro.io import DataCatalog
from sklearn.datasets import load_iris

from antsift.commands.main import main
from antsift.runtime.configuration import ConfigLoader
from antsift.runtime.datasets import StoredDataset
from antsift.runtime.registry import Registry

FIXTURES = Path(__file__).parent / "fixtures"
RELEASES = sorted(path.name for path in FIXTURES.glob("release*"))
COMMANDS = [
    line
    for release in RELEASES
    for line in (FIXTURES / release / "commands.txt").read_text("utf-8").splitlines()
]
EXAMPLES = sorted(FIXTURES.glob("release*/examples/*.txt"))
KEDRO_PROJECT = '[tool.kedro]\npackage_name = "antsift"\nproject_name = "antsift"\n'
KEDRO_PROJECT += 'kedro_init_version = "1.7.0"\nsource_dir = "."\n'


def conf_of(release, parameters):
    return ConfigLoader(str(FIXTURES / release / "project" / "conf"), runtime_params=parameters)


@pytest.fixture(params=RELEASES)
def antsift(request, tmp_path, monkeypatch):
    """Runs a command line in a folder as a release's `antsift init` and one run left it."""
    shutil.copytree(FIXTURES / request.param / "project", tmp_path, dirs_exist_ok=True)
    (tmp_path / "pyproject.toml").write_text(KEDRO_PROJECT)
    monkeypatch.chdir(tmp_path)

    def call(line):
        result = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return call


def latest(entry):
    return max(Path("data").glob(f"**/{entry}/*/[!.]*"))


@pytest.mark.parametrize("line", [line for line in COMMANDS if " run " not in line])
def test_a_command_of_the_manual_has_its_flags(line):
    _, name, *words = shlex.split(line)
    flags = {flag for option in main.get_command(None, name).params for flag in option.opts}
    assert {word for word in words if word.startswith("--")} <= flags


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", Registry({}).names)
def test_a_released_conf_stores_every_result(release, name):
    conf = conf_of(release, {"datasets": "wdbc"})
    pipeline = Registry(conf["parameters"])[name]
    catalog = DataCatalog.from_config(conf["catalog"])
    entries = [catalog.get(entry) for entry in pipeline.all_outputs() if catalog.get(entry)]
    assert all(isinstance(entry, StoredDataset) for entry in entries)
    assert all(map(catalog.get, pipeline.outputs()))


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_python_example_runs_and_prints(example, capsys):
    exec(example.read_text("utf-8"), {"__name__": example.stem})
    assert capsys.readouterr().out.strip()


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("line", [line for line in COMMANDS if " run " in line])
def test_a_run_of_the_manual_is_understood(release, line, wine_folder):
    line = line.replace("NAME", "aco_fs").replace("ARFF_", "").replace("FOLDER", str(wine_folder))
    options = kedro_run.make_context("run", shlex.split(line)[2:]).params
    registry = Registry(conf_of(release, options["params"])["parameters"])
    assert (
        registry[options["pipeline"] or "__default__"]
        .filter(from_nodes=options["from_nodes"])
        .nodes
    )


@pytest.fixture(scope="module")
def wine_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "wine.csv").write_text("a,b\n1,2\n")
    return folder


@pytest.mark.slow
def test_the_commands_of_the_manual_run(antsift):
    flowers = load_iris(as_frame=True).frame[::2].replace({"target": dict(enumerate("abc"))})
    flowers.rename(columns={"target": "outcome"}).to_excel("patients.xlsx", index=False)
    flowers.drop(columns="target").to_csv("new-patients.csv", index=False)
    topics = flowers.pop("target").where(flowers.index % 3 == 0)
    flowers.assign(topic=topics).to_excel("tickets.xlsx", index=False)
    quick = "--workers 1 --json"

    chosen = antsift(f"antsift select patients.xlsx --target outcome --folds 2 {quick}")
    assert json.loads(chosen.stdout)["heldout"]["selected"] > 0.8
    antsift("antsift apply antsift-patients new-patients.csv --out predicted.csv")
    assert set(pd.read_csv("predicted.csv")["prediction"]) == {"a", "b", "c"}
    antsift(f"antsift rules patients.xlsx --target outcome --max-conditions 8 --folds 2 {quick}")
    assert "CASE" in next(Path().glob("antsift-*/result-*/rules.sql")).read_text("utf-8")
    antsift(f"antsift label tickets.xlsx --target topic {quick}")
    assert len(pd.read_csv(next(Path().glob("antsift-*/result-*/to_label.csv")))) == 10


@pytest.mark.slow
@pytest.mark.parametrize("antsift", ["release-2"], indirect=True)
@pytest.mark.parametrize("case", ["two_classes", "skewed", "rules"])
def test_the_json_keeps_its_keys(antsift, case):
    pinned = FIXTURES / "format-2" / case
    shutil.copy(pinned / "table.csv", "table.csv")
    printed = antsift(f"{(pinned / 'command.txt').read_text()} --workers 1 --json").stdout
    before = set(key_paths(json.loads((pinned / "printed.json").read_text())))
    # `metric` and `heldout` are the headline's now, which `leading` was.
    assert before - set(key_paths(json.loads(printed))) <= {"leading"}


def key_paths(content):
    """The keys, and those within the ones whose shape does not depend on what was found."""
    for key, value in content.items():
        yield key
        if key in ("heldout", "intervals", "differences", "scores", "errors", "range", "models"):
            yield from (f"{key}.{inner}" for inner in value or ())
        if key in ("columns", "all_columns", "curve", "menu", "rules") and isinstance(value, list):
            yield from (f"{key}.{inner}" for entry in value for inner in entry)


@pytest.mark.slow
def test_a_list_that_the_release_stored_is_swept_with_another_classifier(antsift):
    stored = latest("frequency_list.parquet")
    quick = "n_jobs=1,aco_fs.protocols=holdout,aco_fs.holdouts=2,aco_fs.inner_folds=2"
    antsift(
        f"antsift run --from-nodes wine.cosine.sweep --params datasets=wine,{quick},"
        "aco_fs.random_orders=1,aco_fs.strategies=cosine,aco_fs.classifiers=tree "
        f"--load-versions wine.cosine.frequency_list:{stored.parent.name}"
    )
    chosen = pd.read_csv(latest("chosen_columns.csv")).query("metric == 'accuracy'")
    kept = chosen.query("strategy == 'cosine' and classifier == 'tree'")["column"].tolist()
    assert kept and kept == pd.read_parquet(stored)["column"][: len(kept)].tolist()
    # The first release had one route, and no parameter to name it.
    named = "route:" in Path("conf/base/parameters_aco_fs.yml").read_text("utf-8")
    assert f"route {'pheromone' if named else 'shortest'}" in latest("aco_fs.html").read_text(
        "utf-8"
    )


def test_a_run_that_the_release_recorded_repeats_with_the_same_result(antsift):
    stored = latest("frequency_list.parquet")
    antsift(f"antsift repeat data/runs/{stored.parent.name}.json")
    assert latest("frequency_list.parquet") != stored
    pd.testing.assert_frame_equal(*map(pd.read_parquet, (latest(stored.name), stored)))
