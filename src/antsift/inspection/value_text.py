"""Moved."""

from antsift._utils.score_text import percent, value_text

__all__ = ["percent", "value_text"]
