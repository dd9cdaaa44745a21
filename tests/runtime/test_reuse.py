import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from antsift._utils.versions import installed_packages, source_hash
from antsift.errors import InputError
from antsift.runtime import run as run_module
from antsift.runtime.datasets import ArraysDataset
from antsift.runtime.records import RecordFolder
from tests.runtime.small import SWEEP_AGAIN, records, run_small, small_arguments, stored

FREQUENCY_LIST = "data/06_models/wine/cosine/frequency_list.parquet"


def change_a_cell(path):
    frame = pd.read_csv(path)
    frame.loc[0, "alcohol"] += 1
    frame.to_csv(path, index=False)


def test_a_changed_table_starts_afresh(tmp_path, wine_file):
    own = (f"table={wine_file}", "target=target")
    before = run_small(tmp_path, *own).catalog.load("cellar.table").X.loc[0, "alcohol"]
    assert run_small(tmp_path, *own).resumed
    change_a_cell(wine_file)
    run = run_small(tmp_path, *own)
    assert not run.resumed
    assert run.catalog.load("cellar.table").X.loc[0, "alcohol"] == pytest.approx(before + 1)


@pytest.mark.slow
@pytest.mark.parametrize("package", ["numpy", "antsift code"])
def test_other_software_starts_afresh_and_other_workers_do_not(tmp_path, monkeypatch, package):
    run_small(tmp_path)
    assert run_small(tmp_path, "n_jobs=2").resumed
    upgraded = installed_packages() | {package: "99.0"}
    monkeypatch.setattr(run_module, "installed_packages", lambda: upgraded)
    assert stored(tmp_path, run_small(tmp_path).version).keys() == stored(tmp_path).keys()
    assert len(records(tmp_path)) == 2


def test_the_hash_of_the_code_follows_the_code_alone(tmp_path):
    (tmp_path / "module.py").write_bytes(b"x = 1\n")
    before = source_hash(tmp_path)
    (tmp_path / "module.py").write_bytes(b"x = 1\r\n")
    (tmp_path / "module.pyc").write_bytes(b"compiled")
    assert source_hash(tmp_path) == before
    (tmp_path / "module.py").write_bytes(b"x = 2\n")
    assert source_hash(tmp_path) != before


def test_a_list_of_a_changed_table_is_refused(tmp_path, wine_file):
    own = (f"table={wine_file}", "target=target")
    pinned = {"cellar.cosine.frequency_list": run_small(tmp_path, *own).version}
    change_a_cell(wine_file)
    with pytest.raises(InputError, match="The table 'cellar' or its target has changed since run"):
        run_small(tmp_path, *own, from_nodes=["cellar.cosine.sweep"], load_versions=pinned)


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ("aco_fs.classifiers=naive_bayes", "sweep score_heldout score_random_orders"),
        ("aco_fs.random_orders=2", "score_random_orders"),
        (
            "aco_fs.cosine.alpha=5",
            "impute compute_heuristic run_colony_1 run_colony_2 list_frequencies sweep "
            "order_within_splits score_heldout score_random_orders",
        ),
    ],
)
def test_after_a_change_only_what_depends_on_it_runs(tmp_path, earlier_run, change, rerun):
    shutil.copytree(earlier_run, tmp_path, dirs_exist_ok=True)
    nodes = {node.name.rpartition(".")[2] for node in run_small(tmp_path, change).nodes}
    in_memory = {"make_aco_fs_classifiers", "split_rows", "pose_problem"}
    assert nodes - in_memory == {*rerun.split(), "summarise"}


CHANGES = [
    "seed=1",
    "aco_fs.cosine.alpha=5",
    "aco_fs.cosine.scale=true",
    "aco_fs.neighbours=1",
    "aco_fs.test_share=0.5",
    "aco_fs.positive_class=class_1",
]
STARTS = [
    {"only_missing_outputs": True},
    {"from_nodes": ["compute_heuristic"]},
    {"from_nodes": ["sweep"]},
    {"from_nodes": ["score_heldout"], "only_missing_outputs": True},
    {"from_inputs": ["params:aco_fs.cosine.alpha"]},
    {"from_inputs": ["params:aco_fs"]},
    {"node_names": ["summarise"]},
]


