import pandas as pd
import pytest

from antsift.errors import InputError
from antsift.runtime import run as run_module
from antsift.runtime.datasets import ArraysDataset
from antsift.runtime.installation import installed_packages
from antsift.runtime.records import RecordFolder
from tests.runtime.small import SWEEP_AGAIN, records, run_small, small_arguments, stored

FREQUENCY_LIST = "data/06_models/wine/cosine/frequency_list.parquet"


def change_a_cell(path):
    frame = pd.read_csv(path)
    frame.loc[0, "alcohol"] += 1
    frame.to_csv(path, index=False)


@pytest.mark.parametrize("change", ["seed=1", "aco_fs.cosine.ants=3"])
def test_a_changed_parameter_gets_a_version_of_its_own(tmp_path, antsift, undisturbed, change):
    first = run_small(tmp_path).version
    result = antsift(*small_arguments(change), "--only-missing-outputs")
    assert "Running aco_fs on wine" in result.stdout
    _, second = records(tmp_path)
    assert stored(tmp_path, first) == undisturbed
    assert stored(tmp_path, second)[FREQUENCY_LIST] != undisturbed[FREQUENCY_LIST]


def test_a_changed_table_starts_afresh(tmp_path, wine_file):
    own = (f"table={wine_file}", "target=target")
    before = run_small(tmp_path, *own).catalog.load("cellar.table").X.loc[0, "alcohol"]
    assert run_small(tmp_path, *own).resumed
    change_a_cell(wine_file)
    run = run_small(tmp_path, *own)
    assert not run.resumed
    assert run.catalog.load("cellar.table").X.loc[0, "alcohol"] == pytest.approx(before + 1)


def test_other_software_starts_afresh_and_other_workers_do_not(tmp_path, monkeypatch):
    run_small(tmp_path)
    assert run_small(tmp_path, "n_jobs=2").resumed
    upgraded = installed_packages() | {"numpy": "99.0"}
    monkeypatch.setattr(run_module, "installed_packages", lambda: upgraded)
    assert not run_small(tmp_path).resumed


def test_a_list_of_a_changed_table_is_refused(tmp_path, wine_file):
    own = (f"table={wine_file}", "target=target")
    pinned = {"cellar.cosine.frequency_list": run_small(tmp_path, *own).version}
    change_a_cell(wine_file)
    with pytest.raises(InputError, match="The table 'cellar' or its target has changed since run"):
        run_small(tmp_path, *own, from_nodes=["cellar.cosine.sweep"], load_versions=pinned)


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
