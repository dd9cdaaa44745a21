"""A rule list for a user's own table: as a pipeline, what `antsift rules` gives."""

from antsift.pipelines.rules.pipeline import create_pipeline
from antsift.workflows.calling import RuleParameters as Parameters

DEFAULT_DATASETS = ("wisconsin-complete",)

__all__ = ["DEFAULT_DATASETS", "Parameters", "create_pipeline"]
