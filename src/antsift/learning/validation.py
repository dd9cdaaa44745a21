"""Checks of `X`, `y`, row weights and counts, shared by every estimator."""

import datetime
import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from antsift._utils import frames
from antsift.errors import InputError, suggest

_COLLECTIONS = (list, dict, set, np.ndarray)


def check_X(estimator: Any, X: Any, *, reset: bool, min_rows: int = 1) -> Any:
    """Check `X`, and record its columns on `estimator` (`reset`) or match them to those recorded.

    Numbers come back as an array, or as CSR if the estimator's tags allow. A frame, or an array of
    text or dates, comes back as pandas, in the column order of `fit`.
    """
    if not frames.is_frame(X):
        X = _check_array(estimator, X, min_rows)
        if reset:
            estimator._column_names = None
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        holds_numbers = X.dtype.kind in "biuf"
        return X if holds_numbers else frames.to_pandas(pd.DataFrame(X).infer_objects())
    names = _distinct_names(X)
    if len(X) < min_rows or not len(names):
        raise InputError(f"X has shape {X.shape}. Give at least {min_rows} row(s) and one column.")
    if not reset:
        return frames.to_pandas(match_columns(estimator, X))
    estimator._column_names, estimator.n_features_in_ = names, len(names)
    if names.inferred_type == "string":
        estimator.feature_names_in_ = np.array(list(map(str, names.tolist())), dtype=object)
    else:
        vars(estimator).pop("feature_names_in_", None)
    X = frames.to_pandas(X)
    for position in np.flatnonzero(
        [dtype.kind in "OV" and dtype != "string" for dtype in X.dtypes]
    ):
        if any(isinstance(cell, _COLLECTIONS) for cell in X.iloc[:, position].to_numpy()):
            raise InputError(
                f"Column {names[position]!r} holds lists or records. Drop it, or spread it over "
                "columns of single values."
            )
    return X


def check_numbers(estimator: Any, X: Any, *, reset: bool) -> np.ndarray:
    """Do as `check_X` for an estimator that takes only finite numbers, and return floats."""
    if frames.is_frame(X):
        return check_array(check_X(estimator, X, reset=reset), dtype=np.float64, input_name="X")
    if reset:
        estimator._column_names = None
    return validate_data(estimator, X, reset=reset, dtype=np.float64)


def match_columns(estimator: Any, X: Any) -> Any:
    """Return the frame `X`, in its own type, with its columns in the order of `fit`.

    Columns are matched by name, 400 and "400" alike. They go by position only where one side
    has no names: an array, or a frame numbered 0, 1, 2, ….
    """
    names, fitted = _distinct_names(X), getattr(estimator, "_column_names", None)
    if fitted is not None:
        if names.equals(fitted):
            return X
        positions = names.map(str).get_indexer(fitted.map(str))
        if len(names) == len(fitted) and (positions >= 0).all():
            return frames.take(X, columns=positions)
        if not _is_numbering(names) and not _is_numbering(fitted):
            missing = fitted[positions < 0].tolist()
            unseen = names.delete(positions[positions >= 0]).tolist()
            found = {"lacks": missing, "also has": unseen}
            faults = " and ".join(f"{verb} {some[:5]}" for verb, some in found.items() if some)
            raise InputError(
                f"The feature names should match those that were passed during fit, but X {faults}."
                " Give the same columns, in any order."
            )
    # scikit-learn checks the width, and warns that only one side has names.
    header = pd.DataFrame(columns=names if names.inferred_type == "string" else range(len(names)))
    validate_data(estimator, header, reset=False, skip_check_array=True)
    return X


def column_names(estimator: Any) -> pd.Index:
    """Return the names of the columns seen in `fit`, or x0, x1, … if they had none."""
    names = getattr(estimator, "_column_names", None)
    if names is None or _is_numbering(names):
        names = [f"x{position}" for position in range(estimator.n_features_in_)]
    return pd.Index(names, dtype=object, tupleize_cols=False)


def column_position(names: pd.Index, column: Any, argument: str) -> int:
    """Return where `column` is in `names`. A whole number that is no name is a position."""
    if isinstance(column, str | Real | tuple) and not isinstance(column, bool):
        if column in names:
            return int(names.get_loc(column))
        if isinstance(column, str) and column in (texts := names.map(str)):
            return int(texts.get_loc(column))
        if isinstance(column, Integral):
            if not -len(names) <= int(column) < len(names):
                raise InputError(
                    f"{argument} holds position {column}, but X has {len(names)} columns. "
                    "Count from 0, or give the column's name."
                )
            return int(column) % len(names)
    raise InputError(
        f"{argument} holds {column!r}, which is no column of X. {suggest(column, names)}"
    )


