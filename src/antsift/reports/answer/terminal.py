"""An answer as `antsift select` prints it."""

from antsift.findings import Finding
from antsift.reports.answer import explanation, text
from antsift.reports.card import card_lines
from antsift.reports.findings import assumed_lines
from antsift.reports.messages.left_out import can_be_kept, reason_kind
from antsift.reports.options import option
from antsift.results.selection import Answer
from antsift.tables.names import counted, listing

_COLUMNS_PRINTED, _NOTES_PRINTED = 25, 10


def terminal_lines(answer: Answer) -> list[str]:
    """Return the few lines that `antsift select` prints."""
    notes = answer.findings.remarks
    lines = [
        f"{answer.source.table}: {counted(answer.source.rows, 'row')}; {text.task_text(answer)}",
        "",
        text.headline(answer),
        *assumed_lines(answer.findings.assumed),
        *(f"Warning: {warning}" for warning in answer.findings.headlines),
        *explanation.drivers(answer),
        *text.follow_up(answer),
        *explanation.worst_segment(answer),
        *(_column_lines(answer) + _formula_lines(answer) if answer.scores.is_useful else []),
        *card_lines(answer),
        "",
        f"Held-out {text.metric_text(answer)} with {text.model_label(answer)}; "
        "each fold chose its own columns:",
        *_menu_lines(answer),
        *explanation.menu_remark(answer),
        *_subgroup_lines(answer),
        "",
        *_left_out_lines(answer.findings.ignored),
        *(f"Note: {note}" for note in notes[:_NOTES_PRINTED]),
    ]
    if len(notes) > _NOTES_PRINTED:
        lines.append(f"The report has {counted(len(notes) - _NOTES_PRINTED, 'more note')}.")
    return lines


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(40, max(map(len, cells))) for cells in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def _column_lines(answer: Answer) -> list[str]:
    columns, figures = explanation.by_importance(answer), explanation.importance_titles(answer)
    rows = [["Column", *figures.values(), "Chosen in"]]
    for column in columns[:_COLUMNS_PRINTED]:
        cells = [explanation.importance_text(answer, getattr(column, key)) for key in figures]
        kept = answer.selection.column(column.name)
        folds = (
            f"{kept.folds} of {answer.selection.folds} folds, {text.stability_word(answer, kept)}"
        )
        rows.append([column.name, *cells, folds])
    more = len(columns) - _COLUMNS_PRINTED
    lines = ["", *_aligned(rows), *[f"  and {more:,} more, listed in the report"] * (more > 0)]
    lines += [
        f"{name}: {' '.join(text.words_sentences(answer, name))}" for name in answer.selection.words
    ]
    return lines + explanation.share_sentences(answer)


def _subgroup_lines(answer: Answer) -> list[str]:
    tables = (explanation.subgroup_rows(answer, name) for name in answer.explanation.subgroups)
    return [line for rows in tables for line in ("", *_aligned(rows))]


def _formula_lines(answer: Answer) -> list[str]:
    return ["", *_aligned(explanation.formula_rows(answer))] if answer.selection.constructed else []


def _menu_lines(answer: Answer) -> list[str]:
    rows = []
    for entry in answer.scores.menu:
        is_all = entry.size == answer.source.candidates > len(answer.selection.selected)
        interval = f"({text.interval_text(answer, entry.low, entry.high)})"
        remark = text.comparison_text(answer, "all_features") if is_all else interval
        rows.append(
            [text.size_text(answer, entry.size), text.score_text(answer, entry.score), remark]
        )
    baseline = text.score_text(answer, answer.scores.heldout["trivial"])
    return _aligned([*rows, ["baseline", baseline, text.comparison_text(answer, "trivial")]])


def _left_out_lines(ignored: dict[str, Finding]) -> list[str]:
    by_kind: dict[str, list[str]] = {}
    for name, reason in ignored.items():
        by_kind.setdefault(reason_kind(reason), []).append(name)
    if not by_kind:
        return []
    listed = "; ".join(f"{listing(names, 5)} ({kind})" for kind, names in by_kind.items())
    if not any(map(can_be_kept, ignored.values())):
        return [f"Left out: {listed}."]
    return [f"Left out: {listed}. {option('keep', 'COLUMN')} brings one back."]
