"""The facts that only counts and times to an event have: lift, risk groups and ratios."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from antsift.evaluation.censored import brier_at
from antsift.inspection.interactions import slopes
from antsift.learning.dataset import Dataset
from antsift.learning.heldout import HeldOut, Predictions
from antsift.models.learner import Learner
from antsift.models.model import Model
from antsift.targets import Survival

Json = dict[str, Any]


def _equal_parts(scores: np.ndarray, weights: np.ndarray, count: int) -> list[np.ndarray]:
    """Return the rows in parts of about equal weight, by rising score. Ties stay together."""
    places = np.unique(scores, return_inverse=True)[1]
    sizes = np.bincount(places, weights)
    parts = ((sizes.cumsum() - sizes / 2) * count / sizes.sum()).astype(int)[places]
    return [np.flatnonzero(parts == part) for part in np.unique(parts)]


def lift(heldout: HeldOut, selected: Predictions) -> Json:
    """Return the observed and predicted rate in each tenth of the exposure, by predicted rate."""
    target, rates = heldout.target, selected.values
    exposure, observed = heldout.row_weights * target.exposure, target.matrix[:, 0]

    def entry(rows: Any) -> Json:
        return {
            "share": float(exposure[rows].sum() / exposure.sum()),
            "predicted": float(np.average(rates[rows], weights=exposure[rows])),
            "observed": float(np.average(observed[rows], weights=exposure[rows])),
        }

    parts = _equal_parts(rates, exposure, 10)
    return {"overall": entry(slice(None)), "lift": [entry(rows) for rows in parts]}


def risk_groups(heldout: HeldOut, selected: Predictions) -> Json:
    """Return Kaplan–Meier curves by predicted risk, and the calibration at each horizon."""
    target, weights, risks = heldout.target, heldout.row_weights, selected.probabilities
    assert isinstance(target, Survival) and risks is not None
    events, times = int(target.events.sum()), target.values

    def observed(rows: np.ndarray, horizon: float) -> float | None:
        return target.take(rows).known_risk(weights[rows], horizon)

    def curve(rows: np.ndarray) -> Json:
        own = np.quantile(times[rows], np.linspace(0, 1, 200), method="nearest")
        at = np.unique(np.r_[0.0, own])
        event_free = 1 - target.take(rows).risks(weights[rows], at)
        return {"times": at.tolist(), "event_free": event_free.round(4).tolist()}

    def calibration(horizon: float, risk: np.ndarray) -> Json:
        overall = target.risks(weights, horizon)
        own, constant = (
            brier_at(times, target.events, r, horizon, weights) for r in (risk, overall)
        )
        return {
            "horizon": horizon,
            "brier": own,
            "baseline_brier": constant,
            "predicted": float(np.average(risk, weights=weights)),
            "observed": float(overall),
            "followed": int((times >= horizon).sum()),
            "calibration": [
                {
                    "rows": len(rows),
                    "predicted": float(np.average(risk[rows], weights=weights[rows])),
                    "observed": observed(rows, horizon),
                }
                for rows in _equal_parts(risk, weights, int(np.clip(events // 30, 3, 10)))
                if observed(rows, horizon) is not None
            ],
        }

    groups = _equal_parts(selected.values, weights, 3)
    return {
        "events": events,
        "horizons": list(map(calibration, target.horizons, risks.T)),
        "risk_groups": [
            {
                "rows": len(rows),
                "events": int(target.events[rows].sum()),
                "risks": [observed(rows, horizon) for horizon in target.horizons],
            }
            for rows in groups
        ],
        "points": list(map(curve, groups)),
    }


def linear_ratios(data: Dataset, learner: Learner, delivered: Model) -> list[Json]:
    """Return the factor on the rate for each step in a number, and for each category.

    The model is the delivered one if that is plainly linear, and else a linear one on its columns.
    """
    data = replace(data, X=data.X[delivered.names])
    is_linear = delivered.share_of("linear") == 1 and not delivered.formulas
    model = delivered if is_linear else replace(learner, name="linear").fit(data)

    def predict(X: pd.DataFrame) -> np.ndarray:
        return model.outputs(model.encode(X))

    usual = data.X.iloc[[np.argsort(predict(data.X)[:, 0])[len(data) // 2]]]
    return [
        {"column": name} | each
        for place, name in enumerate(delivered.names)
        if name not in data.free_text
        for each in slopes(predict, data, usual, place, 0, as_ratio=True)
    ]
