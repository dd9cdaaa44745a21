"""Predictions from a selection of format 1, exactly as the release that stored it made them."""

import numpy as np
import pandas as pd

from antsift.assessment.named_models import class_scores, make_estimator, quiet_fitting
from antsift.assessment.question import Question
from antsift.evaluation.heldout import Predictions
from antsift.tables.encoding import TableEncoder


def predict_format_1(
    question: Question, X: pd.DataFrame, y: np.ndarray, rows: pd.DataFrame
) -> Predictions:
    """Fit on mean-imputed, standardised columns, and leave the probabilities uncalibrated."""
    encoder = TableEncoder().fit(X)
    known, unknown = encoder.transform(X), encoder.transform(rows)
    order = np.random.default_rng(question.seed).permutation(len(y))
    with quiet_fitting():
        estimator = make_estimator(question, len(y)).fit(known[order], y[order])
    if not question.classes or question.model == "svm":
        return Predictions(estimator.predict(unknown))
    probabilities = class_scores(estimator, unknown, len(question.classes))
    if question.metric != "balanced_accuracy":
        return Predictions(estimator.predict(unknown), probabilities.round(4))
    counts = np.maximum(np.bincount(y, minlength=len(question.classes)), 1)
    return Predictions((probabilities / counts).argmax(axis=1), probabilities.round(4))
