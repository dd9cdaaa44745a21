"""Telling the rows that have a label from those that have none."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.learning.validation import check_classes

NO_LABEL = -1
# Unlabelled rows are usually many. Up to this multiple of the largest class, -1 looks like a class.
_CLASS_SIZED = 1.5


def resolve_marker(missing_label: Any, y: pd.Series) -> Any:
    """Return the value that marks an unlabelled row besides missing ones; None if there is none.

    "auto" is -1, as in scikit-learn, unless `y` marks its unlabelled rows with missing values.
    It warns where the sizes of the classes suggest that the other reading was meant.
    """
    if not pd.api.types.is_scalar(missing_label):
        raise InputError(f"missing_label cannot be {missing_label!r}. Give one value, or None.")
    if pd.isna(missing_label) or missing_label != "auto":
        return None if pd.isna(missing_label) else missing_label
    marked = _is_marked(y, NO_LABEL)
    others = y[~marked].value_counts()
    among_text = any(isinstance(label, str) for label in others.index)
    if among_text and (not y.hasnans or y.isin([NO_LABEL]).any()):
        return NO_LABEL
    class_sized = marked.sum() <= _CLASS_SIZED * others.to_numpy().max(initial=0)
    if marked.any() and class_sized != y.hasnans:
        taken, other = ("a class", NO_LABEL) if y.hasnans else ("unlabelled", None)
        warnings.warn(
            f"The {marked.sum():,} rows where y is -1 are taken as {taken}. Pass "
            f"missing_label={other} if that is wrong: None makes -1 a class, and -1 no label.",
            stacklevel=3,
        )
    return None if y.hasnans else NO_LABEL


def known_labels(y: pd.Series, marker: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the rows that are neither missing nor `marker`, and their labels."""
    known = np.flatnonzero(y.notna() & ~_is_marked(y, marker))
    return known, check_classes(y.iloc[known])


def _is_marked(y: pd.Series, marker: Any) -> pd.Series:
    # An array of text holds -1 as "-1".
    return y.isin([] if marker is None else [marker, str(marker)])
