"""The first screen of an answer: which columns, how few, how good, and the one list."""

from antsift._utils.score_text import format_quantity
from antsift.evaluation.metrics import METRICS
from antsift.reports.answer import text
from antsift.reports.answer.deciding import neglected_class
from antsift.results.scores import SizeScore
from antsift.results.selection import Answer
from antsift.tables.names import counted

_NAMED_IN_SENTENCE, _NAMED_IF_NOT_KEPT = 6, 3
# A shorter list does as well if it gives up no more than this much of the gain over guessing.
_NEGLIGIBLE = 0.02
# A score that goes less of the way from guessing to perfect is called a rough guide.
_MODEST = 0.15


def summary(answer: Answer) -> dict[str, str]:
    """Return the reader's questions, each with its answer."""
    answers = {}
    if answer.scores.is_useful:
        answers["Which columns?"] = f"{_named(answer.selection.selected, _NAMED_IN_SENTENCE)}."
        answers["How few?"] = " ".join([*_other_sizes(answer), *_all_columns(answer)])
    answers["How good?"] = " ".join([*text.follow_up(answer), text.metric_meaning(answer)])
    answers["Can it be used?"] = _use(answer)
    return {question: said for question, said in answers.items() if said}


def _named(names: list[str], most: int, count: int = 0) -> str:
    """List the first few of `count` columns, by default of all these."""
    shown = names[:most]
    if rest := (count or len(names)) - len(shown):
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _points(answer: Answer) -> list[SizeScore]:
    # In the oldest results, only the menu has the headline's figures.
    by_size = {point.size: point for point in [*answer.scores.curve, *answer.scores.menu]}
    return [by_size[size] for size in sorted(by_size)]


def _enough(answer: Answer) -> int | None:
    """Return the fewest columns, short of the kept ones, that score about as well as those."""
    kept = answer.scores.heldout["selected"]
    shorter = (each for each in _points(answer) if each.size < len(answer.selection.selected))
    return next((each.size for each in shorter if _as_good(answer, each.score, kept)), None)


def _as_good(answer: Answer, score: float, other: float) -> bool:
    sign = 1 if METRICS[answer.scores.metric].greater_is_better else -1
    gain = abs(other - answer.scores.heldout["trivial"])
    looks_equal = text.score_text(answer, score) == text.score_text(answer, other)
    return looks_equal or sign * (other - score) <= _NEGLIGIBLE * gain


def _other_sizes(answer: Answer) -> list[str]:
    """Admit whatever in the list speaks against the recommended size."""
    sign = 1 if METRICS[answer.scores.metric].greater_is_better else -1
    points, kept, found = _points(answer), len(answer.selection.selected), []
    best, fewest = max(points, key=lambda point: sign * point.score), _enough(answer)
    is_beaten = not _as_good(answer, answer.scores.heldout["selected"], best.score)
    is_beaten &= best.size < answer.source.candidates
    if fewest and not (is_beaten and fewest == best.size):
        found.append(f"{_first(fewest)} scored about as well")
    if is_beaten:
        found.append(f"{_first(best.size)} scored best, at {text.score_text(answer, best.score)}")
    if found:
        return [f"{', and '.join(found).capitalize()}, though that may be partly luck."]
    return ["Each shorter list below scored worse."] * (points[0].size < kept)


def _first(size: int) -> str:
    return "the first column alone" if size == 1 else f"the first {size:,}"


def _all_columns(answer: Answer) -> list[str]:
    total, scores = answer.source.candidates, answer.scores
    if total == len(answer.selection.selected):
        return []
    score = text.score_text(answer, scores.heldout["all_features"])
    is_close = _as_good(answer, scores.heldout["selected"], scores.heldout["all_features"])
    if text.direction(answer, scores.differences["all_features"]) == "worse":
        return [f"All {total:,} columns do {'slightly ' * is_close}better, at {score}."]
    return [f"All {total:,} columns score {score}, which is not clearly better."]


def _use(answer: Answer) -> str:
    scores = answer.scores
    if not scores.is_useful:
        return "No. The columns below may have come first by chance."
    if any(text.direction(answer, each.difference) == "worse" for each in scores.naive.values()):
        return "Not for forecasts: one that needs no model does better."
    if scores.verdict == "weak":
        return "Only to put rows in a rough order: the score is not clearly better than guessing."
    metric, guessed = METRICS[scores.metric], scores.heldout["trivial"]
    perfect = metric.bounds[metric.greater_is_better]
    use = "Yes, on rows like these, if that is accurate enough for you."
    if abs(scores.heldout["selected"] - guessed) < _MODEST * abs(perfect - guessed):
        use = "Only as a rough guide: it is better than guessing, but not by much."
    if neglected_class(answer) is not None:
        use = "To rank rows, yes. To pick them out, it needs a lower threshold."
    if answer.findings.headlines:
        use = f"Read the warning first. If it does not apply: {use[0].lower()}{use[1:]}"
    return f"{use} The columns predict the outcome, but need not cause it."


def size_rows(answer: Answer, most_named: int) -> list[dict[str, str]]:
    """Describe each size that was scored: the columns that it adds, and the score with them."""
    selection, rows, before = answer.selection, [], 0
    for point in _points(answer):
        names = selection.ranking[before : point.size]
        is_kept = point.size <= len(selection.selected)
        cost = sum(answer.question.costs.get(name, 1.0) for name in selection.ranking[: point.size])
        most = most_named if is_kept else _NAMED_IF_NOT_KEPT
        row = {
            "size": f"{point.size:,}",
            "adds": _named(names, most, point.size - before),
            "score": text.score_text(answer, point.score),
            "chosen": _times_chosen(answer, names) if is_kept else "",
            "cost": format_quantity(cost) if selection.cost else "",
            "place": "chosen" if point.size == len(selection.selected) else "spare" * (not is_kept),
        }
        rows.append(row)
        before = point.size
    return rows


def _times_chosen(answer: Answer, names: list[str]) -> str:
    columns = [answer.selection.column(name) for name in names]
    if all(column.forced for column in columns):
        return "on request"
    counts = [column.folds for column in columns]
    span = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return f"{span} of {answer.selection.folds}"


def tests_sentence(answer: Answer) -> str:
    """Say what a test is, and so where every score comes from."""
    tests = counted(answer.selection.folds, "test")
    rows = "later rows" if answer.question.time else "the rest"
    return (
        f"The scores come from {tests}. Each chose its own columns from some of the rows, and "
        f"predicted {rows}, which it had not seen."
    )
