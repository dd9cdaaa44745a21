"""Ridge, logistic, Poisson, Tweedie or Cox regression."""

from collections.abc import Iterable

import numpy as np

from antsift.models.predictors import Linear, Mix, Predictor
from antsift.models.solvers import likelihood_path, logistic_path, principal_axes, ridge_path
from antsift.models.training import Fit, Training
from antsift.tables.preprocessing import are_collinear
from antsift.targets import Target
from antsift.targets.links import Fade, Softmax, through
from antsift.targets.rates import LOG_LINK

_FAR_LIFT = 10.0
_REACH = 1.25
# Each step quarters the penalty. Collinear columns get more, and a sturdy fit to fall back on.
_STEPS, _COLLINEAR_STEPS, _STURDY_STEP = 10, 20, 6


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


def fit_linear(training: Training) -> tuple[Fit, list[Predictor]]:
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
    collinear = are_collinear(training.X.scaled[:, ~training.X.scaling.indicators])
    alphas = (
        10 * max(len(centre), 100) / 4.0 ** np.arange(_COLLINEAR_STEPS if collinear else _STEPS)
    )
    # Between the coarse and the fine differences of collinear columns, the loss may stand still.
    tolerated = 1.1 if collinear else 0.999

    least = np.inf
    path = _PATHS[target.link](X, target, weights, penalty, alphas)
    for step, coefficients in enumerate(path):
        scores = [X[rows] @ coefficients[:, fold].T for fold, (_, rows) in enumerate(splits)]
        error = training.losses(through(target.link, np.concatenate(scores))).sum()
        if error < least:
            out_of_fold, best = np.concatenate(scores), coefficients.transpose(1, 2, 0)
        if step <= _STURDY_STEP or not collinear:
            sturdy = best
        if error > least * tolerated and step > 2:
            break
        least = min(least, error)

    def linear(b: np.ndarray) -> Linear:
        return Linear(axes @ b[:-1], b[-1] - centre @ axes @ b[:-1])

    def guarded(fine: np.ndarray, coarse: np.ndarray) -> Predictor:
        """Huge slopes that cancel each other would make one wild or missing cell a wild output."""
        reach = _REACH * float(np.abs(X @ (fine - coarse)).max())
        return Mix((linear(coarse), linear(fine - coarse).then(Fade(reach))), (1.0, 1.0))

    *by_fold, on_all = map(linear, best) if sturdy is best else map(guarded, best, sturdy)
    by_fold += [on_all] * (len(training.splits) - len(splits))
    return Fit(on_all, out_of_fold).then(*target.link), by_fold
