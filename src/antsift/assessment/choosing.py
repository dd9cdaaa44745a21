"""The selector's choice on all rows, and again on each fold's training rows alone."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift import selection
from antsift.assessment.models import class_scores, make_model, quiet_fitting
from antsift.assessment.question import Question
from antsift.assessment.scoring import score_output
from antsift.assessment.trial import Trial
from antsift.evaluation.splits import forward_folds
from antsift.selection.sampling import sample_rows
from antsift.tables.encoding import TableEncoder, is_categorical

# The selector has fast paths for the scorers that it knows by name.
_SCORERS = {
    "accuracy": "accuracy",
    "error_rate": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "r2": "r2",
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_mean_squared_error",
}
_INNER_FOLDS = 3
_REFITTED_ROWS = 3_000


@dataclass(frozen=True)
class Choice:
    """What one fit of the selector found. Columns are positions in the trial's sample.

    Attributes
    ----------
    order : list of int
        Every column, best first.
    kept : list of int
        The selection, best first.
    frequencies : list of float
        For each kept column, the share of colony runs that chose it.
    stand_ins : dict
        For each kept column's name, the names and similarities of columns like it.
    best_size, best_score
        The top of the selector's own sweep, which is not held out.
    """

    order: list[int]
    kept: list[int]
    frequencies: list[float]
    stand_ins: dict[str, list[tuple[str, float]]]
    best_size: int
    best_score: float
    notes: list[str]


def choose_everywhere(trial: Trial) -> dict[str, Any]:
    """Return the "final" `Choice`, from all rows, and each of the "folds"', as plain values."""
    X, y = trial.sample.X, trial.sample.y.to_numpy()
    units, times = trial.layout["units"], trial.layout["times"]
    final, *folds = Parallel()(
        delayed(_choose)(trial.question, X, y, units, times, rows)
        for rows in [np.arange(len(X)), *(train for train, _ in trial.splits)]
    )
    return {"final": asdict(final), "folds": [asdict(choice) for choice in folds]}


def _choose(
    question: Question,
    X: pd.DataFrame,
    y: np.ndarray,
    units: np.ndarray,
    times: np.ndarray,
    rows: np.ndarray,
) -> Choice:
    # The selector has compiled neighbours of its own; any other model is refitted for each count.
    compiled, notes = question.model == "neighbours", []
    if not compiled and question.max_rows is None and len(rows) > _REFITTED_ROWS:
        drawn = sample_rows(y[rows], _REFITTED_ROWS, np.random.default_rng(question.seed))
        notes.append(f"Columns were chosen on a sample of {len(drawn):,} of {len(rows):,} rows.")
        rows = rows[np.sort(drawn)]
    X, y, units = X.iloc[rows], y[rows], units[rows]
    inner: Any = None if compiled else _INNER_FOLDS
    if question.time:
        forward = forward_folds(units, times[rows], _INNER_FOLDS)
        inner = [split for split in forward if _can_learn(y[split[0]])] or inner
    related = 1 < len(np.unique(units)) < len(units)
    costs = [question.costs.get(name, 1.0) for name in X.columns]
    selector = selection.AntColonySelector(
        None if compiled else make_model(question, len(rows), quick=True),
        strategy=question.strategy,
        max_features=question.max_features and min(question.max_features, X.shape[1]),
        always_keep=question.keep or None,
        feature_costs=costs if question.costs else None,
        cv=inner,
        scoring=_scoring(question),
        task=question.task,
        # Neighbours would lead the ants to columns that a straight line cannot use.
        feedback="estimator" if "linear" in (question.model, question.kernel) else "compiled",
        n_jobs=1,
        random_state=question.seed,
    )
    with quiet_fitting():
        selector.fit(X if compiled else _standardised(X), y, groups=units if related else None)
    kept = [int(column) for column in selector.order_ if selector.support_[column]]
    best = selector.sweep_.iloc[selector.sweep_["score"].argmax()]
    return Choice(
        order=selector.order_.tolist(),
        kept=kept,
        frequencies=selector.frequencies_[kept].tolist(),
        stand_ins=selector.stand_ins_,
        best_size=int(best["n_features"]),
        best_score=_in_metric_units(float(best["score"]), question),
        notes=[*notes, *selector.notes_],
    )


def _standardised(X: pd.DataFrame) -> pd.DataFrame:
    """The selector hands an estimator its numbers unscaled, and text is for it to spell out."""
    numeric = [name for name, column in X.items() if not is_categorical(column)]
    scaled = pd.DataFrame(TableEncoder().fit_transform(X[numeric]), X.index, numeric)
    return pd.concat([scaled, X.drop(columns=numeric)], axis=1)[X.columns]


def _can_learn(y: np.ndarray) -> bool:
    return len(y) > 5 and np.ptp(y) > 0


def _scoring(question: Question) -> Any:
    if question.metric == "f1" and question.positive is None:
        return "f1_macro"
    return _SCORERS.get(question.metric) or _Scorer(question)


def _in_metric_units(score: float, question: Question) -> float:
    if question.metric == "error_rate":
        return 1 - score
    if question.metric == "rmse":
        return float(np.sqrt(-score))
    return score if question.measure.greater_is_better else -score


@dataclass(frozen=True)
class _Scorer:
    """The question's metric as a scikit-learn scorer."""

    question: Question

    def __call__(self, model: Any, X: np.ndarray, y: np.ndarray) -> float:
        if self.question.metric != "roc_auc":
            return score_output(self.question, y, model.predict(X))
        area = score_output(self.question, y, class_scores(model, X, self.question))
        return 0.5 if np.isnan(area) else area
