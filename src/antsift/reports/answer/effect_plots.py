"""The small plot of each kept column's effect, as shapes for `templates/effect.html`.

A page can have dozens, and matplotlib would take a tenth of a second over each.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import EngFormatter, MaxNLocator

from antsift.inspection import EffectPoint
from antsift.reports.page import shortened, told_apart
from antsift.results.explanation import ColumnExplanation

_WIDTH, _ROW_HEIGHT = 330, 18
_MOST_ROWS = 12
_Scale = Callable[[float], float]


@dataclass
class Plot:
    """Shapes, in pixels from the top left."""

    height: float
    width: float = _WIDTH
    grid: list[tuple[float, float, float, float]] = field(default_factory=list)
    bars: list[tuple[float, float, float, float]] = field(default_factory=list)
    texts: list[tuple[float, float, str, str]] = field(default_factory=list)
    line: list[tuple[float, float]] = field(default_factory=list)
    predicted: list[tuple[float, float]] = field(default_factory=list)
    observed: list[tuple[float, float]] = field(default_factory=list)
    omitted: int = 0


def effect_plot(column: ColumnExplanation) -> Plot:
    """Lay out one column's effect."""
    details = column.effect_details
    points = [EffectPoint(**point) for point in column.effect]
    missing = [EffectPoint(**details["missing"])] if details["missing"] else []
    is_chance, histogram = details["target_class"] is not None, details["histogram"]
    if details["kind"] == "hour":
        shares = np.bincount([int(p.position) for p in points], [p.share for p in points], 24)
        histogram = {"low": -0.5, "high": 23.5, "shares": shares}
    elif not histogram or len(points) <= 2:
        if details["kind"] == "category":
            points.sort(key=lambda point: -point.prediction)
        return _titled(_as_rows(points, missing, is_chance), details["target"])
    plot = _along_axis(points, missing, histogram, is_chance, details["kind"] == "date")
    plot.texts.append((2, 11, shortened(details["target"], 26), "start"))
    return _titled(plot, ("hour of " if details["kind"] == "hour" else "") + column.name)


def _titled(plot: Plot, title: str) -> Plot:
    """Name the horizontal axis."""
    plot.height += 15
    plot.texts.append((_WIDTH / 2, plot.height - 4, shortened(title, 26), "middle"))
    return plot


def _scale(low: float, high: float, start: float, end: float) -> _Scale:
    return lambda value: round(start + (end - start) * (value - low) / ((high - low) or 1), 1)


def _ticks(low: float, high: float, is_chance: bool, **options: Any) -> dict[float, str]:
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=2, **options).tick_values(low, high)
    inside = [float(tick) + 0.0 for tick in ticks if low <= tick <= high]
    if is_chance:
        return {tick: f"{100 * tick:.4g}%" for tick in inside if 0 <= tick <= 1}
    write = EngFormatter(sep="") if max(-low, high) >= 10_000 else "{:.5g}".format
    return {tick: write(tick) for tick in inside}


def _span(points: list[EffectPoint]) -> tuple[float, float]:
    values = [value for point in points for value in (point.prediction, point.observed)]
    margin = 0.07 * (np.ptp(values) or abs(values[0]) or 1)
    return min(values) - margin, max(values) + margin


def _as_rows(points: list[EffectPoint], missing: list[EffectPoint], is_chance: bool) -> Plot:
    omitted = max(0, len(points) - _MOST_ROWS)
    points = points[: _MOST_ROWS // 2] + points[_MOST_ROWS // 2 + omitted :] + missing
    bottom = _ROW_HEIGHT * len(points) + 2
    plot, span = Plot(bottom + 16, omitted=omitted), _span(points)
    labels = told_apart([point.label for point in points], 21)
    # Room for the widest letters: a full-width one takes two places.
    left = 8 + 7.5 * max(len(label) + sum(ord(c) > 0x2E80 for c in label) for label in labels)
    x = _scale(*span, min(left, 210) + 4, _WIDTH - 52)
    for tick, text in _ticks(*span, is_chance).items():
        plot.grid.append((x(tick), 0, x(tick), bottom))
        plot.texts.append((x(tick), bottom + 12, text, "middle"))
    plot.texts.append((_WIDTH - 2, bottom + 12, "rows", "end"))
    for place, (point, label) in enumerate(zip(points, labels, strict=True)):
        y = _ROW_HEIGHT * (place + 0.5)
        share = f"{point.share:.0%}" if point.share >= 0.005 else "<1%"
        length = round(40 * point.share / max(each.share for each in points), 1)
        plot.bars.append((_WIDTH - length, y - 7, length, 14))
        plot.texts += [(min(left, 210) - 4, y + 4, label, "end"), (_WIDTH - 2, y + 4, share, "end")]
        plot.predicted.append((x(point.prediction), y))
        plot.observed.append((x(point.observed), y))
    return plot


def _along_axis(
    points: list[EffectPoint],
    missing: list[EffectPoint],
    histogram: dict[str, Any],
    is_chance: bool,
    is_date: bool,
) -> Plot:
    plot, span, bottom = Plot(162), _span(points + missing), 146
    left, right = 58, _WIDTH - (76 if missing else 20)
    low, high = histogram["low"], histogram["high"]
    x, y = _scale(low, high, left, right), _scale(*span, bottom - 22, 20)
    for tick, text in _ticks(*span, is_chance).items():
        plot.grid.append((left - 6, y(tick), _WIDTH, y(tick)))
        plot.texts.append((left - 9, y(tick) + 4, text, "end"))
    if is_date:
        for place, anchor in ((low, "start"), (high, "end")):
            day = (pd.Timestamp(0).as_unit("s") + np.timedelta64(int(place), "D")).date()
            plot.texts.append((x(place), bottom + 13, str(day), anchor))
    else:
        whole = all(point.position.is_integer() for point in points)
        ticks = _ticks(low, high, False, integer=whole)
        plot.texts += [(x(tick), bottom + 13, text, "middle") for tick, text in ticks.items()]
    shares = [*histogram["shares"], *(point.share for point in missing)]
    step, aside = (right - left) / len(histogram["shares"]), _WIDTH - 28
    starts = [left + step * place for place in range(len(histogram["shares"]))] + [aside - step / 2]
    for start, share in zip(starts, shares, strict=False):
        if height := round(20 * share / (max(shares) or 1), 1):
            plot.bars.append(
                (round(start, 1), round(bottom - height, 1), round(step - 1, 1), height)
            )
    plot.grid.append((left - 6, bottom, _WIDTH, bottom))
    plot.texts += [(aside, bottom + 13, "missing", "middle")] * len(missing)
    places = [x(point.position) for point in points] + [aside] * len(missing)
    for place, point in zip(places, points + missing, strict=True):
        plot.predicted.append((place, y(point.prediction)))
        plot.observed.append((place, y(point.observed)))
    plot.line = plot.predicted[: len(points)]
    return plot
