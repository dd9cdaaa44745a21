"""Moved."""

from antsift.studies.replication.experiments import decision_regions  # noqa: F401
