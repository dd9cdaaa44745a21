"""The `select` section of the parameters."""

from antsift.workflows.calling import SelectParameters as Parameters

__all__ = ["Parameters"]
