"""The thesis's next steps, on its eight sets: other similarities, and a vote over broken ties.

python -m benchmarks.next_steps
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.neighbors import KNeighborsClassifier

from antsift import AntColonySelector, SubsetVotingClassifier
from antsift.evaluation.ranking import compare_methods
from antsift.evaluation.splits import Split, protocol_splits
from antsift.selection import CosineColony
from antsift.studies import nested, published
from antsift.studies.protocol import class_codes
from antsift.tables.builtin import load_builtin
from benchmarks.timing import RESULTS

SIMILARITIES = ("cosine", "pearson", "spearman", "mutual_information")
PAIRS = [
    *((name, "cosine") for name in SIMILARITIES[1:]),
    ("vote over ties", "cosine"),
    ("vote over ties", "all features"),
]


def measure(X: pd.DataFrame, y: np.ndarray, split: Split, seed: int) -> dict[str, float]:
    """Return the test accuracy of unscaled 5-NN, with all choices made on the training rows."""
    warnings.simplefilter("ignore")
    (train, test), knn, predicted, counts = split, KNeighborsClassifier(), {}, {}
    problem = nested.encode(X, y, scale=False, seed=seed, fit_rows=train)
    rankings = {
        name: nested.rank_on_rows(X, y, train, CosineColony(similarity=name), seed)
        for name in SIMILARITIES
    }
    rankings["random order"] = nested.Ranking(problem.rng().permutation(X.shape[1]))
    for name, ranking in rankings.items():
        found = nested.predict_split(X, y, split, ranking, knn, scale=False, seed=seed)
        predicted[name], counts[name] = found.selected["accuracy"], found.counts["accuracy"]
    predicted["all features"] = found.all_features
    # The voters keep as many features as the sweep chose for the single list.
    selector = AntColonySelector(
        strategy="cosine", n_features_to_select=counts["cosine"], feedback="linear", n_jobs=1
    )
    vote = SubsetVotingClassifier(knn, selector=selector, subsets="ties", random_state=seed)
    predicted["vote over ties"] = vote.fit(problem.X[train], y[train]).predict(problem.X[test])
    return {name: 100 * np.mean(each == y[test]) for name, each in predicted.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="each draws five random splits")
    parser.add_argument("--workers", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=RESULTS / "next_steps.csv")
    options = parser.parse_args()

    rows = []
    for name in published.fixed_sizes():
        table = load_builtin(name)
        y = class_codes(table)[0]
        splits = [s for seed in range(options.seeds) for s in protocol_splits("holdout", y, seed)]
        measured = Parallel(options.workers)(
            delayed(measure)(table.X, y, split, seed) for seed, split in enumerate(splits)
        )
        rows.append({"dataset": name, **pd.DataFrame(measured).mean()})
        means = pd.DataFrame(rows).round(2)
        means.to_csv(options.out, index=False)
    comparison = compare_methods(means.melt("dataset", None, "method", "score"), pairs=PAIRS)
    print(comparison.summary.round(2).to_string(), comparison.pairs.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main()
