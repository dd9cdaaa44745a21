"""A replicated full factorial over a colony's settings."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift._utils.parameters import validate
from antsift.evaluation.splits import Split
from antsift.learning.heldout import HeldOut, Predictions
from antsift.selection.problem import Strategy
from antsift.studies import nested
from antsift.studies.protocol import derived_seed
from antsift.studies.sweep import best_points, sweep

Levels = Mapping[str, Sequence[Any]]
Response = Literal["heldout", "best"]
# The thesis does not give its levels. These contain the values that it chose.
THESIS_LEVELS = {factor: [0.1, 0.4, 0.6, 0.9] for factor in ("alpha", "beta", "rho")}


class ChosenLevels(TypedDict):
    """The `levels` that tuning chose for a `strategy` on some `datasets`, and which `matter`."""

    strategy: str
    levels: dict[str, Any]
    matter: list[str]
    datasets: list[str]


def cells_of(levels: Levels) -> list[dict[str, Any]]:
    """Return every combination of the factors' levels."""
    return [dict(zip(levels, cell, strict=True)) for cell in product(*levels.values())]


def with_levels(colony: Strategy, cell: Mapping[str, Any]) -> Strategy:
    """Return the colony with some settings replaced, and checked."""
    return validate(type(colony), {**dict(colony), **cell})


def run_factorial(
    X: pd.DataFrame,
    y: np.ndarray,
    colony: Strategy,
    levels: Levels,
    classifier: Any,
    splits: list[Split],
    *,
    replicates: int,
    seed: int,
    response: Response = "heldout",
    feedback: str = "neighbours",
) -> pd.DataFrame:
    """Run the colony on each split's training rows, `replicates` times in every cell.

    Every run has a seed of its own: one frequency list scored on all the splits would pass its
    luck off as an effect of its cell. The `score` is the test rows' accuracy. The training rows
    choose the count `k`, or with the response "best" the test rows.
    """
    cells, places = cells_of(levels), list(product(range(len(splits)), range(replicates)))
    design = [(number, *place) for number in range(len(cells)) for place in places]
    colonies = [with_levels(colony, cell) for cell in cells]
    run = partial(_run, classifier=classifier, response=response, feedback=feedback, seed=seed)
    outcomes = Parallel()(
        delayed(run)(X, y, colonies[cell], splits[split], derived_seed(seed, cell, split, repeat))
        for cell, split, repeat in design
    )
    return pd.DataFrame(
        cells[number] | {"split": split + 1, "replicate": replicate + 1, "score": score, "k": k}
        for (number, split, replicate), (score, k) in zip(design, outcomes, strict=True)
    )


def _run(
    X: pd.DataFrame,
    y: np.ndarray,
    colony: Strategy,
    split: Split,
    colony_seed: int,
    classifier: Any,
    response: Response,
    feedback: str,
    seed: int,
) -> tuple[float, int]:
    ranking = nested.rank_on_rows(X, y, split[0], colony, colony_seed, feedback=feedback)
    if response == "best":
        problem = nested.encode(X, y, scale=colony.scale, seed=seed, fit_rows=split[0])
        best = best_points(sweep(problem, ranking.order, classifier, [split], n_jobs=1))["accuracy"]
        return best["best_score"], best["best_k"]
    found = nested.predict_split(X, y, split, ranking, classifier, scale=colony.scale, seed=seed)
    score = HeldOut(y, [split]).score(Predictions(found.selected["accuracy"]))
    return score, found.counts["accuracy"]
