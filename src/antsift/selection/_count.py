"""The sweep over the routes' prefixes, and the rule that takes a count from it."""

import time
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import nnls

from antsift.errors import InputError
from antsift.evaluation.splits import Split
from antsift.selection.feedback.base import Evaluation, Feedback, paired_error

Tolerance = float | Literal["auto"]

# Losses are shares of the baseline's. This much may be given up by default.
_NEXT_TO_NOTHING = 0.005
_DENSE_UP_TO = 64
_NEARLY = 0.15
# A standard error beyond this counts against dropping features.
_SMALL_DOUBT = 0.01


def counts_to_try(least: int, most: int, growth: float) -> np.ndarray:
    """Return rising counts: a quarter more each time, and from 64 on `growth` times as many."""
    counts = [least]
    while counts[-1] < most:
        last = counts[-1]
        counts.append(last + max(1, last // 4) if last < _DENSE_UP_TO else int(last * growth))
    return np.unique(np.minimum(counts, most))


@dataclass(frozen=True)
class Sweep:
    """Routes, each with the split that scores its prefixes, and the `charges` for each feature."""

    feedback: Feedback
    routes: list[np.ndarray]
    splits: list[Split]
    charges: np.ndarray
    workers: Parallel

    def run(self, counts: np.ndarray, tolerance: Tolerance, deadline: float) -> pd.DataFrame:
        """Score the counts, then one between the count to keep and the one before it."""
        found = self._evaluate(counts, deadline)
        table = self._table(found, tolerance)
        kept = table["criterion"].argmin()
        between = round(np.sqrt(table["n_features"][[max(kept - 1, 0), kept]].prod()))
        if between in found or time.monotonic() > deadline:
            return table
        return self._table(found | self._evaluate(np.array([between]), deadline), tolerance)

    def _evaluate(self, counts: np.ndarray, deadline: float) -> dict[int, list[Evaluation]]:
        """Score the counts in their order; after the `deadline`, no further one."""
        found: dict[int, list[Evaluation]] = {}
        for batch in [counts] if np.isinf(deadline) else counts[:, None]:
            by_split = self.workers(
                delayed(_score_prefixes)(self.feedback, route, split, batch)
                for route, split in zip(self.routes, self.splits, strict=True)
            )
            found.update(zip(batch.tolist(), map(list, zip(*by_split, strict=True)), strict=True))
            if time.monotonic() > deadline:
                break
        return found

    def _table(self, found: dict[int, list[Evaluation]], tolerance: Tolerance) -> pd.DataFrame:
        """Return each count's `score`, its `standard_error`, its `loss` and the `criterion`."""
        counts = sorted(found)
        scores = pd.DataFrame([[each.score for each in found[count]] for count in counts])
        if scores.isna().all(axis=None):
            raise InputError("The score is undefined on every split. Use another scoring or cv.")
        losses = np.array([np.concatenate([each.losses for each in found[n]]) for n in counts])
        losses /= sum(each.weight for each in found[counts[0]])
        charges = [
            np.mean([self.charges[route[:n]].sum() for route in self.routes]) for n in counts
        ]
        return pd.DataFrame(
            {
                "n_features": counts,
                "score": scores.mean(axis=1),
                "standard_error": scores.sem(axis=1).fillna(0),
                "loss": losses.sum(axis=1),
                "criterion": criterion(np.array(counts), losses, np.array(charges), tolerance),
            }
        )


def _score_prefixes(
    feedback: Feedback, route: np.ndarray, split: Split, counts: np.ndarray
) -> list[Evaluation]:
    return [feedback.evaluate(route[:count], split) for count in counts]


def criterion(
    counts: np.ndarray, losses: np.ndarray, charges: np.ndarray, tolerance: Tolerance
) -> np.ndarray:
    """Return, for rising counts, a loss whose first minimum is the count to keep.

    It is the smoothed loss, with the charges and any large doubt added, and raised to the level
    that `tolerance` allows. Each count's `losses`, by row or by split, sum to a share of the
    baseline's loss.
    """
    total = smoothed(counts, losses) + charges
    doubts = np.array([paired_error(each, losses[total.round(9).argmin()]) for each in losses])
    total += np.maximum(doubts - _SMALL_DOUBT, 0)
    lead = max(1 - total.min(), 0)
    allowed = min(_NEXT_TO_NOTHING, lead / 20) if tolerance == "auto" else tolerance * lead
    return np.maximum(total, total.min() + allowed).round(9)


def smoothed(counts: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Draw the convex fit towards a + b / count, as far as noise explains their difference.

    A weak feature adds less than the sweep's noise, so the curve alone goes flat too soon, or too
    late. A clear knee stays where it is. The weight is James and Stein's (1961).
    """
    total = losses.sum(axis=1)
    fitted, first = convex_fit(counts, total), _first_within(2 * _NEARLY, total)
    law = _non_negative_fit(counts[first] / counts[first:, None], total[first:])
    # Each count answers to its own noise, or the noisy short ones would blur a knee after them.
    typical = np.median(losses[first:], axis=0)
    errors = np.array([paired_error(each, typical) for each in losses[first:]])
    misfit = np.mean(((total[first:] - law) / np.maximum(errors, 1e-12)) ** 2)
    fitted[first:] += (law - fitted[first:]) / max(misfit, 1)
    return fitted


def convex_fit(counts: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Fit a convex curve in the log of the count, from the first count that is nearly the best.

    Before that a curve may have any shape, as when features matter only together.
    """
    first = _first_within(_NEARLY, losses)
    gaps = np.log(counts[first:, None] / counts[first:])
    hinges = np.hstack([np.maximum(gaps, 0), np.maximum(-gaps, 0)])
    return np.concatenate([losses[:first], _non_negative_fit(hinges, losses[first:])])


def _first_within(share: float, losses: np.ndarray) -> int:
    """Return the place of the first loss that gives up no more than a share of the best's lead."""
    return int(np.argmax(losses <= losses.min() + share * abs(1 - losses.min())))


def _non_negative_fit(shapes: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Fit a constant and non-negative multiples of the shapes."""
    shapes, floor = np.column_stack([shapes, np.ones(len(losses))]), losses.min() - 1
    return shapes @ nnls(shapes, losses - floor, maxiter=1000)[0] + floor
