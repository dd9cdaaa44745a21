"""The words and figures that differ with the kind of target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from antsift._utils.score_text import format_quantity, format_score
from antsift.evaluation.metrics import METRICS
from antsift.reports.page import COLOURS, new_panel, plot_text
from antsift.results.selection import Answer
from antsift.tables.names import counted

_GROUP_NAMES = {1: ["all"], 2: ["lower", "higher"], 3: ["low", "middle", "high"]}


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


def _count_sentences(answer: Answer) -> list[str]:
    explained = next(
        score for name, score in answer.scores.by_metric.items() if name.endswith("d2")
    )
    lowest, highest = _errors(answer).lift[0], _errors(answer).lift[-1]
    least, most = (format_quantity(part.observed) for part in (lowest, highest))
    of = "the exposure" if answer.question.exposure else "rows"
    return [
        f"The model explains {explained:z.1%} of the deviance. The {highest.share:.0%} of {of} "
        f"with the highest predictions had {most}{per_exposure(answer)} on average, and the lowest "
        f"{lowest.share:.0%} had {least}."
    ]


def _grade_sentences(answer: Answer) -> list[str]:
    error, right = answer.scores.by_metric["grade_error"], answer.scores.by_metric["accuracy"]
    return [
        f"The predicted grade is off by {error:.2f} on average, and is exactly right for "
        f"{right:.1%} of rows."
    ]


def _survival_sentences(answer: Answer) -> list[str]:
    first, groups = _errors(answer).horizons[0], _errors(answer).risk_groups
    uno, brier, constant = (
        format_score("c_index", score)
        for score in (answer.scores.by_metric["uno_c"], first.brier, first.baseline_brier)
    )
    sentences = [
        f"Up to {answer.source.target} {first.horizon:,.15g}, Uno's C is {uno}, and the Brier "
        f"score is {brier}, against {constant} for one risk for all."
    ]
    low, high = groups[0].risks[0], groups[-1].risks[0]
    if len(groups) > 1 and None not in (low, high):
        sentences.append(
            f"By then {high:.0%} of the high-risk group had the event, and {low:.0%} of the "
            "low-risk group."
        )
    return sentences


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
        lambda answer: (
            f"time to {answer.question.event!r}, {counted(_errors(answer).events, 'event')}"
        ),
        lambda _: "one risk for all",
        _survival_sentences,
        "answer/survival.html",
    ),
}


def group_names(answer: Answer) -> list[str]:
    return _GROUP_NAMES[len(_errors(answer).risk_groups)]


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
    """Plot each risk group's Kaplan–Meier curve."""
    figure, axes = new_panel(3.1)
    colours = [COLOURS[0], *[COLOURS[-1]] * (len(_errors(answer).points) > 2), COLOURS[1]]
    for name, curve, colour in zip(
        group_names(answer), _errors(answer).points, colours, strict=False
    ):
        axes.step(curve["times"], curve["event_free"], where="post", c=colour, label=f"{name} risk")
    for each in _errors(answer).horizons:
        axes.axvline(each.horizon, color="black", ls=":", linewidth=1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(
        xlabel=plot_text(answer.source.target, 24), ylabel="still without the event", xlim=(0, None)
    )
    axes.legend(edgecolor="none", fontsize=9)
    return figure


def calibration_figure(answer: Answer) -> Figure:
    """Plot the observed risk by each horizon against the predicted one."""
    figure, axes = new_panel(3.1)
    for each in _errors(answer).horizons:
        predicted = [risk.predicted for risk in each.calibration]
        observed = [risk.observed for risk in each.calibration]
        axes.plot(predicted, observed, "o-", markersize=4, label=f"by {each.horizon:,.15g}")
    top = min(1.0, max(axes.get_xlim()[1], axes.get_ylim()[1]))
    axes.plot([0, top], [0, top], color="black", ls="--", linewidth=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="predicted risk", ylabel="observed risk")
    axes.legend(edgecolor="none", fontsize=9)
    return figure
