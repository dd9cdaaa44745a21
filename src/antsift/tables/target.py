"""The target: classes or a quantity, its label codes, and whether it can be learnt at all."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.encoding import is_categorical

Task = Literal["classification", "regression", "count", "ordinal", "survival"]

MIN_ROWS = 20
MAX_CLASSES = 200
MOST_WILD_CELLS = 5
_MOST_NUMBERED_CLASSES = 20
# Scores square the target's errors, and their intervals square those again.
_LARGEST_TARGET = 1e60
_LARGEST_FEATURE = 1e100


def infer_task(y: pd.Series) -> Task:
    """Tell classes from a quantity, passing over missing values.

    Classes are text, two values, up to twenty whole numbers that recur, or more of them if they
    count up from 0 or 1 and are about equally common, as few quantities are.
    """
    values = y.dropna()
    counts = values.value_counts()
    if is_categorical(y) or len(counts) <= 2:
        return "classification"
    if y.dtype.kind not in "iuf" or (values != values.round()).any():
        return "regression"
    few = len(counts) <= min(_MOST_NUMBERED_CLASSES, len(values) / 4)
    numbered = values.min() in (0, 1) and values.max() - values.min() < len(counts) <= MAX_CLASSES
    even = counts.min() >= max(3, counts.max() / 3)
    return "classification" if few or (numbered and even) else "regression"


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's class as a code from 0, or -1 if missing, and the sorted classes."""
    codes, classes = pd.Series(np.asarray(y)).factorize(sort=True)
    return codes.astype(np.int64), classes.to_numpy()


def check_target(y: pd.Series, task: Task, source: str, min_rows: int = MIN_ROWS) -> None:
    """Refuse too few rows, a single value, and a target that does not suit `task`."""
    values = y.dropna()
    counts = values.value_counts()
    name = str(y.name)
    if len(values) < min_rows:
        raise InputError.of("too_few_labelled", table=source, rows=len(values), needed=min_rows)
    if len(counts) < 2:
        raise InputError.of(
            "target_one_class", name, table=source, labels=list(map(str, counts.index))
        )
    if y.dtype.kind in "mM":
        raise InputError.of("target_is_time", name, table=source)
    if y.dtype.kind == "f" and values.abs().max() > _LARGEST_TARGET:
        raise InputError.of("target_too_large", name, table=source, limit=_LARGEST_TARGET)
    if y.dtype.kind == "f" and np.ptp(values) < 1 / _LARGEST_TARGET:
        raise InputError.of("target_too_small", name, table=source, limit=1 / _LARGEST_TARGET)
    if task == "regression" and is_categorical(y):
        words = values[pd.to_numeric(values, errors="coerce").isna()]
        raise InputError.of("target_is_text", name, table=source, cells=[str([*words, *values][0])])
    if task in ("classification", "ordinal") and len(counts) > min(MAX_CLASSES, len(values) / 2):
        facts = {"classes": len(counts), "rows": len(values), "is_text": is_categorical(y)}
        raise InputError.of("target_too_varied", name, table=source, **facts)


def check_magnitudes(X: pd.DataFrame, source: str) -> None:
    """Refuse a column with more huge numbers than can be set aside as wild."""
    huge = (X.select_dtypes("floating").abs() > _LARGEST_FEATURE).sum()
    for name in huge.index[huge > MOST_WILD_CELLS]:
        raise InputError.of("column_too_large", str(name), table=source, limit=_LARGEST_FEATURE)
