"""The headline's lead over the baseline, shared out among the columns by the folds' own models."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from antsift.evaluation.intervals import (
    Estimate,
    consecutive_blocks,
    estimate,
    jackknife,
    random_blocks,
)
from antsift.evaluation.metrics import METRICS
from antsift.inspection.shapley import loss_gains
from antsift.learning.heldout import HeldOut
from antsift.results.explanation import Overlap, Share
from antsift.results.scores import Scores
from antsift.tables.similarity import ALIKE
from antsift.workflows.select.folds import FoldFit
from antsift.workflows.select.planning import SelectionPlan

# Kept columns beyond the first number are revealed in so many blocks, whose members share alike.
_ALONE, _BLOCKS = 40, 8
# Rows times owners, over all folds. Each costs two predictions, which many classes make dearer.
_STEPS = 30_000
_OVERLAPPING = 0.7


class Shares:
    """`likeness` has the similarity of each kept column to every column.

    A column that a fold kept in place of a listed one counts for that one. Others that only some
    folds kept have the last owner, `len(kept)`.
    """

    def __init__(
        self,
        plan: SelectionPlan,
        scores: Scores,
        kept: list[int],
        likeness: np.ndarray,
        folds: list[FoldFit],
    ) -> None:
        self._heldout, self._likeness = plan.heldout, likeness[:, kept]
        lead = scores.differences["trivial"]
        self._lead = lead.value * (1 if METRICS[scores.metric].greater_is_better else -1)
        self._margin = (lead.high - lead.low) / 2
        places = np.arange(len(kept) + 1)
        block = _ALONE + (places - _ALONE) * _BLOCKS // max(_BLOCKS, len(kept) - _ALONE)
        self.owners = np.where(places < _ALONE, places, block)
        nearest = np.where(likeness.max(axis=0) >= ALIKE, likeness.argmax(axis=0), len(kept))
        nearest[kept] = places[:-1]
        self._rows, gains = _draw_gains(plan, self.owners[nearest], folds)
        gains = np.pad(gains, [(0, 0), (0, self.owners[-1] + 1 - gains.shape[1])])
        self._gains = (gains / np.bincount(self.owners))[:, self.owners]
        means = np.average(self._gains, 0, plan.heldout.row_weights[self._rows])
        # Where harm all but cancels help, shares of what is left would be boundless.
        if means.sum() <= means.clip(0).sum() / 2:
            means = means.clip(0) if means.max() > 0 else (places < len(kept)) * 1e-12
        self.fractions, self._total = means / means.sum(), means.sum()

    def of(self, places: Sequence[int]) -> Share:
        """Return the joint share of some kept columns, in the units of the score."""
        fraction = float(self.fractions[list(places)].sum())
        # What each row adds to the error of the fraction, to which the lead's own error is added.
        errors = self._gains[:, places].sum(axis=1) - fraction * self._gains.sum(axis=1)
        spread = mean_over(self._heldout, self._rows, errors / self._total)
        margin = float(np.hypot(self._lead * (spread.high - spread.value), fraction * self._margin))
        value = fraction * self._lead
        return Share(value=value, low=value - margin, high=value + margin, fraction=fraction)

    def shared_with(self, place: int) -> int:
        """Count the other kept columns that were revealed together with one."""
        return int((self.owners == self.owners[place]).sum()) - 1

    def overlaps(self, names: list[str]) -> list[Overlap]:
        """Return each set of kept columns that are much alike, with its joint share."""
        if len(names) < 2:
            return []
        distances = squareform(1 - np.maximum(self._likeness, self._likeness.T), checks=False)
        tree = hierarchy.linkage(distances, "average")
        labels = hierarchy.fcluster(tree, 1 - _OVERLAPPING, "distance")
        order = np.argsort(-self.fractions[:-1], kind="stable")
        sets = (order[labels[order] == label].tolist() for label in np.unique(labels))
        found = [
            Overlap(**dict(self.of(places)), columns=[names[place] for place in places])
            for places in sets
            if len(places) > 1
        ]
        return sorted(found, key=lambda each: -each.fraction)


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
