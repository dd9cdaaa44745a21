import errno
import resource
import signal
import sys

import pytest

from antsift.errors import InputError
from antsift.storage.files import atomic_path
from tests.runtime.small import completed, records, run_small, small_arguments, stored

KILLED_WHILE_SAVING = """
import os, signal
from antsift.commands.main import main
from antsift.runtime.datasets import FrameDataset

write = FrameDataset._write

def write_half(self, data, path):
    write(self, data, path)
    if path.parents[1].name == "curves.parquet":
        os.truncate(path, path.stat().st_size // 2)
        os.kill(os.getpid(), signal.SIGKILL)

FrameDataset._write = write_half
main()
"""


@pytest.mark.slow
def test_a_run_killed_during_a_save_resumes_to_the_same_results(tmp_path, antsift, undisturbed):
    killed = completed([sys.executable, "-c", KILLED_WHILE_SAVING, *small_arguments()], tmp_path)
    assert killed.returncode == -signal.SIGKILL
    ((version, record),) = records(tmp_path).items()
    assert not record["finished"]
    assert len(list(tmp_path.rglob(".partial-*"))) == 1
    assert stored(tmp_path).items() < undisturbed.items()
    written = {file: file.stat().st_mtime_ns for file in tmp_path.glob("data/0*/**/[!.]*.npz")}

    resumed = antsift(*small_arguments(), "--only-missing-outputs")

    assert f"Resuming aco_fs on wine as version {version}" in resumed.stdout
    assert stored(tmp_path, version) == undisturbed
    assert records(tmp_path) == {version: record | {"finished": True}}
    assert not list(tmp_path.rglob(".partial-*"))
    assert all(file.stat().st_mtime_ns == at for file, at in written.items() if file.is_file())


@pytest.mark.slow
def test_a_run_resumes_from_any_point(tmp_path, undisturbed):
    version = run_small(tmp_path).version
    files = sorted(tmp_path.glob(f"data/0*/**/{version}/*"), key=lambda f: f.stat().st_mtime_ns)
    assert len(files) == len(undisturbed)
    for saved in range(0, len(files), 3):
        for file in files[saved:]:
            file.unlink()
        assert run_small(tmp_path).version == version
        assert stored(tmp_path) == undisturbed


def test_a_full_disk_leaves_earlier_versions_whole(tmp_path, undisturbed):
    earlier = run_small(tmp_path).version
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # Room for the run's record, but not for its table.
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, limits[1]))
    try:
        with pytest.raises(InputError) as refusal:
            run_small(tmp_path, "seed=1", only_missing_outputs=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "table.parquet: the disk is full. Free some space" in str(refusal.value)
    assert list(records(tmp_path)) == [earlier]
    assert stored(tmp_path) == undisturbed
    assert not list(tmp_path.rglob(".partial-*"))


def test_a_failed_save_keeps_the_file_it_would_replace(tmp_path):
    target = tmp_path / "result.txt"
    target.write_text("whole")
    with pytest.raises(InputError, match="the disk is full"), atomic_path(target) as partial:
        partial.write_text("ha")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


def test_a_damaged_result_is_named_and_can_be_remade(tmp_path, undisturbed):
    catalog = run_small(tmp_path).catalog
    damaged = catalog["wine.cosine.frequency_list"].path
    damaged.write_bytes(damaged.read_bytes()[:100])
    catalog["wine.cosine.curves"].path.unlink()
    with pytest.raises(InputError, match=r"frequency_list\.parquet is damaged or missing\. Delete"):
        run_small(tmp_path)
    damaged.unlink()
    run_small(tmp_path)
    assert stored(tmp_path) == undisturbed
