"""The choice among the candidates: the simple one, the best one, or a blend."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import optimize, stats

from antsift.assessment.auto import candidates
from antsift.assessment.auto.calibration import Calibration, smoothed
from antsift.assessment.auto.candidates import Candidate, Encoded, Training
from antsift.assessment.auto.effort import Effort
from antsift.evaluation.splits import Split
from antsift.tables.preprocessing import ScaledEncoder, TreeEncoder

CANDIDATES = ("linear", "boosting", "forest", "kernel")
_ON_LOG_SCALE = "log "
_LEAST_SKEW = 1.0
_LEAST_SHARE = 0.05
# The blend must beat the linear model by this many standard errors of the paired difference.
_NOISE = 0.5
# Shares are drawn towards equal ones, and the blend's calibration towards none, as by so many rows.
_SHARES_PRIOR, _CALIBRATION_PRIOR = 20.0, 100.0


@dataclass(frozen=True)
class Blend:
    """A non-negative mix of candidates that minimises their out-of-fold squared error.

    This is stacking (Breiman, Machine Learning 24, 1996). Outputs have a column for each class's
    probability, or one for the quantity.

    Attributes
    ----------
    members : dict of Candidate
        A name that starts with "log " learnt the logarithm of the target.
    shares : dict of float
        The members in the mix; their shares sum to 1.
    mixed : Candidate
        The mix itself, calibrated if the target is classes.
    training : Training
    """

    members: dict[str, Candidate]
    shares: dict[str, float]
    mixed: Candidate
    training: Training
    encoders: tuple[TreeEncoder, ScaledEncoder]

    @classmethod
    def fit(
        cls,
        X: pd.DataFrame,
        Y: np.ndarray,
        weights: np.ndarray,
        splits: list[Split],
        seed: int,
        effort: Effort,
    ) -> Self:
        """Fit every candidate on each split, and mix them.

        Parameters
        ----------
        X : DataFrame
        Y, weights, splits
            As `Training` has them, but a quantity may be in any unit.
        seed : int
        effort : Effort

        Returns
        -------
        Blend
        """
        trees, scaled = TreeEncoder(), ScaledEncoder()
        encoded = Encoded(trees.fit_transform(X), scaled.fit_transform(X))
        training = Training(
            encoded,
            Y,
            weights,
            splits,
            trees.categorical_,
            trees.sources_,
            scaled.sources_,
            seed,
            effort,
        )
        members = {name: each.remembered(name) for name, each in _fit_members(training).items()}
        shares = _choose_shares(training, members)

        def mix(outputs: Callable[[Candidate], np.ndarray]) -> np.ndarray:
            return np.sum([share * outputs(members[name]) for name, share in shares.items()], 0)

        mixed = Candidate(mix(lambda m: m.out_of_fold), lambda X: mix(lambda m: m.predict(X)))
        if training.has_classes:
            mixed = _calibrated(training, mixed)
        return cls(members, shares, mixed, training, (trees, scaled))

    def encode(self, X: pd.DataFrame) -> Encoded:
        """Return new rows as the candidates take them."""
        trees, scaled = self.encoders
        return Encoded(trees.transform(X), scaled.transform(X))

    def candidate(self, name: str) -> Candidate:
        """Return one of `CANDIDATES` alone, on the scale that suits it better."""
        both = [each for key, each in self.members.items() if _kind(key) == name]
        best = min(both, key=lambda each: self.training.squared_errors(each.out_of_fold).sum())
        return _calibrated(self.training, best) if self.training.has_classes else best

    def share_of(self, name: str) -> float:
        """Return the share in the mix of one of `CANDIDATES`."""
        return sum(share for key, share in self.shares.items() if _kind(key) == name)

    @property
    def log_share(self) -> float:
        """The share of the members that learnt the logarithm of the target."""
        return sum(share for key, share in self.shares.items() if key != _kind(key))


def _kind(member: str) -> str:
    return member.removeprefix(_ON_LOG_SCALE)


def _fit_members(training: Training) -> dict[str, Candidate]:
    """Fit the candidates. A skewed quantity is learnt on the scale that the linear model prefers.

    The forest stays on the target's own scale, so that the blend can always fall back on that.
    """
    own = scale = _Scale.of(training)
    members = {"linear": own.back(candidates.fit_linear(own.training))}
    if not training.has_classes and (offset := log_offset(training.Y[:, 0])) is not None:
        logs = _Scale.of_logs(training, offset)
        members[_ON_LOG_SCALE + "linear"] = logs.back(candidates.fit_linear(logs.training))
        plain, logged = (training.squared_errors(m.out_of_fold).sum() for m in members.values())
        scale = logs if logged < plain else own
    boosting, relevances = candidates.fit_boosting(scale.training)
    prefix = "" if scale is own else _ON_LOG_SCALE
    members[prefix + "boosting"] = scale.back(boosting)
    members[prefix + "kernel"] = scale.back(candidates.fit_kernel(scale.training, relevances))
    if training.effort.trees:
        members["forest"] = own.back(candidates.fit_forest(own.training, relevances))
    return members


def log_offset(y: np.ndarray) -> float | None:
    """Return what to add to a skewed target before taking its logarithm; None if it is not one."""
    if y.min() < 0 or np.ptp(y) == 0 or not stats.skew(y) > _LEAST_SKEW:
        return None
    return 0.0 if y.min() > 0 else float(np.quantile(y[y > 0], 0.25))


@dataclass(frozen=True)
class _Scale:
    """The target as candidates learn it, and the way back to its own unit."""

    training: Training
    back: Callable[[Candidate], Candidate]

    @classmethod
    def of(cls, training: Training) -> "_Scale":
        if training.has_classes:
            return cls(training, lambda candidate: candidate)
        centre, spread = training.Y.mean(), training.Y.std() or 1.0
        standardised = replace(training, Y=(training.Y - centre) / spread)
        return cls(standardised, lambda candidate: candidate.then(lambda z: centre + spread * z))

    @classmethod
    def of_logs(cls, training: Training, offset: float) -> "_Scale":
        logs, rows = np.log(training.Y + offset), training.validated
        inner, weights = cls.of(replace(training, Y=logs)), training.weights[rows]
        # A straight line on the log scale grows without bound beyond the training rows.
        highest = logs.max() + 0.1 * np.ptp(logs)

        def back(candidate: Candidate) -> Candidate:
            raised = inner.back(candidate).then(lambda z: np.exp(np.minimum(z, highest)))
            # The mean of logarithms lies below the logarithm of the mean.
            factor = weights @ (training.Y[rows] + offset) / (weights @ raised.out_of_fold)
            return raised.then(lambda values: np.maximum(factor * values - offset, 0))

        return cls(inner.training, back)


def _choose_shares(training: Training, members: dict[str, Candidate]) -> dict[str, float]:
    rows, names = training.validated, list(members)
    outputs = np.stack([each.out_of_fold for each in members.values()], axis=-1)
    errors = (outputs - training.Y[rows, :, None]) * np.sqrt(training.weights[rows, None, None])
    errors = errors.reshape(-1, len(names))
    errors /= np.linalg.norm(errors, axis=0).min() or 1.0
    uneven = np.sqrt(_SHARES_PRIOR / len(rows)) * (np.eye(len(names)) - 1 / len(names))
    # With a row that asks for a sum of 1, the solution is proportional to the constrained one.
    system = np.vstack([errors, uneven, np.ones(len(names))])
    shares = optimize.nnls(system, np.r_[np.zeros(len(system) - 1), 1.0])[0]
    shares[shares < _LEAST_SHARE * shares.sum()] = 0
    shares /= shares.sum()

    simple = {
        name: training.squared_errors(each.out_of_fold)
        for name, each in members.items()
        if _kind(name) == "linear"
    }
    simplest = min(simple, key=lambda name: simple[name].sum())
    gains = simple[simplest] - training.squared_errors(outputs @ shares)
    if gains.mean() <= _NOISE * gains.std() / np.sqrt(len(gains)):
        return {simplest: 1.0}
    return {name: float(share) for name, share in zip(names, shares, strict=True) if share}


def _calibrated(training: Training, candidate: Candidate) -> Candidate:
    rows, count = training.validated, len(training.Y)
    logs = candidate.then(lambda probabilities: np.log(smoothed(probabilities, count)))
    calibration = Calibration.fit(
        logs.out_of_fold, training.Y[rows], training.weights[rows], prior=_CALIBRATION_PRIOR
    )
    return logs.then(lambda scores: smoothed(calibration(scores), count))
