"""The part of a page that shows what acting on one class's probability would do."""

from typing import Any

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from antsift.inspection.wording import percent
from antsift.reports.page import COLOURS, new_panel, plot_text, render_page

# The fields of `antsift.inspection.DecisionCurves`, as they are stored.
Curves = dict[str, Any]

_BLUE, _ORANGE, _GREY = COLOURS[0], COLOURS[1], COLOURS[-1]
_HEADLINE_SHARE = 0.1


def lift_text(curves: Curves, label: Any) -> str:
    """Say what the top tenth of the rows holds; a larger share, if rows are few."""
    top = next(row for row in curves["lift"] if row["share"] >= _HEADLINE_SHARE)
    return (
        f"Of the {top['share']:.0%} of rows rated highest, {percent(top['precision'])} are "
        f"{str(label)!r}, against {percent(curves['base_rate'])} overall: a lift of "
        f"{top['lift']:.1f}."
    )


def decision_views(curves: Curves, label: Any, *, suffix: str = "", plots: bool = True) -> Markup:
    """Return the lift and threshold tables, whose ids end in `suffix`, and the four plots."""
    figures = _figures(curves, plot_text(label, 14)) if plots else []
    content = {"curves": curves, "label": str(label), "suffix": suffix, "figures": figures}
    return Markup(render_page("decisions.html", percent=percent, **content))


def _panel(xlabel: str, ylabel: str, top: float = 1.0) -> tuple[Figure, Axes]:
    figure, axes = new_panel(3.1)
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(0, top), ylim=(0, top * 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(nbins=5)
    return figure, axes


def _figures(curves: Curves, label: str) -> list[tuple[Figure, str]]:
    curve, guessing = curves["curve"], {"color": _GREY, "linestyle": "--", "linewidth": 1}

    roc, axes = _panel("false positive rate", f"recall of {label}")
    axes.plot([0, 1], [0, 1], **guessing)
    axes.plot([0, *curve["false_positive_rate"]], [0, *curve["recall"]], color=_BLUE)

    precision_recall, axes = _panel(f"recall of {label}", "precision")
    axes.axhline(curves["base_rate"], **guessing)
    precisions = [curve["precision"][0], *curve["precision"]]
    axes.step([0, *curve["recall"]], precisions, where="pre", color=_BLUE)

    by_threshold, axes = _panel("threshold", "")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlim(0, min(1, 1.05 * curve["threshold"][0]) or 1)
    for name, colour in (("precision", _BLUE), ("recall", _ORANGE)):
        axes.step(curve["threshold"], curve[name], where="post", color=colour, label=name)
    by_threshold.legend(loc="outside upper center", ncols=2, frameon=False)

    predicted, observed = (
        [each[key] for each in curves["calibration"]] for key in ("predicted", "observed")
    )
    top = min(1.0, 1.15 * max(predicted + observed))
    calibration, axes = _panel(f"predicted chance of {label}", "observed share", top)
    axes.plot([0, top], [0, top], **guessing)
    axes.plot(predicted, observed, "o-", color=_BLUE, markersize=5, clip_on=False)
    return [
        (roc, "ROC curve: finding more of the class costs more false alarms. Dashed: guessing."),
        (precision_recall, "Precision-recall curve. Dashed: guessing."),
        (by_threshold, "Precision and recall when rows at or above a threshold are flagged."),
        (calibration, "Calibration: on the dashed line, probabilities mean what they say."),
    ]
