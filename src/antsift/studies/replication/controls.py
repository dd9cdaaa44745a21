"""Moved."""

from antsift.studies.replication.analysis import run_controls  # noqa: F401