@pytest.mark.slow
@settings(max_examples=5)
@given(
    st.lists(st.sampled_from(CHANGES), min_size=1, max_size=2, unique=True),
    st.sampled_from(STARTS),
    st.booleans(),
)
@example(["aco_fs.cosine.alpha=5"], STARTS[1], False)
@example(["aco_fs.cosine.alpha=5"], STARTS[2], True)
def test_a_partial_rerun_equals_the_full_run_or_is_refused(earlier_run, changes, start, pin):
    with TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(earlier_run, f"{temporary}/partial"))
        pinned = {"wine.cosine.frequency_list": next(iter(records(folder)))} if pin else {}
        options = {"only_missing_outputs": False, "load_versions": pinned} | start
        try:
            version = run_small(folder, *changes, **options).version
        except InputError as refusal:
            assert pin and "--load-versions" in str(refusal)
            return
        run_small(Path(temporary, "whole"), *changes)
        assert "data/08_reporting/summary.csv" in stored(folder, version)
        assert stored(folder, version).items() <= stored(Path(temporary, "whole")).items()


def test_a_list_of_other_settings_is_refused_and_the_setting_named(tmp_path):
    pinned = {"wine.cosine.frequency_list": run_small(tmp_path, "aco_fs.cosine.alpha=5").version}
    with pytest.raises(InputError, match=r"aco_fs\.cosine\.alpha was 5\.0 and is 0\.4"):
        run_small(tmp_path, load_versions=pinned, **SWEEP_AGAIN)


def test_the_latest_version_is_that_of_the_latest_run(tmp_path, earlier_run, undisturbed):
    shutil.copytree(earlier_run, tmp_path, dirs_exist_ok=True)
    run_small(tmp_path, "aco_fs.neighbours=1")
    back = run_small(tmp_path)
    assert back.nodes == []
    summary = "data/08_reporting/summary.csv"
    assert max((tmp_path / summary).glob("*/*")).read_bytes() == undisturbed[summary]


@pytest.mark.slow
def test_an_ordinary_dataset_is_reused_only_while_it_holds_the_right_result(tmp_path, antsift):
    antsift("init")
    entry = {"type": "pandas.CSVDataset", "filepath": "list.csv"}
    (tmp_path / "conf/local/catalog.yml").write_text(str({"wine.cosine.frequency_list": entry}))
    file, resume = tmp_path / "list.csv", "--only-missing-outputs"
    antsift(*small_arguments())
    first, written = file.read_text(), file.stat().st_mtime_ns
    antsift(*small_arguments("aco_fs.neighbours=1"), resume)
    assert file.stat().st_mtime_ns == written
    antsift(*small_arguments("seed=1"), resume)
    assert file.read_text() != first
    antsift(*small_arguments(), "--from-nodes", "sweep")
    assert file.read_text() == first

    file.write_text(first.replace("1.0", "0.9"))
    assert "its settings are unknown" in antsift(*small_arguments(), "--from-nodes", "sweep").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("wine.cosine.frequency_lsit:{}", "Did you mean 'wine.cosine.frequency_list'?"),
        ("wine.cosine.curves:{}", "which this run does not load. Start after it"),
        ("wine.cosine.frequency_list:{}0", "has no version"),
    ],
)
def test_load_versions_are_checked(tmp_path, antsift, asked, message):
    version = run_small(tmp_path).version
    options = ("--from-nodes", "wine.cosine.sweep", "--load-versions", asked.format(version))
    result = antsift(*small_arguments(), *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert list(records(tmp_path)) == [version]


def test_a_partial_run_needs_an_earlier_one(tmp_path):
    with pytest.raises(InputError, match="Run the pipeline that makes it first"):
        run_small(tmp_path, from_nodes=["wine.cosine.sweep"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("other", ["seed=1", "seed=0"])
def test_two_runs_in_one_folder_keep_to_their_own_results(
    tmp_path, undisturbed, monkeypatch, other
):
    write, overtaking = ArraysDataset._write, []

    def let_another_run_pass(self, data, path):
        write(self, data, path)
        if path.parents[1].name == "colony_run_2.npz":
            monkeypatch.setattr(ArraysDataset, "_write", write)
            overtaking.append(run_small(tmp_path, other).version)

    monkeypatch.setattr(ArraysDataset, "_write", let_another_run_pass)
    older = run_small(tmp_path).version
    (newer,) = overtaking
    assert newer > older
    assert stored(tmp_path, older) == undisturbed
    assert (stored(tmp_path, newer) == undisturbed) == (other == "seed=0")


def test_a_partial_run_passes_over_a_run_that_is_still_going(tmp_path):
    ended = run_small(tmp_path).version
    going = run_small(tmp_path, only_missing_outputs=False).version
    with RecordFolder(tmp_path).claim([going]):
        rerun = run_small(tmp_path, **SWEEP_AGAIN).version
    assert set(records(tmp_path)[rerun]["loaded"].values()) == {ended}
