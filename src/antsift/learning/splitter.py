"""The one policy for folds, at every depth."""

from dataclasses import dataclass

import numpy as np

from antsift.evaluation.splits import Split, forward_folds, sample_rows, shuffled_folds
from antsift.targets import Target

MIN_TRAINING_ROWS = 6


@dataclass(frozen=True)
class Splitter:
    """Folds that never part a group, and run forward if there are `times`, which ascend."""

    seed: int = 0
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    def split(self, target: Target, n_folds: int) -> list[Split]:
        """Return up to `n_folds` folds; none, if there are times and no row can be tested."""
        if self.times is None:
            return shuffled_folds(_strata(target), n_folds, self.seed, groups=self.groups)
        groups = np.arange(len(target)) if self.groups is None else self.groups
        return forward_folds(groups, self.times, n_folds)

    def split_for_tuning(self, target: Target, n_folds: int) -> list[Split]:
        """Like `split`, but always with folds: times, then groups, give way if they allow none."""
        if self.times is not None:
            forward = self.split(target, n_folds)
            if usable := [split for split in forward if can_learn(target.take(split[0]))]:
                return usable
        several = self.groups is not None and np.ptp(self.groups) > 0
        return Splitter(self.seed, self.groups if several else None).split(target, n_folds)


def can_learn(target: Target) -> bool:
    """Tell whether a model can be fitted to rows with this target."""
    return len(target) >= MIN_TRAINING_ROWS and target.varies


def draw_rows(
    target: Target, limit: int, rng: np.random.Generator, *, least_of_class: int = 0
) -> np.ndarray:
    """Return a shuffled sample of about `limit` rows, as `sample_rows` does."""
    return sample_rows(_strata(target), limit, rng, least_of_class=least_of_class)


def sampling_weights(target: Target, drawn: np.ndarray) -> np.ndarray | None:
    """Return weights for the `drawn` rows that give each class its share of `target` again.

    Their mean is 1. Return None if no class was drawn much more often than another.
    """
    if target.strata is None:
        return None
    strata = target.strata[drawn]
    weights = np.bincount(target.strata)[strata] / np.bincount(strata)[strata]
    return weights / weights.mean() if weights.max() > 1.1 * weights.min() else None


def _strata(target: Target) -> np.ndarray:
    return np.zeros(len(target)) if target.strata is None else target.strata
