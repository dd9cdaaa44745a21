"""Moved to `antsift.evaluation.splits`."""

from antsift.evaluation.splits import sample_rows

__all__ = ["sample_rows"]
