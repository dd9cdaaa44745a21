"""The figures of an answer's page."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator, PercentFormatter

from antsift._utils.score_text import is_percentage
from antsift.reports.page import COLOURS, new_panel, plot_text
from antsift.results.scores import Residuals
from antsift.results.selection import Answer

_BLUE, _ORANGE, _GREY = COLOURS[0], COLOURS[1], COLOURS[-1]


def curve_figure(answer: Answer) -> Figure:
    """Plot the held-out score against the number of columns."""
    figure, axes = new_panel(2.5)
    sizes = [point.size for point in answer.scores.curve]
    spreads = [point.fold_scores or [point.score] for point in answer.scores.curve]
    lows, highs = [min(each) for each in spreads], [max(each) for each in spreads]
    axes.fill_between(sizes, lows, highs, color=_BLUE, alpha=0.13, linewidth=0)
    axes.plot(
        sizes, [point.score for point in answer.scores.curve], "o-", color=_BLUE, markersize=4
    )
    axes.axhline(answer.scores.heldout["all_features"], color=_ORANGE, ls="--", label="all columns")
    kept, word = (
        len(answer.selection.selected),
        "kept" if answer.scores.is_useful else "chosen",
    )
    axes.axvline(kept, color="black", ls=":", label=f"{kept} {word}")
    if answer.scores.verdict != "predicts":
        axes.axhline(answer.scores.heldout["trivial"], color=_GREY, ls="--", label="guessing")
    if sizes[-1] > 12:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        rounds = [step * 10**power for power in range(6) for step in (1, 2, 5)]
        sizes = [size for size in rounds if sizes[0] <= size < sizes[-1] / 1.6] + sizes[-1:]
        sizes = sizes[::-1][:: 1 + len(sizes) // 8]
    axes.set_xticks(sizes, [str(size) for size in sizes])
    axes.set(xlabel="number of columns", ylabel="score")
    axes.ticklabel_format(axis="y", style="plain", useOffset=False)
    if is_percentage(answer.scores.metric):
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=None))
    axes.legend(edgecolor="none", framealpha=0.9, fontsize=9)
    return figure


def residual_figures(answer: Answer) -> list[Figure]:
    """Plot the actual values, and then the residuals, against the predictions."""
    errors = answer.scores.errors
    assert isinstance(errors, Residuals)
    points = errors.points
    actual, predicted = np.array(points["actual"]), np.array(points["predicted"])
    target, span = plot_text(answer.source.target, 24), [predicted.min(), predicted.max()]
    figures = []
    for values, perfect, label in (
        (actual, span, f"actual {target}"),
        (actual - predicted, [0, 0], "actual less predicted"),
    ):
        figure, axes = new_panel(3.1)
        axes.plot(predicted, values, "o", color=_BLUE, alpha=0.35, ms=3, markeredgewidth=0)
        axes.plot(span, perfect, color="black", linestyle="--", linewidth=1)
        axes.set(xlabel=f"predicted {target}", ylabel=label)
        axes.locator_params(nbins=5)
        axes.ticklabel_format(useOffset=False)
        if np.ptp(actual) >= 10_000:
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(EngFormatter(sep=""))
        figures.append(figure)
    return figures
