"""Moved."""

from antsift.studies.replication.claims import Judged  # noqa: F401
