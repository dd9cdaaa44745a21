"""What each metric means, for a reader who has never met it."""

_EXPLAINED = "the part of the variation that is predicted: 0 is guessing, and 1 is perfect"
_EARLIER = "how often, of two rows, the one with the earlier event gets the higher risk"
_MEANINGS = {
    "accuracy": "how often the prediction is right",
    "error_rate": "how often the prediction is wrong",
    "balanced_accuracy": "how often the prediction is right, if each outcome counts equally",
    "precision": "how often a prediction of an outcome is right",
    "recall": "how many of the rows with an outcome are found",
    "specificity": "how many of the rows without an outcome raise no false alarm",
    "f1": "high only if both misses and false alarms are few: 1 is perfect",
    "roc_auc": "how often a row with the outcome is given a higher chance of it than a row "
    "without: 1 is perfect",
    "average_precision": "how many of the rows most likely to have the outcome do have it: 1 is "
    "perfect",
    "log_loss": "how surprised the model is by what happens: 0 is perfect",
    "brier": "how far the predicted chances are from what happens: 0 is perfect",
    "r2": _EXPLAINED,
    "mae": "how far off a prediction is on average",
    "mse": "the average of the squared errors, in which large ones count most",
    "rmse": "how far off a prediction typically is, with large errors counting most",
    "rps": "how far the grades' predicted chances are from what happens: 0 is perfect",
    "grade_error": "how many grades off a prediction is on average",
    "c_index": f"{_EARLIER}: 1 is perfect",
    "uno_c": f"{_EARLIER}: 1 is perfect",
    "horizon_brier": "how far the predicted risks are from what happens: 0 is perfect",
    "poisson_deviance": "how far the predictions are from the true counts: 0 is perfect",
    "tweedie_deviance": "how far the predictions are from the true amounts: 0 is perfect",
    "poisson_d2": _EXPLAINED,
    "tweedie_d2": _EXPLAINED,
}


def meaning(metric: str) -> str:
    """Complete the sentence "The score is …"."""
    return _MEANINGS[metric]
