"""Moved."""

from antsift.studies.self_training.analysis import analyse_scores

find = analyse_scores
