"""The search for a points score: ants choose the conditions, which then get small whole points."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

MOST_POINTS = 5
_ITERATIONS, _ANTS, _EVAPORATION = 8, 16, 0.3


@dataclass(frozen=True)
class Outcomes:
    """Weighted `events` out of `trials`: a chance if `logistic`, and otherwise a Poisson rate."""

    events: np.ndarray
    trials: np.ndarray
    logistic: bool

    def by_pattern(self, met: np.ndarray) -> tuple[np.ndarray, "Outcomes"]:
        """Merge the rows that meet the same conditions."""
        bits = 1 << np.arange(met.shape[1])
        codes = met @ bits
        trials, events = np.bincount(codes, self.trials), np.bincount(codes, self.events)
        seen = np.flatnonzero(trials)
        return (seen[:, None] & bits > 0) * 1.0, Outcomes(events[seen], trials[seen], self.logistic)

    def moments(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the expected events, and their variances."""
        rate = expit(scores) if self.logistic else np.exp(scores.clip(max=30))
        return self.trials * rate, self.trials * rate * (1 - rate * self.logistic)

    def regress(self, X: np.ndarray, penalty: float = 1.0) -> tuple[np.ndarray, float]:
        """Return ridge coefficients by Newton's method, the intercept last, and the deviance."""
        X, ridge = np.column_stack([X, np.ones(len(X))]), np.r_[[penalty] * X.shape[1], 1e-6]
        events, rest = self.events.sum() + 0.5, self.trials.sum() + 1
        found = np.zeros(X.shape[1])
        found[-1] = np.log(events / (rest - events * self.logistic))
        for _ in range(25):
            expected, variances = self.moments(X @ found)
            gradient = (self.events - expected) @ X - ridge * found
            step = np.linalg.solve((X.T * variances) @ X + np.diag(ridge), gradient)
            found += step / max(1, np.abs(step).max() / 2)
            if step @ gradient < 1e-3:
                break
        scores = X @ found
        mass = np.logaddexp(0, scores) if self.logistic else np.exp(scores)
        return found, float(2 * (self.trials @ mass - self.events @ scores) + ridge @ found**2)


def choose_conditions(
    met: np.ndarray,
    outcomes: Outcomes,
    most: int,
    rng: np.random.Generator,
    rivals: np.ndarray | None = None,
) -> list[int]:
    """Return up to `most` columns of `met`, whose entries tell which rows meet each condition.

    An ant keeps some of the best set so far, and adds conditions in proportion to their pheromone
    and to the deviance that each would remove, as judged by least squares around the best fit. Each
    condition must remove more deviance than the luckiest of so many would by chance. No two are
    chosen that `rivals` marks.
    """
    rivals = np.zeros((met.shape[1],) * 2, dtype=bool) if rivals is None else rivals
    price, pheromone = 2 * np.log(met.shape[1] + 1) - 2, np.ones(met.shape[1])
    costs: dict[tuple[int, ...], float] = {}
    best: tuple[int, ...] = ()
    linearised = None
    for _ in range(_ITERATIONS):
        if linearised != best:
            linearised, (gram, moments) = best, _least_squares(met, outcomes, list(best))
        for ant in range(_ANTS):
            kept = [int(each) for each in best if rng.random() < 0.7]
            # The first ant is greedy, and the later ones ever less so.
            noise = rng.gumbel(size=len(pheromone)) * ant / _ANTS / 2
            lean = np.log(pheromone) / 4 + noise
            route = _walk(gram, moments, rivals, kept, most, lean, price / 2)
            for length in range(max(1, len(kept), len(route) - 2), len(route) + 1):
                if (chosen := tuple(sorted(route[:length]))) not in costs:
                    patterns, merged = outcomes.by_pattern(met[:, chosen])
                    costs[chosen] = merged.regress(patterns)[1] + price * length
        ranked = sorted(costs, key=costs.__getitem__)[:4]
        best = ranked[0] if ranked else best
        pheromone *= 1 - _EVAPORATION
        for chosen in ranked:
            pheromone[list(chosen)] += _EVAPORATION
    return list(best)


def _least_squares(met: np.ndarray, outcomes: Outcomes, best: list[int]) -> tuple[np.ndarray, ...]:
    """Return the normal equations of one Newton step from the best fit, without the intercept."""
    patterns, merged = outcomes.by_pattern(met[:, best])
    found = merged.regress(patterns)[0]
    scores = met[:, best] @ found[:-1] + found[-1]
    expected, variances = outcomes.moments(scores)
    centred = met.astype(np.float32)
    centred -= (variances / variances.sum()).astype(np.float32) @ centred
    moments = (variances * scores + outcomes.events - expected).astype(np.float32) @ centred
    centred *= np.sqrt(variances, dtype=np.float32)[:, None]
    return centred.T @ centred + np.eye(met.shape[1]), moments.astype(np.float64)


def _walk(
    gram: np.ndarray,
    moments: np.ndarray,
    rivals: np.ndarray,
    kept: list[int],
    most: int,
    lean: np.ndarray,
    least: float,
) -> list[int]:
    """Go on from `kept` by forward selection, leaning towards some, while a step gains `least`."""
    route, factors = list[int](), np.empty((0, len(moments)))
    moments, squares = moments.copy(), gram.diagonal().copy()
    while len(route) < min(most, len(moments)):
        gains = moments**2 / np.maximum(squares, 1e-9)
        gains[route] = 0
        gains[rivals[route].any(axis=0)] = 0
        if len(route) < len(kept):
            chosen = kept[len(route)]
        elif route and gains.max() < least:
            break
        else:
            chosen = int((np.log(gains + 1e-300) + lean).argmax())
        factor = (gram[chosen] - factors[:, chosen] @ factors) / np.sqrt(squares[chosen])
        moments -= factor * moments[chosen] / np.sqrt(squares[chosen])
        squares -= factor**2
        route, factors = [*route, chosen], np.vstack([factors, factor])
    return route


def whole_points(met: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """Return each condition's points."""
    patterns, merged = outcomes.by_pattern(met)
    slopes = merged.regress(patterns)[0][:-1]

    def cost(points: np.ndarray) -> float:
        size = float(points @ points)
        deviance = merged.regress((patterns @ points)[:, None], size + 1e-9)[1]
        return deviance + size * 1e-3  # of equal cards, the one with smaller points

    unit = slopes / (np.abs(slopes).max(initial=0) or 1.0)
    tried = [np.rint(unit * top) for top in np.arange(1, MOST_POINTS + 0.5, 0.2)]
    points = min(np.unique(tried, axis=0), key=cost)
    steps = np.vstack([np.zeros(len(points)), np.eye(len(points)), -np.eye(len(points))])
    near = (each for each in points + steps if np.abs(each).max(initial=0) <= MOST_POINTS)
    return min(near, key=cost).astype(int)
