"""Moved."""

from antsift.studies.protocol import class_codes, positive_code  # noqa: F401
