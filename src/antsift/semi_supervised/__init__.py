"""Learning from a few labelled rows and many unlabelled ones."""

from antsift.semi_supervised._forest import ObliqueForestClassifier
from antsift.semi_supervised._pruned_tree import PrunedTreeClassifier
from antsift.semi_supervised._self_training import EnsembleSelfTrainingClassifier

__all__ = ["EnsembleSelfTrainingClassifier", "ObliqueForestClassifier", "PrunedTreeClassifier"]
