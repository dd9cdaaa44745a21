"""How a fit takes its columns, as learnt from its training rows: codes, words and a trend."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from antsift.learning.dataset import Dataset, Trend
from antsift.learning.splitter import can_learn
from antsift.models.effort import SKETCH
from antsift.models.training import without_lines
from antsift.results.options import Settings
from antsift.selection.codes import find_codes

_ROWS_TRIED = 3_000


@dataclass(frozen=True)
class Transforms:
    """The columns of numbers that are taken as categories, and the trend to carry, if any."""

    codes: tuple[str, ...] = ()
    trend: Trend | None = None

    @classmethod
    def of(cls, data: Dataset, settings: Settings, most_columns: int | None) -> "Transforms":
        if settings.strategy != "guided" or settings.model == "points":
            return cls()
        codes = list(find_codes(data))
        if data.series and data.series in data.X and data.X[data.series].dtype.kind in "iuf":
            codes.append(data.series)
        trendless = cls(tuple(dict.fromkeys(codes)))
        has_time = any(name in data.X for name in data.trend_free)
        needed = {*settings.keep, *data.trend_free, data.series} & {*data.X}
        if not has_time or len(needed) > (most_columns or np.inf):
            return trendless
        return replace(trendless, trend=_best_trend(trendless, data, settings))

    def __call__(self, data: Dataset) -> Dataset:
        """Return the rows as a learner should take them."""
        if codes := [name for name in self.codes if name in data.X]:
            X = data.X.copy(deep=False)
            for name in codes:
                X[name] = X[name].map("{:.15g}".format, na_action="ignore").astype("category")
            data = replace(data, X=X)
        return replace(data, trend=self.trend, trend_free=()) if self.trend else data

    def for_search(self, data: Dataset) -> Dataset:
        """Return them as a selector should: without the trend's lines, and each text as a grade."""
        data = without_lines(self(data))[0]
        X = data.X.copy(deep=False)
        for name in data.free_text:
            X[name] = pd.Categorical(_grades(data.learn_words(name)[1]))
        return replace(data, X=X, trend=None, schema=replace(data.schema, forms={}))

    def required(self, data: Dataset) -> list[str]:
        """Return the columns without which the trend cannot be carried."""
        if not self.trend:
            return []
        return [name for name in (self.trend.time, data.series) if name and name in data.X]


def _grades(scores: np.ndarray) -> np.ndarray:
    """Return the class that each text's words point to, or the quantile bin of their one score."""
    if scores.shape[1] > 1:
        return scores.argmax(axis=1)
    bins = int(np.clip(len(scores) // 50, 3, 12))
    edges = np.quantile(scores[:, 0], np.linspace(0, 1, bins, endpoint=False))
    return edges.searchsorted(scores[:, 0])


def _best_trend(trendless: Transforms, data: Dataset, settings: Settings) -> Trend | None:
    """Return the trend that predicts the latest periods best, if it wins most of them."""
    (time,), data = data.trend_free, data.take(np.arange(len(data))[-_ROWS_TRIED:])
    kinds: list[Any] = data.target.trends
    folds = [(a, b) for a, b in data.folds(5, settings.seed)[-3:] if can_learn(data.target.take(a))]
    if not folds or data.X.shape[1] > len(data):
        return None
    learner = replace(settings.learner(SKETCH, "auto"), metric="")

    def losses(transforms: Transforms) -> np.ndarray:
        transformed, found = transforms(data), []
        for train, test in folds:
            model, later = learner.fit(transformed.take(train)), data.take(test)
            outputs = model.outputs(model.encode(later.X))
            found.append(later.row_weights @ later.target.losses(outputs))
        return np.array(found)

    def beats(own: np.ndarray, other: np.ndarray) -> bool:
        return bool(np.mean(own < other) > 0.5 and own.sum() < 0.98 * other.sum())

    tried = {kind: losses(replace(trendless, trend=Trend(kind, time))) for kind in kinds}
    # A model's penalty flattens the slope that it learns, so a line takes any tie with the level.
    best: Any = min(kinds[1:] or kinds, key=lambda kind: tried[kind].sum())
    best = "level" if beats(tried["level"], tried[best]) else best
    return Trend(best, time) if beats(tried[best], losses(trendless)) else None
