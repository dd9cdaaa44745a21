"""Hazard, rate and odds ratios with their intervals, from the regression that a paper would fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats

from antsift.evaluation.intervals import effective_rows
from antsift.learning.dataset import Dataset
from antsift.learning.rare import groups_for, rare_cells
from antsift.tables.encoding import as_numbers, is_categorical
from antsift.tables.preprocessing import OTHER_VALUES
from antsift.targets import Survival, Target
from antsift.targets.rates import Rates

_MOST_LEVELS, _MOST_TERMS = 30, 200
# A logarithm of a ratio with a larger standard error than this has no finite estimate.
_UNBOUNDED = 10.0
# Such a one gets a normal prior of this spread, as in Gelman et al. (Ann. Appl. Stat. 2, 2008).
_PRIOR_SPREAD = 2.5
_NO_PENALTY = 1e-6


@dataclass(frozen=True)
class _Term:
    """A column of the regression. One without an `about` is allowed for, but not reported."""

    values: np.ndarray
    about: dict[str, Any] | None = None


def column_ratios(data: Dataset, positive: int | None) -> list[dict[str, Any]]:
    """Return the ratio for a step in each number, and for each category against the commonest.

    For two classes it is of the odds of class `positive`. A term that the earlier ones determine
    has none. One that parts the outcomes perfectly is `penalised`, so that it stays finite.
    """
    names = [name for name in data.X if name not in data.free_text]
    terms = [term for name in names for term in _terms(data, name) if np.ptp(term.values) > 0]
    if not 0 < len(terms) <= min(_MOST_TERMS, len(data) // 2):
        return []
    X = np.column_stack([term.values for term in terms])
    kept = _independent(X)
    units = groups_for(data, "")
    logs, penalised = _regress(X[:, kept], data.target, positive, data.row_weights, units)
    ratios = np.exp(logs.clip(-300, 300)).tolist()
    return [
        about | {"value": value, "low": low, "high": high, "penalised": bool(is_penalised)}
        for place, (value, low, high), is_penalised in zip(kept, ratios, penalised, strict=True)
        if (about := terms[place].about)
    ]


def calibration_slope(
    risks: np.ndarray, target: Target, weights: np.ndarray, units: np.ndarray | None
) -> dict[str, float] | None:
    """Return the slope of the outcome on the predicted log odds of class 1, or log hazard.

    It is 1 for true risks, and less for risks that are too extreme. None if it has no estimate.
    """
    risks = risks.clip(1e-6, 1 - 1e-6)
    scores = np.log(risks / (1 - risks) if target.has_classes else -np.log1p(-risks))
    if np.ptp(scores) < 1e-6:
        return None
    (found,), (penalised,) = _regress(scores[:, None], target, 1, weights, units)
    value, low, high = found.round(6).tolist()
    return None if penalised else {"value": value, "low": low, "high": high}


def _terms(data: Dataset, name: str) -> list[_Term]:
    column = data.X[name]
    if is_categorical(column) and column.dtype.kind != "b":
        return _category_terms(column, groups_for(data, name))
    numbers = as_numbers(column)
    gaps = np.isnan(numbers)
    known = numbers[~gaps]
    distinct = np.unique(known)
    if len(distinct) < 2:
        return [_Term(gaps * 1.0)]
    about: dict[str, Any]
    if len(distinct) == 2:
        is_flag = column.dtype.kind == "b"
        against, level = (str(bool(each)) if is_flag else f"{each:.15g}" for each in distinct)
        about, step = {"level": level, "against": against}, np.ptp(distinct)
    else:
        span = stats.iqr(known) or np.ptp(known)
        step = 1.0 if 1 <= span < 100 else 10.0 ** np.floor(np.log10(span))
        about = {"per": float(step)}
    steps = np.where(gaps, np.median(known), numbers) / step
    reported = None if column.dtype.kind == "M" else {"column": name} | about
    return [_Term(steps, reported), _Term(gaps * 1.0)]


def _category_terms(column: pd.Series, groups: np.ndarray | None) -> list[_Term]:
    labels = column.astype("str").mask(rare_cells(column, groups))
    levels = labels.value_counts().sort_index().nlargest(_MOST_LEVELS).index.tolist()
    about = {"column": column.name, "against": levels[0] if levels else OTHER_VALUES}
    named = [
        _Term((labels == level).to_numpy(float), about | {"level": level})
        for level in sorted(levels[1:])
    ]
    others = column.notna() & ~labels.isin(levels)
    return [*named, _Term(others.to_numpy(float)), _Term(column.isna().to_numpy(float))]


def _independent(X: np.ndarray) -> np.ndarray:
    """Return the columns that are no linear function of those before them."""
    centred = X - X.mean(axis=0)
    triangle = np.linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="r")
    return np.flatnonzero(np.abs(np.diag(triangle)) > 1e-5)


def _regress(
    X: np.ndarray,
    target: Target,
    positive: int | None,
    weights: np.ndarray,
    units: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each coefficient with the ends of its interval, and which needed a penalty."""
    is_flag = np.array([len(np.unique(column)) == 2 for column in X.T])
    spreads = np.where(is_flag, np.ptp(X, axis=0), 2 * X.std(axis=0))
    scaled, weights = (X - X.mean(axis=0)) / spreads, weights / weights.mean()
    regression: _Cox | _Glm
    if isinstance(target, Survival):
        regression = _Cox(scaled, target, weights)
    else:
        regression = _Glm(scaled, target, positive, weights)
    own = np.arange(regression.size) < X.shape[1]

    coefficients, covariance = _fit(regression, np.full(regression.size, _NO_PENALTY))
    penalised = own & ~(np.abs(covariance.diagonal()) < _UNBOUNDED**2)
    if penalised.any():
        penalties = np.where(penalised, _PRIOR_SPREAD**-2, _NO_PENALTY)
        coefficients, covariance = _fit(regression, penalties)

    variances, freedom = covariance.diagonal(), np.inf
    units = np.arange(len(X)) if units is None else np.unique(units, return_inverse=True)[1]
    if units.max() + 1 < len(X) or np.ptp(weights) > 0 or target.task == "count":
        # The sandwich allows for weights, groups and counts that vary more than Poisson's. It runs
        # low where a term rests on few rows, so the plain variance stays as a floor.
        by_unit = pd.DataFrame(regression.row_scores(coefficients)).groupby(units).sum().to_numpy()
        freedom = max(effective_rows(np.bincount(units, weights)) - 1, 1)
        robust = ((by_unit @ covariance) ** 2).sum(axis=0) * (1 + 1 / freedom)
        variances = np.maximum(variances, robust)
    margins = stats.t.ppf(0.975, freedom) * np.sqrt(variances)
    found = coefficients[:, None] + np.outer(margins, [0, -1, 1])
    return found[own] / spreads[:, None], penalised[own]


