"""The stages of a selection, from imputation to the sweep."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.splits import Split
from antsift.runtime.previews import FEATURE_NAMES
from antsift.selection import stages
from antsift.selection.problem import Arrays, Problem, Strategy
from antsift.studies import nested
from antsift.studies.protocol import class_codes, positive_code
from antsift.studies.sweep import SETTING, sweep
from antsift.studies.tuning.factorial import ChosenLevels, with_levels
from antsift.tables.table import Table


def impute(table: Table, colony: Strategy) -> Arrays:
    """Replace each missing value with its column's mean, one-hot encode text, and maybe scale."""
    y, classes = class_codes(table)
    problem = nested.encode(table.X, y, scale=colony.scale, seed=0)
    return {
        "X": problem.X,
        "y": problem.y,
        "features": problem.features,
        "indicators": np.asarray(problem.indicators),
        "classes": np.array(classes),
    } | named(table)


def compute_heuristic(table: Table, problem: Problem, colony: Strategy) -> Arrays:
    """Compute what guides the ants: the similarity matrix, or each feature's relevance."""
    return colony.heuristic(problem) | named(table)


def run_colony(problem: Problem, heuristic: Arrays, colony: Strategy, *, number: int) -> Arrays:
    """Run the colony once."""
    # Through joblib, so that a cluster does the work if there is one.
    (run,) = Parallel()([delayed(colony.run)(problem, _unnamed(heuristic), number)])
    return run | {key: heuristic[key] for key in heuristic.keys() & {FEATURE_NAMES}}


def list_frequencies(table: Table, colony: Strategy, seed: int, *runs: Arrays) -> pd.DataFrame:
    """Merge the runs into one list of features, best first."""
    seed = nested.colony_seed(colony.count, seed)
    frequencies = colony.frequency_list(list(map(_unnamed, runs)), seed).reset_index(drop=True)
    frequencies.insert(0, "column", table.X.columns[frequencies["feature"]])
    return frequencies


def choose_subset(
    problem: Problem,
    heuristic: Arrays,
    frequencies: pd.DataFrame,
    colony: Strategy,
    tolerance: stages.Tolerance,
    *runs: Arrays,
) -> pd.DataFrame:
    """Choose the count and the subset as `AntColonySelector` does; the `kept` features lead."""
    order, unnamed = frequencies["feature"].to_numpy(), list(map(_unnamed, runs))
    subset = stages.choose_subset(
        problem, colony, _unnamed(heuristic), unnamed, order, tolerance=tolerance, n_jobs=1
    )
    return _kept_first(frequencies, nested.Ranking(subset.order, subset.n_kept))


def keep_own_subset(frequencies: pd.DataFrame) -> pd.DataFrame:
    """Keep the subset that the search returned; the `kept` features lead."""
    return _kept_first(frequencies, nested.own_subset(frequencies))


def _kept_first(frequencies: pd.DataFrame, ranking: nested.Ranking) -> pd.DataFrame:
    places = np.argsort(frequencies["feature"].to_numpy())[ranking.order]
    ranked = frequencies.iloc[places].reset_index(drop=True)
    return ranked.assign(kept=ranked.index < ranking.count)


def sweep_prefixes(
    imputed: Arrays,
    ranked: pd.DataFrame,
    classifiers: dict[str, Any],
    splits: dict[str, list[Split]],
    grid_points: int,
    positive_class: str | bool | None,
    seed: int,
) -> pd.DataFrame:
    """Score each classifier on the first 1, 2, … features of the list."""
    problem = imputed_problem(imputed, seed)
    curves = [
        sweep(
            problem,
            ranked["feature"].to_numpy(),
            classifier,
            its_splits,
            grid_points=grid_points,
            positive=positive_code(positive_class, imputed["classes"].tolist()),
            also=int(ranked["kept"].sum()) if "kept" in ranked else None,
        ).assign(classifier=name, protocol=protocol)
        for name, classifier in classifiers.items()
        for protocol, its_splits in splits.items()
    ]
    return pd.concat(curves, ignore_index=True)[[*SETTING, "k", "score", "spread"]]


def imputed_problem(imputed: Arrays, seed: int) -> Problem:
    """Return the imputed table as the published colony and the classifiers take it."""
    return Problem.of_numbers(
        imputed["X"], imputed["y"], imputed["features"], seed, imputed["indicators"]
    )


def colony_problem(table: Table, colony: Strategy, feedback: str, seed: int) -> Problem:
    """Return the table as `AntColonySelector` would give it to this colony."""
    return nested.colony_problem(table.X, class_codes(table)[0], colony, seed, feedback=feedback)


def tune_colony(colony: Strategy, tuned: ChosenLevels, name: str) -> Strategy:
    """Return the colony with the levels that `tuning` chose, if it chose them for this one."""
    return with_levels(colony, tuned["levels"]) if tuned["strategy"] == name else colony


def named(table: Table) -> Arrays:
    """Return the features' names, to be stored beside arrays about them."""
    return {FEATURE_NAMES: table.X.columns.to_numpy(dtype=str)}


def _unnamed(arrays: Arrays) -> Arrays:
    return {key: each for key, each in arrays.items() if key != FEATURE_NAMES}
