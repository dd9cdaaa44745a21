"""The words and figures that differ with the kind of target."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from antsift._utils.score_text import format_quantity
from antsift.evaluation.metrics import METRICS
from antsift.reports.page import COLOURS, new_panel, plot_text
from antsift.results.scores import Score
from antsift.results.selection import Answer
from antsift.tables.names import counted

_GROUP_NAMES = {1: ["all"], 2: ["lower", "higher"], 3: ["low", "middle", "high"]}
_RATIO_NAMES = {"survival": "hazard ratio", "count": "rate ratio"}
# Lines and marks differ in shape as well as colour, so that they can be told apart in grey.
_LINES, _MARKERS = ("-", "--", ":", "-."), "os^Dv"


def event_text(answer: Answer) -> str:
    """Name the event by its column, unless that is named for the event's absence."""
    return "the event" if answer.findings.reverses_event else repr(answer.question.event)


@dataclass(frozen=True)
class Kind:
    """What an answer calls its task and its baseline, and says after the headline.

    `section` is the template of the page's own part for this kind, and `errors` that of its
    errors, which come last.
    """

    task: Callable[[Answer], str]
    baseline: Callable[[Answer], str]
    follow_up: Callable[[Answer], list[str]] = lambda _: []
    section: str | None = None
    errors: str | None = None


def _errors(answer: Answer) -> Any:
    """Return the account of the errors, whose type the caller knows from the kind."""
    return answer.scores.errors


def _class_baseline(answer: Answer) -> str:
    texts = {"ranks": "a random order", "probabilities": "always the classes' shares"}
    return texts.get(
        METRICS[answer.scores.metric].needs, f"always {str(answer.scores.trivial_answer)!r}"
    )


def per_exposure(answer: Answer) -> str:
    return f" per unit of {answer.question.exposure!r}" if answer.question.exposure else ""


def risk_with_interval(risk: Score | None) -> str:
    if risk is None:
        return "–"
    if risk.low is None or risk.high is None:
        return f"{risk.value:.0%}"
    digits = int(np.clip(-np.log10(risk.high - risk.low + 1e-9) - 0.3, 0, 3))
    value, low, high = (f"{each:.{digits}%}" for each in (risk.value, risk.low, risk.high))
    return f"{value} ({low[:-1]} to {high[:-1]})"


def _count_sentences(answer: Answer) -> list[str]:
    lowest, highest = _errors(answer).lift[0], _errors(answer).lift[-1]
    least, most = (format_quantity(part.observed) for part in (lowest, highest))
    of = "the exposure" if answer.question.exposure else "rows"
    return [
        f"The {highest.share:.0%} of {of} with the highest predictions had {most}"
        f"{per_exposure(answer)} on average, and the lowest {lowest.share:.0%} had {least}."
    ] * (lowest is not highest)


def _grade_sentences(answer: Answer) -> list[str]:
    error, right = answer.scores.by_metric["grade_error"], answer.scores.by_metric["accuracy"]
    return [
        f"The prediction is off by {error:.2f} of a grade on average, and is exactly right for "
        f"{right:.0%} of rows."
    ]


def _survival_sentences(answer: Answer) -> list[str]:
    first, groups = _errors(answer).horizons[0], _errors(answer).risk_groups
    low, high = groups[0], groups[-1]
    if low is high or None in (low.risks[0], high.risks[0]):
        return []
    return [
        f"By {answer.source.target} {first.horizon:,.15g}, the event had come to "
        f"{high.risks[0]:.0%} of the {high.rows:,} rows with the highest predicted risk, against "
        f"{low.risks[0]:.0%} of the {low.rows:,} with the lowest."
    ]


KINDS = {
    "classification": Kind(
        lambda answer: f"classification, {len(_errors(answer).classes)} classes",
        _class_baseline,
        errors="answer/class_errors.html",
    ),
    "regression": Kind(
        lambda _: "regression",
        lambda answer: f"always {format_quantity(float(answer.scores.trivial_answer))}",
        errors="answer/residuals.html",
    ),
    "count": Kind(
        lambda answer: (
            ("an amount" if answer.scores.metric.startswith("tweedie") else "a count")
            + per_exposure(answer)
        ),
        lambda answer: (
            f"always {format_quantity(float(answer.scores.trivial_answer))}{per_exposure(answer)}"
        ),
        _count_sentences,
        "answer/count.html",
    ),
    "ordinal": Kind(
        lambda answer: f"{len(_errors(answer).classes)} ordered classes",
        _class_baseline,
        _grade_sentences,
        errors="answer/class_errors.html",
    ),
    "survival": Kind(
        lambda answer: f"time to {event_text(answer)}, {counted(_errors(answer).events, 'event')}",
        lambda _: "one risk for all",
        _survival_sentences,
        "answer/survival.html",
    ),
}


def group_names(answer: Answer) -> list[str]:
    return _GROUP_NAMES[len(_errors(answer).risk_groups)]


def group_table(answer: Answer) -> list[list[str]]:
    """Give a header, then each risk group with its cut-offs and its observed risks."""
    groups, horizons = _errors(answer).risk_groups, _errors(answer).horizons
    times = [f"{each.horizon:,.15g}" for each in horizons]
    cuts = [f"{100 * each.cut_off:.3g}%" for each in groups[1:] if each.cut_off is not None]
    spans = ["–"] * len(groups)
    if cuts:
        between = [f"{low} to {high}" for low, high in pairwise(cuts)]
        spans = [f"under {cuts[0]}", *between, f"{cuts[-1]} or more"]
    header = ["Group", f"Predicted risk by {times[0]}", "Rows", "Events"]
    table = [header + [f"Observed by {time} (95% interval)" for time in times]]
    for name, span, group in zip(group_names(answer), spans, groups, strict=True):
        risks = group.intervals or [None if each is None else Score(each) for each in group.risks]
        counts = [f"{group.rows:,}", f"{group.events:,}"]
        table.append([name, span, *counts, *map(risk_with_interval, risks)])
    return table


