"""From held-out predictions to scores, a baseline, intervals and a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.stats import rankdata

from antsift.evaluation.censored import harrell_c_without_blocks
from antsift.evaluation.intervals import (
    Estimate,
    consecutive_blocks,
    content_blocks,
    effective_rows,
    estimate,
    jackknife,
    random_blocks,
    share_interval,
    shared_training_factor,
    unseen_mistakes,
    unseen_tail,
)
from antsift.evaluation.metrics import METRICS, Metric
from antsift.evaluation.metrics.classes import COUNTED, counted_trials, counts_without_blocks
from antsift.evaluation.metrics.probabilities import area_trials, areas_without_blocks
from antsift.evaluation.splits import Split
from antsift.storage.records import Array
from antsift.targets import Target, as_target

# Where fewer counts above zero are expected, over one sample in twenty has none.
_FEWEST_COUNTS = 3


@dataclass(frozen=True)
class Predictions:
    """A model's class codes or quantities for some rows, and any class probabilities."""

    values: Array
    probabilities: Array | None = None

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join the folds' predictions, in the order of their splits."""
        chances = [part.probabilities for part in parts if part.probabilities is not None]
        values = np.concatenate([part.values for part in parts])
        return cls(values, np.concatenate(chances) if chances else None)

    def take(self, rows: np.ndarray | slice) -> Self:
        chances = None if self.probabilities is None else self.probabilities[rows]
        return type(self)(self.values[rows], chances)


