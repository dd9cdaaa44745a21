"""`EnsembleSelfTrainingClassifier` beside scikit-learn, with 10% of the labels, in 5×2 folds.

python -m benchmarks.semi_supervised --data FOLDER

With `--shares`, it is set beside its own forest without the unlabelled rows, at each share.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed, parallel_config
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

from antsift.evaluation.ranking import compare_methods
from antsift.semi_supervised.labels import NO_LABEL
from antsift.studies.protocol import Fold
from antsift.studies.self_training.analysis import gains_by_share
from antsift.studies.self_training.protocol import (
    DEFAULT,
    FOREST,
    prepare_fold,
    repeated_two_fold,
    run_study,
    score_default,
)
from antsift.tables.loading import list_tables, load_table
from antsift.tables.target import encode_labels
from benchmarks.timing import RESULTS

SHARE = 0.1


def measure(fold: Fold, with_self_training: bool) -> dict[str, float]:
    """Return every method's accuracy on one fold."""
    warnings.simplefilter("ignore")
    extra_trees = ExtraTreesClassifier(100, random_state=fold.seed)
    tree = DecisionTreeClassifier(random_state=fold.seed)
    accuracies = score_default(fold, SHARE)
    for name, model, share in [
        ("100 extra trees", extra_trees, SHARE),
        ("tree", tree, SHARE),
        ("tree, 30% labels", tree, 0.3),
    ]:
        known = fold.few_labels(share) != NO_LABEL
        accuracies[name] = fold.accuracy(model.fit(fold.X[known], fold.y[known]))
    # LabelSpreading's default kernel needs a gamma tuned to each table; neighbours need none.
    peers = {"LabelSpreading": make_pipeline(StandardScaler(), LabelSpreading("knn"))}
    if with_self_training:
        peers["SelfTrainingClassifier"] = SelfTrainingClassifier(extra_trees)
    for name, model in peers.items():
        accuracies[name] = fold.accuracy(model.fit(fold.X, fold.few_labels(SHARE)))
    return accuracies


def by_share(options: argparse.Namespace) -> None:
    """Measure what the unlabelled rows add at each labelled share."""
    out, parts = options.out or RESULTS / f"semi_supervised_shares_{options.labels}.csv", []
    protocol = {"repeats": options.repeats, "stratify": options.labels == "stratified"}
    for name, location in list_tables(options.data).items():
        table = load_table(location, None)
        with parallel_config(n_jobs=options.workers):
            for share in options.shares:
                scores = run_study(table.X, table.y, FOREST, shares=[share], **protocol)
                parts.append(scores.assign(dataset=name))
        means = pd.concat(parts).pivot_table("accuracy", ["dataset", "share"], "method")
        (100 * means).round(2).to_csv(out)
    print(gains_by_share(pd.concat(parts)).round(4).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="a folder of tables, the class last")
    parser.add_argument(
        "--labels",
        choices=["stratified", "random"],
        default="stratified",
        help="how the labelled rows are drawn",
    )
    parser.add_argument("--skip-self-training", action="store_true", help="the slowest peer")
    parser.add_argument("--shares", type=float, nargs="+", help="as in 0.01 0.02 0.05")
    parser.add_argument("--repeats", type=int, default=5, help="of two-fold cross-validation")
    parser.add_argument("--workers", type=int, default=-1)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    if options.shares:
        by_share(options)
        return

    rows = []
    for name, location in list_tables(options.data).items():
        table = load_table(location, None)
        y = encode_labels(table.y)[0]
        folds = (
            prepare_fold(table.X, y, split, seed, options.labels == "stratified")
            for seed, split in enumerate(repeated_two_fold(y, options.repeats, 0))
        )
        measured = Parallel(options.workers)(
            delayed(measure)(fold, not options.skip_self_training) for fold in folds
        )
        rows.append({"dataset": name, **(100 * pd.DataFrame(measured).mean())})
        print(name, *(f"{value:.1f}" for value in list(rows[-1].values())[1:]), flush=True)
        means = pd.DataFrame(rows).round(2)
        means.to_csv(options.out or RESULTS / f"semi_supervised_{options.labels}.csv", index=False)
    pairs = [(DEFAULT, other) for other in means.columns.drop(["dataset", DEFAULT])]
    comparison = compare_methods(means.melt("dataset", None, "method", "score"), pairs=pairs)
    print(comparison.summary.round(2).to_string(), comparison.pairs.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main()
