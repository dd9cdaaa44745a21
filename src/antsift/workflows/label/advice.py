"""For a partly labelled table: which rows to label next, and what the others probably are."""

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

from antsift.active_learning import CoTrainingActiveLearner
from antsift.errors import InputError
from antsift.evaluation.splits import sample_rows, shuffled_folds
from antsift.learning.heldout import HeldOut, Predictions
from antsift.semi_supervised import EnsembleSelfTrainingClassifier
from antsift.semi_supervised.labels import NO_LABEL
from antsift.tables.forms import TEXT
from antsift.tables.row_groups import row_patterns
from antsift.tables.target import MAX_CLASSES, encode_labels
from antsift.workflows.label.sheets import (
    BLANK,
    CONFIDENCE,
    GIVEN,
    LABEL,
    PREDICTED,
    STATUS,
    TO_LABEL,
)

_FOLDS = 5
_FEWEST_TO_CHECK = 10
_MOST_TO_CHECK = 2000


def check_labels(labels: pd.Series, source: str) -> None:
    """Refuse labels that are measurements or names of rows."""
    distinct = pd.Series(labels.dropna().unique())
    fractions = distinct.str.fullmatch(r"[-+]?\d*[.,]\d+")
    measured = fractions.mean() > 0.5 and len(distinct) > max(4, labels.count() / 2)
    if measured or len(distinct) > MAX_CLASSES:
        raise InputError.of(
            "label_not_classes",
            str(labels.name),
            source=source,
            count=len(distinct),
            examples=distinct[:2].tolist(),
        )


def advise(
    X: pd.DataFrame, labels: pd.Series, skipped: pd.Series, batch_size: int, seed: int
) -> pd.DataFrame:
    """Return each row's label, status and confidence, and for the rows to label their `turn`.

    `skipped` rows are predicted but never asked about. Nothing is predicted from one class.
    """
    codes, classes = encode_labels(labels.mask(skipped))
    strategy = "ceal" if X.shape[1] > 1 else "uncertainty"
    learner = CoTrainingActiveLearner(strategy=strategy, missing_label=NO_LABEL, random_state=seed)
    learner.fit(X, codes)
    learner.teach(np.flatnonzero(skipped), np.full(skipped.sum(), NO_LABEL))
    asked = learner.query(batch_size)

    status = np.where(codes != NO_LABEL, GIVEN, PREDICTED if len(classes) > 1 else BLANK)
    confidence, turn = np.full((2, len(X)), np.nan)
    status[asked], turn[asked] = TO_LABEL, range(len(asked))
    if len(rest := np.flatnonzero(status == PREDICTED)):
        codes[rest] = learner.predict(X.iloc[rest])
        # A self-trained forest has seen its own guesses for these rows, and is too sure of them.
        votes = learner.set_params(prediction="all_features").predict_proba(X.iloc[rest])
        # Where the two forests disagree, the prediction is as good as a guess.
        share = np.maximum(votes[np.arange(len(rest)), codes[rest]], 1 / len(classes))
        # Laplace's rule: trees grown on a few labels may all agree and still be wrong.
        n_labels = len(learner.labelled_)
        confidence[rest] = (n_labels * share + 1) / (n_labels + len(classes))
    label = pd.array(np.array([*classes, None], dtype=object)[codes], dtype=TEXT)
    columns = {LABEL: label, STATUS: status, CONFIDENCE: confidence, "turn": turn}
    return pd.DataFrame(columns, index=X.index)


def check_on_labelled(X: pd.DataFrame, labels: pd.Series, seed: int) -> dict[str, int] | None:
    """Count the labelled rows that the others predict rightly; None if there are too few.

    Copies of a row are held out together.
    """
    codes = encode_labels(labels)[0]
    known = np.flatnonzero(codes != NO_LABEL)
    known = known[sample_rows(codes[known], _MOST_TO_CHECK, np.random.default_rng(seed))]
    X, codes = X.iloc[known], codes[known]
    if len(codes) < _FEWEST_TO_CHECK or not np.ptp(codes):
        return None
    if (copies := row_patterns(X)).max() + 1 < _FOLDS:
        return None
    splits = shuffled_folds(codes, _FOLDS, seed, groups=copies)
    model = EnsembleSelfTrainingClassifier(random_state=seed)
    heldout = HeldOut(codes, splits, units=copies, seed=seed)
    guesses = Predictions(cross_val_predict(model, X, codes, cv=splits)[heldout.rows])
    return {
        "rows": len(codes),
        "right": round(heldout.score(guesses) * len(codes)),
        "commonest": round(heldout.score(heldout.baseline) * len(codes)),
        "beats_baseline": bool(heldout.beats(guesses, heldout.baseline)),
    }
