"""The `rules` section of the parameters."""

from antsift.workflows.calling import RuleParameters as Parameters

__all__ = ["Parameters"]
