"""How far each column moves one row's prediction from the average: Shapley values.

A column is taken away by giving it a reference's value. Its contribution is the mean of what it
adds when it comes first and when it comes last, which is its Shapley value wherever columns act
alone or in pairs. What three or more do only together goes to those whose two figures differ.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.learning.dataset import Dataset
from antsift.storage.records import Array
from antsift.tables.preprocessing import Coding

# From encoded rows to a column for each output.
Outputs = Callable[[np.ndarray], np.ndarray]

# A row costs about twice as many predictions as its references have cells.
_BACKGROUND_ROWS, _REFERENCE_CELLS = 120, 20
_ROWS_AVERAGED, _CELLS_AT_ONCE = 5_000, 4_000_000


@dataclass(frozen=True)
class Background:
    """Made-up encoded rows that stand for the training rows, and the `average` of their outputs.

    Each column holds its own quantiles in an order of its own, so no training row is among them.
    `references` has sets of a few rows, from ever nearer the centre. Reasons are about the output
    numbered `positive`; if that is None, about each row's predicted class.
    """

    rows: Array
    references: Array
    average: Array
    positive: int | None

    @classmethod
    def of(
        cls,
        outputs: Outputs,
        coding: Coding,
        data: Dataset,
        positive: int | None,
        seed: int,
        codes: np.ndarray | None = None,
    ) -> Self:
        """`codes` are the encoded rows, where the `coding` alone does not give them."""
        codes, weights = coding(data.X) if codes is None else codes, data.row_weights
        rng, width = np.random.default_rng(seed), data.X.shape[1]
        positive = data.target.traced.positive_code(positive)
        some = rng.permutation(len(codes))[:_ROWS_AVERAGED]
        rows = _quantile_rows(
            coding, codes, weights, _BACKGROUND_ROWS // (1 + min(width // 20, 5)), 1, rng
        )
        count = max(2, _REFERENCE_CELLS // width)
        references = np.array(
            [_quantile_rows(coding, codes, weights, count, s, rng) for s in (1, 0.6, 0.3)]
        )
        return cls(rows, references, np.average(outputs(codes[some]), 0, weights[some]), positive)


def _quantile_rows(
    coding: Coding,
    codes: np.ndarray,
    weights: np.ndarray,
    count: int,
    span: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return evenly spaced quantiles: of a continuous column, within the middle `span` of it."""
    stepwise = np.isin(coding.parts, ("category", "day_of_week", "hour", "month"))
    made = np.empty((count, codes.shape[1]))
    for source in np.unique(coding.sources):
        own = np.flatnonzero(coding.sources == source)
        order = np.argsort(codes[:, own[0]], kind="stable")
        commonest = np.unique(codes[:, own[0]], return_counts=True)[1].max()
        continuous = commonest * 10 < len(codes) and not stepwise[own[0]]
        steps = 0.5 + ((rng.permutation(count) + 0.5) / count - 0.5) * (span if continuous else 1)
        at = np.searchsorted(weights[order].cumsum(), steps * weights.sum())
        value, beside = (codes[np.ix_(order[each], own)] for each in (at, np.abs(at - 1)))
        # Halfway to its neighbour, a number is no longer anyone's own.
        made[:, own] = np.where(stepwise[own] | np.isnan(beside), value, (value + beside) / 2)
    return made


@dataclass(frozen=True)
class Explainer:
    """Gives an array of rows, columns and outputs that adds up to outputs less their average."""

    outputs: Outputs
    sources: np.ndarray
    references: np.ndarray
    offsets: np.ndarray | float = 0.0

    @classmethod
    def of(cls, outputs: Outputs, sources: np.ndarray, background: Background) -> Self:
        """Take the few references that best mimic many, and centre the result on the background.

        Wide references suit a curved effect, and central ones an interaction of three columns.
        """
        probes, many, _ = np.split(background.rows, len(background.rows) * np.array([1, 3]) // 8)
        closest = cls(outputs, sources, many)(probes)
        tried = (cls(outputs, sources, few) for few in background.references)
        best = min(tried, key=lambda each: (each(probes) - closest).var(axis=0).sum())
        usual = best(background.rows)
        # Real rows' columns go together, which moves their average a little from made-up rows'.
        gap = outputs(background.rows).mean(axis=0) - background.average
        return replace(best, offsets=_spread(gap, usual.std(axis=0)) - usual.mean(axis=0))

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        pieces = min(len(codes), 1 + codes.size * (self.sources.max() + 1) // _CELLS_AT_ONCE)
        found = [
            _from_references(self.outputs, self.sources, self.references, piece)
            for piece in np.array_split(codes, pieces)
        ]
        return np.concatenate(found) + self.offsets


def largest_reasons(effects: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return `reason_1`, `reason_1_effect` and so on, for up to `count` of the columns."""
    values, columns = effects.to_numpy(), dict[str, Any]()
    order = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :count]
    for number, places in enumerate(order.T, 1):
        columns[f"reason_{number}"] = effects.columns[places]
        columns[f"reason_{number}_effect"] = values[np.arange(len(values)), places]
    return pd.DataFrame(columns, effects.index)


def _from_references(
    outputs: Outputs, sources: np.ndarray, references: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    alone = sources == np.arange(sources.max() + 1)[:, None]
    whole, found = outputs(rows), []
    # Coming first, a column's effect depends on its value only, and values repeat.
    distinct = [
        np.unique(np.nan_to_num(rows[:, own], nan=np.inf), True, True, axis=0)[1:] for own in alone
    ]
    starts = np.cumsum([0, *(len(some) for some, _ in distinct)])[:-1]
    places = np.column_stack([start + at for start, (_, at) in zip(starts, distinct, strict=True)])
    for reference, empty in zip(references, outputs(references), strict=True):
        with_one = [
            np.where(own, rows[some], reference)
            for own, (some, _) in zip(alone, distinct, strict=True)
        ]
        first = outputs(np.vstack(with_one))[places] - empty
        without_one = np.where(alone, reference, rows[:, None]).reshape(-1, rows.shape[1])
        last = whole[:, None] - outputs(without_one).reshape(first.shape)
        paired = (first + last) / 2
        found.append(paired + _spread(whole - empty - paired.sum(axis=1), np.abs(first - last)))
    return np.mean(found, axis=0)


def _spread(amount: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Divide `amount` among the columns, the last axis but one, in proportion to `sizes`."""
    sizes = sizes + np.finfo(float).tiny
    return amount[..., None, :] * (sizes / sizes.sum(axis=-2, keepdims=True))
