"""The forecasts that need no model, which a model of later rows should beat."""

import numpy as np
import pandas as pd

from antsift.findings import Finding
from antsift.learning.heldout import Predictions
from antsift.models.model import Model
from antsift.workflows.select.planning import SelectionPlan


def naive_forecasts(plan: SelectionPlan) -> dict[str, Predictions]:
    """Repeat each series' last training value, and its last in the same part of the season.

    Like the model, they know nothing of the period that they predict.
    """
    data, time = plan.data, plan.settings.time
    if data.times is None or plan.settings.task != "regression":
        return {}
    series = 0 if data.series_codes is None else data.series_codes
    rows = pd.DataFrame({"series": series, "time": data.times, "y": data.y})
    forecasts = {"last_value": _carried(plan, rows, ["series"])}
    if data.X[time].dtype.kind == "M":
        step, dates = np.median(np.diff(np.unique(data.times))), data.X[time].dt
        week = dates.day_of_week * 24 + dates.hour * (step < 1)
        rows["part"] = (
            week if step < 7 else dates.day_of_year // 7 if step < 28 else dates.month
        ).array
        seasonal = _carried(plan, rows, ["series", "part"])
        forecasts["last_season"] = np.where(np.isnan(seasonal), forecasts["last_value"], seasonal)
    usual = np.concatenate(
        [np.full(len(test), data.y[train].mean()) for train, test in plan.splits]
    )
    return {name: Predictions(np.where(np.isnan(y), usual, y)) for name, y in forecasts.items()}


def _carried(plan: SelectionPlan, rows: pd.DataFrame, keys: list[str]) -> np.ndarray:
    found = []
    for train, test in plan.splits:
        by_time = rows.iloc[train].groupby([*keys, "time"])["y"].mean()
        last = by_time.groupby(keys).last().rename("last")
        found.append(rows.iloc[test].join(last, on=keys)["last"])
    return np.concatenate(found)


def forecast_notes(plan: SelectionPlan, model: Model) -> list[Finding]:
    """Say how far ahead the folds predicted, and whether the model uses each series' past."""
    data, time = plan.data, plan.settings.time
    if data.times is None or time not in data.X:
        return []
    ahead = np.concatenate(
        [data.times[test] - data.times[train[-1]] for train, test in plan.splits]
    )
    span = {"least": float(ahead.min()), "most": float(ahead.max())}
    notes = [
        Finding.of("distance_ahead", str(time), in_days=data.X[time].dtype.kind == "M", **span)
    ]
    if model.history:
        is_stored = bool(len(model.history.past.times))
        about = {"target": data.target.name, "series": data.series, "is_stored": is_stored}
        notes.append(Finding.of("past_carried", str(time), **about))
    return notes
