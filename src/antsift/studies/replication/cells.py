"""Moved."""

from antsift.studies.replication.analysis import published_cells  # noqa: F401
