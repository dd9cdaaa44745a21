"""The headline's lead over the baseline, shared out among the columns by the folds' own models."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from antsift.evaluation.intervals import (
    Estimate,
    consecutive_blocks,
    estimate,
    jackknife,
    random_blocks,
)
from antsift.evaluation.metrics import METRICS
from antsift.inspection.overlap import overlapping_sets
from antsift.inspection.shapley import loss_gains
from antsift.learning.heldout import HeldOut
from antsift.results.explanation import Overlap, Share
from antsift.results.scores import Scores
from antsift.tables.similarity import ALIKE
from antsift.workflows.select.folds import FoldFit
from antsift.workflows.select.planning import SelectionPlan

# The sets beyond this many are revealed as one.
_MOST_SETS = 40
# Rows times owners, over all folds. Each costs two predictions, which many classes make dearer.
_STEPS = 30_000


class Shares:
    """Kept columns that overlap are revealed together, and have one share.

    `likeness` has the similarity of each kept column to every column, and `overlap` that of the
    kept ones to each other. A column that a fold kept in place of a listed one counts for that one.
    Others that only some folds kept have the last owner.
    """

    def __init__(
        self,
        plan: SelectionPlan,
        scores: Scores,
        kept: list[int],
        likeness: np.ndarray,
        overlap: np.ndarray,
        folds: list[FoldFit],
    ) -> None:
        self._heldout = plan.heldout
        lead = scores.differences["trivial"]
        self._lead = max(0, lead.value * (1 if METRICS[scores.metric].greater_is_better else -1))
        self._margin = (lead.high - lead.low) / 2
        self._sets = np.minimum(overlapping_sets(overlap), _MOST_SETS)
        rest = self._sets.max() + 1
        owners = np.where(likeness.max(axis=0) >= ALIKE, self._sets[likeness.argmax(axis=0)], rest)
        owners[kept] = self._sets
        self._rows, gains = _draw_gains(plan, owners, folds)
        gains = np.pad(gains, [(0, 0), (0, rest + 1 - gains.shape[1])])
        means = np.average(gains, 0, plan.heldout.row_weights[self._rows])
        # A set that did harm has no part in the lead.
        self._gains = gains * (means > 0)
        means = means.clip(0) if means.max() > 0 else np.bincount(self._sets, minlength=rest + 1)
        self._fractions, self._total = means / means.sum(), means.sum()

    def of_column(self, place: int) -> Share:
        """Return a kept column's equal part of its set's share."""
        whole, members = self._of(self._sets[place]), self.shared_with(place) + 1
        return Share(**{key: figure / members for key, figure in whole})

    def of_others(self) -> Share | None:
        """Return the share of the columns that only some folds kept."""
        return self._of(-1) if self._fractions[-1] else None

    def shared_with(self, place: int) -> int:
        """Count the other kept columns that were revealed together with one."""
        return int((self._sets == self._sets[place]).sum()) - 1

    def overlaps(self, names: pd.Index) -> list[Overlap]:
        """Return each set of several kept columns with its share, in the order of `names`."""
        return [
            Overlap(**dict(self._of(owner)), columns=names[self._sets == owner].tolist())
            for owner in np.flatnonzero(np.bincount(self._sets) > 1)
        ]

    def _of(self, owner: Any) -> Share:
        fraction = float(self._fractions[owner])
        # What each row adds to the error of the fraction, to which the lead's own error is added.
        errors = self._gains[:, owner] - fraction * self._gains.sum(axis=1)
        spread = mean_over(self._heldout, self._rows, errors / self._total)
        margin = float(np.hypot(self._lead * (spread.high - spread.value), fraction * self._margin))
        value = fraction * self._lead
        return Share(
            value=value, low=max(0, value - margin), high=value + margin, fraction=fraction
        )


def _draw_gains(
    plan: SelectionPlan, owners: np.ndarray, folds: list[FoldFit]
) -> tuple[np.ndarray, np.ndarray]:
    """Return some places among the held-out rows, maybe repeated, and the owners' gains there."""
    data, tasks, drawn, start = plan.data, [], [], 0
    steps = _STEPS // len(folds) // max(1, len(data.target.labels) // 2)
    for number, (fold, (_, test)) in enumerate(zip(folds, plan.splits, strict=True)):
        rng = np.random.default_rng([plan.settings.seed, number])
        columns = data.X.columns.get_indexer(fold.model.names)
        count = min(8 * len(test), 1 + steps // len(np.unique(owners[columns])))
        places = np.sort(np.resize(rng.permutation(len(test)), count))
        own = data.with_columns(columns)
        # The baseline is that of all tested rows, so those stand for the hidden columns.
        rows = (own.take(plan.heldout.rows), own.take(test[places]))
        tasks.append(delayed(loss_gains)(fold.model, owners[columns], *rows, rng))
        drawn.append(start + places)
        start += len(test)
    gains = Parallel()(tasks)
    width = max(each.shape[1] for each in gains)
    padded = [np.pad(each, [(0, 0), (0, width - each.shape[1])]) for each in gains]
    return np.concatenate(drawn), np.concatenate(padded)


def mean_over(heldout: HeldOut, places: np.ndarray, values: np.ndarray) -> Estimate:
    """Return the mean of `values`, which belong to these ascending places among the tested rows."""
    rows, weights = heldout.rows[places], heldout.row_weights[places]
    if heldout.ordered:
        blocks = consecutive_blocks(len(rows))
    else:
        units = rows if heldout.units is None else heldout.units[rows]
        blocks = random_blocks(units, np.random.default_rng(heldout.seed))
    return estimate(jackknife(lambda some: np.average(values[some], weights=weights[some]), blocks))
