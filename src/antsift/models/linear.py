"""Ridge, logistic, Poisson, Tweedie or Cox regression."""

from collections.abc import Iterable

import numpy as np

from antsift.models.predictors import Linear
from antsift.models.solvers import likelihood_path, logistic_path, principal_axes, ridge_path
from antsift.models.training import Fit, Training
from antsift.targets import Target
from antsift.targets.links import Softmax, through
from antsift.targets.rates import LOG_LINK

_FAR_LIFT = 10.0


def _least_squares_path(
    X: np.ndarray, target: Target, weights: np.ndarray, penalty: np.ndarray, alphas: np.ndarray
) -> Iterable[np.ndarray]:
    by_fit = [ridge_path(X, target.matrix, each, np.diag(penalty), 4 * alphas) for each in weights]
    return np.transpose(by_fit, (1, 3, 0, 2))


# The solver for each link, which yields coefficients as `logistic_path` does.
_PATHS: dict = {
    (): _least_squares_path,
    (Softmax(),): lambda X, target, *rest: logistic_path(X, target.matrix, *rest),
    LOG_LINK: likelihood_path,
}


def fit_linear(training: Training) -> tuple[Fit, list[Linear]]:
    """Weaken the penalty for as long as that helps, and predict by a fit on all rows.

    Also return each split's own fit, before the link, for boosting to start from.
    """
    centre, target = training.X.scaled.mean(axis=0), training.target
    # The penalty that suits the other rows would all but silence the few of a far cluster.
    lift = np.where(training.X.scaling.far, _FAR_LIFT, 1.0)
    axes = lift[:, None] * principal_axes(lift * (training.X.scaled - centre), training.seed)
    X = np.column_stack([(training.X.scaled - centre) @ axes, np.ones(len(target))])
    splits = training.folds
    trained = [np.bincount(train, minlength=len(X)) for train, _ in splits]
    weights = np.array([*trained, np.ones(len(X))]) * training.weights
    penalty = np.r_[np.ones(axes.shape[1]), 1e-6]
    alphas = 10 * max(len(centre), 100) / 4.0 ** np.arange(10)

    least = np.inf
    path = _PATHS[target.link](X, target, weights, penalty, alphas)
    for step, coefficients in enumerate(path):
        scores = [X[rows] @ coefficients[:, fold].T for fold, (_, rows) in enumerate(splits)]
        error = training.losses(through(target.link, np.concatenate(scores))).sum()
        if error < least:
            out_of_fold, best = np.concatenate(scores), coefficients.transpose(1, 2, 0)
        if error > least * 0.999 and step > 2:
            break
        least = min(least, error)
    *by_fold, on_all = (Linear(axes @ b[:-1], b[-1] - centre @ axes @ b[:-1]) for b in best)
    by_fold += [on_all] * (len(training.splits) - len(splits))
    return Fit(on_all, out_of_fold).then(*target.link), by_fold