def ratio_table(answer: Answer) -> list[list[str]]:
    """Give a header, then each ratio with its interval."""
    table = [["Column", "For", ratio_name(answer).capitalize(), "95% interval"]]
    for row in answer.model.ratios:
        step = f"each {row['per']:,.15g} more" if "per" in row else None
        low, high = row.get("low", 0), row.get("high", 0)
        # Enough digits to tell the ends apart, and a small ratio from 0.
        digits = int(np.clip(1.7 - np.log10(min(high - low, 10 * low) + 1e-9), 2, 6)) if high else 3
        value = f"{row['value']:,.{digits}f}" + " †" * row.get("penalised", False)
        interval = f"{low:,.{digits}f} to {high:,.{digits}f}" if high else "–"
        about = step or f"{row['level']}, against {row['against']}"
        table.append([row["column"], about, value, interval])
    return table


def ratio_name(answer: Answer) -> str:
    return _RATIO_NAMES.get(answer.question.task, "odds ratio")


def lift_figure(answer: Answer) -> Figure:
    """Plot the observed and the predicted rate, by predicted rate."""
    figure, axes = new_panel(3.0)
    parts, overall = _errors(answer).lift, _errors(answer).overall
    shares = [part.share for part in parts]
    observed, predicted = [part.observed for part in parts], [part.predicted for part in parts]
    middles = [sum(shares[:place]) + share / 2 for place, share in enumerate(shares)]
    axes.bar(middles, observed, shares, color=COLOURS[0], alpha=0.55, ec="white", label="observed")
    axes.plot(middles, predicted, "o-", color=COLOURS[1], markersize=4, label="predicted")
    axes.axhline(overall.observed, color=COLOURS[-1], ls="--", label="overall")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(
        xlabel=f"{'exposure' if answer.question.exposure else 'rows'}, by rising prediction",
        ylabel=plot_text(
            answer.source.target
            + (f" / {answer.question.exposure}" if answer.question.exposure else "")
        ),
        xlim=(0, 1),
    )
    axes.legend(edgecolor="none", fontsize=9)
    return figure


def survival_figure(answer: Answer) -> Figure:
    """Plot each risk group's Kaplan–Meier curve with its band, above its numbers at risk."""
    figure, axes = new_panel(3.9)
    curves, names = _errors(answer).points, group_names(answer)
    colours = [COLOURS[0], *["black"] * (len(curves) > 2), COLOURS[1]]
    for name, curve, colour, line in zip(names, curves, colours, _LINES, strict=False):
        times = curve["times"]
        axes.step(times, curve["event_free"], line, where="post", c=colour, label=f"{name} risk")
        if "low" in curve:
            band = (times, curve["low"], curve["high"])
            axes.fill_between(*band, step="post", color=colour, alpha=0.14, linewidth=0)
    for each in _errors(answer).horizons:
        axes.axvline(each.horizon, color=COLOURS[-1], linewidth=0.6)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=plot_text(answer.source.target, 24), ylabel="still without the event")
    axes.set(xlim=(0, None), ylim=(max(0, axes.get_ylim()[0]), None))
    axes.legend(edgecolor="none", fontsize=9, loc="lower left")
    if "ticks" in curves[0]:
        _write_numbers_at_risk(axes, names, curves)
    return figure


def _write_numbers_at_risk(axes: Axes, names: list[str], curves: list[dict[str, Any]]) -> None:
    ticks = curves[0]["ticks"]
    axes.set_xticks(ticks, [f"{tick:,.15g}" for tick in ticks])

    def write(text: str, time: float, line: int, shift: int = 0, **style: Any) -> None:
        offset = (shift, -44 - 12 * line)
        anchor = ("data", "axes fraction")
        axes.annotate(text, (time, 0), offset, anchor, "offset points", fontsize=9, **style)

    write("Number at risk", 0, 0, -52, weight="bold")
    for line, (name, curve) in enumerate(zip(names, curves, strict=True), start=1):
        write(name, 0, line, -52)
        for tick, rows in zip(ticks, curve["at_risk"], strict=True):
            write(f"{rows:,.0f}", tick, line, ha="center")


def calibration_figure(answer: Answer) -> Figure:
    """Plot the observed risk by each horizon, with its interval, against the predicted one."""
    figure, axes = new_panel(3.9)
    styles = zip(_errors(answer).horizons, cycle(_MARKERS), cycle(COLOURS), strict=False)
    for each, marker, colour in styles:
        predicted = [risk.predicted for risk in each.calibration]
        observed = [risk.observed for risk in each.calibration]
        axes.plot(predicted, observed, marker, c=colour, ms=5, label=f"by {each.horizon:,.15g}")
        bars = [(r.predicted, r.low, r.high) for r in each.calibration if r.low is not None]
        if bars:
            axes.vlines(*zip(*bars, strict=True), color=colour, linewidth=1)
    top = min(1.0, max(axes.get_xlim()[1], axes.get_ylim()[1]))
    axes.plot([0, top], [0, top], color="black", ls="--", linewidth=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="predicted risk", ylabel="observed risk")
    axes.legend(edgecolor="none", fontsize=9, loc="upper left")
    return figure
