"""A run that takes a fraction of a second, and ways to start it and to read what it stored."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from omegaconf import OmegaConf

from antsift.commands.running import run_pipeline

SMALL = (
    "n_jobs=1",
    "aco_fs.strategies=cosine",
    "aco_fs.cosine.runs=2",
    "aco_fs.classifiers=knn",
    "aco_fs.protocols=holdout",
    "aco_fs.holdouts=2",
    "aco_fs.inner_folds=2",
    "aco_fs.random_orders=1",
)
SWEEP_AGAIN = {"from_nodes": ["wine.cosine.sweep"], "only_missing_outputs": False}
LAYERS = ["raw", "intermediate", "feature", "model_input", "models", "model_output", "reporting"]
PATIENCE_SECONDS = 240


def _settings(changes):
    own_table = any(change.startswith("table=") for change in changes)
    return [*SMALL, "aco_fs.study=true" if own_table else "datasets=wine", *changes]


def run_small(folder, *changes, **options):
    """Run aco_fs here as far as its summary, resuming if it can. Changes are `key=value`."""
    parameters = OmegaConf.to_container(OmegaConf.from_dotlist(_settings(changes)))
    return run_pipeline("aco_fs", parameters, folder, **{"to_outputs": ["summary"]} | options)


def small_arguments(*changes):
    """The arguments of `kedro` or `antsift` for the same run."""
    return ["run", "--to-outputs", "summary", "--params", ",".join(_settings(changes))]


def stored(folder, version="*"):
    """The bytes of each result of a version, by the name of its catalog folder."""
    files = [file for file in folder.glob(f"data/0*/**/{version}/[!.]*") if file.is_file()]
    return {
        str(file.parents[1].relative_to(folder)): file.read_bytes()
        for file in files
        if file.name == file.parents[1].name
    }


def records(folder):
    """The folder's run records by version, oldest first."""
    files = sorted(folder.glob("data/runs/[!.]*.json"))
    return {file.stem: json.loads(file.read_text()) for file in files}


def program(name):
    return str(Path(sys.executable).with_name(name))


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


@contextmanager
def started(command, folder, **options):
    """Run a command in the background, and kill whatever is left of it afterwards."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(list(map(str, command)), cwd=folder, **pipes | options) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()


def completed(command, folder, **options):
    return subprocess.run(
        list(map(str, command)),
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        **options,
    )
