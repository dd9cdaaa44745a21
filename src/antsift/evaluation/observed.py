"""The risk that some rows showed, with its 95% interval.

Rows of one unit, such as a patient's visits, count as one piece of evidence.
"""

import numpy as np
from scipy.stats import norm

from antsift.evaluation.censored import kaplan_meier
from antsift.evaluation.intervals import effective_rows

_Z = float(norm.ppf(0.975))
#: A share, and the lower and upper ends of its interval.
Observed = tuple[float, float, float]


def observed_share(hits: np.ndarray, weights: np.ndarray, units: np.ndarray) -> Observed:
    """Return the weighted share of rows that are `hits`."""
    share = float(np.average(hits, weights=weights))
    influences = weights * (hits - share) / weights.sum()
    return _with_interval(share, influences, weights, units)


def observed_risks(
    times: np.ndarray, events: np.ndarray, weights: np.ndarray, units: np.ndarray, at: np.ndarray
) -> list[Observed]:
    """Return Kaplan and Meier's risk by some times. For plain rows, the variance is Greenwood's."""
    distinct, places = np.unique(times, return_inverse=True)
    units = np.unique(units, return_inverse=True)[1]
    ended = np.bincount(places, weights * events)
    at_risk = np.bincount(places, weights)[::-1].cumsum()[::-1]
    surviving = np.maximum(at_risk - ended, 1e-9 * at_risk)
    own_event = events / surviving[places]
    expected = np.r_[0, (ended / at_risk / surviving).cumsum()]

    found = []
    for time, event_free in zip(at, kaplan_meier(times, events, weights, at), strict=True):
        passed = np.minimum(places + 1, distinct.searchsorted(time, "right"))
        influences = event_free * weights * (own_event * (times <= time) - expected[passed])
        is_known = (times >= time) | (events > 0)
        found.append(_with_interval(float(1 - event_free), influences, weights * is_known, units))
    return found


def _with_interval(
    share: float, influences: np.ndarray, weights: np.ndarray, units: np.ndarray
) -> Observed:
    """Take Wilson's interval for as many plain rows as would give a share this steady."""
    share = float(np.clip(share, 0, 1))
    variance = float((np.bincount(units, influences) ** 2).sum())
    if variance > 1e-18 and 1e-9 < share < 1 - 1e-9:
        rows = min(share * (1 - share) / variance, len(weights))
    else:
        rows = effective_rows(np.bincount(units, weights))
    centre = (share * rows + _Z**2 / 2) / (rows + _Z**2)
    margin = _Z * float(np.sqrt(rows * share * (1 - share) + _Z**2 / 4)) / (rows + _Z**2)
    return share, max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))
