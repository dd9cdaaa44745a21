"""Each metric's one definition. They agree with scikit-learn's, and all take row weights.

With `positive` a metric is that class's against the rest. Without, it is the macro mean over the
classes that occur in `y_true` or `y_pred`.

Counts and means are taken here directly: an interval scores fifty subsets of the rows, and
scikit-learn's input checks would take longer than the sums.
"""

from antsift.evaluation.metrics.classes import (
    accuracy,
    balanced_accuracy,
    class_metrics,
    confusion_matrix,
    error_rate,
    f1,
    false_negative_rate,
    false_positive_rate,
    majority_accuracy,
    precision,
    recall,
    specificity,
)
from antsift.evaluation.metrics.probabilities import (
    average_precision,
    brier,
    log_loss,
    roc_auc,
    roc_curve,
)
from antsift.evaluation.metrics.quantities import mae, mse, r2, rmse
from antsift.evaluation.metrics.registry import (
    METRICS,
    Metric,
    MetricScorer,
    get_metric,
    metric_name,
    positive_class,
)

__all__ = [
    "METRICS",
    "Metric",
    "MetricScorer",
    "accuracy",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "class_metrics",
    "confusion_matrix",
    "error_rate",
    "f1",
    "false_negative_rate",
    "false_positive_rate",
    "get_metric",
    "log_loss",
    "mae",
    "majority_accuracy",
    "metric_name",
    "mse",
    "positive_class",
    "precision",
    "r2",
    "recall",
    "rmse",
    "roc_auc",
    "roc_curve",
    "specificity",
]
