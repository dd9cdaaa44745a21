"""What `label` says of a table, its labels and the sheets of earlier runs."""

from collections.abc import Callable
from typing import Any

from antsift.findings import Finding
from antsift.reports.wording import fill

_CELLS_SHOWN = 20


def _about_cells(template: str) -> Callable[..., str]:
    """Return the wording of unused answers, whose template may name their `count` and `cells`."""

    def words(finding: Finding, answers: list[dict[str, str]], **values: Any) -> str:
        cells = [
            f"{repr(each['label'][:60]) if each['label'] else 'a blank'} ({each['place']})"
            for each in answers
        ]
        more = len(cells) - _CELLS_SHOWN
        rest = f" and {more:,} more, listed in result.json" if more > 0 else ""
        listed = ", ".join(cells[:_CELLS_SHOWN]) + rest
        return fill(template, count=len(cells), cells=listed, column=finding.columns[0], **values)

    return words


WORDING = {
    "label_needs_file": "Built-in sets have no blank labels. Give table=PATH,target=COLUMN.",
    "label_table_is_sheet": "{source} is a list of rows to label. Leave it where it is, and run "
    "the command on your own table again: the labels typed here are picked up.",
    "label_no_features": "{source} has no column to learn from. Bring one back with {--keep}.",
    "label_not_classes": "The target {column!r} of {source} has {count:,} different values, such "
    "as {examples:list}, and labels must be classes. Name another column, or group the values "
    "into classes.",
    "label_mark_is_blank": "{marks:list} in {rows:# row} of {source} is taken for no label. "
    "If it is a class, pass {--keep-na}.",
    "label_mark_is_class": "The label {marks:list} is taken for a class. If it means no label, "
    "declare it with {--na-values} or {--skip}.",
    "sheet_unreadable": "No answer was taken from {place}. {error}",
    "sheet_without_target": "No answer was taken from {place}. It has no column {column!r}.",
    "sheet_lost_heading": "No answer was taken from {place}. It has no column {column!r}. "
    "Put that heading back.",
    "sheet_rows_left_out": "{place}: {note}",
    "unused_no_matching_row": _about_cells(
        "No row of {source} matches {count:# earlier answer}, since rows or columns have changed: "
        "{cells}. Type those labels into the table itself."
    ),
    "unused_table_differs": _about_cells(
        "The table and the earlier answers differ in {count:# row}, and the table's label "
        "counts: {cells}. Correct or blank it in the table itself."
    ),
    "unused_replaced": _about_cells(
        "The sheets disagree in {count:# row}, and the newer sheet counts. Not used: {cells}."
    ),
    "unused_wrong_column": _about_cells(
        "Only the column {column!r} is read. Not used: {cells}. Type labels there."
    ),
    "unused_other_target": _about_cells(
        "Not used, being for another target than {column!r}: {cells}."
    ),
    "unused_declared_missing": _about_cells(
        "Not used, since {--na-values} declares them missing: {cells}."
    ),
}
