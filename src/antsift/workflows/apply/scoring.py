"""What a result's predictions are worth on new rows, and cutting them at a threshold."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.evaluation.metrics import METRICS
from antsift.findings import Finding
from antsift.learning.heldout import HeldOut, Predictions
from antsift.results.scores import Score
from antsift.results.stored import Expectation, Stored
from antsift.tables.forms import StoredColumn
from antsift.tables.names import match_name
from antsift.tables.new_rows import NewRows
from antsift.tables.parsing.labels import match_labels
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.targets import Label, Quantity, Target, as_target

_FEWEST_ROWS_FOR_INTERVAL = 20
# Probabilities may be rounded to four decimals, so a 0 may be anything below this.
_LEAST_PROBABILITY = 5e-5


def threshold_class(stored: Stored, named: str | None) -> Label:
    """Return the class that the user named, or else the result's positive one."""
    expected, names = stored.expectation, stored.target_column.categories
    if not names:
        raise InputError.of("threshold_of_quantity")
    if named is None:
        positive = expected.metric_class if stored.positive is None else stored.positive
        if positive is None:
            raise InputError.of("threshold_without_class", classes=names)
        return positive
    if (found := match_labels([named], names)[named]) is None:
        raise InputError.of("no_such_class", label=named, classes=names)
    return expected.classes[names.index(found)]


def cut_at(
    predicted: pd.DataFrame, classes: list[Label], positive: Label, threshold: float
) -> pd.DataFrame:
    """Predict a class where its probability reaches a threshold, and else the likeliest other."""
    chances = _probabilities(predicted, classes)
    if chances is None:
        raise InputError.of("threshold_without_probabilities")
    code = classes.index(positive)
    others = np.where(np.arange(len(classes)) == code, -1.0, chances).argmax(axis=1)
    codes = np.where(chances[:, code] >= threshold, code, others)
    cut = predicted.assign(prediction=np.array(classes)[codes])
    if "probability" in cut:
        cut["probability"] = chances[np.arange(len(codes)), codes]
    return cut


def score_new_rows(
    stored: Stored, kind: Target | None, new: NewRows, predicted: pd.DataFrame, cut: Label | None
) -> tuple[list[Finding], list[Finding]]:
    """Return the figures of the rows that have a target, and notes on why there are none.

    `kind` is the model's target, and `cut` the class that a threshold was set for.
    """
    if (target := match_name(stored.target, new.names)) is None:
        return [], []
    expected, figures, notes = stored.expectation, [], []
    try:
        rows, truth, weights = _labelled_rows(stored, kind, new, target)
    except InputError as error:
        # A fault in the target's column must not cost the predictions.
        cause = error.finding.model_dump() if error.finding else str(error)
        return [], [Finding.of("not_scored", cause=cause)]
    if rows.empty:
        return [], []
    predicted = predicted.loc[rows]
    if score := _score(expected, truth, predicted, weights):
        figures.append(
            Finding.of(
                "new_rows_score",
                stored.target,
                metric=expected.metric,
                score=score.value,
                interval=[score.low, score.high],
                scored_rows=len(rows),
                promised=expected.score and asdict(expected.score),
            )
        )
        if expected.weight and weights is None:
            figures.append(Finding.of("unweighted_score", expected.weight))
    else:
        notes.append(Finding.of("too_uniform_to_score", target))
    if cut is not None:
        rates = {}
        for metric in ("precision", "recall"):
            of_class = replace(expected, metric=metric, metric_class=cut)
            if rate := _score(of_class, truth, predicted, weights):
                rates[metric] = asdict(rate)
        figures.append(Finding.of("threshold_rates", label=str(cut), rates=rates))
    return figures, notes


def _labelled_rows(
    stored: Stored, kind: Target | None, new: NewRows, target: str
) -> tuple[pd.Index, pd.Series | Target, pd.Series | None]:
    """Return the rows that can be scored, their target and their weights."""
    truth, weights = new.read_as(target, stored.target_column).dropna(), None
    if weight := stored.expectation.weight and match_name(stored.expectation.weight, new.names):
        weights = new.read_as(weight, StoredColumn(name=weight, kind="number"))
        truth = truth[weights[truth.index] > 0]
    found: pd.Series | Target = truth
    rows = truth.index
    if kind is not None and not kind.has_classes:
        whole = kind.with_rows(truth.to_numpy(float), _companion(kind, new).loc[rows])
        rows, found = rows[whole.usable], whole.take(np.flatnonzero(whole.usable))
    return rows, found, None if weights is None else weights[rows]


def _companion(kind: Target, new: NewRows) -> pd.DataFrame:
    """Return the rows with the exposure that they were predicted for, or with their event."""
    if kind.companion is None or kind.companion in new.rows:
        return new.rows
    if (name := match_name(kind.companion, new.names)) is None:
        raise InputError.of("rows_lack_companion", kind.companion)
    column = new.copy_of([name])[name]
    return column.mask(column.isin(MISSING_MARKS)).to_frame(kind.companion)


def _score(
    expected: Expectation, truth: Any, predicted: pd.DataFrame, weights: pd.Series | None
) -> Score | None:
    """Score predictions against a `Target`, or classes as text; None if that has no meaning."""
    metric, classes = expected.metric, expected.classes
    if classes:
        names = pd.Index(map(str, classes))
        # A class that the result has never seen comes last, and is always missed.
        y = names.get_indexer(truth) % (len(names) + 1)
        chances = _probabilities(predicted, classes)
        if chances is not None:
            chances = np.pad(chances, [(0, 0), (0, int(y.max() == len(names)))])
            chances = np.where(chances > 0, chances, _LEAST_PROBABILITY)
            chances /= chances.sum(axis=1, keepdims=True)
        guesses = Predictions(names.get_indexer(predicted["prediction"].astype(str)), chances)
    else:
        y = truth if isinstance(truth, Target) else Quantity.of(truth)
        guesses = Predictions(*y.read_back(predicted))
    needs = METRICS[metric].needs
    if (needs != "values" and guesses.probabilities is None) or (
        (needs == "ranks" or metric == "r2") and not as_target(y).varies
    ):
        return None
    rows = np.arange(len(y))
    scorer = HeldOut(
        y,
        [(rows[:0], rows)],
        metric,
        None if expected.metric_class is None else classes.index(expected.metric_class),
        weights=None if weights is None else weights.to_numpy(float),
        shared_training=False,
    )
    if not np.isfinite(value := scorer.score(guesses)):
        return None
    if len(y) < _FEWEST_ROWS_FOR_INTERVAL or not scorer.is_reliable(guesses):
        return Score(value)
    found = scorer.interval(guesses)
    is_finite = np.isfinite(found.low + found.high)
    return Score(value, found.low, found.high) if is_finite else Score(value)


def _probabilities(predicted: pd.DataFrame, classes: list[Label]) -> np.ndarray | None:
    names = [f"probability_{label}" for label in classes]
    return predicted[names].to_numpy(float) if set(names) <= set(predicted) else None
