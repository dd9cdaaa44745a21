"""Learning from a few labelled rows and many unlabelled ones."""

from antsift.semi_supervised.forest import ObliqueForestClassifier
from antsift.semi_supervised.pruned_tree import PrunedTreeClassifier
from antsift.semi_supervised.self_training import EnsembleSelfTrainingClassifier

__all__ = ["EnsembleSelfTrainingClassifier", "ObliqueForestClassifier", "PrunedTreeClassifier"]
