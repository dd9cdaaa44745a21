"""What the columns do and whom the model fails, in words for the terminal and the page.

The functions that return a list may have nothing to say.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from antsift._utils.score_text import format_quantity, format_score, percent
from antsift.reports.answer import text
from antsift.reports.decisions import class_text
from antsift.results.explanation import ColumnExplanation, Mistakes, Subgroup
from antsift.results.scores import Score
from antsift.results.selection import Answer

_MISTAKES = {
    "misses": "misses {} of the rows with {}",
    "false_alarms": "raises a false alarm for {} of the rows without {}",
}
_RATES = (
    ("Misses", "false_negative_rate", "misses"),
    ("False alarms", "false_positive_rate", "false_alarms"),
)


def described(answer: Answer) -> list[ColumnExplanation]:
    words = answer.selection.words
    return [each for each in answer.explanation.columns if each.effect or each.name in words]


def stands_in_for(answer: Answer) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for column in answer.explanation.columns:
        for name, _ in column.stand_ins:
            found.setdefault(name, []).append(column.name)
    return found


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def percentages(answer: Answer) -> list[tuple[list[str], int]]:
    """Return each kept column or overlapping set with its whole per cent; these add up to 100.

    The columns that only some folds kept come last, without names.
    """
    explanation, fractions = answer.explanation, dict[tuple[str, ...], float]()
    sets = {name: each.columns for each in explanation.overlaps for name in each.columns}
    for column in explanation.columns:
        members = sets.get(column.name, [column.name])
        key = tuple(name for name in answer.selection.selected if name in members)
        fractions[key] = fractions.get(key, 0) + (column.shapley.fraction if column.shapley else 0)
    if rest := explanation.explained and explanation.explained.other_columns:
        fractions[()] = rest.fraction
    exact = np.clip(list(fractions.values()), 0, None)
    if len(exact) < 2 or not exact.any():
        return []
    exact = 100 * exact / exact.sum()
    whole = exact.astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: 100 - whole.sum()]] += 1
    listed = zip(map(list, fractions), whole.tolist(), strict=True)
    return [(names, amount) for names, amount in listed if names or amount]


def worst_segment(answer: Answer) -> list[str]:
    worst = answer.explanation.worst_segment
    if not worst or not worst.mistakes:
        return []
    where = f"Where {worst.column} is {worst.value} ({worst.rows:,} rows)"
    if errors := worst.mistakes.get("errors"):
        if answer.question.classes:
            return [
                f"{where}, {errors.error:.0%} of the predictions are wrong, against "
                f"{worst.error_elsewhere:.0%} for other rows of the same classes."
            ]
        here, elsewhere = map(format_quantity, (errors.error, worst.error_elsewhere))
        return [
            f"{where}, the prediction is off by {here} on average, against {elsewhere} for other "
            "rows with similar predictions."
        ]
    clauses = []
    for kind in sorted(worst.mistakes, key=lambda kind: kind not in worst.worse):
        each = worst.mistakes[kind]
        clause = _MISTAKES[kind].format(_whole_percent(each.error), sought_text(answer))
        if not answer.question.weight:
            clause += f" ({_count(each)})"
        if each.elsewhere is not None:
            clause += f", against {_whole_percent(each.elsewhere)} elsewhere"
        clauses.append(clause)
    return [f"{where}, the model {'. It '.join(clauses)}."]


def sought_text(answer: Answer) -> str:
    """Name the class that can be missed."""
    return class_text(answer.source.target, answer.scores.positive_class)


def _count(mistakes: Mistakes) -> str:
    """Only for rows without weights, whose rate is a count."""
    return f"{round(mistakes.error * mistakes.rows):,} of {mistakes.rows:,}"


def subgroup_rows(answer: Answer, name: str) -> list[list[str]]:
    """Give a header, then the figures for each value of a column."""
    parts = answer.explanation.subgroups[name]
    rows = [
        {"Rows": f"{part.rows:,}"} | _error_cells(answer, part) | _calibration_cells(answer, part)
        for part in parts
    ]
    cells = ([str(part.value), *row.values()] for part, row in zip(parts, rows, strict=True))
    return [[name, *rows[0]], *cells]


def _error_cells(answer: Answer, part: Subgroup) -> dict[str, str]:
    """Accuracy and R² are left out, since they follow the mix of outcomes in the subgroup."""
    if "false_negative_rate" in part.rates:
        cells = {}
        for title, rate, kind in _RATES:
            cells[title] = _interval(_whole_percent, part.rates[rate])
            if (counted := part.mistakes.get(kind)) and not answer.question.weight:
                cells[title] = f"{_count(counted)}: {cells[title]}"
        return cells
    for rate, title, write in (
        ("error_rate", "Wrong", _whole_percent),
        ("mae", "Average error", format_quantity),
    ):
        if rate in part.rates:
            elsewhere = part.mistakes["errors"].elsewhere if part.mistakes else None
            like = "–" if elsewhere is None else write(elsewhere)
            return {title: _interval(write, part.rates[rate]), "For like rows elsewhere": like}
    score = None if part.score is None else Score(part.score, part.low, part.high)
    title = text.metric_text(answer, part.metric)
    return {title[0].upper() + title[1:]: _interval(partial(format_score, part.metric), score)}


def _calibration_cells(answer: Answer, part: Subgroup) -> dict[str, str]:
    if not part.calibration:
        return {}
    about, write = "average", prediction_writer(answer)
    if answer.question.classes:
        is_sought = "false_negative_rate" in part.rates
        about, write = sought_text(answer) if is_sought else "to be right", _whole_percent
    return {
        f"Predicted {about}": write(part.calibration.predicted),
        "Observed": _interval(write, part.calibration.observed),
    }


def _whole_percent(share: float) -> str:
    return f"{share:.0%}" if 0.02 <= share <= 0.99 or share in (0, 1) else percent(share)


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
    for column in answer.explanation.columns:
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
        rows.append([each.formula, f"{each.folds} of {answer.selection.folds} tests", adds])
    return [["Formula", "Found in", f"Change in {text.metric_text(answer, metric)}"], *rows]
