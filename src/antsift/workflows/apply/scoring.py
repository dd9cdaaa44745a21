"""Cutting predictions at a threshold."""

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.models.new_scores import class_probabilities
from antsift.results.stored import Stored
from antsift.tables.parsing.labels import match_labels
from antsift.targets import Label


def threshold_class(stored: Stored, named: str | None) -> Label:
    """Return the class that the user named, or else the result's positive one."""
    expected, names = stored.expectation, stored.target_column.categories
    if not names:
        raise InputError.of("threshold_of_quantity")
    if named is None:
        positive = expected.metric_class if stored.positive is None else stored.positive
        if positive is None:
            raise InputError.of("threshold_without_class", classes=names)
        return positive
    if (found := match_labels([named], names)[named]) is None:
        raise InputError.of("no_such_class", label=named, classes=names)
    return expected.classes[names.index(found)]


def cut_at(
    predicted: pd.DataFrame, classes: list[Label], positive: Label, threshold: float
) -> pd.DataFrame:
    """Predict a class where its probability reaches a threshold, and else the likeliest other."""
    chances = class_probabilities(predicted, classes)
    if chances is None:
        raise InputError.of("threshold_without_probabilities")
    code = classes.index(positive)
    others = np.where(np.arange(len(classes)) == code, -1.0, chances).argmax(axis=1)
    codes = np.where(chances[:, code] >= threshold, code, others)
    cut = predicted.assign(prediction=np.array(classes)[codes])
    if "probability" in cut:
        cut["probability"] = chances[np.arange(len(codes)), codes]
    return cut
