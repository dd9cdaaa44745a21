"""The sentences of an answer, shared by the terminal and the page."""

import re

from antsift._utils.score_text import format_quantity, format_score, is_percentage
from antsift.evaluation.metrics import METRICS
from antsift.inspection import is_skewed
from antsift.reports.decisions import lift_text
from antsift.reports.kinds import KINDS
from antsift.reports.treatment_text import naive_sentences
from antsift.results.selection import Answer, KeptColumn, MenuEntry
from antsift.tables.names import counted
from antsift.workflows.select.explanation import names_a_class

_MANY_COLUMNS = 10
_MEANINGS = {
    "accuracy": "the share of rows predicted right",
    "error_rate": "the share of rows predicted wrong",
    "balanced_accuracy": "the share of each class predicted right, averaged over the classes",
    "precision": "the share of a class's predictions that are right",
    "recall": "the share of a class that is found",
    "specificity": "the share of other rows that are not taken for a class",
    "f1": "a blend of the share of a class that is found and the share of its predictions that "
    "are right",
    "roc_auc": "how often a row of a class is rated above one outside it: 0.5 is guessing, and 1 "
    "is perfect",
    "average_precision": "how many of the rows rated highest belong to the class: 1 is perfect",
    "log_loss": "how surprised the model is by what happens: 0 is perfect",
    "brier": "the mean squared error of the probabilities: 0 is perfect",
    "r2": "the share of the target's variance that is predicted: 0 is guessing, and 1 is perfect",
    "mae": "how far off a prediction is on average",
    "mse": "the mean of the squared errors, in which large ones count most",
    "rmse": "how far off a prediction typically is, with large errors counting most",
    "c_index": "how often the row with the earlier event is rated riskier: 0.5 is guessing",
    "uno_c": "Harrell's C up to the horizon, weighted for censoring: 0.5 is guessing",
    "horizon_brier": "the mean squared error of the risks, weighted for censoring: 0 is perfect",
    "poisson_deviance": "how badly the predicted rates fit the counts: 0 is perfect",
    "tweedie_deviance": "how badly the predicted means fit the amounts: 0 is perfect",
    "rps": "the error of the grades' probabilities, in which far misses count most: 0 is perfect",
}


def is_useful(answer: Answer) -> bool:
    """Tell whether the kept columns did better than chance."""
    return answer.verdict in ("predicts", "weak")


def score_text(answer: Answer, value: float) -> str:
    return format_score(answer.metric, value)


def change_text(answer: Answer, value: float) -> str:
    """Write a difference of two scores, with its sign."""
    size = score_text(answer, abs(value)).removesuffix("%")
    return size if not size.strip("0.") else f"{'−' if value < 0 else '+'}{size}"


def loss_text(answer: Answer, value: float) -> str:
    """Write a difference of two scores, with a sign only if it is negative."""
    return change_text(answer, value).removeprefix("+")


def unit_text(answer: Answer) -> str:
    """Give the unit of a difference of two scores, with a leading space, if it has one."""
    return " points" if is_percentage(answer.metric) else ""


def metric_text(answer: Answer, name: str | None = None) -> str:
    """Name a metric, by default the answer's, with the class that it is about."""
    name = name or answer.metric
    metric, about = METRICS[name], answer.positive
    if not metric.by_class:
        return metric.label
    if len(answer.errors["classes"]) == 2:
        if name == "roc_auc":
            return metric.label  # Either of two classes has the same area.
        if name == "average_precision":
            about = answer.positive_class
    return f"macro {metric.label}" if about is None else f"{metric.label} for {str(about)!r}"


def interval_text(answer: Answer, low: float, high: float) -> str:
    return f"{score_text(answer, low)} to {score_text(answer, high)}"


def task_text(answer: Answer) -> str:
    task = KINDS[answer.task].task(answer)
    return task + (" (inferred; --task overrides)" if answer.task_inferred else "")


def baseline_text(answer: Answer) -> str:
    return KINDS[answer.task].baseline(answer)


def headline(answer: Answer) -> str:
    """Give the answer in one sentence, with one score at most."""
    target, kept, total = answer.target, len(answer.selected), answer.candidates
    columns = f"{kept:,} of {counted(total, 'column')}"
    if answer.verdict == "nothing":
        return (
            f"Nothing here predicts {target!r}: on held-out rows, neither the best-looking "
            f"columns nor all together did measurably better than chance with "
            f"{answer.model_label}."
        )
    if answer.verdict == "needs_more_columns":
        return (
            f"No small set of columns was found that predicts {target!r}: the {kept} chosen do "
            f"no better than chance, though all {total} together show some signal."
        )
    if answer.verdict == "weak":
        return (
            f"There is some signal about {target!r} in {columns}, but in {metric_text(answer)} "
            f"it does not clearly beat the baseline, {baseline_text(answer)}."
        )
    return (
        f"Keep {columns} to predict {target!r}, and {_rows_promised(answer)} expect "
        f"{metric_text(answer)} of {_promise(answer)}."
    )


def metric_meaning(answer: Answer) -> str:
    """Explain the answer's metric in a few words, if there are any for it."""
    label, meaning = METRICS[answer.metric].label, _MEANINGS.get(answer.metric)
    return f"{label[0].upper()}{label[1:]} is {meaning}." if meaning else ""


