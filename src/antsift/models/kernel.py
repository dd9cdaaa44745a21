"""Kernel ridge regression on the columns' ranks, by Nyström's approximation."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from antsift.models.predictors import Encoded, Predictor
from antsift.models.solvers import ridge_path
from antsift.models.training import MOST_COLUMNS, MOST_SLOW_ROWS, Fit, Training, largest
from antsift.storage.records import Array

_ALPHAS = (10.0, 1.0, 0.1, 0.01)


@dataclass(frozen=True)
class Ranking:
    """Maps some scaled `columns` to their ranks, so that long tails do not decide what is near.

    `knots` has, for each position in `columns` with more than three values, values and their ranks.
    """

    columns: Array
    knots: dict[int, tuple[list[float], list[float]]]

    @classmethod
    def of(cls, sample: np.ndarray, columns: np.ndarray) -> Self:
        ordered, knots = np.sort(sample[:, columns], axis=0), {}
        for column in np.flatnonzero(np.count_nonzero(np.diff(ordered, axis=0), axis=0) > 2):
            values = ordered[:, column]
            at = np.unique(values[np.linspace(0, len(values) - 1, 50).astype(int)])
            ranks = (np.searchsorted(values, at) + np.searchsorted(values, at, "right")) / 2
            knots[int(column)] = (at.tolist(), ((ranks / len(values) - 0.5) * 12**0.5).tolist())
        return cls(columns, knots)

    def __call__(self, scaled: np.ndarray) -> np.ndarray:
        ranked = scaled[:, self.columns]
        for column, (at, ranks) in self.knots.items():
            ranked[:, column] = np.interp(ranked[:, column], at, ranks)
        return ranked


@dataclass(frozen=True)
class Expansion:
    """One fit: a sum of kernels around `landmarks`, among ranks times `stretch`."""

    stretch: Array
    landmarks: Array
    coefficients: Array
    mean: Array

    def __call__(self, ranks: np.ndarray) -> np.ndarray:
        # A block of this size stays in the processor's cache.
        blocks = np.array_split(ranks * self.stretch, 1 + len(ranks) // 128)
        outputs = [matern(block, self.landmarks) @ self.coefficients for block in blocks]
        return np.concatenate(outputs) + self.mean


@dataclass(frozen=True)
class Kernel(Predictor):
    """The mean of some fits."""

    ranking: Ranking
    expansions: tuple[Expansion, ...]

    def __call__(self, X: Encoded) -> np.ndarray:
        ranks = self.ranking(X.scaled)
        return np.mean([expansion(ranks) for expansion in self.expansions], axis=0)


def fit_kernel(training: Training, relevances: list[np.ndarray]) -> Fit:
    """Fit the target's matrix, with relevant columns counting for more in the distance."""
    by_column = [relevance[training.scaled_sources] for relevance in relevances]
    used = np.unique([largest(each, MOST_COLUMNS) for each in by_column])
    ranking = Ranking.of(training.X.scaled[training.splits[0][0][:1_000]], used)
    X, Y = ranking(training.X.scaled), training.target.matrix

    def solve(
        rows: np.ndarray, relevance: np.ndarray, n_landmarks: int, alphas: tuple
    ) -> Expansion:
        rows = rows[:MOST_SLOW_ROWS]
        # Columns that only another fold found relevant would let this one's validation rows in.
        own = relevance[used] * np.isin(used, largest(relevance, MOST_COLUMNS))
        return _solve(X[rows], Y[rows], training.exposed[rows], own, n_landmarks, alphas)

    effort, folds = training.effort, training.folds
    in_fold = partial(solve, n_landmarks=effort.landmarks, alphas=_ALPHAS)
    fits = training.each_fold(in_fold, [train for train, _ in folds], by_column[: len(folds)])
    outputs = np.concatenate([fit(X[rows]) for fit, (_, rows) in zip(fits, folds, strict=True)])
    by_alpha = np.hsplit(outputs, len(_ALPHAS))
    best = np.argmin([training.losses(outputs).sum() for outputs in by_alpha])
    if effort.final_landmarks or len(folds) < len(training.splits):
        rows = np.random.default_rng(training.seed).permutation(len(X))
        count = effort.final_landmarks or effort.landmarks
        fits = [solve(rows, np.mean(by_column, axis=0), count, (_ALPHAS[best],))]
    else:
        own = slice(best * Y.shape[1], (best + 1) * Y.shape[1])
        fits = [replace(f, coefficients=f.coefficients[:, own], mean=f.mean[own]) for f in fits]
    target, weights = training.validation
    link = target.fit_link(by_alpha[best], weights)
    return Fit(Kernel(ranking, tuple(fits)), by_alpha[best]).then(*link)


def _solve(
    X: np.ndarray,
    Y: np.ndarray,
    weights: np.ndarray,
    relevance: np.ndarray,
    n_landmarks: int,
    alphas: tuple,
) -> Expansion:
    """Return the fits for all penalties side by side. Typical rows come to lie 1 apart."""
    stretch = relevance**0.35
    stretch /= np.sqrt(2 * X.var(axis=0) @ stretch**2 + 1e-12)
    X, mean = X * stretch, np.average(Y, axis=0, weights=weights)
    landmarks = centres_of_three(X, n_landmarks)
    path = ridge_path(matern(X, landmarks), Y - mean, weights, matern(landmarks, landmarks), alphas)
    return Expansion(stretch, landmarks, np.hstack(path), np.tile(mean, len(alphas)))


def centres_of_three(X: np.ndarray, most: int) -> np.ndarray:
    """Return the mean of each of the first rows and its two nearest different ones.

    A stored model must not hold training rows. There are at most half as many centres as
    different rows, so they cannot be solved for the rows either.
    """
    pool = X[: 4 * most]
    pool = pool[
        np.sort(np.unique(pool @ np.sqrt(np.arange(2, X.shape[1] + 2)), return_index=True)[1])
    ]
    if len(pool) < 3:
        return pool.mean(axis=0, keepdims=True)
    distances = (pool**2).sum(axis=1) - 2 * pool[: min(most, len(pool) // 2)] @ pool.T
    nearest = np.argpartition(distances, 2, axis=1)[:, :3]
    return pool[np.unique(np.sort(nearest, axis=1), axis=0)].mean(axis=1)


def matern(X: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Return Matérn's kernel with ν = 3/2 and a length scale of 1."""
    left = np.column_stack([X, (X**2).sum(axis=1), np.ones(len(X))])
    right = np.column_stack([-2 * landmarks, np.ones(len(landmarks)), (landmarks**2).sum(axis=1)])
    minus = left @ (3 * right.T)
    np.negative(np.sqrt(np.abs(minus, out=minus), out=minus), out=minus)
    similarities = np.exp(minus)
    similarities *= np.subtract(1, minus, out=minus)
    return similarities
