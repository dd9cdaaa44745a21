"""Rule lists beside wittgenstein's RIPPER and imodels' FIGS, in one run on one thread.

    python -m benchmarks.rules --data UCI_FOLDER [--weka ARFF_FOLDER] [--modern FOLDER]

The peers run with their defaults. RIPPER learns the rarer of two classes. A tree's conditions,
and FIGS's, are those along the path to each leaf. `--parts` picks among the parts; that on risk
segments needs the modern tables.
"""

import argparse
import os
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from antsift import MeparClassifier
from antsift.evaluation.splits import Split, shuffled_folds
from antsift.rules.heldout import model_size, small_tree
from antsift.tables.builtin import load_builtin
from antsift.tables.encoding import TableEncoder, is_categorical
from antsift.tables.loading import load_table
from antsift.tables.table import Table
from antsift.tables.target import encode_labels
from benchmarks.timing import RESULTS, cpu_seconds

FIVE = ("wisconsin", "ljubljana", "tic-tac-toe", "crx", "nursery")
# Wisconsin, Ljubljana and CRX under their names in Weka's collection.
AMONG_THE_FIVE = ("breast-w", "breast-cancer", "credit-a")
# The modern classification tables. The settings were tuned on other folds of the first nine.
SEGMENT_TABLES = (
    *("bank_marketing", "caco_permeability", "card_churn", "coil2000", "jm1", "mi_complications"),
    *("polish_bankruptcy", "qsar_biodeg", "telco_churn", "cardiotocography", "credit_default"),
    *("grants", "online_shoppers", "student_dropout", "vehicle_coupon"),
)
GROWTH_ROWS = (1_000, 10_000, 100_000, 1_000_000)


class Ripper:
    """RIPPER, with missing values filled from the training rows."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> "Ripper":
        from wittgenstein import RIPPER

        self.fill = {name: "?" if is_categorical(c) else c.median() for name, c in X.items()}
        self.rarer = np.bincount(y).argmin()
        self.model = RIPPER(random_state=0)
        self.model.fit(self._filled(X), (y == self.rarer).astype(int), pos_class=1)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return np.where(self.model.predict(self._filled(X)), self.rarer, 1 - self.rarer)

    def _filled(self, X: pd.DataFrame) -> pd.DataFrame:
        text = {name: object for name, column in X.items() if is_categorical(column)}
        return X.fillna(self.fill).astype(text).reset_index(drop=True)


def _figs() -> Any:
    from imodels import FIGSClassifier

    return make_pipeline(TableEncoder(scale=False), FIGSClassifier(random_state=0))


def _path_conditions(node: Any, depth: int = 0) -> int:
    if node.left is None:
        return depth
    return _path_conditions(node.left, depth + 1) + _path_conditions(node.right, depth + 1)


def _conditions(method: str, model: Any) -> int:
    if method == "RIPPER":
        return model.model.ruleset_.count_conds()
    if method == "FIGS":
        return sum(map(_path_conditions, model[-1].trees_))
    return model_size(model)[1]


METHODS = {
    "covering": lambda: MeparClassifier(random_state=0),
    "published": lambda: MeparClassifier(strategy="published", random_state=0),
    "RIPPER": Ripper,
    "FIGS": _figs,
    "tree": lambda: small_tree(8).set_params(decisiontreeclassifier__random_state=0),
}


def compare(name: str, table: Table, folds: int) -> Iterator[dict[str, Any]]:
    """Yield each method's means over stratified folds, or on the table's own split."""
    X, y = table.X, encode_labels(table.y)[0]
    rows, cut = np.arange(len(y)), len(y) - table.test_rows
    splits: list[Split] = (
        [(rows[:cut], rows[cut:])] if table.test_rows else shuffled_folds(y, folds, seed=0)
    )
    for method, make in METHODS.items():
        if method == "RIPPER" and y.max() > 1:
            continue
        runs = []
        for train, test in splits:
            # FIGS needs the classes of its training rows numbered without holes.
            present, labels = np.unique(y[train], return_inverse=True)
            model, seconds = cpu_seconds(partial(make().fit, X.iloc[train], labels))
            predicted = present[np.asarray(model.predict(X.iloc[test]), dtype=int)]
            runs.append((100 * np.mean(predicted == y[test]), _conditions(method, model), seconds))
        means = dict(zip(("accuracy", "conditions", "seconds"), np.mean(runs, axis=0), strict=True))
        yield {"dataset": name, "method": method, **means}


SEGMENT_METHODS = {
    "segments": lambda: MeparClassifier(metric="log_loss", max_conditions=20, random_state=0),
    "tree": lambda: small_tree(12, 20).set_params(decisiontreeclassifier__random_state=0),
}


def compare_segments(name: str, folder: Path) -> Iterator[dict[str, Any]]:
    """Yield each method's scores on the first of three folds, of at most 5,000 rows."""
    frame = pd.read_parquet(folder / f"{name}.parquet")
    frame = frame.sample(5000, random_state=0) if len(frame) > 5000 else frame
    X, y = frame.iloc[:, :-1], encode_labels(frame.iloc[:, -1])[0]
    train, test = shuffled_folds(y, 3, seed=0)[0]
    truth, shares = np.eye(y.max() + 1)[y[test]], np.bincount(y[train]) / len(train)
    for method, make in SEGMENT_METHODS.items():
        model, seconds = cpu_seconds(partial(make().fit, X.iloc[train], y[train]))
        chances = model.predict_proba(X.iloc[test])
        lean = chances - shares
        yield {
            "dataset": name,
            "method": method,
            "skill": 100 * (1 - np.square(truth - chances).sum() / np.square(truth - shares).sum()),
            "accuracy": 100 * np.mean(chances.argmax(axis=1) == y[test]),
            # The observed departure from the class shares for each unit of the predicted one.
            "calibration_slope": ((truth - shares) * lean).sum() / np.square(lean).sum()
            if np.ptp(chances, axis=0).any()
            else np.nan,
            "impossible_rows": int(np.sum(chances[truth == 1] == 0)),
            "conditions": model_size(model)[1],
            "seconds": seconds,
        }


