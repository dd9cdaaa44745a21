"""The facts that only counts and times to an event have: lift and risk groups."""

from typing import Any

import numpy as np

from antsift.evaluation.censored import brier_at, is_followed_to
from antsift.evaluation.observed import observed_risks
from antsift.inspection.ratios import calibration_slope
from antsift.learning.heldout import HeldOut, Predictions
from antsift.results.scores import Horizon, Lift, Rate, Risk, RiskGroup, RiskGroups, Score
from antsift.targets import Survival

_MOST_TICKS = 6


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


def observed_risk(
    target: Survival, weights: np.ndarray, units: np.ndarray, rows: np.ndarray, horizon: float
) -> Score | None:
    """Return the risk that some rows showed by a horizon, unless follow-up stops short of it."""
    times, events = target.values[rows], target.events[rows]
    if not is_followed_to(times, events, horizon):
        return None
    return Score(*observed_risks(times, events, weights[rows], units[rows], np.r_[horizon])[0])


def risk_groups(heldout: HeldOut, selected: Predictions) -> RiskGroups:
    """Return Kaplan–Meier curves by predicted risk, and the calibration at each horizon."""
    target, weights, risks = heldout.target, heldout.row_weights, selected.probabilities
    assert isinstance(target, Survival) and risks is not None
    events, times = int(target.events.sum()), target.values
    units = heldout.rows if heldout.units is None else heldout.units[heldout.rows]
    ticks = _round_times(times.max())

    def curve(rows: np.ndarray) -> dict[str, list[float]]:
        own = np.quantile(times[rows], np.linspace(0, 1, 200), method="nearest")
        at = np.unique(np.r_[0.0, own])
        found = observed_risks(times[rows], target.events[rows], weights[rows], units[rows], at)
        event_free, high, low = (1 - np.array(found)).round(4).T.tolist()
        band = {"times": at.tolist(), "event_free": event_free, "low": low, "high": high}
        return band | {"ticks": ticks, "at_risk": [(times[rows] >= tick).sum() for tick in ticks]}

    def at_horizon(horizon: float, risk: np.ndarray) -> Horizon:
        overall = target.risks(weights, horizon)
        calibration = [
            Risk(
                rows=len(rows),
                predicted=np.average(risk[rows], weights=weights[rows]),
                observed=known.value,
                low=known.low,
                high=known.high,
            )
            for rows in _equal_parts(risk, weights, int(np.clip(events // 30, 3, 10)))
            if (known := observed_risk(target, weights, units, rows, horizon))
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
        known = [observed_risk(target, weights, units, rows, each) for each in target.horizons]
        return RiskGroup(
            rows=len(rows),
            events=int(target.events[rows].sum()),
            risks=[each.value if each else None for each in known],
            intervals=known,
            cut_off=risks[rows, 0].min(),
        )

    thirds = _equal_parts(risks[:, 0], weights, 3)
    slope = calibration_slope(risks[:, 0], target, weights, units)
    return RiskGroups(
        events=events,
        horizons=list(map(at_horizon, target.horizons, risks.T)),
        risk_groups=list(map(group, thirds)),
        points=list(map(curve, thirds)),
        calibration_slope=Score(**slope) if slope else None,
    )


def _round_times(last: float) -> list[float]:
    """Return a few evenly spaced, round times from 0 up to the last."""
    steps = 10.0 ** np.floor(np.log10(last / _MOST_TICKS)) * np.array([1, 2, 5, 10, 20])
    step = steps[last / steps < _MOST_TICKS][0]
    return (step * np.arange(last // step + 1)).round(12).tolist()