def _fit(regression: "_Cox | _Glm", penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients with the least penalised loss, and their covariance."""

    def penalised_loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = regression.loss(coefficients)
        return loss + penalties @ coefficients**2 / 2, gradient + penalties * coefficients

    start, options = np.zeros(regression.size), {"ftol": 1e-13, "maxiter": 300}
    found = optimize.minimize(penalised_loss, start, jac=True, method="L-BFGS-B", options=options).x
    curvatures, axes = np.linalg.eigh(regression.information(found) + np.diag(penalties))
    return found, axes / curvatures.clip(_NO_PENALTY) @ axes.T


class _Glm:
    """Logistic, Poisson or Tweedie regression. The last coefficient is the intercept."""

    def __init__(
        self, X: np.ndarray, target: Target, positive: int | None, weights: np.ndarray
    ) -> None:
        from statsmodels.genmod import families  # slow to import, and most commands need none

        self.X = np.column_stack([X, np.ones(len(X))])
        self.size = self.X.shape[1]
        if not isinstance(target, Rates):
            self.y, self.weights = (target.values == positive) * 1.0, weights
            self.family = families.Binomial()
            return
        # Rates are relative to their mean, so that the search starts near them.
        self.y = target.matrix[:, 0] / target.mean_rate
        self.weights = weights * target.exposure * target.mean_rate ** (2 - target.power)
        self.family = families.Poisson()
        if target.power != 1:
            self.family = families.Tweedie(var_power=target.power)
            self.weights /= target.dispersion

    def loss(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        means = self._means(coefficients)
        deviance = self.family.deviance(self.y, means, self.weights)
        return deviance / 2, -self._residuals(means) @ self.X

    def information(self, coefficients: np.ndarray) -> np.ndarray:
        weights = self.weights * self.family.weights(self._means(coefficients))
        return (self.X.T * weights) @ self.X

    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        return self._residuals(self._means(coefficients))[:, None] * self.X

    def _means(self, coefficients: np.ndarray) -> np.ndarray:
        return self.family.fitted((self.X @ coefficients).clip(-30, 30))

    def _residuals(self, means: np.ndarray) -> np.ndarray:
        slopes = self.family.link.deriv(means) * self.family.variance(means)
        return self.weights * (self.y - means) / slopes


class _Cox:
    """Cox's regression with Efron's ties. The one in statsmodels takes no weights."""

    def __init__(self, X: np.ndarray, target: Survival, weights: np.ndarray) -> None:
        self.X, self.target, self.weights, self.size = X, target, weights, X.shape[1]

    def loss(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slopes = self.target.likelihood((self.X @ coefficients)[None], self.weights[None])
        return loss, slopes[0] @ self.X

    def information(self, coefficients: np.ndarray) -> np.ndarray:
        steps = 1e-4 * np.eye(self.size)
        rises = [self.loss(coefficients + h)[1] - self.loss(coefficients - h)[1] for h in steps]
        return np.array(rises) / 2e-4

    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        """Return the score residuals (Lin and Wei, JASA 84, 1989)."""
        places = np.unique(self.target.values, return_inverse=True)[1]
        hazards = self.weights * np.exp((self.X @ coefficients).clip(-60, 60))
        events = self.weights * self.target.events

        def at_risk(values: np.ndarray) -> np.ndarray:
            return np.bincount(places, values)[::-1].cumsum()[::-1]

        totals = at_risk(hazards)
        means = np.column_stack([at_risk(hazards * column) / totals for column in self.X.T])
        jumps = (np.bincount(places, events) / totals)[:, None]
        expected = self.X * jumps.cumsum(axis=0)[places] - (jumps * means).cumsum(axis=0)[places]
        return events[:, None] * (self.X - means[places]) - hazards[:, None] * expected
