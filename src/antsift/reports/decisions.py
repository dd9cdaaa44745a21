"""The part of a page that shows what acting on one class's probability would do."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from antsift._utils.score_text import rounded_percent
from antsift.reports.page import COLOURS, new_panel, plot_text, render_page, told_apart

# The fields of `antsift.inspection.DecisionCurves`, as they are stored.
Curves = dict[str, Any]

_BLUE, _GREY = COLOURS[0], COLOURS[-1]
_HEADLINE_SHARE = 0.1


def class_text(target: str, label: Any) -> str:
    """Name a class together with its column, since "1" or "yes" alone says nothing."""
    return repr(f"{target} = {label}")


def lift_text(curves: Curves, target: str, label: Any) -> str:
    """Say what the top tenth of the rows holds; a larger share, if rows are few."""
    top = next(row for row in curves["lift"] if row["share"] >= _HEADLINE_SHARE)
    return (
        f"Of the {top['share']:.0%} of rows judged most likely to have "
        f"{class_text(target, label)}, {rounded_percent(top['precision'])} do, against "
        f"{rounded_percent(curves['base_rate'])} of all rows."
    )


def decision_views(curves: Curves, label: Any, others: Sequence[Curves] = ()) -> Markup:
    """Return the tables and plots of one class, and of any `others`, which each name a "class"."""
    classes = [curves | {"class": label}, *others]
    return Markup(
        render_page(
            "decisions.html", percent=rounded_percent, classes=classes, figures=_figures(classes)
        )
    )


def _panel(xlabel: str, ylabel: str, top: float = 1.0) -> Axes:
    figure, axes = new_panel(3.1)
    # Labels of a known size need no layout engine, which would double the time to draw.
    figure.set_layout_engine(None)
    axes.set_position((0.18, 0.16, 0.76, 0.74))
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(0, top), ylim=(0, top * 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(nbins=5)
    return axes


def _figures(classes: list[Curves]) -> list[tuple[Any, str]]:
    first = classes[0]["curve"]
    label = plot_text(classes[0]["class"], 14)
    about = f" ({label})" if len(classes) == 1 else ""
    bins = [each for curves in classes for each in curves["calibration"]]
    top = min(1.0, 1.15 * max(max(b["predicted"], b.get("high", b["observed"])) for b in bins))
    roc = _panel("false alarms, of the other rows", f"found{about}")
    precision = _panel(f"found{about}", "flags that are right")
    calibration = _panel(f"predicted chance{about}", "how often it happened", top)
    guessing: dict[str, Any] = {"color": _GREY, "linestyle": "--", "linewidth": 1}
    roc.plot([0, 1], [0, 1], **guessing)
    calibration.plot([0, top], [0, top], **guessing)
    lines = []
    for curves, colour in zip(classes, COLOURS, strict=False):
        curve, recalls = curves["curve"], [0, *curves["curve"]["recall"]]
        lines += roc.plot([0, *curve["false_positive_rate"]], recalls, color=colour)
        faint: dict[str, Any] = guessing | {"color": colour, "alpha": 0.5}
        precision.axhline(curves["base_rate"], **faint)
        precision.step(recalls, curve["precision"][:1] + curve["precision"], color=colour)
        points = [(each["predicted"], each["observed"]) for each in curves["calibration"]]
        calibration.plot(*zip(*points, strict=True), "o-", color=colour, ms=4, clip_on=False)
        if bars := [
            (b["predicted"], b["low"], b["high"]) for b in curves["calibration"] if "low" in b
        ]:
            calibration.vlines(*zip(*bars, strict=True), color=colour, linewidth=1)
    if len(classes) > 1:
        names = list(map(plot_text, told_apart([curves["class"] for curves in classes], 16)))
        roc.legend(lines, names, loc="lower right", frameon=False, fontsize=9)

    by_threshold = _panel(f"threshold for {label}", "")
    by_threshold.xaxis.set_major_formatter("{x:g}")
    by_threshold.set_xlim(0, min(1, 1.05 * first["threshold"][0]) or 1)
    for name, style in (("precision", "-"), ("recall", ":")):
        by_threshold.step(
            first["threshold"], first[name], style, where="post", color=_BLUE, label=name
        )
    by_threshold.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    captions = {
        roc: "ROC curve: finding more costs more false alarms. Dashed: guessing.",
        precision: "The more are found (recall), the fewer flags are right (precision).",
        by_threshold: "The same two figures, by the chance from which rows are flagged.",
        calibration: "Calibration: on the dashed line, probabilities mean what they say.",
    }
    if slope := classes[0].get("calibration_slope"):
        captions[calibration] += (
            " Bars are 95% intervals. The slope for {label} is {value:z.2f} ({low:z.2f} to "
            "{high:z.2f}): 1 is right, and under 1 is too sure."
        ).format(label=repr(str(classes[0]["class"])), **slope)
    return [(axes.figure, caption) for axes, caption in captions.items()]
