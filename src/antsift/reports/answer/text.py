"""The sentences of an answer, shared by the terminal and the page."""

from antsift._utils.score_text import format_quantity, format_score, is_percentage
from antsift.evaluation.metrics import METRICS
from antsift.inspection import is_skewed
from antsift.reports.answer.kinds import KINDS
from antsift.reports.decisions import lift_text
from antsift.reports.findings import qualifier
from antsift.reports.options import option
from antsift.results.model_summary import RangeBand
from antsift.results.scores import ClassErrors
from antsift.results.selection import Answer, KeptColumn
from antsift.tables.names import counted

MODEL_LABELS = {
    "auto": "the model chosen in each fold",
    "neighbours": "5 nearest neighbours",
    "linear": "a linear model",
    "forest": "a random forest",
    "boosting": "gradient boosting",
    "kernel": "a kernel model",
    "boosted_linear": "a boosted linear model",
    "svm": "a support vector machine",
    "points": "a points score",
}
_NAIVE = {"last_value": "repeating the last value", "last_season": "repeating the last season"}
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


def model_label(answer: Answer) -> str:
    """Name the model that was asked for, or the blend that the folds chose."""
    name, kernel = answer.question.model, answer.question.kernel
    if name == "auto":
        return _blend_label(answer.model.model_weights)
    return MODEL_LABELS[name] + (f" ({kernel} kernel)" if kernel else "")


def _blend_label(shares: dict[str, float]) -> str:
    ordered = sorted(shares, key=lambda name: -shares[name])
    *first, last = [MODEL_LABELS[name] for name in ordered if shares[name] >= 0.15]
    if shares[ordered[0]] >= 0.75 or not first:
        return ("" if shares[ordered[0]] > 0.999 else "mainly ") + MODEL_LABELS[ordered[0]]
    return f"a blend of {', '.join(first)} and {last}"


def score_text(answer: Answer, value: float) -> str:
    return format_score(answer.scores.metric, value)


def change_text(answer: Answer, value: float, metric: str | None = None) -> str:
    """Write a difference of two scores, with its sign."""
    size = format_score(metric or answer.scores.metric, abs(value)).removesuffix("%")
    return size if not size.strip("0.") else f"{'−' if value < 0 else '+'}{size}"


def loss_text(answer: Answer, value: float) -> str:
    """Write a difference of two scores, with a sign only if it is negative."""
    return change_text(answer, value).removeprefix("+")


def unit_text(answer: Answer, metric: str | None = None) -> str:
    """Give the unit of a difference of two scores, with a leading space, if it has one."""
    return " points" if is_percentage(metric or answer.scores.metric) else ""


def metric_text(answer: Answer, name: str | None = None) -> str:
    """Name a metric, by default the answer's, with the class that it is about."""
    name = name or answer.scores.metric
    metric, about = METRICS[name], answer.question.positive
    if not metric.by_class:
        return metric.label
    if len(answer.question.classes) == 2:
        if name == "roc_auc":
            return metric.label  # Either of two classes has the same area.
        if name == "average_precision":
            about = answer.scores.positive_class
    return f"macro {metric.label}" if about is None else f"{metric.label} for {str(about)!r}"


def interval_text(answer: Answer, low: float, high: float) -> str:
    return f"{score_text(answer, low)} to {score_text(answer, high)}"


def task_text(answer: Answer) -> str:
    task = KINDS[answer.question.task].task(answer)
    return task + (
        f" (inferred; {option('task')} overrides)" if answer.question.task_inferred else ""
    )


def baseline_text(answer: Answer) -> str:
    return KINDS[answer.question.task].baseline(answer)


def headline(answer: Answer) -> str:
    """Give the answer in one sentence, with one score at most."""
    target, kept, total = (
        answer.source.target,
        len(answer.selection.selected),
        answer.source.candidates,
    )
    columns = f"{kept:,} of {counted(total, 'column')}"
    if answer.scores.verdict == "nothing":
        return (
            f"Nothing here predicts {target!r}: on held-out rows, neither the best-looking "
            f"columns nor all together did measurably better than chance with "
            f"{model_label(answer)}."
        )
    if answer.scores.verdict == "needs_more_columns":
        return (
            f"No small set of columns was found that predicts {target!r}: the {kept} chosen do "
            f"no better than chance, though all {total} together show some signal."
        )
    if answer.scores.verdict == "weak":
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
    label, meaning = METRICS[answer.scores.metric].label, _MEANINGS.get(answer.scores.metric)
    return f"{label[0].upper()}{label[1:]} is {meaning}." if meaning else ""


def follow_up(answer: Answer) -> list[str]:
    """Say what the predictions are good for, in the sentences that follow the headline."""
    sentences = []
    if not answer.scores.is_useful:
        return []
    total = answer.source.candidates
    if answer.scores.verdict == "weak":
        sentences.append(f"Try {_next_try(answer)}.")
    elif _MANY_COLUMNS <= total < 2 * len(answer.selection.selected) and _fewer_do_worse(answer):
        sentences.append("That is many columns, but no small subset does as well.")
    if _direction(answer, "all_features") == "worse":
        better = score_text(answer, answer.scores.heldout["all_features"])
        sentences.append(f"All columns do better, at {better}.")
    if answer.explanation.decisions and answer.scores.scores_probabilities:
        sentences.append(
            lift_text(answer.explanation.decisions[0], answer.explanation.decisions[0]["class"])
        )
    if answer.scores.metric == "roc_auc" and not answer.question.metric_named:
        sentences.append(_accuracy_text(answer))
    sentences += naive_sentences(answer)
    if answer.model.range_bands:
        sentences.append(_range_text(*answer.model.range_bands))
    return sentences + KINDS[answer.question.task].follow_up(answer)


