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
class Treatment:
    """The columns of numbers that are taken as categories, and the trend to carry, if any."""

    codes: tuple[str, ...] = ()
    trend: Trend | None = None

    @classmethod
    def of(cls, data: Dataset, settings: Settings, most_columns: int | None) -> "Treatment":
        if settings.strategy != "guided" or settings.model == "points":
            return cls()
        is_number = data.series in data.X and data.X[data.series].dtype.kind in "iuf"
        codes = dict.fromkeys([*find_codes(data), *filter(None, [data.series] * is_number)])
        plain = cls(tuple(codes))
        needed = {*settings.keep, *data.trend_free, data.series} & {*data.X}
        if not {*data.trend_free} & needed or len(needed) > (most_columns or np.inf):
            return plain
        return _best_forward(plain, data, settings)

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
            scores = data.learn_words(name)[1]
            steps = np.linspace(0, 1, int(np.clip(len(data) // 50, 3, 12)), endpoint=False)
            edges = np.quantile(scores[:, 0], steps)
            grades = (
                scores.argmax(axis=1) if scores.shape[1] > 1 else edges.searchsorted(scores[:, 0])
            )
            X[name] = pd.Categorical(grades)
        return replace(data, X=X, trend=None, schema=replace(data.schema, forms={}))

    def required(self, data: Dataset) -> list[str]:
        """Return the columns without which the trend cannot be carried."""
        return (
            [name for name in (self.trend.time, data.series) if name and name in data.X]
            if self.trend
            else []
        )


def _best_forward(plain: Treatment, data: Dataset, settings: Settings) -> Treatment:
    """Carry the trend that predicts the latest periods best, if it wins most of them."""
    (time,), data = data.trend_free, data.take(np.arange(len(data))[-_ROWS_TRIED:])
    kinds = data.target.trends
    folds = [(a, b) for a, b in data.folds(5, settings.seed)[-3:] if can_learn(data.target.take(a))]
    if not folds or data.X.shape[1] > len(data):
        return plain
    learner = replace(settings.learner(SKETCH, "auto"), metric="")

    def losses(treatment: Treatment) -> np.ndarray:
        treated, found = treatment(data), []
        for train, test in folds:
            model, later = learner.fit(treated.take(train)), data.take(test)
            found.append(
                later.row_weights @ later.target.losses(model.outputs(model.encode(later.X)))
            )
        return np.array(found)

    def beats(own: np.ndarray, other: np.ndarray) -> bool:
        return bool(np.mean(own < other) > 0.5 and own.sum() < 0.98 * other.sum())

    tried = {kind: losses(replace(plain, trend=Trend(kind, time))) for kind in kinds}
    # A model's penalty flattens the slope that it learns, so a line takes any tie with the level.
    best: Any = min(kinds[1:] or kinds, key=lambda kind: tried[kind].sum())
    best = "level" if beats(tried["level"], tried[best]) else best
    return replace(plain, trend=Trend(best, time)) if beats(tried[best], losses(plain)) else plain
