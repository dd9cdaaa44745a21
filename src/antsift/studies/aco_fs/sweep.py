"""Moved."""

from antsift.studies.sweep import SETTING, best_points, sweep  # noqa: F401
