"""What the selector's arguments mean for one table: its task, target codes, splits and metric."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer
from sklearn.model_selection import check_cv
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils import column_or_1d

from antsift._utils import frames
from antsift.errors import InputError, suggest
from antsift.evaluation.metrics import METRICS, MetricScorer, metric_name, positive_class
from antsift.evaluation.splits import Split, shuffled_folds, splits_within
from antsift.selection.feedback.metric import NamedMetric
from antsift.selection.problem import N_FOLDS
from antsift.tables.encoding import is_categorical
from antsift.tables.preprocessing import ScaledEncoder
from antsift.tables.target import MAX_CLASSES, Task, encode_labels, infer_task

BALANCED = ("balanced_accuracy", "f1_macro", "recall_macro")
_TASKS = ("classification", "regression")
_REGRESSION_SCORERS = (
    *("r2", "explained_variance", "d2_absolute", "d2_pinball", "d2_tweedie"),
    *("neg_mean", "neg_median", "neg_root", "neg_max"),
)
_SCORER = (type(make_scorer(max)), MetricScorer)
# A generator of splits serves once, so what it gave is remembered for the next fit.
_SPENT: WeakKeyDictionary[Any, list[Any]] = WeakKeyDictionary()


def task_of(asked: str, y: pd.Series, estimator: Any, scoring: Any) -> Task:
    """Tell the task from the estimator, or else from the scorer's name, or else from `y`."""
    if asked != "auto":
        return "regression" if asked == "regression" else "classification"
    if estimator is not None and (is_classifier(estimator) or is_regressor(estimator)):
        return "classification" if is_classifier(estimator) else "regression"
    own = [name for name, metric in METRICS.items() if metric.task in _TASKS]
    if isinstance(scoring, str) and scoring in own:
        return METRICS[scoring].task
    if isinstance(scoring, str):
        if scoring not in (names := [*own, *get_scorer_names()]):
            raise InputError(f"There is no scoring {scoring!r}. {suggest(scoring, names)}")
        return "regression" if scoring.startswith(_REGRESSION_SCORERS) else "classification"
    return infer_task(y)


def target_codes(y: pd.Series, task: Task) -> tuple[np.ndarray, np.ndarray]:
    """Return classes as codes from 0 with their labels, or a quantity as floats with none."""
    if y.nunique() < 2:
        raise InputError(f"y has only one class or value, {y.tolist()[0]!r}. Pass a y that varies.")
    if task == "regression":
        if is_categorical(y):
            raise InputError("y holds text, and regression needs numbers. Use a classifier.")
        return y.to_numpy(dtype=np.float64), np.empty(0)
    codes, classes = encode_labels(y)
    if len(classes) > max(MAX_CLASSES, len(y) / 2):
        raise InputError(f"y has {len(classes)} classes in {len(y)} rows. Use task='regression'.")
    return codes, classes


def warn_of_tiny_classes(y: pd.Series) -> None:
    """Name the classes of one row or two."""
    codes, classes = encode_labels(y)
    counts = np.bincount(codes)
    for size, rows in {1: "one row", 2: "two rows"}.items():
        if size in counts:
            warnings.warn(
                f"These classes have only {rows}, so no score can tell much of them: "
                f"{classes[counts == size].tolist()[:10]}",
                stacklevel=3,
            )


def scorer_of(scoring: Any, classes: np.ndarray) -> Any:
    """Return one of antsift's metrics as scikit-learn's name for it, or else as a scorer.

    A name that both use keeps scikit-learn's meaning where that applies: to two classes, of which
    one is the `positive_class`.
    """
    if not isinstance(scoring, str) or scoring not in METRICS:
        return scoring
    positive = positive_class(scoring, classes.tolist())
    binary = positive == 1 or (len(classes) == 2 and scoring == "roc_auc")
    if positive is not None and not (binary and scoring in get_scorer_names()):
        return make_scorer(METRICS[scoring].function, positive=positive)
    names = [name for name in get_scorer_names() if metric_name(name) == scoring]
    if METRICS[scoring].by_class and not binary:
        names = [name for name in names if name != scoring]
    return names[0] if names else MetricScorer(scoring)


def splits_of(
    cv: Any, X: Any, target: pd.Series, rows: np.ndarray, y: np.ndarray, groups: Any, seed: int
) -> list[Split] | None:
    """Return the user's splits, if any, as positions in `rows`, whose codes are `y`."""
    if groups is not None:
        groups = pd.factorize(column_or_1d(frames.to_series(groups)), use_na_sentinel=False)[0]
        if len(groups) != len(target) or np.ptp(groups[rows]) == 0:
            raise InputError("groups must give each row's group, and hold at least two groups.")
        groups = pd.factorize(groups[rows])[0]
    if cv is None and groups is None:
        return None
    if cv is None or isinstance(cv, Integral):
        return shuffled_folds(y, N_FOLDS if cv is None else int(cv), seed, groups=groups)
    if hasattr(cv, "split"):
        splits = list(check_cv(cv).split(frames.take(X, rows), y, groups))
    else:
        everyone = np.arange(len(target))
        given = [(everyone[train], everyone[test]) for train, test in listed(cv)]
        splits = splits_within(given, rows, len(target))
    if not splits:
        raise InputError("cv gave no splits. A generator serves one fit only: pass list(cv).")
    return splits


def are_independent(cv: Any, groups: Any) -> bool:
    """Tell whether the splits are as good as shuffled: so they are if few rows share a group."""
    if cv is not None and not isinstance(cv, Integral):
        return False
    return groups is None or pd.Series(frames.to_series(groups)).nunique() > 0.75 * len(groups)


def listed(cv: Any) -> Any:
    """Return an iterator of splits as a list, the same each time; any other `cv` as it is."""
    if not isinstance(cv, Iterator):
        return cv
    if not hasattr(cv, "gi_frame"):
        return list(cv)
    return _SPENT[cv] if cv in _SPENT else _SPENT.setdefault(cv, list(cv))


def needs_estimator(feedback: str, scoring: Any) -> bool:
    """Tell whether a real model must be fitted: a plain function may ask anything of it."""
    return feedback == "estimator" or (callable(scoring) and not isinstance(scoring, _SCORER))


def default_estimator(task: Task, n_rows: int) -> Any:
    """Return scaled nearest neighbours."""
    kind = KNeighborsRegressor if task == "regression" else KNeighborsClassifier
    return make_pipeline(ScaledEncoder(), kind(int(np.clip(n_rows // 4, 1, 5))))


def metric_of(scoring: Any, classes: np.ndarray) -> NamedMetric | None:
    """Return what scores the fast models in place of the proper loss, if anything."""
    if scoring is None or needs_estimator("auto", scoring):
        return None
    return NamedMetric(scoring, get_scorer(scoring), classes)
