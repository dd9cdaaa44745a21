"""Each metric's one definition. They agree with scikit-learn's, and all take row weights.

With `positive` a metric is that class's against the rest. Without, it is the macro mean over the
classes that occur in `y_true` or `y_pred`.

Counts and means are taken here directly: an interval scores fifty subsets of the rows, and
scikit-learn's input checks would take longer than the sums.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import metrics as sk

from antsift.errors import InputError
from antsift.evaluation import censored, deviances
from antsift.tables.target import Task

Weights = np.ndarray | None


def _count(y_true: ArrayLike, y_pred: ArrayLike, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
    both = np.concatenate([np.asarray(y_true), np.asarray(y_pred)])
    codes, classes = pd.factorize(both, sort=True)
    true, predicted = np.split(codes, 2)
    counts = np.bincount(true * len(classes) + predicted, weights, len(classes) ** 2)
    return classes, counts.reshape(len(classes), len(classes))


def class_fractions(
    tp: np.ndarray, rows: np.ndarray, called: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return each rate's numerator and denominator, from tallies with the classes last."""
    others = rows.sum(axis=-1, keepdims=True) - rows
    return {
        "precision": (tp, called),
        "recall": (tp, rows),
        "specificity": (others - called + tp, others),
        "f1": (tp, (rows + called) / 2),
        "false_positive_rate": (called - tp, others),
        "false_negative_rate": (rows - tp, rows),
    }


def _against_the_rest(counts: np.ndarray) -> dict[str, np.ndarray]:
    rows, called, tp = counts.sum(axis=1), counts.sum(axis=0), np.diag(counts)
    fp, fn = called - tp, rows - tp
    fractions = class_fractions(tp, rows, called)
    rates = {name: part / np.where(of > 0, of, 1) for name, (part, of) in fractions.items()}
    return {"rows": rows, "tp": tp, "tn": rows.sum() - called - fn, "fp": fp, "fn": fn} | rates


def confusion_matrix(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None
) -> pd.DataFrame:
    """Count the rows of each true class (down) by predicted class (across)."""
    classes, counts = _count(y_true, y_pred, sample_weight)
    return pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted"))


def class_metrics(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None
) -> pd.DataFrame:
    """Score each class against the rest. A rate with nothing to count is 0.

    The columns are rows, tp, tn, fp (type I errors), fn (type II errors), precision, recall,
    specificity, f1, false_positive_rate and false_negative_rate.
    """
    classes, counts = _count(y_true, y_pred, sample_weight)
    return pd.DataFrame(_against_the_rest(counts), pd.Index(classes, name="class"))


def _rate(name: str, formula: str) -> Callable[..., float]:
    def rate(
        y_true: ArrayLike, y_pred: ArrayLike, positive: Any = None, *, sample_weight: Weights = None
    ) -> float:
        classes, counts = _count(y_true, y_pred, sample_weight)
        by_class = _against_the_rest(counts)[name]
        occurs = counts.sum(axis=0) + counts.sum(axis=1) > 0
        counted = occurs if positive is None else classes == positive
        return float(by_class[counted].mean() if counted.any() else name == "specificity")

    rate.__name__ = rate.__qualname__ = name
    rate.__doc__ = f"Return {formula}, for the class `positive` or as the macro mean."
    return rate


precision = _rate("precision", "TP / (TP + FP)")
recall = _rate("recall", "TP / (TP + FN), the sensitivity or true positive rate")
specificity = _rate("specificity", "TN / (TN + FP), the true negative rate")
false_positive_rate = _rate("false_positive_rate", "FP / (TN + FP)")
false_negative_rate = _rate("false_negative_rate", "FN / (TP + FN)")
f1 = _rate("f1", "the harmonic mean of precision and recall")


