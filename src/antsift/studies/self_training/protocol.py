"""The paper's protocol: 5×2 cross-validation, with labels hidden in the training half."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.tree import DecisionTreeClassifier

from antsift.evaluation.splits import Split, shuffled_folds
from antsift.semi_supervised.forest import ObliqueForestClassifier
from antsift.semi_supervised.labels import NO_LABEL
from antsift.semi_supervised.pruned_tree import PrunedTreeClassifier
from antsift.semi_supervised.pseudo_labels import fixed_order
from antsift.semi_supervised.self_training import PUBLISHED, EnsembleSelfTrainingClassifier
from antsift.studies.protocol import Fold, many_small_fits
from antsift.tables.encoding import TableEncoder
from antsift.tables.target import encode_labels

TREES = {"unpruned": DecisionTreeClassifier, "pruned": PrunedTreeClassifier}
FOREST = "forest"
DEFAULT, CONTROL, SHARED_START = "default", "labelled only", " (shared start)"
VOTING_TWINS = {"SR": "SRES", "SREU": "SREUES", "SCEU": "SCEUES"}
PUBLISHED_SHARE = 0.1


def main_share(shares: Iterable[float]) -> float:
    """Return the labelled share at which variants are compared: the nearest to the paper's."""
    return min(shares, key=lambda share: abs(share - PUBLISHED_SHARE))


def repeated_two_fold(y: np.ndarray, repeats: int, seed: int) -> list[Split]:
    return [split for repeat in range(repeats) for split in shuffled_folds(y, 2, seed + repeat)]


def stratified_order(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shuffle rows so that every class comes once, then each in proportion to its size."""
    rows = rng.permutation(len(y))
    turns = np.zeros(len(y))
    for code in np.unique(y):
        members = np.flatnonzero(y[rows] == code)
        turns[members[1:]] = (np.arange(1, len(members)) + 0.5) / len(members)
    return rows[np.argsort(turns, kind="stable")]


def prepare_fold(X: pd.DataFrame, y: np.ndarray, split: Split, seed: int, stratify: bool) -> Fold:
    """Encode one split by its training rows, and draw the rows that keep their labels."""
    train, test = split
    encoder, rng = TableEncoder(scale=False).fit(X.iloc[train]), np.random.default_rng([seed, 1])
    order = stratified_order(y[train], rng) if stratify else rng.permutation(len(train))
    encoded = encoder.transform(X)
    return Fold(encoded[train], y[train], encoded[test], y[test], order, seed)


def score_default(fold: Fold, share: float) -> dict[str, float]:
    """Score the default estimator, and as many of its trees fitted on the labelled rows alone."""
    few = fold.few_labels(share)
    model = EnsembleSelfTrainingClassifier(missing_label=NO_LABEL, random_state=fold.seed)
    model.fit(fold.X, few)
    n_trees = model.n_iter_ * ObliqueForestClassifier().n_estimators
    control = ObliqueForestClassifier(n_trees, random_state=fold.seed)
    control.fit(fold.X[few != NO_LABEL], few[few != NO_LABEL])
    return {DEFAULT: fold.accuracy(model), CONTROL: fold.accuracy(control)}


def run_study(
    X: pd.DataFrame,
    y: pd.Series,
    learner: str,
    *,
    shares: Sequence[float],
    labelling: str = "majority",
    repeats: int = 5,
    stratify: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Return `fold`, `learner`, `method`, `share` and `accuracy` for one table.

    `learner` is one of `TREES`, for the published variants, or `FOREST`, for the default.
    Every method runs at the `main_share`, the default also below it, and SRES at all shares.
    `labelling` is for the variants that vote.
    """
    codes, shares = encode_labels(y)[0], sorted(set(shares))
    folds = Parallel()(
        delayed(_score_fold)(
            prepare_fold(X, codes, split, seed + number, stratify), learner, shares, labelling
        )
        for number, split in enumerate(repeated_two_fold(codes, repeats, seed))
    )
    rows = [(number, learner, *row) for number, fold in enumerate(folds) for row in fold]
    return pd.DataFrame(rows, columns=["fold", "learner", "method", "share", "accuracy"])


def _score_fold(
    fold: Fold, learner: str, shares: Sequence[float], labelling: str
) -> list[tuple[str, float, float]]:
    with many_small_fits():
        if learner != FOREST:
            return list(score_published(fold, learner, shares, labelling))
        return [
            (method, share, accuracy)
            for share in shares
            if share <= main_share(shares)
            for method, accuracy in score_default(fold, share).items()
        ]


def score_published(
    fold: Fold, tree: str, shares: Sequence[float], labelling: str
) -> Iterator[tuple[str, float, float]]:
    """Yield the method, labelled share and accuracy of each published variant and control."""

    def score(variant: str, labels: np.ndarray) -> float:
        model = EnsembleSelfTrainingClassifier.published(
            variant, TREES[tree](), missing_label=NO_LABEL, random_state=fold.seed
        )
        if variant in VOTING_TWINS.values():
            model.set_params(labelling=labelling)
        return fold.accuracy(model.fit(fold.X, labels))

    main = main_share(shares)
    for single, voting in VOTING_TWINS.items():
        starts = {"": fold.few_labels(main)}
        if single != "SR":
            # The same seed gives the estimator the same anchor.
            rng = np.random.RandomState(fold.seed)
            nearest = fixed_order(fold.X, PUBLISHED[single]["order"], rng)
            starts = {"": fold.few_labels(main, nearest), SHARED_START: starts[""]}
        for (start, labels), variant in product(starts.items(), (single, voting)):
            yield variant + start, main, score(variant, labels)
    yield "SRS", main, score("SRS", fold.few_labels(main))
    yield "CDT", 1.0, score("CDT", fold.y)
    for share in shares:
        if share != main:
            yield "SRES", share, score("SRES", fold.few_labels(share))
        yield CONTROL, share, score("CDT", fold.few_labels(share))
