"""Checking and preparing what the few-label estimators are given."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from antsift.errors import InputError, suggest

NO_LABEL = -1


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a parameter that is none of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} cannot be {value!r}. {suggest(value, choices)}")


def check_count(name: str, value: Any, least: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} cannot be {value!r}. Give a whole number, {least} or more.")


def check_share(name: str, value: Any) -> None:
    """Refuse a parameter outside (0, 1]."""
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} cannot be {value!r}. Give a number above 0 and at most 1.")


def require_probabilities(estimator: Any) -> None:
    """Refuse an estimator that cannot say how sure it is. None stands for the default."""
    if estimator is not None and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} has no predict_proba. Wrap it in CalibratedClassifierCV."
        )


def check_rows(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Check `X` as scikit-learn does, but let a DataFrame keep its text and dates."""
    if not isinstance(X, pd.DataFrame):
        return validate_data(
            estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan"
        )
    if X.empty:
        raise InputError(f"X has shape {X.shape}. Give at least one row and one column.")
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


def known_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the rows that have a label, and their labels.

    A row has none if `y` is -1 there, as in scikit-learn, or a gap.
    """
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    # A list that mixes text with -1 or NaN would otherwise become all text.
    kind = object if isinstance(y, list | tuple | pd.Series) else None
    labels = pd.Series(column_or_1d(np.asarray(y, dtype=kind), warn=True))
    if len(labels) != n_rows:
        raise InputError(f"There are {n_rows} rows and {len(labels)} labels. Give one for each.")
    known = labels[labels.notna() & ~labels.isin([NO_LABEL, str(NO_LABEL)])]
    values = known.infer_objects().to_numpy()
    if values.dtype == object and len({isinstance(value, str) for value in values}) > 1:
        raise InputError("The labels mix text and numbers. Use one or the other.")
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise InputError("Input y contains infinity. Use -1 for a row without a label.")
    if len(values):
        # Doubled, because scikit-learn warns when most labels differ, as a few may well do.
        check_classification_targets(np.repeat(pd.unique(values), 2))
    return known.index.to_numpy(), values


def centres_and_scales(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what standardises `X`, except that a column of two values gets them 2 apart.

    Dividing a rare 0/1 column by its standard deviation would let it rule every distance.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    two_valued = ((low == X) | (high == X)).all(axis=0)
    scales = np.where(two_valued, (high - low) / 2, X.std(axis=0))
    return X.mean(axis=0), np.where(scales > 0, scales, 1.0)


def distance_space(X: np.ndarray) -> np.ndarray:
    """Return `X` in the units in which neighbours are found."""
    centres, scales = centres_and_scales(X)
    return (X - centres) / scales
