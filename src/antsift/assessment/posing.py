"""The former names of `options`."""

from antsift.assessment.options import class_codes, source_of
from antsift.assessment.options import resolve_options as pose_question

__all__ = ["class_codes", "pose_question", "source_of"]