def _noisy_table(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return 15 numbers and 5 categories, with a curved boundary that no short list can finish."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, 15))).add_prefix("x")
    for number in range(5):
        X[f"c{number}"] = pd.Categorical.from_codes(rng.integers(6, size=n_rows), list("abcdef"))
    signal = X["x0"] + X["x1"] * X["x2"] + 1.5 * X["c0"].isin(["a", "b"])
    return X, (signal + 0.5 * rng.normal(size=n_rows) > 1).to_numpy()


def growth() -> Iterator[dict[str, Any]]:
    """Yield the time of one fit as the rows grow."""
    for n_rows in GROWTH_ROWS:
        X, y = _noisy_table(n_rows)
        for method in ("covering", "published"):
            model, seconds = cpu_seconds(partial(METHODS[method]().fit, X, y))
            size = {"conditions": model.n_conditions_, "seconds": seconds}
            yield {"rows": n_rows, "method": method, **size}


def against_rival(results: pd.DataFrame) -> str:
    """Set covering against RIPPER, or FIGS where there are more than two classes."""
    by_method = {method: rows.set_index("dataset") for method, rows in results.groupby("method")}
    rival = by_method["RIPPER"].combine_first(by_method["FIGS"])
    return "\n".join(
        f"{name}: mean accuracy {rows['accuracy'].mean():.2f}, "
        f"{rows['conditions'].sum():.0f} conditions, {rows['seconds'].sum():.2f} s"
        for name, rows in (("covering", by_method["covering"]), ("RIPPER, else FIGS", rival))
    )


def _measure(part: str, weka: Path | None, modern: Path | None) -> Iterator[dict[str, Any]]:
    if part == "growth":
        yield from growth()
    elif part == "segments" and modern is not None:
        for name in SEGMENT_TABLES:
            yield from compare_segments(name, modern)
    elif part == "others" and weka is not None:
        for file in sorted(weka.glob("*.arff")):
            if file.stem not in AMONG_THE_FIVE:
                yield from compare(file.stem, load_table(file, None), folds=5)
    else:
        for name in FIVE if part == "five" else ["adult"]:
            yield from compare(name, load_builtin(name), folds=10)


def main() -> None:
    parts = ["five", "adult", "growth", "others", "segments"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="the folder of UCI files; by default they are downloaded")
    parser.add_argument("--weka", type=Path, help="Weka's UCI collection, for the part 'others'")
    parser.add_argument("--modern", type=Path, help="the modern tables, for the part 'segments'")
    parser.add_argument("--parts", nargs="+", choices=parts)
    arguments = parser.parse_args()
    needs = {"others": "weka", "segments": "modern"}
    lacking = [part for part, folder in needs.items() if not getattr(arguments, folder)]
    asked = arguments.parts or [part for part in parts if part not in lacking]
    for part in set(asked) & set(lacking):
        parser.error(f"the part {part!r} needs --{needs[part]}")
    if arguments.data:
        os.environ["ANTSIFT_DATA"] = arguments.data
    warnings.simplefilter("ignore")  # the peers warn on every fit

    MeparClassifier(random_state=0).fit(*_noisy_table(200))  # loads the compiled kernels
    RESULTS.mkdir(exist_ok=True)
    for part in asked:
        results = pd.DataFrame(_measure(part, arguments.weka, arguments.modern))
        results.round(3).to_csv(RESULTS / f"rules_{part}.csv", index=False)
        print(f"\n{part}\n{results.round(2).to_string(index=False)}", flush=True)
        if part == "segments":
            print(
                results.groupby("method").mean(numeric_only=True).round(2).to_string(), flush=True
            )
        elif part != "growth":
            print(against_rival(results), flush=True)


if __name__ == "__main__":
    main()