def follow_up(answer: Answer) -> list[str]:
    """Say what the predictions are good for, in the sentences that follow the headline."""
    sentences = []
    if not is_useful(answer):
        return []
    total = answer.candidates
    if answer.verdict == "weak":
        sentences.append(f"Try {_next_try(answer)}.")
    elif _MANY_COLUMNS <= total < 2 * len(answer.selected) and _fewer_do_worse(answer):
        sentences.append("That is many columns, but no small subset does as well.")
    if _direction(answer, "all_features") == "worse":
        better = score_text(answer, answer.heldout["all_features"])
        sentences.append(f"All columns do better, at {better}.")
    if answer.decisions and names_a_class(answer):
        sentences.append(lift_text(answer.decisions[0], answer.decisions[0]["class"]))
    if answer.metric == "roc_auc" and not answer.metric_named:
        sentences.append(_accuracy_text(answer))
    sentences += naive_sentences(answer)
    if answer.range_bands:
        sentences.append(_range_text(*answer.range_bands))
    return sentences + KINDS[answer.task].follow_up(answer)


def _accuracy_text(answer: Answer) -> str:
    own, guessed = answer.errors["accuracy"], answer.errors["majority_accuracy"]
    least = answer.score_intervals["accuracy"][0]
    verb = "against the" if least > guessed else "not clearly above the"
    return (
        f"Accuracy is {format_score('accuracy', own)}, {verb} {format_score('accuracy', guessed)} "
        f"of always guessing {str(answer.trivial_answer)!r}."
    )


def _range_text(low: dict[str, float], middle: dict[str, float], high: dict[str, float]) -> str:
    narrow, wide = sorted([low, high], key=lambda band: band["half_width"])
    if wide["half_width"] <= 1.25 * narrow["half_width"]:
        return f"A prediction's 90% range is about ±{format_quantity(middle['half_width'])}."
    ends = (
        f"±{format_quantity(band['half_width'])} around {format_quantity(band['prediction'])}"
        for band in (low, high)
    )
    return "A prediction's 90% range goes from {} to {}.".format(*ends)


def _fewer_do_worse(answer: Answer) -> bool:
    sign = 1 if METRICS[answer.metric].greater_is_better else -1
    small = [each for each in answer.curve if each.size <= answer.candidates / 2]
    worst = min(sign * end for end in answer.intervals["selected"])
    return all(sign * each.score < worst for each in small)


def _rows_promised(answer: Answer) -> str:
    if answer.checks.qualifier:
        return answer.checks.qualifier.strip()
    later = "later rows" if answer.time else "new rows"
    if answer.group:
        return f"for {'later rows with ' * bool(answer.time)}new values of {answer.group!r}"
    if any(each.code == "subjects" for each in answer.assumed):
        return f"on {later} of new subjects"
    tame = any(each.code == "wild_value" and each.score for each in answer.assumed)
    return f"on {later}{' without wild values' * tame}"


def _promise(answer: Answer) -> str:
    if not answer.checks.has_interval:
        return f"{score_text(answer, answer.heldout['selected'])} (no reliable interval)"
    interval = interval_text(answer, *answer.intervals["selected"])
    return f"{score_text(answer, answer.heldout['selected'])} (95% interval {interval})"


def _next_try(answer: Answer) -> str:
    counts = [each["rows"] for each in answer.errors.get("classes", ())]
    if answer.metric in ("accuracy", "error_rate") and is_skewed(counts):
        return "--metric roc_auc or balanced_accuracy"
    if answer.metric in ("recall", "specificity") and answer.positive is not None:
        return "--metric f1 or balanced_accuracy, which count both kinds of mistake"
    return "more rows" if answer.model == "auto" else "more rows or --model auto"


def _direction(answer: Answer, name: str) -> str | None:
    difference = answer.differences[name]
    if difference.low <= 0 <= difference.high:
        return None
    higher_is_better = METRICS[answer.metric].greater_is_better
    return "better" if (difference.value > 0) == higher_is_better else "worse"


def comparison_text(answer: Answer, name: str) -> str:
    """Say whether the selection differs from "all_features" or "trivial" by more than noise."""
    difference = answer.differences[name]
    value, low, high = difference.value, difference.low, difference.high
    if value == low == high == 0:
        return "the selection scores the same"
    bounds = " to ".join(change_text(answer, bound) for bound in (low, high))
    span = f"{change_text(answer, value)}{unit_text(answer)}; {bounds}"
    if direction := _direction(answer, name):
        return f"the selection is {direction} by more than noise ({span})"
    return f"the difference is within noise ({span})"


def stability_word(answer: Answer, column: KeptColumn) -> str:
    """Say how reliably a kept column is chosen again from other rows."""
    share = column.folds / answer.folds
    if column.forced:
        return "kept on request"
    return "firm" if share >= 0.8 else "likely" if share >= 0.5 else "shaky"


def size_text(answer: Answer, size: int) -> str:
    text = f"all {size:,}" if size == answer.candidates > 1 else counted(size, "column")
    if size != len(answer.selected):
        return text
    return f"{text} ({'recommended' if is_useful(answer) else 'chosen'})"


def other_notes(answer: Answer) -> list[str]:
    """Return the notes that are not among the headline's warnings."""
    return [note for note in answer.notes if note not in answer.warnings]


def can_be_kept(reason: str) -> bool:
    """Tell whether a column was left out by antsift's judgement rather than the user's."""
    return not re.match(r"left out on request|the \w+ column:", reason)


def menu(answer: Answer) -> list[MenuEntry]:
    """Return the sizes on offer; in format 1, the selection and all columns."""
    sizes = {answer.candidates: "all_features", len(answer.selected): "selected"}
    return answer.menu or [
        MenuEntry(size=size, score=answer.heldout[key], low=low, high=high)
        for size, key in sorted(sizes.items())
        for low, high in [answer.intervals[key]]
    ]
