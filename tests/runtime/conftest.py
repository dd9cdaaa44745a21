import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine

from antsift.commands.main import main
from tests.runtime.small import run_small, stored


@pytest.fixture(scope="session")
def earlier_run(tmp_path_factory):
    """A folder after the small run, to be copied."""
    folder = tmp_path_factory.mktemp("undisturbed")
    run_small(folder)
    return folder


@pytest.fixture(scope="session")
def undisturbed(earlier_run):
    """What the small run stores when nothing gets in its way."""
    results = stored(earlier_run)
    assert "data/08_reporting/summary.csv" in results
    return results


@pytest.fixture
def wine_file(tmp_path):
    path = tmp_path / "cellar.csv"
    load_wine(as_frame=True).frame.to_csv(path, index=False)
    return path


@pytest.fixture
def antsift(tmp_path, monkeypatch):
    """Calls the `antsift` command in this process, from `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return call
