"""The pipelines that `kedro run --pipeline NAME` knows."""

from collections.abc import Mapping
from pathlib import Path

from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project

from antsift.runtime.configuration import project_plan
from antsift.runtime.failures import plain_errors
from antsift.runtime.registry import Plan


def register_pipelines() -> Mapping[str, Pipeline]:
    """Return the pipelines as the latest context's parameters shape them, or else the project's."""
    if Plan.current is not None:
        return Plan.current
    project = find_kedro_project(Path.cwd())
    with plain_errors():
        return Plan({}) if project is None else project_plan(project)
