"""The three comparisons: by architecture, by splitting score and by learner."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from joblib import Parallel, delayed
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from antsift.active_learning.learner import STRATEGIES, CoTrainingActiveLearner
from antsift.evaluation.splits import holdout_splits
from antsift.semi_supervised.forest import ObliqueForestClassifier
from antsift.studies.co_training.simulation import (
    TEST_SHARE,
    checkpoints,
    learning_curves,
    prepare_simulation,
)
from antsift.studies.protocol import Fold, many_small_fits
from antsift.tables.target import encode_labels

ARCHITECTURES = ("ceal", "coactive", "sslca")
DEFAULT, NO_CONTRIBUTION = "default", "not used"
# The learners are small, because each is refitted thousands of times.
LEARNERS = {
    "naive_bayes": GaussianNB(),
    "neighbours": KNeighborsClassifier(5, weights="distance", algorithm="brute"),
    "tree": DecisionTreeClassifier(),
    "forest": ObliqueForestClassifier(30),
    "perceptron": MLPClassifier((16,), solver="lbfgs", alpha=0.1, max_iter=20),
}


class Setting(NamedTuple):
    """One curve's settings. The learner `DEFAULT` is the estimator with no setting changed."""

    strategy: str
    splitter: str
    learner: str
    contribution: str = NO_CONTRIBUTION

    @property
    def variant(self) -> str:
        """The name of its way of asking, which no other way shares."""
        if self.learner == DEFAULT:
            return DEFAULT if self.strategy == "ceal" else f"{DEFAULT}, random queries"
        return self.strategy + f" ({self.contribution})" * (self.contribution != NO_CONTRIBUTION)


def settings_grid(
    splitters: Sequence[str], learners: Sequence[str], contributions: Sequence[str]
) -> list[Setting]:
    """Vary the splitter and the learner one at a time; the first of each is the reference.

    The source gives no formula, so CEAL and SSLCA run with every one of `contributions`.
    """
    by_learner = [(s, splitters[0], learner) for learner in learners for s in STRATEGIES]
    by_splitter = [(s, splitter, learners[0]) for splitter in splitters for s in ARCHITECTURES]
    published = [
        Setting(strategy, splitter, learner, contribution)
        for strategy, splitter, learner in by_learner + by_splitter
        for contribution in (contributions if strategy in ("ceal", "sslca") else [NO_CONTRIBUTION])
    ]
    defaults = [Setting(strategy, "information_gain", DEFAULT) for strategy in ("ceal", "random")]
    return list(dict.fromkeys(published + defaults))


def run_study(
    X: pd.DataFrame,
    y: pd.Series,
    *,
    splitters: Sequence[str],
    learners: Sequence[str],
    contributions: Sequence[str],
    splits: int,
    first_labels: int,
    dealing: str,
    queries: int,
    batch_size: int,
    max_rows: int,
    seed: int = 0,
) -> pd.DataFrame:
    """Return one table's curves: `split`, a `Setting`, `spent`, `accuracy` and `all_features`.

    `all_features` is the accuracy of one model of all the features on the same labels.
    """
    codes = encode_labels(y)[0]
    design = settings_grid(splitters, learners, contributions)
    names = dict.fromkeys(setting.learner for setting in design)
    groups = [[setting for setting in design if setting.learner == name] for name in names]
    parts = Parallel()(
        delayed(trace_settings)(fold, number, group, queries, batch_size, dealing)
        for number, split in enumerate(holdout_splits(codes, splits, TEST_SHARE, seed))
        for fold in [prepare_simulation(X, codes, split, max_rows, seed + number, first_labels)]
        for group in groups
    )
    return pd.concat(parts, ignore_index=True)


def trace_settings(
    fold: Fold, number: int, design: list[Setting], queries: int, batch_size: int, dealing: str
) -> pd.DataFrame:
    spent, curves = checkpoints(fold, queries), []
    for setting in design:
        if setting.learner == DEFAULT:
            learner = CoTrainingActiveLearner(strategy=setting.strategy)
        else:
            learner = CoTrainingActiveLearner.published(setting.strategy, LEARNERS[setting.learner])
            learner.set_params(resplit=dealing == "every_round")
        if setting.contribution != NO_CONTRIBUTION:
            learner.set_params(contribution=setting.contribution)
        learner.set_params(splitter=setting.splitter, random_state=fold.seed)
        # As published, a round of CoActive asks about one cluster for each class.
        size = None if setting.strategy == "coactive" else batch_size
        own = learner.prediction
        with many_small_fits():
            found, _ = learning_curves(learner, fold, spent, size, (own, "all_features"))
        measured = {"spent": spent, "accuracy": found[own], "all_features": found["all_features"]}
        curves.append(pd.DataFrame({"split": number, **setting._asdict(), **measured}))
    return pd.concat(curves)
