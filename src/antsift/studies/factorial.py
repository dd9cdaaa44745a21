"""A replicated full factorial over a colony's settings."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.splits import Split
from antsift.parameters import validate
from antsift.selection import heldout
from antsift.selection.problem import Strategy
from antsift.selection.sweep import best_point, sweep
from antsift.studies.settings import derived_seed

Levels = Mapping[str, Sequence[Any]]
Response = Literal["heldout", "best"]
# The thesis does not give its levels. These contain the values that it chose.
THESIS_LEVELS = {factor: [0.1, 0.4, 0.6, 0.9] for factor in ("alpha", "beta", "rho")}


def cells_of(levels: Levels) -> list[dict[str, Any]]:
    """Return every combination of the factors' levels."""
    return [dict(zip(levels, cell, strict=True)) for cell in product(*levels.values())]


def with_levels(colony: Strategy, cell: Mapping[str, Any]) -> Strategy:
    """Return the colony with some settings replaced, and checked."""
    return validate(type(colony), {**colony.model_dump(), **cell})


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
) -> pd.DataFrame:
    """Run the colony on each split's training rows, `replicates` times in every cell.

    Every run has a seed of its own. One frequency list scored on all the splits would pass its
    luck off as an effect of its cell.

    Returns
    -------
    DataFrame
        A row for each run: its levels, `split`, `replicate`, the test rows' accuracy `score`, and
        the count `k`. The training rows choose the count, or with `"best"` the test rows.
    """
    cells, places = cells_of(levels), list(product(range(len(splits)), range(replicates)))
    design = [(number, *place) for number in range(len(cells)) for place in places]
    colonies = [with_levels(colony, cell) for cell in cells]
    outcomes = Parallel()(
        delayed(_run)(
            X,
            y,
            colonies[number],
            classifier,
            splits[split],
            response,
            seed=seed,
            colony_seed=derived_seed(seed, number, split, replicate),
        )
        for number, split, replicate in design
    )
    return pd.DataFrame(
        cells[number] | {"split": split + 1, "replicate": replicate + 1, "score": score, "k": k}
        for (number, split, replicate), (score, k) in zip(design, outcomes, strict=True)
    )


def _run(
    X: pd.DataFrame,
    y: np.ndarray,
    colony: Strategy,
    classifier: Any,
    split: Split,
    response: Response,
    *,
    seed: int,
    colony_seed: int,
) -> tuple[float, int]:
    order = heldout.order_on_rows(X, y, split[0], colony, colony_seed)
    if response == "best":
        problem = heldout.encode(X, y, scale=colony.scale, seed=seed, fit_rows=split[0])
        curves = sweep(problem, order, classifier, [split], n_jobs=1)
        best = best_point(curves[curves["metric"] == "accuracy"])
        return best["score"], best["k"]
    scores = heldout.heldout_scores(X, y, split, order, classifier, scale=colony.scale, seed=seed)
    accuracy = scores.set_index("metric").loc["accuracy"]
    return accuracy["heldout_score"], int(accuracy["heldout_k"])
