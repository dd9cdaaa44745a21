"""The rows to label next in a user's own table: as a pipeline, what `antsift label` gives."""

from antsift.pipelines.label.pipeline import create_pipeline
from antsift.workflows.label.parameters import LabelParameters as Parameters

DEFAULT_DATASETS = ()

__all__ = ["DEFAULT_DATASETS", "Parameters", "create_pipeline"]
