"""What the columns do and whom the model fails, in words for the terminal and the page.

The functions that return a list may have nothing to say.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from antsift._utils.score_text import format_quantity, format_score, percent
from antsift.evaluation.metrics import METRICS
from antsift.reports.answer import text
from antsift.results.explanation import ColumnExplanation, Interval, Share
from antsift.results.scores import Score
from antsift.results.selection import Answer

_RATES = {"false_positive_rate": "False positives", "false_negative_rate": "Misses"}


def by_importance(answer: Answer) -> list[ColumnExplanation]:
    """Return the kept columns in the one order in which they are shown."""
    return sorted(
        answer.explanation.columns,
        key=lambda column: -column.shapley.fraction if column.shapley else 0,
    )


def described(answer: Answer) -> list[ColumnExplanation]:
    return [
        each for each in by_importance(answer) if each.effect or each.name in answer.selection.words
    ]


def importance_titles(answer: Answer) -> dict[str, str]:
    """Return the title of each measure that the columns have."""
    metric = text.metric_text(answer) + text.unit_text(answer)
    titles = {"shapley": f"Share of the lead in {metric}", "importance": "Lost without it"}
    return {
        key: title for key, title in titles.items() if getattr(answer.explanation.columns[0], key)
    }


def _share_text(answer: Answer, figure: Share) -> str:
    return importance_text(answer, figure).replace(": ", " of the lead, or ")


def importance_text(answer: Answer, figure: Interval | None) -> str:
    if figure is None:
        return "not measured"
    value, low, high = (
        text.loss_text(answer, each) for each in (figure.value, figure.low, figure.high)
    )
    share = f"{figure.fraction:z.0%}: " if isinstance(figure, Share) else ""
    return f"{share.replace('-', '−')}{value} ({low} to {high})"


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def drivers(answer: Answer) -> list[str]:
    """Name the few columns that have most of the credit."""
    shares = {c.name: c.shapley.fraction for c in by_importance(answer)[:3] if c.shapley}
    if not shares or not answer.scores.is_useful:
        return []
    first, *others = ((name, share) for name, share in shares.items())
    named = [f"{first[0]} ({first[1]:.0%} of the credit)"]
    named += [f"{name} ({share:.0%})" for name, share in others if share >= first[1] / 10]
    return [f"Predictions of {answer.source.target!r} rest most on {_joined(named)}."]


def share_sentences(answer: Answer) -> list[str]:
    """Say which columns overlap, and what share the list does not show."""
    sentences, explanation = [], answer.explanation
    lost = {c.name: c.importance.value if c.importance else 0 for c in explanation.columns}
    for each in (each for each in explanation.overlaps[:3] if each.low > 0):
        # Two that matter by their difference or ratio are alike too.
        needed = sum(lost[name] for name in each.columns) > each.value
        how = (
            "are much alike, yet each is needed" if needed else "overlap, and cover for each other"
        )
        together = _share_text(answer, each)
        sentences.append(f"{_joined(each.columns)} {how}. Together they have {together}.")
    rest = explanation.explained and explanation.explained.other_columns
    if rest and abs(rest.fraction) >= 0.005:
        sentences.append(f"Columns that only some folds kept have {_share_text(answer, rest)}.")
    return sentences


def menu_remark(answer: Answer) -> list[str]:
    """Say why the sizes on offer take the columns in another order, if they do."""
    ordered = [column.name for column in by_importance(answer)]
    if not answer.scores.is_useful or ordered == answer.selection.selected:
        return []
    return [
        "The sizes take the columns in the search's order, which favours what a column adds to "
        "the others. The order by share can differ, since columns that overlap divide their credit."
    ]


def worst_segment(answer: Answer) -> list[str]:
    if not (worst := answer.explanation.worst_segment):
        return []
    errors = worst.error, worst.error_elsewhere
    if answer.question.classes:
        how = "{} of its predictions are wrong, against {} elsewhere".format(*map(percent, errors))
    else:
        how = "it is off by {} on average, against {} elsewhere".format(
            *map(format_quantity, errors)
        )
    return [
        f"The model does clearly worse where {worst.column} is {worst.value!r} "
        f"({worst.rows:,} rows): {how}."
    ]


def subgroup_rows(answer: Answer, name: str) -> list[list[str]]:
    """Give a header, then the figures for each value of a column."""
    parts = answer.explanation.subgroups[name]
    metric = parts[0].metric
    shown = {metric: [None if p.score is None else Score(p.score, p.low, p.high) for p in parts]}
    rates = [key for key in parts[0].rates if key != metric]
    # Accuracy has said all that the error rate would.
    rates = [key for key in rates if (key, metric) != ("error_rate", "accuracy")]
    shown |= {key: [part.rates[key] for part in parts] for key in rates}
    table = {
        name: [str(part.value) for part in parts],
        "Rows ": [f"{p.rows:,}" for p in parts],
    }
    for key, figures in shown.items():
        title = _RATES.get(key) or text.metric_text(answer, key)
        write = partial(format_score, key if key in METRICS else "accuracy")
        table[title[0].upper() + title[1:]] = [_interval(write, each) for each in figures]
    if calibrations := [part.calibration for part in parts if part.calibration]:
        label, classes = answer.scores.positive_class, answer.question.classes
        about = "mean" if not classes else "right" if label is None else repr(str(label))
        number = percent if classes else format_quantity
        table[f"Predicted {about}"] = [number(each.predicted) for each in calibrations]
        table["Observed"] = [_interval(number, each.observed) for each in calibrations]
    return [[title.strip() for title in table], *map(list, zip(*table.values(), strict=True))]


def _interval(write: Callable[[float], str], figure: Score | None) -> str:
    if figure is None:
        return "–"
    if figure.low is None or figure.high is None:
        return write(figure.value)
    low, high = (write(end).removesuffix("%") for end in (figure.low, figure.high))
    return f"{write(figure.value)} ({low} to {high})"


def interaction_sentence(answer: Answer) -> str:
    interaction = answer.explanation.interaction
    assert interaction
    names, labels, table = interaction.columns, interaction.labels, interaction.table
    if table is None or labels is None:
        return f"{_joined(names)} act together: what each does depends on the values of the others."
    grid, write = np.array(table), prediction_writer(answer)
    # The two values of the second column at which the first does the most different things.
    centred = grid - grid.mean(axis=0)
    apart = np.ptp(centred[:, :, None] - centred[:, None, :], axis=0)
    one, other = np.unravel_index(apart.argmax(), apart.shape)
    change = centred[:, one] - centred[:, other]
    start, end = sorted([change.argmin(), change.argmax()])
    moves = [
        f"from {write(grid[start, at])} to {write(grid[end, at])} "
        f"where {subject} is {labels[1][at]}"
        for at, subject in ((one, names[1]), (other, "it"))
    ]
    return (
        f"What {names[0]} does depends on {names[1]}. Going from {labels[0][start]} to "
        f"{labels[0][end]} takes the predicted {interaction.target} "
        f"{moves[0]}, but {moves[1]}."
    )


def prediction_writer(answer: Answer) -> Callable[[float], str]:
    return percent if answer.question.classes else format_quantity


def coefficient_rows(answer: Answer) -> list[list[str]]:
    """Give a header, then each coefficient of a linear model; nothing for other models."""
    rows, title = [], ""
    for column in by_importance(answer):
        about = column.effect_details.get("target", "")
        for each in column.coefficients:
            step = (
                f"each {each['per']:,g} more"
                if "per" in each
                else f"{each['level']}, against {each['against']}"
            )
            size, title = f"× {each['value']:.3f}", f"Factor on the predicted {about}"
            if each["scale"] == "change":
                size = ("+" if each["value"] > 0 else "") + format_quantity(each["value"])
                title = f"Change in the predicted {about}"
            elif each["scale"] == "odds ratio":
                label, title = str(column.effect_details["target_class"]), "Odds ratio"
                step += f": the odds of {label!r} to {str(each['versus'])!r}"
            rows.append([column.name, step, size])
    return [["Column", "For", title], *rows] if rows else []


def formula_rows(answer: Answer) -> list[list[str]]:
    """Give a header, then each constructed feature with its folds and what it adds."""
    rows, metric = [], answer.selection.constructed[0].metric
    for each in answer.selection.constructed:
        adds = "not measured"
        if found := each.adds:
            figures = (found.value, found.low, found.high)
            value, low, high = (text.change_text(answer, figure, metric) for figure in figures)
            adds = f"{value}{text.unit_text(answer, metric)} ({low} to {high})"
        rows.append([each.formula, f"{each.folds} of {answer.selection.folds} folds", adds])
    return [["Constructed", "Found in", f"Change in {text.metric_text(answer, metric)}"], *rows]