@dataclass(frozen=True)
class Assessment:
    """A score, the best constant answer's, and the `gain` of the first over the second.

    The verdict is "weak" if rows are ordered better than chance, but the gain is within noise.
    """

    score: Estimate
    baseline: Estimate
    gain: Estimate
    beats_baseline: bool
    verdict: Literal["predicts", "weak", "nothing"]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The test rows of a cross-validation, which score predictions pooled over its folds.

    Every method takes `Predictions` for the rows in `rows`; a row may be tested more than once.
    `y` is of all rows; an array holds class codes from 0 or quantities, as the metric needs.
    `positive` is the class that the metric is about: for average precision, by default the target's
    own. `units` are equal for rows that are not independent: copies or, if `grouped`, rows such as
    one patient's visits, of which each adds some evidence. `ordered` rows are in time order, so
    that neighbours tend to err together. Without `shared_training`, one model that saw none of the
    rows predicted them all.

    Examples
    --------
    >>> y = np.array([0, 0, 0, 1] * 25)
    >>> halves = np.split(np.arange(100), 2)
    >>> heldout = HeldOut(y, [halves, halves[::-1]])
    >>> assessment = heldout.assess(Predictions(y[heldout.rows]))
    >>> assessment.score.value, assessment.baseline.value, assessment.verdict
    (1.0, 0.75, 'predicts')
    """

    y: np.ndarray | Target
    splits: Sequence[Split]
    metric: str = "accuracy"
    positive: int | None = None
    units: np.ndarray | None = None
    weights: np.ndarray | None = None
    grouped: bool = False
    ordered: bool = False
    seed: int = 0
    shared_training: bool = True

    @property
    def measure(self) -> Metric:
        return METRICS[self.metric]

    @cached_property
    def rows(self) -> np.ndarray:
        """The tested rows' positions, fold after fold."""
        return np.concatenate([test for _, test in self.splits])

    @cached_property
    def target(self) -> Target:
        """The tested rows' target."""
        return self._whole.take(self.rows)

    @cached_property
    def truth(self) -> np.ndarray:
        """The tested rows' observed values."""
        return self.target.observed

    @cached_property
    def row_weights(self) -> np.ndarray:
        """The tested rows' weights; ones, if none were given."""
        return np.ones(len(self.rows)) if self.weights is None else self.weights[self.rows]

    @cached_property
    def baseline(self) -> Predictions:
        """The one answer that scores best on all tested rows, with the classes' shares.

        Each fold's own majority would score below chance on even classes, and flatter a model.
        """
        constants = self.target.baselines(self.row_weights, self.positive)
        guesses = [Predictions(*each) for each in constants]
        return max(guesses, key=lambda guess: self._sign * self.score(guess))

    def score(self, predictions: Predictions) -> float:
        """Return the metric over all tested rows."""
        return self._score(self._as_scored(predictions), slice(None))

    def fold_scores(self, predictions: Predictions) -> list[float]:
        """Return the metric for each fold; NaN where it has no meaning."""
        scored = self._as_scored(predictions)
        return [self._score(scored, fold) for fold in self._folds]

    def scores(self, predictions: Predictions) -> dict[str, float]:
        """Return every metric that suits the task and the predictions."""
        return {
            name: replace(self, metric=name).score(predictions)
            for name in self.target.metrics
            if METRICS[name].needs == "values" or predictions.probabilities is not None
        }

    @cached_property
    def effective_rows(self) -> float:
        """How many equal, independent rows the tested ones are worth."""
        return effective_rows(self.row_weights) * self._distinct_share

    def interval(self, predictions: Predictions) -> Estimate:
        """Return the score with its 95% interval, which `is_reliable` may disown."""
        blocks = self._blocks(predictions)
        replicates = self._replicates(predictions, blocks)
        score = self._estimate(replicates, blocks)
        if self.measure.bounds == (0, 1) and self.measure.needs != "probabilities":
            shares, trials = self._trials(predictions, score.value)
            return share_interval(score, shares, trials * self._distinct_share)
        # Losses are skewed, and vary by factors.
        best = self.measure.bounds[self.measure.greater_is_better]
        losses = np.abs(replicates - best)
        logs = self._estimate(np.log(np.maximum(losses, 1e-12 * losses[0] + 1e-300)), blocks)
        unseen = self._unseen_loss(predictions, losses[0])
        with np.errstate(over="ignore"):
            least, most = np.exp([logs.low, logs.high])
        most = losses[0] + np.hypot(most - losses[0], unseen if np.isfinite(unseen) else 0)
        ends = best - self._sign * np.array([min(least, losses[0]), most])
        low, high = np.sort(ends).clip(*self.measure.bounds).tolist()
        return replace(score, low=low, high=high)

    def is_reliable(self, predictions: Predictions) -> bool:
        """Tell whether `interval` can hold: it cannot if rare, huge errors decide the score."""
        return bool(np.isfinite(self._unseen_loss(predictions, 1.0)))

    def difference(self, first: Predictions, second: Predictions) -> Estimate:
        """Return the first score less the second, with the interval of a paired comparison."""
        blocks = self._blocks(first, second)
        gains = self._replicates(first, blocks) - self._replicates(second, blocks)
        return self._estimate(gains, blocks)

    def beats(self, first: Predictions, second: Predictions) -> bool:
        """Tell whether the first predictions are better by more than noise."""
        gain = self.difference(first, second)
        return min(self._sign * gain.low, self._sign * gain.high) > 0

    def ranks(self, predictions: Predictions) -> np.ndarray:
        """Return each class's probability, or the one value, as a rank from 0 to 1 in its fold.

        Each fold's model has its own scale, which would distort an order over all rows.
        """
        scores = self.target.ordering(predictions.values, predictions.probabilities)
        parts = [scores[fold] for fold in self._folds]
        return np.concatenate([(rankdata(part, axis=0) - 0.5) / len(part) for part in parts])

    def has_signal(self, predictions: Predictions) -> bool:
        """Tell whether the predictions order rows better than chance, whatever the metric.

        Beating the baseline is no proof: on F1, tossing a coin beats it. It is proof for a quantity
        in time, where following a trend orders no rows within a period.
        """
        if self.ordered and self.measure.row_losses and self.beats(predictions, self.baseline):
            return True
        places, weights = self.target.ranks, self.row_weights
        parts = [places[f] - np.average(places[f], axis=0, weights=weights[f]) for f in self._folds]
        centred = np.concatenate(parts)
        # The covariance of a class's ranks with membership of it is its AUC, rescaled.
        merit = ((self.ranks(predictions) - 0.5) * centred).sum(axis=1)
        blocks = self._blocks(predictions)
        means = jackknife(lambda rows: np.average(merit[rows], weights=weights[rows]), blocks)
        return self._estimate(means, blocks).low > 0

    def assess(self, predictions: Predictions) -> Assessment:
        """Return the score beside the baseline's, and the verdict."""
        beats = self.beats(predictions, self.baseline)
        return Assessment(
            score=self.interval(predictions),
            baseline=self.interval(self.baseline),
            gain=self.difference(predictions, self.baseline),
            beats_baseline=beats,
            verdict=("predicts" if beats else "weak")
            if self.has_signal(predictions)
            else "nothing",
        )

    @property
    def _sign(self) -> int:
        return 1 if self.measure.greater_is_better else -1

    @cached_property
    def _whole(self) -> Target:
        if isinstance(self.y, Target):
            return self.y
        return as_target(np.asarray(self.y, float if self.measure.task == "regression" else int))

    @cached_property
    def _folds(self) -> list[np.ndarray]:
        ends = np.cumsum([len(test) for _, test in self.splits])
        return np.split(np.arange(len(self.rows)), ends[:-1])

    @cached_property
    def _units(self) -> np.ndarray:
        return self.rows if self.units is None else self.units[self.rows]

    @cached_property
    def _distinct_share(self) -> float:
        # Copies add no evidence; the jackknife has weighed a group's rows.
        return len(np.unique(self.rows if self.grouped else self._units)) / len(self.rows)

    @cached_property
    def _dealt_blocks(self) -> np.ndarray:
        if self.ordered:
            return consecutive_blocks(len(self.rows))
        return random_blocks(self._units, np.random.default_rng(self.seed))

    def _blocks(self, *compared: Predictions) -> np.ndarray:
        if self.shared_training or self.ordered:
            return self._dealt_blocks
        given = [part for each in compared for part in (each.values, each.probabilities)]
        content = [self.target.values, self.row_weights, *(p for p in given if p is not None)]
        return content_blocks(self._units, np.column_stack(content))

    @cached_property
    def _factor(self) -> float:
        trained = np.mean([len(train) for train, _ in self.splits])
        if not (self.shared_training and trained):
            return 1.0
        return shared_training_factor(len(np.unique(self.rows)), float(trained))

    def _estimate(self, replicates: np.ndarray, blocks: np.ndarray) -> Estimate:
        # A block counts in the variance as the square of its weight (Satterthwaite).
        sizes = np.bincount(blocks, self.row_weights / self.row_weights.max())
        return estimate(replicates, self._factor, effective_rows(sizes**2))

    @cached_property
    def _about(self) -> int | None:
        if self.metric == "average_precision":
            return self._whole.positive_code(self.positive)
        return self.positive

    @cached_property
    def _known_replicates(self) -> dict[int, tuple[Predictions, np.ndarray]]:
        return {}

    def _as_scored(self, predictions: Predictions) -> Predictions:
        if self.measure.needs == "ranks":
            return Predictions(predictions.values, self.ranks(predictions))
        return predictions

    def _score(self, scored: Predictions, rows: np.ndarray | slice) -> float:
        part = scored.take(rows)
        return self.measure.score(
            self.truth[rows], part.values, part.probabilities, self._about, self.row_weights[rows]
        )

    def _replicates(self, predictions: Predictions, blocks: np.ndarray) -> np.ndarray:
        known = self._known_replicates if blocks is self._dealt_blocks else {}
        if id(predictions) not in known:
            scored, rest = self._as_scored(predictions), (self._about, self.row_weights, blocks)
            if self.metric in COUNTED:
                scores = counts_without_blocks(self.metric, self.truth, scored.values, *rest)
            elif self.metric == "c_index":
                scores = harrell_c_without_blocks(self.truth, scored.values, *rest[1:])
            elif self._is_area and scored.probabilities is not None:
                scores = areas_without_blocks(self.metric, self.truth, scored.probabilities, *rest)
            else:
                scores = jackknife(lambda rows: self._score(scored, rows), blocks)
            # Holding the predictions keeps their id from being used again.
            known[id(predictions)] = (predictions, scores)
        return known[id(predictions)][1]

    @property
    def _is_area(self) -> bool:
        return self.metric in ("roc_auc", "average_precision")

    def _trials(self, predictions: Predictions, score: float) -> tuple[np.ndarray, np.ndarray]:
        about = (self._about, self.row_weights)
        if self.metric in COUNTED:
            return counted_trials(self.metric, self.truth, predictions.values, *about)
        trials = np.array([effective_rows(self.row_weights)])
        if self.measure.trials:
            trials = np.array([self.measure.trials(self.truth, self.row_weights)])
        elif self._is_area:
            trials = area_trials(self.metric, self.truth, *about)
        return np.full(len(trials), score), trials

    def _unseen_loss(self, predictions: Predictions, loss: float) -> float:
        """Return what cases too rare to be among the tested rows may add to the `loss`."""
        if self.measure.row_losses:
            losses = self.measure.row_losses(self.truth, predictions.values)
            among = self.target.tail_rows
            if among is not None and np.mean(among) * self.effective_rows < _FEWEST_COUNTS:
                return np.inf
            unseen = unseen_tail(losses, self.effective_rows, among)
            return loss * ((1 + unseen) ** self.measure.power - 1)
        shares = self.baseline.probabilities if self.measure.needs == "probabilities" else None
        if shares is None:
            return 0.0
        if not self.target.has_classes:
            return unseen_mistakes(self.effective_rows)  # a risk's squared error is 1 at most
        # A mistake costs what the baseline pays for a row of the rarest class.
        mistake = self._score(self.baseline, shares[0, self.target.values].argmin(keepdims=True))
        return mistake * unseen_mistakes(self.effective_rows)
