"""The candidates of `auto`, and their mix: stacking (Breiman, Machine Learning 24, 1996)."""

from dataclasses import replace

import numpy as np
from scipy import optimize

from antsift.models.boosting import fit_boosting
from antsift.models.forest import fit_forest
from antsift.models.kernel import fit_kernel
from antsift.models.linear import fit_linear
from antsift.models.predictors import Mix
from antsift.models.training import Fit, Training
from antsift.targets import Scale

CANDIDATES = ("linear", "boosting", "forest", "kernel", "boosted_linear")
QUICK_CANDIDATES = ("linear", "boosting", "kernel")
# A candidate's name, and that of the scale on which it learnt the target.
Member = tuple[str, str]


def fit_members(training: Training, names: tuple[str, ...]) -> dict[Member, Fit]:
    """Fit the named candidates, on the scale that the linear model prefers.

    The forest stays on the target's own scale, so that a blend can always fall back on that.
    """
    scales = training.target.scales()
    on = {scale.name: replace(training, target=scale.target) for scale in scales}
    own = scale = scales[0]
    members, starts, relevances = {}, {}, None
    if "linear" in names or len(scales) > 1:
        for each in scales:
            linear, starts[each.name] = fit_linear(on[each.name])
            members["linear", each.name] = back(training, each, linear)
        scale = min(scales, key=lambda s: loss(training, members["linear", s.name]))
    if "boosting" in names:
        boosting, relevances = fit_boosting(on[scale.name].with_large_levels_as_codes())
        members["boosting", scale.name] = back(training, scale, boosting)
    if "boosted_linear" in names:
        boosted = fit_boosting(on[scale.name], starts[scale.name])[0]
        members["boosted_linear", scale.name] = back(training, scale, boosted)
    if "kernel" in names:
        kernel = fit_kernel(on[scale.name], relevances or on[scale.name].correlations)
        members["kernel", scale.name] = back(training, scale, kernel)
    if "forest" in names:
        forest = fit_forest(
            on[own.name], relevances or on[own.name].correlations, alone=not relevances
        )
        members["forest", own.name] = back(training, own, forest)
    return {member: fit for member, fit in members.items() if member[0] in names}


def back(training: Training, scale: Scale, fit: Fit) -> Fit:
    """Return a fit on some scale in the target's own units."""
    return fit.then(*scale.back(fit.out_of_fold, training.validated, training.validation[1]))


def loss(training: Training, fit: Fit) -> float:
    return float(training.losses(fit.out_of_fold).sum())


def choose_shares(
    training: Training, members: dict[Member, Fit], *, prefer_linear: bool = True
) -> dict[Member, float]:
    """Return the non-negative shares, summing to 1, with the least out-of-fold squared error.

    They are drawn towards equal ones as by twenty rows, and one under 5% is dropped. If it is
    preferred, the linear model takes all unless the mix beats it by half a standard error.
    Diluted rows can seldom show that, though the mix is then the better bet.
    """
    (target, weights), count = training.validation, len(members)
    outputs = np.stack([each.out_of_fold for each in members.values()], axis=-1)
    errors = target.errors(outputs) * np.sqrt(weights[:, None, None])
    errors = errors.reshape(-1, count)
    errors /= np.linalg.norm(errors, axis=0).min() or 1.0
    uneven = np.sqrt(20 * target.dilution / len(target)) * (np.eye(count) - 1 / count)
    # With a row that asks for a sum of 1, the solution is proportional to the constrained one.
    system = np.vstack([errors, uneven, np.ones(count)])
    shares = optimize.nnls(system, np.r_[np.zeros(len(system) - 1), 1.0])[0]
    shares[shares < 0.05 * shares.sum()] = 0
    shares /= shares.sum()

    linear = best_of(training, members, "linear")
    gains = training.losses(members[linear].out_of_fold) - training.losses(outputs @ shares)
    if (
        prefer_linear
        and target.dilution == 1
        and gains.mean() <= gains.std() / np.sqrt(len(gains)) / 2
    ):
        return {linear: 1.0}
    return {member: float(share) for member, share in zip(members, shares, strict=True) if share}


def best_of(training: Training, members: dict[Member, Fit], name: str) -> Member:
    """Return one candidate, on the scale that suits it better."""
    return min((m for m in members if m[0] == name), key=lambda m: loss(training, members[m]))


def calibrated_mix(training: Training, members: dict[Member, Fit], shares: dict) -> Fit:
    fits, (target, weights) = [members[member] for member in shares], training.validation
    outputs = np.sum([share * members[m].out_of_fold for m, share in shares.items()], axis=0)
    mix = Fit(Mix(tuple(fit.predictor for fit in fits), tuple(shares.values())), outputs)
    return mix.then(*target.calibration(outputs, weights, len(training.target)))
