"""What a selection strategy is given, and what it must supply."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from antsift._utils import frames
from antsift._utils.parameters import ParameterModel
from antsift.errors import InputError
from antsift.evaluation.splits import Split, splits_within
from antsift.learning.splitter import Splitter, draw_rows
from antsift.tables.encoding import TableEncoder
from antsift.tables.preprocessing import TreeEncoder
from antsift.targets import Target, as_target

Arrays = dict[str, np.ndarray]
Count = Literal["sweep", "selector", "own"]

MAX_ROWS = 20_000
N_FOLDS = 5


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
        The one-hot and missing-value indicators, which are never rescaled.
    prices : ndarray of shape (n_features,), optional
        What each feature costs, relative to a typical one.
    required : ndarray of bool of shape (n_features,), optional
        The features that are always kept.
    splits : list of (train, test), optional
        If given, a test row is only ever predicted from its own split's training rows.
    balanced : bool
        Whether every class counts the same, however rare.
    judge : Refitter, optional
        The user's estimator and scorer.
    run_seconds : float
        How long each colony run may search.
    weights : ndarray of shape (n_rows,), optional
        Positive row weights.
    table, table_features : DataFrame or ndarray, and ndarray; optional
        The columns before encoding, which trees take in place of `X`, and the feature of each.
    feedback : str
        What scores the ants: "auto", "trees", "linear", "neighbours" or "estimator".
    metric : NamedMetric, optional
        What the fast models are scored by, in place of a proper loss.
    wanted_size : int
        How many columns to keep; 0 leaves that to the sweep.
    independent : bool
        Whether the `splits` hardly differ from shuffled ones.
    trend_free : tuple of column names
        As for `TreeEncoder`.
    kind : Target, optional
        What `y` stands for, if it is neither classes nor a plain quantity.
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
    weights: np.ndarray | None = None
    table: Any = None
    table_features: Any = None
    feedback: str = "auto"
    metric: Any = None
    wanted_size: int = 0
    independent: bool = False
    trend_free: tuple[Any, ...] = ()
    kind: Target | None = None
    #: What the stages have derived from the problem, and need not derive again.
    cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, data: Any, encoder: Any, seed: int, **terms: Any) -> "Problem":
        """Encode a Dataset."""
        X, features = encoder.fit_transform(data.X), np.arange(data.X.shape[1])
        terms |= {"table": data.X, "table_features": features}
        return cls(X, data.y, encoder.sources_, seed, encoder.indicators_, **terms)

    @classmethod
    def of_numbers(cls, X: Any, y: Any, features: Any, seed: int, indicators: Any = None) -> Any:
        """Return the problem of a table that is encoded already."""
        return cls(X, y, features, seed, indicators)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"cache": {}}

    @cached_property
    def n_features(self) -> int:
        return int(self.features.max()) + 1

    @cached_property
    def target(self) -> Target:
        """What knows the strata, and the matrix on which the ants take squared error."""
        return as_target(self.y) if self.kind is None else self.kind

    @cached_property
    def n_classes(self) -> int:
        """How many classes there are; 0 for regression."""
        return len(self.target.labels)

    @cached_property
    def widths(self) -> np.ndarray:
        """How many columns each feature has."""
        return np.bincount(self.features)

    @property
    def rows_are_related(self) -> bool:
        """Whether a fit can profit from what the splits forbid, such as knowing the group."""
        return self.splits is not None and not self.independent

    @property
    def least_size(self) -> int:
        """The fewest features that may be kept."""
        return 1 if self.required is None else max(1, int(self.required.sum()))

    @cached_property
    def row_weights(self) -> np.ndarray:
        """What each row counts for, 1 on average; equal for each class if `balanced`."""
        weights = np.ones(len(self.y)) if self.weights is None else self.weights
        if self.balanced:
            weights = weights / np.bincount(self.y, weights)[self.y]
        return weights / weights.mean()

    @cached_property
    def targets(self) -> np.ndarray:
        """The classes' indicators, of the second only if there are two; or the standardised `y`."""
        if self.n_classes:
            return self.target.matrix[:, int(self.n_classes == 2) :].astype(np.float32)
        quantity, centre, spread = self._quantity
        return ((quantity - centre) / spread).astype(np.float32)[:, None]

    @cached_property
    def _quantity(self) -> tuple[np.ndarray, float, float]:
        """`y` with wild values drawn in, so that no one row decides; its mean and deviation."""
        cut = min(len(self.y) // 100 + 1, (len(self.y) - 1) // 2)
        low, high = np.sort(self.y)[[cut, -1 - cut]]
        quantity = np.clip(self.y, 2 * low - high, 2 * high - low) if high > low else self.y
        return quantity, quantity.mean(), quantity.std() or 1.0

    def probabilities(self, predicted: np.ndarray) -> np.ndarray:
        """Return predictions of the `targets` with a column for every class."""
        return np.hstack([1 - predicted, predicted]) if self.n_classes == 2 else predicted

    def quantities(self, predicted: np.ndarray) -> np.ndarray:
        """Return predictions of the `targets` in the units of `y`."""
        _, centre, spread = self._quantity
        return predicted[:, 0].astype(np.float64) * spread + centre

    def price_of(self, features: np.ndarray) -> np.ndarray:
        return np.ones(len(features)) if self.prices is None else self.prices[features]

    def requires(self, features: np.ndarray) -> np.ndarray:
        return np.zeros(len(features), bool) if self.required is None else self.required[features]

    def mask(self, features: np.ndarray) -> np.ndarray:
        """Return, for every feature, whether it is among the given ones."""
        among = np.zeros(self.n_features, dtype=bool)
        among[features] = True
        return among

    def columns_of(self, features: np.ndarray) -> np.ndarray:
        """Return the positions in `X` of the given features' columns, in their order."""
        place = np.full(self.n_features, len(features))
        place[features] = np.arange(len(features))
        return np.argsort(place[self.features], kind="stable")[: self.widths[features].sum()]

    def standardised(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return a dense, centred, single-precision block of `X` whose numbers have variance 1."""
        if sparse.issparse(self.X):
            block = self.X[:, columns][rows].toarray().astype(np.float64)
        else:
            block = self.X[np.ix_(rows, columns)].astype(np.float64, copy=False)
        means = block.mean(axis=0)
        block -= means
        spreads = np.sqrt(np.einsum("ij,ij->j", block, block) / len(block))
        spreads[spreads <= 1e-12 * np.abs(means)] = np.inf
        if self.indicators is not None:
            spreads[self.indicators[columns]] = 1.0
        block /= spreads
        return block.astype(np.float32)

    def tree_columns(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Encode features for trees; also return each column's feature, and if it is a category."""
        raw = self.table is not None
        table, owners = (self.table, self.table_features) if raw else (self.X, self.features)
        columns = np.flatnonzero(self.mask(features)[owners])
        part = frames.take(table, columns=columns)
        encoder = TreeEncoder(trend_free=self.trend_free)
        values = encoder.fit_transform(part.toarray() if sparse.issparse(part) else part)
        return values, owners[columns][encoder.sources_], encoder.categorical_

    def sample(self, limit: int, rng: np.random.Generator, rows: Any = slice(None)) -> np.ndarray:
        """Return positions in `rows`, as `sample_of` does."""
        return sample_of(self.target.take(rows), limit, rng)

    def run_splits(self, n_runs: int) -> list[Split]:
        """Return, for each run, the rows that its subsets are fitted on and those it holds out.

        They are shuffled folds, or the problem's own splits. If those are more than five, folds
        are merged into five, and other splits are taken at even steps.
        """
        repeats = range(-(-n_runs // N_FOLDS) if self.splits is None else 1)
        for repeat in repeats:
            if ("splits", repeat) not in self.cache:
                self.cache.setdefault(("splits", repeat), self._five_splits(repeat))
        splits = [split for repeat in repeats for split in self.cache["splits", repeat]]
        return [splits[number % len(splits)] for number in range(n_runs)]

    def _five_splits(self, repeat: int) -> list[Split]:
        if self.splits is None:
            return Splitter(self.seed + repeat).split(self.target, N_FOLDS)
        if len(self.splits) <= N_FOLDS:
            return self.splits
        if not are_folds(self.splits, len(self.y)):
            steps = np.linspace(0, len(self.splits) - 1, N_FOLDS).round().astype(int)
            return [self.splits[step] for step in steps]
        tests = [np.concatenate([t for _, t in self.splits[n::N_FOLDS]]) for n in range(N_FOLDS)]
        return [(np.setdiff1d(np.arange(len(self.y)), test), test) for test in tests]

    def inner_splits(self, held_out: np.ndarray, seed: int) -> tuple[np.ndarray, list[Split]]:
        """Return the rows that a run sees, and splits of them that keep to the problem's own.

        Where holding rows out would leave no such split, the run sees every row.
        """
        seen = np.setdiff1d(np.arange(len(self.y)), held_out)
        if self.splits is None and len(seen) >= 2 * N_FOLDS:
            within = Splitter(seed).split(self.target.take(seen), N_FOLDS)
        else:
            within = splits_within(self.splits or [], seen, len(self.y))
        splits = self._trainable([(seen[train], seen[test]) for train, test in within])
        if splits:
            return seen, splits
        splits = self._trainable(self.run_splits(N_FOLDS))
        if not splits and self.judge is not None:
            raise InputError("No split has two classes to train on. Pass more rows, or another cv.")
        return np.arange(len(self.y)), splits or self.run_splits(N_FOLDS)

    def _trainable(self, splits: list[Split]) -> list[Split]:
        return [split for split in splits if self.target.take(split[0]).varies]

    def rng(self, *stream: int) -> np.random.Generator:
        """Return a generator that depends on the seed and `stream` alone."""
        return np.random.default_rng([self.seed, len(stream), *stream])


def sample_of(target: Target, limit: int, rng: np.random.Generator) -> np.ndarray:
    """Return up to `limit` shuffled rows, with enough of each rare class."""
    least = limit // (2 * len(target.labels)) if target.labels else 0
    return draw_rows(target, limit, rng, least_of_class=least)[:limit]


def are_folds(splits: list[Split], n_rows: int) -> bool:
    """Tell whether each row is tested once, by a split that trains on all the others."""
    sizes = {len(train) + len(test) for train, test in splits}
    return sizes == {n_rows} and sum(len(test) for _, test in splits) == n_rows


class Strategy(ParameterModel):
    """A way to order features: a heuristic, `runs` colony runs, and a list that merges them.

    `count` is how the studies choose its number of features: by the best score of a "sweep" of
    the list, as `AntColonySelector` does ("selector"), or as its "own" runs did.
    """

    runs: int
    scale: bool
    count: Count = "selector"

    def encoder(self) -> Any:
        """Return the unfitted transformer, like `TableEncoder`, that makes the problem's `X`."""
        return TableEncoder(scale=self.scale)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the fields, so that scikit-learn can clone and tune the strategy."""
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __sklearn_clone__(self) -> "Strategy":
        return self

    @abstractmethod
    def heuristic(self, problem: Problem) -> Arrays:
        """Compute what the ants know before they start.

        Parameters
        ----------
        problem : Problem

        Returns
        -------
        dict of ndarray
            Any arrays. A mask `useless` marks features to pass over.
        """

    @abstractmethod
    def run(self, problem: Problem, heuristic: Arrays, number: int) -> Arrays:
        """Run the colony once.

        Parameters
        ----------
        problem : Problem
        heuristic : dict of ndarray
        number : int
            Which of the runs this is.

        Returns
        -------
        dict of ndarray
            `route` orders every feature, `chosen` marks those that count towards the frequency,
            and `losses` has what the ants minimise in each iteration. A run that holds out the
            test rows of ``problem.run_splits(runs)[number]`` lists them as `unseen`; the count is
            then chosen on rows that the routes did not see.
        """

    @abstractmethod
    def frequency_list(self, runs: list[Arrays], seed: int) -> pd.DataFrame:
        """Merge the runs into one list.

        Parameters
        ----------
        runs : list of dict
        seed : int

        Returns
        -------
        DataFrame
            A row for each `feature`, best first, with its `frequency` over the runs.
        """

    def order(self, problem: Problem) -> np.ndarray:
        """Run the heuristic, the colonies and the frequency list; return that list's features."""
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