def accuracy(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the share of rows given their true class."""
    return float(np.average(np.asarray(y_true) == np.asarray(y_pred), weights=sample_weight))


def error_rate(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the share of rows given a wrong class."""
    return 1.0 - accuracy(y_true, y_pred, sample_weight=sample_weight)


def balanced_accuracy(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None
) -> float:
    """Return the mean recall of the classes that occur in `y_true`."""
    by_class = _against_the_rest(_count(y_true, y_pred, sample_weight)[1])
    return float(by_class["recall"][by_class["rows"] > 0].mean())


def majority_accuracy(y_true: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the accuracy of always answering the commonest class."""
    counts = _count(y_true, y_true, sample_weight)[1]
    return float(counts.max() / counts.sum())


def roc_curve(
    y_true: ArrayLike, scores: ArrayLike, positive: Any, *, sample_weight: Weights = None
) -> pd.DataFrame:
    """Return the false and true positive rate at each threshold on `positive`'s scores."""
    curve = sk.roc_curve(np.asarray(y_true) == positive, scores, sample_weight=sample_weight)
    names = ("false_positive_rate", "true_positive_rate", "threshold")
    return pd.DataFrame(dict(zip(names, curve, strict=True)))


def _mean_area(
    area: Callable[[np.ndarray, np.ndarray], float],
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: Sequence[Any],
    positive: Any,
    weights: Weights,
) -> float:
    """Average `area` of the weight of a class's rows, and of the others, at each falling score."""
    areas = []
    for label, column in zip(classes, np.asarray(scores).T, strict=True):
        if positive is None or label == positive:
            member, levels = np.asarray(y_true) == label, np.unique(-column, return_inverse=True)[1]
            each = 1.0 if weights is None else weights
            own, others = np.bincount(levels, each * member), np.bincount(levels, each * ~member)
            if own.any() and others.any():
                areas.append(area(own / own.sum(), others / own.sum()))
    return float(np.mean(areas)) if areas else float("nan")


def areas_without_blocks(
    name: str,
    y: np.ndarray,
    scores: np.ndarray,
    positive: int | None,
    weights: np.ndarray,
    blocks: np.ndarray,
) -> np.ndarray:
    """Return `jackknife` of "roc_auc" or "average_precision" for class codes, sorting only once."""
    area = _under_roc if name == "roc_auc" else _under_precision
    left_out = [np.flatnonzero(blocks == block) for block in [-1, *np.unique(blocks)]]
    sums, counts = np.zeros((2, len(left_out)))
    for code in range(scores.shape[1]) if positive is None else [positive]:
        values, levels = np.unique(-scores[:, code], return_inverse=True)
        cells = levels + len(values) * (y != code)
        whole = np.bincount(cells, weights, 2 * len(values))
        for place, rows in enumerate(left_out):
            own, others = (whole - np.bincount(cells[rows], weights[rows], len(whole))).reshape(
                2, -1
            )
            if own.any() and others.any():
                sums[place] += area(own / own.sum(), others / own.sum())
                counts[place] += 1
    return sums / np.where(counts, counts, np.nan)


def _under_roc(own: np.ndarray, others: np.ndarray) -> float:
    return others @ (own.cumsum() - own / 2) / others.sum()


def _under_precision(own: np.ndarray, others: np.ndarray) -> float:
    return own @ (own.cumsum() / np.maximum((own + others).cumsum(), 1e-300))


def roc_auc(
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the area under the ROC curve; NaN if no class has rows both in and outside it.

    `scores` has one column for each of `classes`, as `predict_proba` gives.
    """
    return _mean_area(_under_roc, y_true, scores, classes, positive, sample_weight)


def average_precision(
    y_true: ArrayLike,
    scores: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the area under the precision-recall curve. The arguments are those of `roc_auc`."""
    return _mean_area(_under_precision, y_true, scores, classes, positive, sample_weight)


def _outcomes(
    y_true: ArrayLike, probabilities: ArrayLike, classes: Sequence[Any], positive: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Return which class each row is in and the probabilities; two columns, with `positive`."""
    members = np.asarray(y_true)[:, None] == np.asarray(classes)
    chances = np.asarray(probabilities, dtype=np.float64)
    if positive is None:
        return members, chances
    own = list(classes).index(positive)
    return np.c_[members[:, own], ~members[:, own]], np.c_[chances[:, own], 1 - chances[:, own]]


def log_loss(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the mean negative log of the true class's probability."""
    members, chances = _outcomes(y_true, probabilities, classes, positive)
    given = np.maximum((members * chances).sum(axis=1), np.finfo(np.float64).eps)
    return float(np.average(-np.log(given), weights=sample_weight))


def brier(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    classes: Sequence[Any],
    positive: Any = None,
    *,
    sample_weight: Weights = None,
) -> float:
    """Return the squared error of the probabilities: summed over classes, or of one of two."""
    members, chances = _outcomes(y_true, probabilities, classes, positive)
    errors = ((members - chances) ** 2).sum(axis=1)
    return float(np.average(errors, weights=sample_weight)) / (2 if members.shape[1] == 2 else 1)


def mae(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the mean absolute error."""
    return float(np.average(np.abs(np.subtract(y_true, y_pred)), weights=sample_weight))


def mse(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the mean squared error."""
    return float(np.average(np.subtract(y_true, y_pred) ** 2, weights=sample_weight))


def rmse(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the root of the mean squared error."""
    return mse(y_true, y_pred, sample_weight=sample_weight) ** 0.5


def r2(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: Weights = None) -> float:
    """Return the share of variance explained; NaN for a single row."""
    truth = np.asarray(y_true, dtype=np.float64)
    if len(truth) < 2:
        return float("nan")
    error = mse(truth, y_pred, sample_weight=sample_weight)
    if np.ptp(truth) == 0:
        return float(error == 0)
    return 1 - error / mse(
        truth, np.average(truth, weights=sample_weight), sample_weight=sample_weight
    )


@dataclass(frozen=True)
class Metric:
    """A metric that users can name; `label` is its name in a sentence.

    `scorer` is the scikit-learn scorer that orders models as it does, if no class is named.
    `by_class` says that `function` takes a positive class, and `needs` what it scores: predicted
    values, class probabilities, or only their order. Its values lie within `bounds`.
    If one row's loss has no limit, `row_losses` gives those of the true and predicted values: the
    score, or its distance from perfect, grows as their mean to the `power`. A share that
    rests on fewer than all rows gives their effective number, from truth and weights, as `trials`.
    """

    label: str
    task: Task
    function: Callable[..., float]
    scorer: str | None = None
    greater_is_better: bool = True
    by_class: bool = False
    needs: Literal["values", "probabilities", "ranks"] = "values"
    bounds: tuple[float, float] = (0.0, 1.0)
    row_losses: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    power: float = 1.0
    trials: Callable[[np.ndarray, np.ndarray], float] | None = None

    def score(
        self,
        y: np.ndarray,
        values: np.ndarray,
        probabilities: np.ndarray | None = None,
        positive: int | None = None,
        sample_weight: Weights = None,
    ) -> float:
        """Score quantities or class codes from 0; with `positive`, that class against the rest."""
        if self.needs == "values":
            given: tuple[Any, ...] = (values,)
        elif probabilities is None:
            raise InputError(f"The {self.label} needs probabilities, and this model gives none.")
        else:
            given = (probabilities, range(probabilities.shape[1]))
        about = (positive,) if self.by_class else ()
        return self.function(y, *given, *about, sample_weight=sample_weight)


_loss = partial(Metric, greater_is_better=False, bounds=(0.0, np.inf))
_by_class = partial(Metric, by_class=True)
_squared = partial(_loss, row_losses=lambda y, values: (y - values) ** 2)
_absolute = partial(_loss, row_losses=lambda y, values: np.abs(y - values))
_CLASSES: Task = "classification"
_QUANTITY: Task = "regression"
METRICS = {
    "accuracy": Metric("accuracy", _CLASSES, accuracy, "accuracy"),
    "error_rate": _loss("error rate", _CLASSES, error_rate, "accuracy", bounds=(0.0, 1.0)),
    "balanced_accuracy": Metric(
        "balanced accuracy", _CLASSES, balanced_accuracy, "balanced_accuracy"
    ),
    "precision": _by_class("precision", _CLASSES, precision),
    "recall": _by_class("recall", _CLASSES, recall),
    "specificity": _by_class("specificity", _CLASSES, specificity),
    "f1": _by_class("F1", _CLASSES, f1, "f1_macro"),
    "roc_auc": _by_class("ROC AUC", _CLASSES, roc_auc, "roc_auc_ovr", needs="ranks"),
    "average_precision": _by_class("average precision", _CLASSES, average_precision, needs="ranks"),
    "log_loss": _loss("log loss", _CLASSES, log_loss, "neg_log_loss", needs="probabilities"),
    "brier": _loss("Brier score", _CLASSES, brier, "neg_brier_score", needs="probabilities"),
    "r2": _squared("R²", _QUANTITY, r2, "r2", greater_is_better=True, bounds=(-np.inf, 1.0)),
    "mae": _absolute("mean absolute error", _QUANTITY, mae, "neg_mean_absolute_error"),
    "mse": _squared("mean squared error", _QUANTITY, mse, "neg_mean_squared_error"),
    "rmse": _squared(
        "root mean squared error", _QUANTITY, rmse, "neg_mean_squared_error", power=0.5
    ),
    "rps": _loss(
        "ranked probability score",
        "ordinal",
        deviances.ranked_probability_score,
        needs="probabilities",
        bounds=(0.0, 1.0),
    ),
    "grade_error": _loss("mean error in grades", "ordinal", mae),
    "c_index": Metric(
        "Harrell's C", "survival", censored.harrell_c, trials=censored.concordance_trials
    ),
    "uno_c": Metric("Uno's C", "survival", censored.uno_c, trials=censored.early_trials),
    "horizon_brier": _loss(
        "Brier score at the horizon", "survival", censored.horizon_brier, needs="probabilities"
    ),
}
for _name, _power in (("Poisson", 1.0), ("Tweedie", deviances.TWEEDIE_POWER)):
    _by_row = partial(deviances.row_deviances, power=_power)
    METRICS[f"{_name.lower()}_deviance"] = _loss(
        f"{_name} deviance", "count", partial(deviances.deviance, power=_power), row_losses=_by_row
    )
    METRICS[f"{_name.lower()}_d2"] = Metric(
        f"{_name} D²",
        "count",
        partial(deviances.deviance_explained, power=_power),
        bounds=(-np.inf, 1.0),
        row_losses=_by_row,
    )
_SCORER_NAMES = {
    "neg_mean_absolute_error": "mae",
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier",
    "roc_auc_ovr": "roc_auc",
} | {f"{name}_macro": name for name in ("precision", "recall", "f1")}


def metric_name(name: str) -> str:
    """Return antsift's name for a scikit-learn scorer's; any other name as it is."""
    return _SCORER_NAMES.get(name, name)


def positive_class(name: str, classes: Sequence[Any]) -> Any:
    """Return the class that a metric's `name` is about in scikit-learn; None for a mean.

    Of two classes that is 1. Where there is no such label, a rate is about the last in order.
    """
    is_rate = name in ("precision", "recall", "specificity", "f1")
    if len(classes) != 2 or not (is_rate or name == "average_precision"):
        return None
    return next((label for label in classes if label == 1), max(classes) if is_rate else None)


def get_metric(name: str, task: Task, suitable: Sequence[str] = ()) -> Metric:
    """Return the metric with antsift's or scikit-learn's `name`, if it suits `task`."""
    suitable = suitable or [key for key, metric in METRICS.items() if metric.task == task]
    if metric_name(name) not in suitable:
        raise InputError.of(
            "metric_unsuited_to_task", metric=name, task=task, suitable=list(suitable)
        )
    return METRICS[metric_name(name)]


@dataclass(frozen=True)
class MetricScorer:
    """A key of `METRICS` as a scikit-learn scorer of codes or quantities: greater is better."""

    name: str
    positive: int | None = None

    def of(
        self,
        y: np.ndarray,
        values: np.ndarray,
        probabilities: np.ndarray | None = None,
        sample_weight: Weights = None,
    ) -> float:
        """Score predictions; the arguments are those of `Metric.score`."""
        metric = METRICS[self.name]
        score = metric.score(y, values, probabilities, self.positive, sample_weight)
        # An area has no meaning for rows of one class.
        return 0.5 if np.isnan(score) else score if metric.greater_is_better else -score

    def __call__(self, model: Any, X: Any, y: Any, sample_weight: Weights = None) -> float:
        """Score a fitted model."""
        probabilities = None
        if METRICS[self.name].needs != "values":
            probabilities = np.zeros((len(y), max(model.classes_.max(), np.max(y)) + 1))
            probabilities[:, model.classes_] = model.predict_proba(X)
        return self.of(np.asarray(y), model.predict(X), probabilities, sample_weight)
