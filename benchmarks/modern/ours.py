"""antsift as users run it, and what is left of it when the ants are taken away."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from antsift import AntColonySelector, AntSiftClassifier, AntSiftRegressor
from antsift.learning.dataset import Dataset
from antsift.selection import GuidedColony, Problem
from antsift.selection.feedback.families import feedback_for
from antsift.selection.stages import choose_subset, seed_of
from antsift.targets import as_target
from benchmarks.modern.protocol import Fold, outputs_of
from benchmarks.timing import cpu_seconds

NO_ANTS = GuidedColony(ants=0, swaps=0)
_BACKWARD_FROM = 20


def own_count(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Return what the default selector keeps."""
    return AntColonySelector(random_state=0).fit(X, y).get_support(indices=True)


def at_sizes(
    X: pd.DataFrame, y: np.ndarray, sizes: list[int], colony: GuidedColony
) -> dict[str, np.ndarray]:
    """Return what `n_features_to_select` gives for each size, running the colonies once."""
    problem = Problem.of(Dataset(X, as_target(y)), colony.encoder(), seed_of(0))
    heuristic = colony.heuristic(problem)
    runs = [colony.run(problem, heuristic, number) for number in range(colony.runs)]
    order = colony.frequency_list(runs, problem.seed)["feature"].to_numpy()
    subsets = {}
    for size in sizes:
        sized = replace(problem, wanted_size=size, sweeps_fewer=False)
        subsets[str(size)] = choose_subset(sized, colony, heuristic, runs, order)
    return {size: subset.order[: subset.n_kept] for size, subset in subsets.items()}


def backward_search(X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Rank by dropping, one at a time, the column that the ants' own scorer misses least."""
    problem = Problem.of(Dataset(X, as_target(y)), NO_ANTS.encoder(), seed_of(0))
    heuristic = NO_ANTS.heuristic(problem)
    runs = [NO_ANTS.run(problem, heuristic, number) for number in range(NO_ANTS.runs)]
    order = NO_ANTS.frequency_list(runs, problem.seed)["feature"].to_numpy()
    feedback, splits = feedback_for(problem, heuristic), problem.run_splits(3)
    kept, dropped = order[np.isin(order, feedback.pool)][:_BACKWARD_FROM], []
    while len(kept) > 3:
        losses = [
            sum(feedback.evaluate(np.delete(kept, place), split).losses.sum() for split in splits)
            for place in range(len(kept))
        ]
        dropped.append(kept[np.argmin(losses)])
        kept = np.delete(kept, np.argmin(losses))
    return np.array([*kept, *dropped[::-1]])


def estimator(fold: Fold, **options: Any) -> dict[str, Any]:
    """Fit the selection and the model of `antsift select`, without its outer folds."""
    kind = AntSiftClassifier if fold.n_classes else AntSiftRegressor
    unfitted = kind(random_state=0, n_jobs=1, **options)
    model, seconds = cpu_seconds(lambda: unfitted.fit(*fold.training))
    return {
        "skill": fold.skill(outputs_of(model, fold.X.iloc[fold.test], fold.n_classes)),
        "share": model.support_.mean(),
        "formulas": len(model.model_.formulas),
        "seconds": seconds,
    }
