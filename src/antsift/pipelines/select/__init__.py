"""The answer for a user's own table: as a pipeline, what `antsift select` gives."""

from antsift.pipelines.select.pipeline import create_pipeline
from antsift.workflows.calling import SelectParameters as Parameters

DEFAULT_DATASETS = ("wdbc",)

__all__ = ["DEFAULT_DATASETS", "Parameters", "create_pipeline"]
