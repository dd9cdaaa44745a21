"""What every learner is given, and what it gives back."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from antsift.evaluation.splits import Split
from antsift.learning.dataset import Dataset
from antsift.learning.levels import learn_effects
from antsift.learning.rare import with_rare_pooled
from antsift.models.effort import Effort
from antsift.models.predictors import Encoded, Mix, Predictor
from antsift.models.trend import Lines
from antsift.tables.preprocessing import MOST_CODES, Coding, Scaling
from antsift.targets import Target
from antsift.targets.links import Step, through

MOST_COLUMNS, MOST_SLOW_ROWS = 500, 15_000
_ROWS_OF_LARGE_LEVEL = 15


@dataclass(frozen=True)
class Fit:
    """A predictor, with its outputs for the validated rows from fits that did not see them."""

    predictor: Predictor
    out_of_fold: np.ndarray

    def then(self, *steps: Step) -> "Fit":
        return Fit(self.predictor.then(*steps), through(steps, self.out_of_fold))


@dataclass(frozen=True)
class Training:
    """Encoded rows and their inner folds.

    Each split's training rows are shuffled, so that the first few are a sample. A learner is
    fitted on each, and predicts by the mean of those fits. But forward folds leave the latest rows
    out, so they are followed by splits that train on all rows and validate none, and these predict.
    """

    coding: Coding
    X: Encoded
    target: Target
    weights: np.ndarray
    splits: list[Split]
    seed: int
    effort: Effort
    #: If there are any, the target is what they leave over.
    lines: Lines | None = None

    @classmethod
    def of(cls, data: Dataset, seed: int, effort: Effort, *, effects: bool = False) -> Self:
        """Encode the rows; with `effects`, a category of many levels as each level's effect."""
        (data, lines), rng = without_lines(data), np.random.default_rng(seed)
        # Large tables can spare a smaller share.
        folds = data.splitter(seed).split_for_tuning(data.target, 10 if len(data) > 50_000 else 5)
        pooled = with_rare_pooled(data, effort.category_rows)
        learnt: dict[Any, Any] = (
            learn_effects(replace(data, X=pooled), folds, seed) if effects else {}
        )
        learnt |= {data.X.columns.get_loc(name): data.learn_words(name) for name in data.free_text}
        coding = Coding.of(pooled, data.trend_free, {at: fit[0] for at, fit in learnt.items()})
        codes = coding(data.X.assign(**dict.fromkeys(data.free_text, "")) if learnt else data.X)
        lines = lines and lines.placed(data, coding)
        for source, (_, held_out) in learnt.items():
            codes[:, (coding.sources == source) & ~coding.categorical] = held_out
        forward = data.times is not None
        folds = folds[::-1] if forward else folds
        wanted = effort.validated_rows * data.target.dilution
        enough = np.searchsorted(np.cumsum([len(rows) for _, rows in folds]), wanted)
        folds = folds[: min(int(enough) + 1, effort.folds)]
        folds += [(np.arange(len(data)), np.arange(0))] * (max(1, effort.folds // 2) * forward)
        splits = [(rng.permutation(train), rows) for train, rows in folds]
        X = Encoded(codes, Scaling.of(codes, coding.parts))
        return cls(coding, X, data.target, data.row_weights, splits, seed, effort, lines)

    def with_large_levels_as_codes(self) -> Self:
        """Blank the effects of columns whose levels have rows enough to be split on by their codes.

        Trees that are handed the effects never split on the codes, and so miss their interactions.
        """
        codes = self.X.codes
        for source in self.coding.effects:
            own = np.flatnonzero(self.coding.sources == source)
            levels, counts = np.unique(codes[:, own[0]], return_counts=True)
            is_small = (levels == MOST_CODES) | (counts < _ROWS_OF_LARGE_LEVEL)
            if counts[is_small].sum() < len(codes) / 10:
                codes = codes.copy()
                codes[:, own[1:]] = 0.0
        return self if codes is self.X.codes else replace(self, X=Encoded(codes, self.X.scaling))

    def each_fold(self, work: Callable[..., Any], *per_fold: Iterable[Any]) -> list[Any]:
        """Map `work` over the folds; in threads, if allowed, since the libraries free the GIL."""
        if self.effort.threads == 1:
            return list(map(work, *per_fold))
        with ThreadPoolExecutor(self.effort.threads) as threads:
            return list(threads.map(work, *per_fold))

    @cached_property
    def exposed(self) -> np.ndarray:
        """The rows' weights in a fit of the target's matrix."""
        return self.weights * self.target.exposure

    @property
    def folds(self) -> list[Split]:
        """The splits that validate some rows."""
        return [split for split in self.splits if len(split[1])]

    @cached_property
    def validated(self) -> np.ndarray:
        """The validation rows, fold after fold."""
        return np.concatenate([rows for _, rows in self.splits])

    @cached_property
    def validation(self) -> tuple[Target, np.ndarray]:
        """The target and the weights of those rows."""
        return self.target.take(self.validated), self.weights[self.validated]

    def losses(self, out_of_fold: np.ndarray) -> np.ndarray:
        """Return each validation row's weighted loss."""
        target, weights = self.validation
        return weights * target.losses(out_of_fold)

    def predicting(self, fits: list[Any]) -> list[Any]:
        """Return those of the splits' fits that predict."""
        on_all = [fit for fit, (_, rows) in zip(fits, self.splits, strict=True) if not len(rows)]
        return on_all or fits

    def bagged(self, fits: list[Predictor]) -> Fit:
        """Gather one fit for each split."""
        folds = zip(fits, self.splits, strict=True)
        outputs = [fit(self.X.take(rows)) for fit, (_, rows) in folds if len(rows)]
        return Fit(Mix.mean_of(self.predicting(fits)), np.concatenate(outputs))

    @cached_property
    def scaled_sources(self) -> np.ndarray:
        """The table's column behind each scaled one."""
        return self.coding.sources[self.X.scaling.places]

    @cached_property
    def correlations(self) -> list[np.ndarray]:
        """For each fold, every table column's share of the squared correlations with the target."""
        found, signal = [], self.target.residuals
        for train, _ in self.splits:
            X, Y = self.X.scaled[train[:MOST_SLOW_ROWS]], signal[train[:MOST_SLOW_ROWS]]
            explained = (((Y - Y.mean(axis=0)).T @ X) ** 2).sum(axis=0) / (X.var(axis=0) + 1e-9)
            best = np.zeros(self.coding.sources[-1] + 1)
            np.maximum.at(best, self.scaled_sources, explained)
            found.append(as_shares(best))
        return found


def without_lines(data: Dataset) -> tuple[Dataset, Lines | None]:
    """Take a trend's lines off the target."""
    if not data.trend or data.trend.kind == "level" or data.trend.time not in data.X:
        return data, None
    own = data.X.loc[:, data.X.columns.isin([data.trend.time, data.series])]
    codes = (coding := Coding.of(own))(own)
    lines = Lines.of(replace(data, X=own), coding, codes)
    return replace(data, target=replace(data.target, values=lines.removed(data.y, codes))), lines


def as_shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum() if values.sum() > 0 else np.full(len(values), 1 / len(values))


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the largest values, ascending."""
    return np.sort(np.argsort(-values, kind="stable")[:count])
