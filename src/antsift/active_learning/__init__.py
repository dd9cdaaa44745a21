"""Choosing which rows are worth labelling."""

from antsift.active_learning.learner import CoTrainingActiveLearner

__all__ = ["CoTrainingActiveLearner"]
