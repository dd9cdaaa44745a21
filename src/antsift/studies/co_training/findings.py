"""Moved."""

from antsift.studies.co_training.analysis import analyse_curves, curve_areas  # noqa: F401

find = analyse_curves
