"""Fitting a model again from the rows that lie beside a selection of formats 1 to 3."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neighbors
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler

from antsift.errors import InputError
from antsift.learning.dataset import Dataset, Schema
from antsift.learning.heldout import Predictions
from antsift.learning.inputs import Cells
from antsift.models.instances import svm_estimator
from antsift.models.portable import PortableModel, refuse_level
from antsift.results.options import Settings
from antsift.results.stored import StoredSelection
from antsift.tables.encoding import TableEncoder
from antsift.tables.forms import ColumnForm
from antsift.targets import KINDS
from antsift.targets.threshold import Threshold
from antsift.workflows.apply import resizing

TRAINING_FILE, RESERVE_FILE = "training.parquet", "reserve.parquet"


def row_files(stored: StoredSelection) -> list[str]:
    """Return the files in which a selection may have its training rows; none for today's."""
    is_old = stored.provenance is None or stored.reserve is not None
    return [TRAINING_FILE, RESERVE_FILE] if is_old else []


def resized(
    stored: StoredSelection, model: Any, folder: Path, count: int
) -> tuple[PortableModel, StoredSelection]:
    """Like `resizing.resized`, from the stored rows. Only format 3 has a stored `model`."""
    if stored.reserve is None:
        raise InputError.of("old_result_has_one_size")
    ranking = stored.columns + stored.reserve
    columns = resizing.first_columns(ranking, count)
    stored = stored.model_copy(update={"columns": columns, "reserve": ranking[count:]})
    return resizing.refit(stored, _training_rows(folder, stored, model), model), stored


def refit(folder: Path, stored: StoredSelection) -> PortableModel:
    """Fit the model of format 1 or 2, which stored none."""
    data, settings = _training_rows(folder, stored, None), stored.question
    if stored.reserve is not None:
        return resizing.refit(stored, data, None)
    return _Format1(
        settings=settings,
        data=data,
        inputs=stored.inputs,
        time_column=settings.time,
        target_name=stored.target,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Format1(PortableModel):
    settings: Settings
    data: Dataset
    threshold: Threshold | None = None

    def at_threshold(self, threshold: float, positive: Any = None) -> Self:
        return replace(self, threshold=Threshold.of(threshold, positive, self.data.target.labels))

    def _columns(self, typed: Cells, level: float | None) -> dict[str, Any]:
        refuse_level(level)
        found = _predict_format_1(self.settings, self.data, pd.DataFrame(typed)[self.inputs.names])
        if self.threshold is None:
            return self.data.target.columns(found.values, found.probabilities)
        if (chances := found.probabilities) is None:
            raise InputError.of("threshold_without_probabilities")
        return self.data.target.columns(self.threshold.decide(chances), chances)

    def check_exportable(self) -> None:
        raise InputError.of("old_model_not_exportable")


def _training_rows(folder: Path, stored: StoredSelection, like: Any) -> Dataset:
    training, settings = _read(folder / TRAINING_FILE), stored.question
    if spare := [name for name in stored.inputs.names if name not in training]:
        training = training.join(_read(folder / RESERVE_FILE, spare))
    weights, groups = (
        training[name].to_numpy() if name else None
        for name in (settings.weight, stored.unit_column)
    )
    y = training[stored.target].to_numpy()
    kind = like.target if like else KINDS[settings.task](y, stored.target, settings.classes)
    target = kind.with_rows(y, training)
    # The rows are stored in time order.
    times, trend_free = (np.arange(len(y)), (settings.time,)) if settings.time else (None, ())
    X = training[stored.inputs.names]
    schema = Schema(forms={c["name"]: ColumnForm(**c.get("form", {})) for c in stored.columns})
    return Dataset(X, target, weights, groups, times, trend_free, schema, series=settings.series)


def _read(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    try:
        with path.open("rb") as file:
            return pd.read_parquet(file, columns=columns)
    except (OSError, ValueError) as error:
        raise InputError.of("training_rows_unreadable", file=str(path)) from error


def _predict_format_1(settings: Settings, data: Dataset, rows: pd.DataFrame) -> Predictions:
    """As that release did: mean imputation, standard scaling and uncalibrated probabilities."""
    encoder = TableEncoder().fit(data.X)
    known, new = encoder.transform(data.X), encoder.transform(rows)
    order = np.random.default_rng(settings.seed).permutation(len(data))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        estimator = _format_1_estimator(settings, len(data)).fit(known[order], data.y[order])
    if not settings.classes or settings.model == "svm":
        return Predictions(estimator.predict(new))
    probabilities = np.zeros((len(new), len(settings.classes)))
    probabilities[:, estimator.classes_] = estimator.predict_proba(new)
    if settings.metric != "balanced_accuracy":
        return Predictions(estimator.predict(new), probabilities.round(4))
    counts = np.maximum(data.target.matrix.sum(axis=0), 1)
    return Predictions((probabilities / counts).argmax(axis=1), probabilities.round(4))


def _format_1_estimator(settings: Settings, rows: int) -> Any:
    classify, seed = bool(settings.classes), settings.seed
    kind = "Classifier" if classify else "Regressor"
    if settings.kernel:
        machine = svm_estimator(settings.kernel, classify, settings.metric == "balanced_accuracy")
        scaled = TransformedTargetRegressor(machine, transformer=StandardScaler())
        return machine if classify else scaled
    if settings.model == "neighbours":
        return getattr(neighbors, f"KNeighbors{kind}")(min(5, rows), algorithm="brute")
    if settings.model == "linear":
        return linear_model.LogisticRegression(max_iter=300) if classify else linear_model.Ridge()
    if settings.model == "forest":
        forest = getattr(ensemble, f"RandomForest{kind}")
        return forest(100, max_features="sqrt" if classify else 0.5, random_state=seed)
    return getattr(ensemble, f"HistGradientBoosting{kind}")(
        min_samples_leaf=int(np.clip(rows // 20, 2, 20)), early_stopping=False, random_state=seed
    )
