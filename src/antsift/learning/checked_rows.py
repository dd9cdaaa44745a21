"""The checked rows that every inspection starts from."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from antsift._utils import frames
from antsift.errors import InputError
from antsift.evaluation.splits import Split
from antsift.learning.dataset import Dataset
from antsift.learning.validation import check_choice, check_count, check_weights, check_y
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.target import infer_task
from antsift.targets import KINDS

TaskOption = Literal["auto", "classification", "regression"]


def check_rows(
    X: Any,
    y: Any,
    task: TaskOption = "auto",
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
) -> Dataset:
    """Check the arguments that the public functions share."""
    check_choice("task", task, ("auto", "classification", "regression"))
    if not frames.is_frame(X):
        X = pd.DataFrame(X).infer_objects()
    X = frames.to_pandas(X)
    if not X.columns.is_unique:
        raise InputError("Two columns of X have the same name. Rename one.")
    target = check_y(y, len(X))
    weights = check_weights(sample_weight, len(X))
    groups, times = _per_row("groups", groups, len(X)), _per_row("times", times, len(X))
    order = np.arange(len(X)) if weights is None else np.flatnonzero(weights)
    if times is not None:
        if is_categorical(times):
            raise InputError("times holds text. Give dates or numbers.")
        times = as_numbers(times)
        order = order[np.argsort(times[order], kind="stable")]
    target = target.iloc[order]
    if target.nunique() < 2:
        raise InputError("y has only one value, so there is nothing to explain.")
    if (kind := infer_task(target) if task == "auto" else task) == "regression":
        if is_categorical(target):
            raise InputError("y holds text, and regression needs numbers.")
        target = pd.Series(as_numbers(target))
    return Dataset(
        X.iloc[order],
        KINDS[kind].of(target.rename(getattr(y, "name", None) or "target")),
        None if weights is None else weights[order],
        None if groups is None else groups.iloc[order].factorize()[0],
        None if times is None else times[order],
    )


def checked_folds(data: Dataset, cv: int, seed: int) -> list[Split]:
    check_count("cv", cv, 2)
    if splits := data.folds(cv, seed):
        return splits
    raise InputError("No rows of a new group come later in times, so none can be tested.")


def _per_row(name: str, values: Any, n_rows: int) -> Any:
    if values is None:
        return None
    if np.shape(values) != (n_rows,) or (column := pd.Series(np.asarray(values))).hasnans:
        raise InputError(f"{name} must have one value for each of the {n_rows} rows, none missing.")
    return column.infer_objects()
