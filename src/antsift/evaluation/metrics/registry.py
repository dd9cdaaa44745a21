"""The metrics that users can name, and what each needs and means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from antsift.errors import InputError
from antsift.evaluation import censored
from antsift.evaluation.metrics import counts
from antsift.evaluation.metrics.classes import (
    accuracy,
    balanced_accuracy,
    error_rate,
    f1,
    precision,
    recall,
    specificity,
)
from antsift.evaluation.metrics.probabilities import (
    average_precision,
    brier,
    log_loss,
    ranked_probability_score,
    roc_auc,
)
from antsift.evaluation.metrics.quantities import mae, mse, r2, rmse
from antsift.tables.target import Task

Weights = np.ndarray | None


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
        ranked_probability_score,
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
for _name, _power in (("Poisson", 1.0), ("Tweedie", counts.TWEEDIE_POWER)):
    _by_row = partial(counts.row_deviances, power=_power)
    METRICS[f"{_name.lower()}_deviance"] = _loss(
        f"{_name} deviance", "count", partial(counts.deviance, power=_power), row_losses=_by_row
    )
    METRICS[f"{_name.lower()}_d2"] = Metric(
        f"{_name} D²",
        "count",
        partial(counts.deviance_explained, power=_power),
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
