"""What a selection strategy is given, and what it must supply."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.splits import Split
from antsift.parameters import ParameterModel

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Problem:
    """An encoded table, and the terms on which its features are chosen.

    A feature is what is kept or dropped whole: one column of `X`, or several, as for a text
    column or a group.

    Attributes
    ----------
    X : ndarray or sparse matrix of shape (n_rows, n_columns)
        Finite numbers.
    y : ndarray of shape (n_rows,)
        Class codes from 0, or floats for regression.
    features : ndarray of shape (n_columns,)
        The feature that each column belongs to, numbered from 0 with none skipped.
    seed : int
    indicators : ndarray of bool of shape (n_columns,), optional
        The 0/1 columns that spell out text, which are never rescaled.
    prices : ndarray of shape (n_features,), optional
        What each feature costs, relative to a typical one.
    required : ndarray of bool of shape (n_features,), optional
        The features that are always kept.
    splits : list of (train, test), optional
        If given, a test row is only ever predicted from its own split's training rows.
    balanced : bool
        Whether every class counts the same, however rare.
    judge : Judge, optional
        The estimator and scorer that give the ants their feedback, in place of the kernel.
    run_seconds : float
        How long each colony run may search.
    """

    X: Any
    y: np.ndarray
    features: np.ndarray
    seed: int
    indicators: np.ndarray | None = None
    prices: np.ndarray | None = None
    required: np.ndarray | None = None
    splits: list[Split] | None = None
    balanced: bool = False
    judge: Any = None
    run_seconds: float = np.inf

    @cached_property
    def n_features(self) -> int:
        """How many features there are."""
        return int(self.features.max()) + 1

    @cached_property
    def n_classes(self) -> int:
        """How many classes there are; 0 for regression."""
        return 0 if self.y.dtype.kind == "f" else int(self.y.max()) + 1

    @cached_property
    def widths(self) -> np.ndarray:
        """How many columns each feature has."""
        return np.bincount(self.features)

    def price_of(self, features: np.ndarray) -> np.ndarray:
        """Return what the given features cost."""
        return np.ones(len(features)) if self.prices is None else self.prices[features]

    def requires(self, features: np.ndarray) -> np.ndarray:
        """Return which of the given features are always kept."""
        return np.zeros(len(features), bool) if self.required is None else self.required[features]

    def columns_of(self, features: np.ndarray) -> np.ndarray:
        """Return the columns of the given features, in their order."""
        place = np.full(self.n_features, len(features))
        place[features] = np.arange(len(features))
        return np.argsort(place[self.features], kind="stable")[: self.widths[features].sum()]

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a generator that depends on the seed and `stream` alone."""
        return np.random.default_rng([self.seed, len(stream), *stream])


class Strategy(ParameterModel):
    """A way to order features: a heuristic, `runs` colony runs, and a list that merges them."""

    runs: int
    scale: bool

    @abstractmethod
    def heuristic(self, problem: Problem) -> Arrays:
        """Return what the ants know before they start; `useless` may mark features to pass over."""

    @abstractmethod
    def run(self, problem: Problem, heuristic: Arrays, number: int) -> Arrays:
        """Run the colony once.

        `route` orders every feature, and `chosen` marks those that count towards the frequency.
        `losses` has what the ants minimise, one value for each iteration.
        A run that leaves rows aside may list them as `unseen`, to help in choosing the count.
        """

    @abstractmethod
    def frequency_list(self, runs: list[Arrays], seed: int) -> pd.DataFrame:
        """Return a row for each `feature`, best first, with its `frequency` over the runs."""

    def order(self, problem: Problem) -> np.ndarray:
        """Run every stage, and return the features, best first."""
        heuristic = self.heuristic(problem)
        runs = [self.run(problem, heuristic, number) for number in range(self.runs)]
        return self.frequency_list(runs, problem.seed)["feature"].to_numpy()


def count_runs(runs: list[Arrays]) -> pd.DataFrame:
    """Return each feature's share of the runs that chose it, and its mean place in their routes."""
    return pd.DataFrame(
        {
            "feature": np.arange(len(runs[0]["route"])),
            "frequency": np.mean([run["chosen"] for run in runs], axis=0),
            "mean_position": np.mean([np.argsort(run["route"]) + 1 for run in runs], axis=0),
        }
    )
