"""A selection as it is stored, and its predictions for new rows.

No fitted model is stored. The folder holds the model's specification and the rows it learns
from, and the model is fitted again when it is applied.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from antsift.assessment.auto.effort import FINAL
from antsift.assessment.format1 import predict_format_1
from antsift.assessment.models import fit_model
from antsift.assessment.question import Question
from antsift.assessment.ranges import half_widths
from antsift.errors import InputError
from antsift.evaluation.heldout import Predictions
from antsift.tables.schema import describe_inputs
from antsift.tables.screening import identifier_columns
from antsift.tables.table import Table
from antsift.tables.writing import write_table

if TYPE_CHECKING:
    from antsift.assessment.answer import Answer
    from antsift.assessment.plan import SelectionPlan

KIND = "selection"
TRAINING_FILE, RESERVE_FILE = "training.parquet", "reserve.parquet"
_MOST_CSV_CELLS = 5_000_000
_MOST_STORED_COLUMNS = 1_000
_MOST_PROBABILITY_COLUMNS = 20


@dataclass(frozen=True)
class StoredSelection:
    """The content of `result.json`, and the tables that lie beside it.

    Attributes
    ----------
    reduced : DataFrame
        The kept columns and the target, for every row that has a target.
    training : DataFrame
        For the rows that the model learns from: the kept columns, their weights and units if they
        have any, and the coded target.
    reserve : DataFrame
        The next columns of the ranking for the same rows, for `apply --features`.
    """

    content: dict[str, Any]
    reduced: pd.DataFrame
    training: pd.DataFrame
    reserve: pd.DataFrame

    def write_tables(self, folder: Path) -> None:
        """Write the tables into `folder`."""
        write_table(self.reduced, folder / self.content["reduced"])
        write_table(self.training, folder / TRAINING_FILE)
        if self.reserve.shape[1]:
            write_table(self.reserve, folder / RESERVE_FILE)


def pack_selection(table: Table, plan: "SelectionPlan", answer: "Answer") -> StoredSelection:
    """Gather what `antsift apply` needs, and the reduced table."""
    kept, X = answer["selected"], plan.sample.X
    ranking = answer["ranking"][: max(len(kept), _MOST_STORED_COLUMNS)]
    reduced = pd.concat([table.X.loc[:, table.X.columns.isin(kept)], table.y], axis=1)
    training, unit_column = X[kept], None
    if plan.question.weight:
        training = training.assign(**{plan.question.weight: plan.weights})
    if len(np.unique(plan.units)) < len(X):
        unit_column = "antsift_unit"
        while unit_column in (*table.X.columns, table.y.name):
            unit_column += "_"
        training = training.assign(**{unit_column: plan.units})
    inputs = describe_inputs(plan.sample, ranking)
    content = {
        "kind": KIND,
        "target": table.y.name,
        "positive": answer["positive_class"],
        **inputs,
        "columns": inputs["columns"][: len(kept)],
        "reserve": inputs["columns"][len(kept) :],
        "unit_column": unit_column,
        "identifiers": identifier_columns(answer["ignored"]),
        "question": plan.question.model_dump(),
        "reduced": "reduced.csv" if reduced.size <= _MOST_CSV_CELLS else "reduced.parquet",
        "checks": answer["checks"],
        "answer": answer,
    }
    training = pd.concat([training, plan.sample.y], axis=1)
    return StoredSelection(content, reduced, training, X[ranking[len(kept) :]])


def _is_format_1(content: dict[str, Any]) -> bool:
    return "reserve" not in content


def with_features(content: dict[str, Any], count: int) -> dict[str, Any]:
    """Return a stored selection as if it had kept the first `count` columns of its ranking.

    Parameters
    ----------
    content : dict
        That of `result.json`.
    count : int

    Returns
    -------
    dict
        Its answer has the held-out score and interval for that size, or None if not measured.
    """
    if count == len(content["columns"]):
        return content
    if _is_format_1(content):
        raise InputError(
            "This result is from an earlier antsift, which stored one list of columns only. "
            "Drop --features, or run antsift select again."
        )
    columns, answer = content["columns"] + content["reserve"], content["answer"]
    if not 1 <= count <= len(columns):
        raise InputError(f"--features must be from 1 to {len(columns)} here, not {count}.")
    point = next((point for point in answer["curve"] if point["size"] == count), None)
    promise = {
        "selected": answer["ranking"][:count],
        "heldout": answer["heldout"] | {"selected": point and point["score"]},
        "intervals": answer["intervals"] | {"selected": point and [point["low"], point["high"]]},
    }
    cut = {"columns": columns[:count], "reserve": columns[count:], "answer": answer | promise}
    return content | cut


def predict_stored(folder: Path, content: dict[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    """Fit a stored selection's model again, and predict new rows.

    Parameters
    ----------
    folder : Path
        Where `result.json` lies.
    content : dict
        That of `result.json`, or what `with_features` made of it.
    rows : DataFrame
        With the columns that `content` lists.

    Returns
    -------
    DataFrame
        "prediction", then each "probability_CLASS", or "prediction_low" and "prediction_high".
    """
    question, names = Question(**content["question"]), [each["name"] for each in content["columns"]]
    training = _read(folder / TRAINING_FILE)
    if spare := [name for name in names if name not in training]:
        training = training.join(_read(folder / RESERVE_FILE, spare))
    X, y = training[names], training[content["target"]].to_numpy()
    if _is_format_1(content):
        return _as_columns(question, predict_format_1(question, X, y, rows[names]), rows.index)

    X.attrs = {"trend_free": [question.time]}
    weights, units = (
        training[name].to_numpy() if name else None
        for name in (question.weight, content["unit_column"])
    )
    effort = replace(FINAL, threads=cpu_count())
    with threadpool_limits(1):
        predicted = fit_model(question, X, y, weights, units, effort).predict(rows[names])
    added = _as_columns(question, predicted, rows.index)
    if question.classes:
        return added
    reach = _reach(content["answer"]["curve"], len(names), predicted.values)
    # A quantity that was never negative is taken to stay so, unless the model says otherwise.
    floor = np.minimum(predicted.values, 0) if y.min() >= 0 else -np.inf
    low = np.maximum(predicted.values - reach, floor)
    return added.assign(prediction_low=low, prediction_high=predicted.values + reach)


def _reach(curve: list[dict[str, Any]], size: int, predicted: np.ndarray) -> np.ndarray:
    """A size that was not scored gets the wider range of the two sizes beside it."""
    below = [point for point in curve if point["size"] <= size][-1:]
    above = [point for point in curve if point["size"] >= size][:1]
    return np.max([half_widths(point["range"], predicted) for point in below + above], axis=0)


def _read(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    try:
        with path.open("rb") as file:
            return pd.read_parquet(file, columns=columns)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {path}. Run the same antsift select command again, which restores it."
        ) from error


def _as_columns(question: Question, predicted: Predictions, index: pd.Index) -> pd.DataFrame:
    if not question.classes:
        return pd.DataFrame({"prediction": predicted.values}, index=index)
    added = {"prediction": np.array(question.classes)[predicted.values]}
    if predicted.probabilities is not None and len(question.classes) <= _MOST_PROBABILITY_COLUMNS:
        # Enough digits that the least probability, one row in all the training rows, stays above 0.
        for label, column in zip(question.classes, predicted.probabilities.T, strict=True):
            added[f"probability_{label}"] = column.round(9)
    return pd.DataFrame(added, index=index)