def _accuracy_text(answer: Answer) -> str:
    errors = answer.scores.errors
    assert isinstance(errors, ClassErrors)
    own, guessed = errors.accuracy, errors.majority_accuracy
    least = answer.scores.score_intervals["accuracy"][0]
    verb = "against the" if least > guessed else "not clearly above the"
    return (
        f"Accuracy is {format_score('accuracy', own)}, {verb} {format_score('accuracy', guessed)} "
        f"of always guessing {str(answer.scores.trivial_answer)!r}."
    )


def _range_text(low: RangeBand, middle: RangeBand, high: RangeBand) -> str:
    narrow, wide = sorted([low, high], key=lambda band: band.half_width)
    if wide.half_width <= 1.25 * narrow.half_width:
        return f"A prediction's 90% range is about ±{format_quantity(middle.half_width)}."
    ends = (
        f"±{format_quantity(band.half_width)} around {format_quantity(band.prediction)}"
        for band in (low, high)
    )
    return "A prediction's 90% range goes from {} to {}.".format(*ends)


def _fewer_do_worse(answer: Answer) -> bool:
    sign = 1 if METRICS[answer.scores.metric].greater_is_better else -1
    small = [each for each in answer.scores.curve if each.size <= answer.source.candidates / 2]
    worst = min(sign * end for end in answer.scores.intervals["selected"])
    return all(sign * each.score < worst for each in small)


def _rows_promised(answer: Answer) -> str:
    if usual_rows := qualifier(answer.findings.warnings):
        return usual_rows.strip()
    time, group = answer.question.time, answer.question.group
    later = "later rows" if time else "new rows"
    if group:
        return f"for {'later rows with ' * bool(time)}new values of {group!r}"
    if any(each.code == "subjects" for each in answer.findings.assumed):
        return f"on {later} of new subjects"
    tame = any(
        each.code == "wild_value" and "second" in each.values for each in answer.findings.assumed
    )
    return f"on {later}{' without wild values' * tame}"


def _promise(answer: Answer) -> str:
    if not answer.findings.has_interval:
        return f"{score_text(answer, answer.scores.heldout['selected'])} (no reliable interval)"
    interval = interval_text(answer, *answer.scores.intervals["selected"])
    return f"{score_text(answer, answer.scores.heldout['selected'])} (95% interval {interval})"


def _next_try(answer: Answer) -> str:
    errors = answer.scores.errors
    counts = [each["rows"] for each in errors.classes] if isinstance(errors, ClassErrors) else []
    if answer.scores.metric in ("accuracy", "error_rate") and is_skewed(counts):
        return f"{option('metric', 'roc_auc')} or balanced_accuracy"
    if answer.scores.metric in ("recall", "specificity") and answer.question.positive is not None:
        return f"{option('metric', 'f1')} or balanced_accuracy, which count both kinds of mistake"
    return (
        "more rows"
        if answer.question.model == "auto"
        else f"more rows or {option('model', 'auto')}"
    )


def _direction(answer: Answer, name: str) -> str | None:
    difference = answer.scores.differences[name]
    if difference.low <= 0 <= difference.high:
        return None
    higher_is_better = METRICS[answer.scores.metric].greater_is_better
    return "better" if (difference.value > 0) == higher_is_better else "worse"


def comparison_text(answer: Answer, name: str) -> str:
    """Say whether the selection differs from "all_features" or "trivial" by more than noise."""
    difference = answer.scores.differences[name]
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
    share = column.folds / answer.selection.folds
    if column.forced:
        return "kept on request"
    return "firm" if share >= 0.8 else "likely" if share >= 0.5 else "shaky"


def size_text(answer: Answer, size: int) -> str:
    text = f"all {size:,}" if size == answer.source.candidates > 1 else counted(size, "column")
    if size != len(answer.selection.selected):
        return text
    return f"{text} ({'recommended' if answer.scores.is_useful else 'chosen'})"


def naive_sentences(answer: Answer) -> list[str]:
    """Set the score beside the forecasts that need no model, if there are any."""
    sign, parts = 1 if METRICS[answer.scores.metric].greater_is_better else -1, []
    for name, naive in answer.scores.naive.items():
        least, most = sorted(sign * end for end in (naive.difference.low, naive.difference.high))
        verdict = "worse" if least > 0 else "better" if most < 0 else "within noise"
        parts.append(
            f"{_NAIVE[name]} scores {format_score(answer.scores.metric, naive.score)} ({verdict})"
        )
    return [f"With no model, {', and '.join(parts)}."] * bool(parts)


def words_sentences(answer: Answer, column: str) -> list[str]:
    """List a column's most telling words, if it is free text."""
    sides = answer.selection.words.get(column, {})
    return [f"Towards {side}: {', '.join(words)}." for side, words in sides.items() if words]
