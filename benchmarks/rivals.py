"""The guided colony against the four rival searches, on the 21 modern tables.

    python -m benchmarks.rivals DATA [--folds 1] [--rows 750] [--budgets 1 10]

The searches share the colony's scorer, and get multiples of the evaluations that it spent.
Boosting judges what each returned, as in `benchmarks.modern`. A stopped run goes on where it was.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antsift import AntColonySelector
from antsift.evaluation.ranking import compare_methods
from antsift.learning.dataset import Dataset
from antsift.selection import GuidedColony, Problem, stages
from antsift.selection.feedback.base import tally_evaluations
from antsift.selection.searches import SEARCHES
from antsift.studies.comparison.rivals import against_reference
from antsift.targets import as_target
from benchmarks.modern.protocol import KEPT_ASIDE, UNTARGETED, Fold, boosting_skill, modern_folds
from benchmarks.timing import RESULTS


def _subsets(X: pd.DataFrame, y: np.ndarray, budget: int) -> Iterator[tuple[str, int, float, Any]]:
    started = time.process_time()
    with tally_evaluations() as tally:
        support = AntColonySelector(n_jobs=1, random_state=0).fit(X, y).support_
    yield "guided", sum(tally), time.process_time() - started, support
    started, colony = time.process_time(), GuidedColony()
    problem = Problem.of(Dataset(X, as_target(y)), colony.encoder(), stages.seed_of(0))
    heuristic = colony.heuristic(problem)
    shared_seconds = time.process_time() - started
    for name, search in SEARCHES.items():
        started, evaluations = time.process_time(), budget * sum(tally)
        run = search.model_copy(update={"evaluations": evaluations}).run(problem, heuristic, 0)
        yield name, evaluations, shared_seconds + time.process_time() - started, run["chosen"]


def measure(fold: Fold, budget: int) -> Iterator[dict[str, Any]]:
    """Yield a row for the colony, and one for each search."""
    for method, evaluations, seconds, support in _subsets(*fold.training, budget):
        yield {
            "dataset": fold.table,
            "fold": fold.number,
            "method": method,
            "budget": budget,
            "evaluations": evaluations,
            "seconds": round(seconds, 2),
            "share": round(support.mean(), 4),
            "skill": round(boosting_skill(fold, np.flatnonzero(support)), 3),
        }


def summarise(results: pd.DataFrame) -> None:
    """Print, for each budget, the means and the tests of the colony against every search."""
    for budget, rows in results.groupby("budget"):
        ranking = compare_methods(rows, score="skill")
        means = rows.groupby("method")[["skill", "share", "evaluations", "seconds"]].mean()
        means["kept aside"] = ranking.means[ranking.means.index.isin(KEPT_ASIDE)].mean()
        means["rank"] = ranking.summary.set_index("method")["mean_rank"]
        means["beats guided"] = ranking.means.gt(ranking.means["guided"], axis=0).sum()
        print(f"\nBudget {budget}, {len(ranking.means)} tables: Friedman's p {ranking.friedman_p}")
        print(means.join(against_reference(ranking, "guided")["p_holm"]).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, choices=(1, 2), default=1)
    parser.add_argument("--rows", type=int, default=750, help="the most training rows")
    parser.add_argument("--budgets", type=int, nargs="+", default=[1, 10])
    arguments, file = parser.parse_args(), RESULTS / "rivals_modern.csv"
    done = pd.read_csv(file).set_index(["dataset", "fold", "budget"]).index if file.exists() else []
    for budget, fold in product(arguments.budgets, modern_folds(arguments.data)):
        wanted = fold.table not in UNTARGETED and fold.number < arguments.folds
        if wanted and (fold.table, fold.number, budget) not in set(done):
            rows = pd.DataFrame(measure(replace(fold, train=fold.train[: arguments.rows]), budget))
            rows.to_csv(file, mode="a", header=not file.exists(), index=False)
    summarise(pd.read_csv(file))
