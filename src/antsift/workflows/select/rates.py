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
from antsift.results.scores import Horizon, Lift, Rate, Risk, RiskGroup, RiskGroups
from antsift.targets import Survival


def _equal_parts(scores: np.ndarray, weights: np.ndarray, count: int) -> list[np.ndarray]:
    """Return the rows in parts of about equal weight, by rising score. Ties stay together."""
    places = np.unique(scores, return_inverse=True)[1]
    sizes = np.bincount(places, weights)
    parts = ((sizes.cumsum() - sizes / 2) * count / sizes.sum()).astype(int)[places]
    return [np.flatnonzero(parts == part) for part in np.unique(parts)]


def lift(heldout: HeldOut, selected: Predictions) -> Lift:
    """Return the observed and predicted rate in each tenth of the exposure, by predicted rate."""
    target, rates = heldout.target, selected.values
    exposure, observed = heldout.row_weights * target.exposure, target.matrix[:, 0]

    def rate(rows: Any) -> Rate:
        return Rate(
            share=exposure[rows].sum() / exposure.sum(),
            predicted=np.average(rates[rows], weights=exposure[rows]),
            observed=np.average(observed[rows], weights=exposure[rows]),
        )

    tenths = _equal_parts(rates, exposure, 10)
    return Lift(overall=rate(slice(None)), lift=[rate(rows) for rows in tenths])


def risk_groups(heldout: HeldOut, selected: Predictions) -> RiskGroups:
    """Return Kaplan–Meier curves by predicted risk, and the calibration at each horizon."""
    target, weights, risks = heldout.target, heldout.row_weights, selected.probabilities
    assert isinstance(target, Survival) and risks is not None
    events, times = int(target.events.sum()), target.values

    def observed(rows: np.ndarray, horizon: float) -> float | None:
        return target.take(rows).known_risk(weights[rows], horizon)

    def curve(rows: np.ndarray) -> dict[str, list[float]]:
        own = np.quantile(times[rows], np.linspace(0, 1, 200), method="nearest")
        at = np.unique(np.r_[0.0, own])
        event_free = 1 - target.take(rows).risks(weights[rows], at)
        return {"times": at.tolist(), "event_free": event_free.round(4).tolist()}

    def at_horizon(horizon: float, risk: np.ndarray) -> Horizon:
        overall = target.risks(weights, horizon)
        calibration = [
            Risk(
                rows=len(rows),
                predicted=np.average(risk[rows], weights=weights[rows]),
                observed=known,
            )
            for rows in _equal_parts(risk, weights, int(np.clip(events // 30, 3, 10)))
            if (known := observed(rows, horizon)) is not None
        ]
        return Horizon(
            horizon=horizon,
            brier=brier_at(times, target.events, risk, horizon, weights),
            baseline_brier=brier_at(times, target.events, overall, horizon, weights),
            predicted=np.average(risk, weights=weights),
            observed=float(overall),
            followed=int((times >= horizon).sum()),
            calibration=calibration,
        )

    def group(rows: np.ndarray) -> RiskGroup:
        by_horizon = [observed(rows, horizon) for horizon in target.horizons]
        return RiskGroup(rows=len(rows), events=int(target.events[rows].sum()), risks=by_horizon)

    thirds = _equal_parts(selected.values, weights, 3)
    return RiskGroups(
        events=events,
        horizons=list(map(at_horizon, target.horizons, risks.T)),
        risk_groups=list(map(group, thirds)),
        points=list(map(curve, thirds)),
    )


def linear_ratios(data: Dataset, learner: Learner, delivered: Model) -> list[dict[str, Any]]:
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