def check_y(y: Any, n_rows: int, *, allow_missing: bool = False) -> pd.Series:
    """Return a single, finite target as a Series numbered from 0: rows go by position."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    target = _single_target(y)
    if len(target) != n_rows:
        raise InputError(f"X has {n_rows} rows and y has {len(target)}. They must be equally long.")
    if target.dtype.kind == "f" and np.isinf(target).any():
        raise InputError(f"Input y contains infinity in {np.isinf(target).sum()} rows. Mend them.")
    if not allow_missing and target.hasnans:
        raise InputError(
            f"Input y contains NaN or other missing values in {target.isna().sum()} rows. "
            "Leave those rows out."
        )
    return target


def check_classes(y: pd.Series) -> np.ndarray:
    """Return the labels of a checked target without missing values, refusing a quantity."""
    labels = y.astype(object).infer_objects().to_numpy() if _is_extension(y) else y.to_numpy()
    classes = pd.unique(labels)
    if labels.dtype == object and len({isinstance(label, str) for label in classes}) > 1:
        raise InputError("The labels mix text and numbers. Use one or the other.")
    if len(classes):
        # Doubled, because scikit-learn warns when most labels differ, as a few may well do.
        check_classification_targets(np.repeat(classes, 2))
    return labels


def check_weights(sample_weight: Any, n_rows: int) -> Any:
    """Return row weights as a new array of floats, or None."""
    if sample_weight is None:
        return None
    given = np.asarray(sample_weight)
    if given.ndim == 0:
        given = np.full(n_rows, given)
    if given.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {given.shape}. Give one for each of {n_rows} rows."
        )
    weights = np.array(pd.to_numeric(pd.Series(given), errors="coerce"), dtype=np.float64)
    faults = {
        "missing": pd.isna(given),
        "not a number": np.isnan(weights) | (given.dtype.kind in "mM"),
        "negative": weights < 0,
        "infinite": np.isinf(weights),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(
                f"sample_weight is {fault} in {rows.sum():,} of {n_rows:,} rows. Give every row a "
                "weight of 0 or more; 0 leaves the row out."
            )
    if not weights.any():
        raise InputError("sample_weight is zero in every row. Give some rows a weight above zero.")
    return weights


def drop_zero_weights(weights: np.ndarray | None, *tables: Any) -> tuple[Any, ...]:
    """Return `weights` and each of `tables` without the rows of weight zero. None stays None."""
    if weights is None or weights.all():
        return weights, *tables
    rows = np.flatnonzero(weights)
    return weights[rows], *(None if each is None else frames.take(each, rows) for each in tables)


def check_feature_count(name: str, value: Any, n_features: int) -> int:
    """Return a count or a share of the features as a count, clipped with a warning."""
    if isinstance(value, float | np.floating) and 0 < value <= 1:
        return max(1, int(value * n_features))
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise InputError(f"{name} must be a count from 1, or a share up to 1.0, not {value!r}.")
    if int(value) > n_features:
        warnings.warn(
            f"{name}={value} is more than the {n_features} features of X, so {n_features} is used.",
            stacklevel=3,
        )
    return min(int(value), n_features)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} cannot be {value!r}. {suggest(value, choices)}")


def check_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} cannot be {value!r}. Give a whole number, {least} or more.")


def check_share(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} cannot be {value!r}. Give a number above 0 and at most 1.")


def check_range(name: str, value: Any, low: float, high: float = np.inf) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        span = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
        raise InputError(f"{name} is {value!r}. Give a number {span}.")


def _check_array(estimator: Any, X: Any, min_rows: int) -> Any:
    tags = get_tags(estimator).input_tags
    if isinstance(X, list | tuple):
        # NumPy would turn the numbers beside any text into text.
        X = np.array(X, dtype=object) if np.asarray(X).dtype.kind == "U" else np.asarray(X)
    dtype: Any = "numeric"
    if isinstance(X, np.ndarray) and X.dtype.kind in "OUmM":
        dtype = None if tags.string or _holds_words_or_dates(X) else np.float64
    return check_array(
        X,
        "csr" if tags.sparse else False,
        dtype=dtype,
        ensure_all_finite="allow-nan",
        ensure_min_samples=min_rows,
        estimator=estimator,
        input_name="X",
    )


def _holds_words_or_dates(X: np.ndarray) -> bool:
    try:
        X.astype(np.float64)
    except (TypeError, ValueError):
        return any(isinstance(cell, str | datetime.date) for cell in X.flat)
    return X.dtype.kind in "mM"


def _distinct_names(X: Any) -> pd.Index:
    names = frames.names(X)
    if names.has_duplicates:
        repeated = names[names.duplicated()].unique().tolist()
        raise InputError(f"X has duplicate column names: {repeated}. Rename them.")
    return names


def _is_numbering(names: pd.Index) -> bool:
    return names.inferred_type == "integer" and names.equals(pd.RangeIndex(len(names)))


def _is_extension(y: pd.Series) -> bool:
    return y.dtype == object or isinstance(y.dtype, pd.api.extensions.ExtensionDtype)


def _single_target(y: Any) -> pd.Series:
    advice = "Give one class or number for each row, and fit once for each target."
    if frames.is_frame(y):
        y = frames.to_pandas(y).to_numpy()
    elif isinstance(y, list | tuple):
        # A list that mixes text with -1 or NaN would otherwise become all text.
        y = np.array(y, dtype=object)
    elif not sparse.issparse(y):
        y = frames.to_series(y)
    if getattr(y.dtype, "names", None):
        raise InputError(f"Survival targets (an event and a time) are not supported. {advice}")
    if y.ndim > 1 and (sparse.issparse(y) or y.shape[1] > 1):
        raise InputError(
            f"y has shape {y.shape}, but multi-output, multi-label and survival targets are not "
            f"supported. {advice}"
        )
    target = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    target = target.reset_index(drop=True).infer_objects()
    if target.dtype.kind == "O" and any(map(pd.api.types.is_list_like, target.to_numpy())):
        raise InputError(
            "y holds several values in a row, but multi-output, multi-label and survival "
            f"targets are not supported. {advice}"
        )
    return target
