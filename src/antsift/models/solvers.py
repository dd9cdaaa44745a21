"""Penalised linear models, with the penalty chosen on validation folds.

scikit-learn's cross-validated estimators give the same coefficients, but solve each fold and
penalty afresh, and `select` needs some thousands of these fits.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy import linalg, optimize
from sklearn.utils.extmath import randomized_svd

from antsift.targets.rates import Rates

_MOST_EXACT_AXES = 1_000
_APPROXIMATE_AXES = 400


def principal_axes(X: np.ndarray, seed: int) -> np.ndarray:
    """Return orthonormal columns that span the rows of centred `X`, or most of a huge one's.

    A ridge penalty is the same along any such axes, and there are never more of them than rows.
    """
    if min(X.shape) > _MOST_EXACT_AXES:
        return randomized_svd(X, _APPROXIMATE_AXES, n_iter=1, random_state=seed)[2].T
    if X.shape[1] <= len(X):
        return np.linalg.eigh(X.T @ X)[1]
    squares, vectors = np.linalg.eigh(X @ X.T)
    real = squares > max(1e-9 * squares[-1], 1e-12)
    return X.T @ (vectors[:, real] / np.sqrt(squares[real]))


def ridge_path(
    X: np.ndarray, Y: np.ndarray, weights: np.ndarray, penalty: np.ndarray, alphas: Iterable[float]
) -> list[np.ndarray]:
    """Return, for each alpha, the `b` that minimises `weights @ (Y - Xb)² + alpha b' penalty b`."""
    rooted = X * np.sqrt(weights)[:, None]
    gram, moments = rooted.T @ rooted, X.T @ (Y * weights[:, None])
    # Duplicate rows make a kernel's penalty singular.
    gram.flat[:: len(gram) + 1] += 1e-10 * (np.trace(gram) / len(gram) + 1)
    return [
        linalg.cho_solve(
            linalg.cho_factor(gram + alpha * penalty, overwrite_a=True, check_finite=False),
            moments,
            check_finite=False,
        )
        for alpha in alphas
    ]


def logistic_path(
    X: np.ndarray, Y: np.ndarray, weights: np.ndarray, penalty: np.ndarray, alphas: Iterable[float]
) -> Iterator[np.ndarray]:
    """Yield multinomial coefficients for each alpha in turn, each starting from the last.

    `weights` has a row for each fit, and all are solved together. `penalty` times alpha is each
    column's weight in half the squared coefficients, whose shape is (classes, fits, columns).
    Orthogonal columns converge fastest.
    """
    shape = (Y.shape[1], len(weights), X.shape[1])
    columns = np.ascontiguousarray(X.T, dtype=np.float32)
    rows, weighted = weights.astype(np.float32), (Y.T[:, None] * weights).astype(np.float32)
    moments = weighted.reshape(-1, len(X)) @ X
    curvature = (weights.mean(axis=0) @ X**2) * Y.var(axis=0).mean()

    def objective(flat: np.ndarray, alpha: float, step: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(-1, shape[2]) * step
        scores = (coefficients.astype(np.float32) @ columns).reshape(*shape[:2], -1)
        top = scores.max(axis=0)
        odds = np.exp(scores - top)
        total = odds.sum(axis=0)
        odds *= rows / total
        shrinking = alpha * penalty * coefficients
        loss = (rows * (top + np.log(total))).sum(dtype=np.float64)
        loss += (coefficients * (shrinking / 2 - moments)).sum()
        gradient = odds.reshape(-1, len(X)) @ columns.T - moments + shrinking
        return loss, (gradient * step).ravel()

    return _warm_started(objective, shape, curvature, penalty, alphas, tolerance=1e-4)


def likelihood_path(
    X: np.ndarray, target: Rates, weights: np.ndarray, penalty: np.ndarray, alphas: Iterable[float]
) -> Iterator[np.ndarray]:
    """Do as `logistic_path` for log rates, with the likelihood divided by the dispersion."""
    weights = weights / target.dispersion
    curvature = (weights * target.exposure) @ X**2
    start = target.likelihood(np.zeros(weights.shape), weights)[0]

    def objective(flat: np.ndarray, alpha: float, step: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(step.shape) * step
        loss, slopes = target.likelihood(coefficients @ X.T, weights)
        shrinking = alpha * penalty * coefficients
        loss += (coefficients * shrinking).sum() / 2
        return loss - start, ((slopes @ X + shrinking) * step).ravel()

    path = _warm_started(objective, curvature.shape, curvature, penalty, alphas, tolerance=1e-5)
    return (coefficients[None] for coefficients in path)


def _warm_started(
    objective: Callable[[np.ndarray, float, np.ndarray], tuple[float, np.ndarray]],
    shape: tuple[int, ...],
    curvature: np.ndarray,
    penalty: np.ndarray,
    alphas: Iterable[float],
    tolerance: float,
) -> Iterator[np.ndarray]:
    """Yield the minimum for each alpha, in steps that even out the columns' curvatures."""
    coefficients = np.zeros(shape)
    for alpha in alphas:
        step = 1 / np.sqrt(curvature + alpha * penalty)
        found = optimize.minimize(
            objective,
            (coefficients / step).ravel(),
            (alpha, step),
            "L-BFGS-B",
            jac=True,
            options={"maxiter": 40, "ftol": tolerance, "maxcor": 6},
        )
        coefficients = found.x.reshape(shape) * step
        yield coefficients
