"""The search for ratios, products, sums and differences that a model cannot do without.

Candidates are ranked by what their bins explain of a model's out-of-fold residuals. One that
stands out from all those tried is kept if it then clearly wins cross-validation.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri

from antsift._utils.compiling import vector_kernel
from antsift.evaluation.splits import Split
from antsift.learning.dataset import Dataset
from antsift.selection.feedback.base import paired_error
from antsift.selection.feedback.linear import LinearFeedback
from antsift.selection.feedback.trees import TreeFeedback
from antsift.selection.problem import Problem, sample_of
from antsift.tables.encoding import as_matrix
from antsift.tables.formulas import OPERATIONS, Formula
from antsift.tables.preprocessing import ScaledEncoder
from antsift.targets import as_target

#: Positions of columns, with the position in `OPERATIONS` of an operator between each two.
Chain = tuple[int, ...]

MOST_FORMULAS = 4
_ROWS, _LEAST_ROWS = 5000, 100
# The best columns are modelled, the best of those start a formula, and many more may join one.
_MODELLED, _STARTS, _PARTNERS = 30, 12, 100
# Bins and spreads are taken from a sample of the rows.
_N_BINS, _SAMPLE = 16, 128
_ITERATIONS, _RHO = 10, 0.3
_TRIED = 4
_ERRORS = 2.0


def formula_of(chain: Chain, names: Any) -> Formula:
    operators = tuple(list(OPERATIONS)[code] for code in chain[1::2])
    return Formula(tuple(names[column] for column in chain[::2]), operators)


@dataclass(frozen=True)
class Residuals:
    """Scores chains of `values`, which is columns by rows; the first `n_starts` may start one."""

    values: np.ndarray
    residuals: np.ndarray
    n_starts: int

    def scores(self, chains: list[Chain]) -> np.ndarray:
        """Return each chain's chi-square, less that of the best of its own columns."""
        padded = np.full((len(chains), max(map(len, chains))), -1)
        for row, chain in zip(padded, chains, strict=True):
            row[: len(chain)] = chain
        alone = np.append(self._alone, 0)[padded[:, ::2]].max(axis=1)
        excess = np.maximum(alone - self.degrees, 0)
        return binned_chi_squares(self.values, padded, self.residuals) - excess

    @property
    def degrees(self) -> int:
        return _N_BINS * self.residuals.shape[1]

    @cached_property
    def _alone(self) -> np.ndarray:
        return binned_chi_squares(self.values, np.arange(len(self.values))[:, None], self.residuals)

    def can_add(self, heads: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Tell for each chain whether a column spreads alike, as things of one unit do."""
        values = self.values[:, :_SAMPLE]
        so_far = values[heads[:, 0]]
        if heads.shape[1] > 1:
            with np.errstate(all="ignore"):
                each = [combine(so_far, values[heads[:, 2]]) for combine in OPERATIONS.values()]
            so_far = np.choose(heads[:, [1]], each)
        ours, theirs = _spreads(so_far), _spreads(values)[columns]
        return (ours <= 4 * theirs) & (theirs <= 4 * ours)


def _spreads(values: np.ndarray) -> np.ndarray:
    """Return each row's range from its first decile to its last."""
    ordered = np.sort(np.where(np.isfinite(values), values, np.nan))
    places = np.isfinite(ordered).sum(axis=1, keepdims=True) * np.array([1, 9]) // 10
    return np.diff(np.take_along_axis(ordered, places, axis=1))[:, 0]


def walk_ants(found: Residuals, rng: np.random.Generator) -> dict[Chain, float]:
    """Score the paths of ants, each of which visits two or three columns.

    They favour the best-ranked columns. The best paths lay pheromone on their columns, and on the
    edges between them, so that a good pair is tried with other operators and third columns.
    """
    n_columns = len(found.values)
    appeal = 1 + 8 / (1 + np.arange(n_columns))
    on_columns, on_edges = np.ones(n_columns), np.ones((n_columns, n_columns))
    n_ants = 5 * (found.n_starts + 4) * n_columns // _ITERATIONS
    scored: dict[Chain, float] = {}
    for _ in range(_ITERATIONS):
        paths = np.empty((n_ants, 0), dtype=np.int64)
        for step in range(3):
            odds = on_columns * appeal * (on_edges[paths[:, -1]] if step else np.ones((n_ants, 1)))
            odds[:, n_columns if step else found.n_starts :] = 0
            np.put_along_axis(odds, paths[:, ::2], 0, axis=1)
            columns = (odds / rng.exponential(size=odds.shape)).argmax(axis=1)
            if step:
                operators = rng.integers(np.where(found.can_add(paths, columns), 0, 2), 4)
                paths = np.column_stack([paths, operators])
            paths = np.column_stack([paths, columns])
        lengths = rng.choice([3, 5 if n_columns > 2 else 3], n_ants)
        walked = {tuple(path[:end]) for path, end in zip(paths.tolist(), lengths, strict=True)}
        if chains := sorted(walked - scored.keys()):
            scored |= zip(chains, found.scores(chains), strict=True)
        on_columns += _RHO * (1 - on_columns)
        on_edges += _RHO * (1 - on_edges)
        for chain in heapq.nlargest(_ITERATIONS, scored, scored.__getitem__):
            on_columns[list(chain[::2])] += _RHO
            on_edges[chain[:-2:2], chain[2::2]] += _RHO * n_columns / 4
    return scored


def find_formulas(
    data: Dataset,
    n_kept: int,
    seed: int,
    *,
    room: int = MOST_FORMULAS * 2,
    most: int = MOST_FORMULAS,
    search: Callable[[Residuals, np.random.Generator], dict[Chain, float]] = walk_ants,
) -> tuple[Formula, ...]:
    """Return formulas that help a model of the first `n_kept` columns, which come best first.

    The formulas may bring in `room` of the other columns.
    """
    rng = np.random.default_rng(seed)
    data = data.take(np.sort(sample_of(data.target, _ROWS, rng)))
    known = data.X.columns[:n_kept].tolist()
    numbers = _numbers(data.X.iloc[:, : _PARTNERS if room else min(n_kept, _PARTNERS)])
    n_starts = min(int(numbers.columns.isin(known).sum()), _STARTS)
    enough_rows = len(data) >= max(_LEAST_ROWS, data.X.shape[1]) and data.target.varies
    if not enough_rows or numbers.shape[1] < 2 or not n_starts:
        return ()
    trial = _Trial(data, data.splitter(seed).split_for_tuning(data.target, 3), seed)
    # Shuffled, since a chain's bins come from its first rows.
    shuffle = rng.permutation(len(trial.tested))
    # The search multiplies and subtracts these in single precision.
    largest = np.sqrt(np.finfo(np.float32).max)
    values = as_matrix(numbers)[trial.tested[shuffle]].clip(-largest, largest)
    values = np.ascontiguousarray(values.T, dtype=np.float32)
    formulas: list[Formula] = []
    modelled = known[:_MODELLED]
    residuals, losses = trial.errors(modelled, formulas)
    while len(formulas) < most:
        found = Residuals(values, residuals[shuffle].astype(np.float32), n_starts)
        winners = []
        for formula, bar in _outstanding(search(found, rng), found.degrees, numbers, formulas):
            new = [name for name in formula.columns if name not in modelled]
            if len(set(new) - set(known)) > room:
                continue
            errors = trial.errors(modelled + new, [*formulas, formula])
            if _wins(errors[1], losses, bar):
                winners.append(_Winner(formula, new, *errors))
        if not winners:
            break
        formula, new, residuals, losses = _simplest(winners)
        if new and not _wins(losses, trial.errors(modelled + new, formulas)[1]):
            break
        room -= len(set(new) - set(known))
        modelled, formulas = modelled + new, [*formulas, formula]
    return tuple(formulas)


class _Winner(NamedTuple):
    """A formula that lowered the loss, the columns that it brings in, and the model's errors."""

    formula: Formula
    new_columns: list[str]
    residuals: np.ndarray
    losses: np.ndarray


def _simplest(winners: list[_Winner]) -> _Winner:
    """Of formulas that do about as well, return the shortest, which a reader would write."""
    best, *others = sorted(winners, key=lambda each: len(each.formula.columns))
    for other in others:
        is_longer = len(other.formula.columns) > len(best.formula.columns)
        if _wins(other.losses, best.losses, _ERRORS if is_longer else 0):
            best = other
    return best


def _numbers(X: pd.DataFrame) -> pd.DataFrame:
    """Return the numeric columns but for flags, whose combinations trees learn unaided."""
    numeric = X.loc[:, [dtype.kind in "iuf" for dtype in X.dtypes]]
    return numeric.loc[:, numeric.nunique() > 2]


def _outstanding(
    scored: dict[Chain, float], degrees: int, numbers: pd.DataFrame, kept: list[Formula]
) -> list[tuple[Formula, float]]:
    """Return the best pairs and chains, each with the standard errors by which it must win.

    It must outscore the best that chance usually gives among so many, and is asked for one more
    standard error unless chance would do as well only once in twenty.
    """
    usual, rare = chdtri(degrees, np.array([0.5, 0.05]) / max(len(scored), 1))
    ranked = sorted((c for c in scored if scored[c] > usual), key=scored.__getitem__, reverse=True)
    pairs = [chain for chain in ranked if len(chain) == 3]
    found: list[tuple[Formula, float]] = []
    for chain in [*pairs[: _TRIED // 2], *ranked]:
        formula = formula_of(chain, numbers.columns)
        if not any(map(formula.is_like, [*kept, *(each for each, _ in found)])):
            found.append((formula, _ERRORS + (scored[chain] < rare)))
        if len(found) == _TRIED:
            break
    return found


def _wins(losses: np.ndarray, others: np.ndarray, errors: float = _ERRORS) -> bool:
    return bool(others.sum() - losses.sum() > errors * paired_error(losses, others))


@dataclass(frozen=True)
class _Trial:
    """Cross-validates the best mix of trees and ridge, so that a simple sum has no credit."""

    data: Dataset
    splits: list[Split]
    seed: int

    @cached_property
    def tested(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.splits])

    def errors(self, columns: list[str], formulas: list[Formula]) -> tuple[np.ndarray, np.ndarray]:
        """Return the tested rows' weighted residuals and losses."""
        data = replace(self.data, X=self.data.X[columns], formulas=tuple(formulas))
        if data.target.has_classes:
            # Classes after the last one in these rows need no output.
            data = replace(data, target=as_target(data.y))
        problem = Problem.of(data.with_formulas(), ScaledEncoder(), self.seed)
        pool = np.arange(problem.n_features)
        models = TreeFeedback(problem, pool, pool[:0]).thorough(), LinearFeedback(problem, pool)
        trees, linear = (
            np.concatenate([model.predict(pool, split) for split in self.splits])
            for model in models
        )
        weights, step = problem.row_weights[self.tested, None], linear - trees
        residuals = problem.targets[self.tested] - trees
        share = (weights * residuals * step).sum() / ((weights * step**2).sum() or 1)
        residuals = residuals - np.clip(share, 0, 1) * step
        return weights * residuals, (weights * residuals**2).sum(axis=1)


@vector_kernel
def binned_chi_squares(values: np.ndarray, chains: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return, for each chain, how far its bins' mean residuals lie from 0. Chains end at a -1.

    The bins are quantiles of the first rows, and missing values join the lowest. A bin has its
    own variance, with a floor: among rare events, small residuals all have one sign.
    """
    n_rows, n_outputs = residuals.shape
    squares = residuals * residuals
    floor = squares.sum(axis=0) / (2 * _N_BINS) + 1e-30
    scores, bins = np.zeros(len(chains)), np.empty(n_rows, dtype=np.int32)
    for number, chain in enumerate(chains):
        result = values[chain[0]].copy()
        for place in range(1, len(chain), 2):
            code, other = chain[place], values[chain[place + 1]]
            if code == 0:
                result += other
            elif code == 1:
                result -= other
            elif code == 2:
                result *= other
            elif code == 3:
                result /= other
        sample = result[:_SAMPLE]
        sample = np.sort(sample[~np.isnan(sample)])
        bins[:] = 0
        for step in range(1, _N_BINS if len(sample) else 0):
            edge = sample[step * len(sample) // _N_BINS]
            if edge == sample[(step + 1) * (len(sample) - 1) // _N_BINS]:
                # A value common enough to fill a bin starts one.
                edge = np.nextafter(edge, np.float32(-np.inf))
            for row in range(n_rows):
                bins[row] += result[row] > edge
        for output in range(n_outputs):
            sums = np.zeros((_N_BINS, 2), dtype=np.float32)
            for row in range(n_rows):
                sums[bins[row], 0] += residuals[row, output]
                sums[bins[row], 1] += squares[row, output]
            for step in range(_N_BINS):
                scores[number] += sums[step, 0] ** 2 / max(sums[step, 1], floor[output])
    return scores
