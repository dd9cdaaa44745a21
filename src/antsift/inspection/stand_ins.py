"""Columns that can replace a kept one: proposed by association, and tested by the swap."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import pandas as pd

from antsift.evaluation.intervals import Estimate
from antsift.inspection.importance import losses_without
from antsift.inspection.refits import Refits
from antsift.learning.validation import check_count, column_position
from antsift.tables.bins import Features
from antsift.tables.similarity import most_alike

# The share of the model's gain over the baseline that a stand-in may lose.
_TOLERANCE = 0.05


@dataclass(frozen=True)
class Swap:
    """A kept column replaced by another; both are positions."""

    column: int
    stand_in: int
    similarity: float
    score: float
    loss: Estimate
    passes: bool


def find_stand_ins(
    estimator: Any,
    X: Any,
    y: Any,
    kept: Sequence[Any],
    *,
    n_candidates: int = 3,
    metric: str | None = None,
    cv: int = 5,
    sample_weight: Any = None,
    groups: Any = None,
    times: Any = None,
    n_jobs: int | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Swap each kept column for the columns most like it, and cross-validate the result.

    Similarity is the correlation ratio, so text and numbers can stand in for each other. A swap
    passes if it loses at most a twentieth of the model's gain over the baseline, and wins back
    half of what dropping the column loses. That loss, and the win, must be more than noise.

    Parameters
    ----------
    estimator, X, y, metric, cv, sample_weight, groups, times, n_jobs, random_state
        As for `drop_column_importance`.
    kept : sequence of column names or positions
        The columns that the model uses. The rest of `X` may stand in.
    n_candidates : int, default=3
        The most swaps for each kept column. A candidate needs a similarity of 0.5.

    Returns
    -------
    DataFrame
        A row for each swap: `column`, `stand_in`, `similarity`, the `score` after the swap, the
        `loss` of score with its 95% interval from `low` to `high`, and whether it `passes`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LinearRegression
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["metres", "age"])
    >>> X["feet"] = X["metres"] / 0.3048
    >>> swaps = find_stand_ins(LinearRegression(), X, X["metres"] + X["age"], ["metres", "age"])
    >>> swaps.loc[swaps["passes"], ["column", "stand_in"]].to_numpy().tolist()
    [['metres', 'feet']]
    """
    check_count("n_candidates", n_candidates)
    row_options = {"sample_weight": sample_weight, "groups": groups, "times": times}
    refits = Refits.of_estimator(estimator, X, y, metric, cv, n_jobs, random_state, **row_options)
    names = refits.data.X.columns
    positions = list(dict.fromkeys(column_position(names, name, "kept") for name in kept))
    proposed = most_alike(Features.of(refits.data.X), positions, refits.data.weights, n_candidates)
    swaps = try_swaps(refits, positions, proposed)
    records = [
        asdict(swap)
        | asdict(swap.loss)
        | {"column": names[swap.column], "stand_in": names[swap.stand_in], "loss": swap.loss.value}
        for swap in swaps
    ]
    shown = [each.name for each in fields(Swap)]
    return pd.DataFrame(records, columns=[*shown[:-1], "low", "high", shown[-1]])


def try_swaps(
    refits: Refits, kept: list[int], proposed: list[tuple[int, int, float]]
) -> list[Swap]:
    before = frozenset(kept)
    afters = [before - {column} | {other} for column, other, _ in proposed]
    importances = losses_without(refits, before, [frozenset(each[:1]) for each in proposed])
    refits.fit(afters)
    allowed = _TOLERANCE * refits.loss(before, frozenset()).value
    swaps = []
    for (column, other, similarity), after, importance in zip(
        proposed, afters, importances, strict=True
    ):
        loss = refits.loss(before, after)
        real = importance.low > 0 and refits.loss(after, before - {column}).low > 0
        passes = bool(real and loss.value <= min(allowed, importance.value / 2))
        swaps.append(Swap(column, other, similarity, refits.score(after), loss, passes))
    return swaps
