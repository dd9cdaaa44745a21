"""The sweep over the routes' prefixes, and the rule that takes a count from it."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import isotonic_regression

from antsift.errors import InputError
from antsift.evaluation.splits import Split
from antsift.selection.feedback.base import Evaluation, Feedback

_DENSE_UP_TO = 64


def counts_to_try(least: int, most: int) -> np.ndarray:
    """Return rising counts: a quarter more each time, and from 64 on twice as many."""
    counts = [least]
    while counts[-1] < most:
        counts.append(counts[-1] + max(1, counts[-1] // (4 if counts[-1] < _DENSE_UP_TO else 1)))
    return np.unique(np.minimum(counts, most))


@dataclass(frozen=True)
class Sweep:
    """Routes, each with the split that scores its prefixes, and the `charges` for each feature."""

    feedback: Feedback
    routes: list[np.ndarray]
    splits: list[Split]
    charges: np.ndarray
    workers: Parallel

    def evaluate(self, counts: np.ndarray, deadline: float) -> dict[int, list[Evaluation]]:
        """Score the counts in their order; after the `deadline`, no further one."""
        found: dict[int, list[Evaluation]] = {}
        for batch in [counts] if np.isinf(deadline) else counts[:, None]:
            by_split = self.workers(
                delayed(_evaluate)(self.feedback, route, split, batch)
                for route, split in zip(self.routes, self.splits, strict=True)
            )
            found.update(zip(batch.tolist(), map(list, zip(*by_split, strict=True)), strict=True))
            if time.monotonic() > deadline:
                break
        return found

    def table(self, found: dict[int, list[Evaluation]], tolerance: float) -> pd.DataFrame:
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
                "criterion": criterion(losses, np.array(charges), tolerance),
            }
        )


def _evaluate(
    feedback: Feedback, route: np.ndarray, split: Split, counts: np.ndarray
) -> list[Evaluation]:
    return [feedback.evaluate(route[:count], split) for count in counts]


def criterion(losses: np.ndarray, charges: np.ndarray, tolerance: float) -> np.ndarray:
    """Return, for rising counts, a loss whose first minimum is the count to keep.

    It is the loss, fitted by a curve that never rises and raised to what `tolerance` allows.
    """
    total = losses.sum(axis=1) + charges
    padded = np.pad(total, 1, mode="edge")
    smooth = np.maximum(total, np.minimum(padded[:-2], padded[2:]))
    best = int(np.argmin((total + smooth) / 2))
    level = (total[best] + smooth[best]) / 2
    fitted = total.copy()
    fitted[: best + 1] = isotonic_regression(total[: best + 1], increasing=False).x
    return np.maximum(fitted, level + tolerance * max(1 - level, 0))
