"""The pipelines that `kedro run --pipeline NAME` knows."""

from collections.abc import Mapping
from pathlib import Path

from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project

from antsift.runtime.configuration import project_registry
from antsift.runtime.failures import plain_errors
from antsift.runtime.registry import Registry


def register_pipelines() -> Mapping[str, Pipeline]:
    """Return the pipelines as the latest context's parameters shape them, or else the project's."""
    if Registry.current is not None:
        return Registry.current
    project = find_kedro_project(Path.cwd())
    with plain_errors():
        return Registry({}) if project is None else project_registry(project)
