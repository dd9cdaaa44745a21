"""The rows to learn from, with the table's own labels and those typed into the sheets."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from antsift.errors import InputError
from antsift.findings import Finding
from antsift.tables.forms import TEXT
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.tables.table import Table
from antsift.workflows.label import sheets
from antsift.workflows.label.advice import check_labels
from antsift.workflows.label.parameters import LabelParameters
from antsift.workflows.label.sheets import KEY, OWN_COLUMNS, ROW
from antsift.workflows.label.unused import UnusedAnswer, unused_notes


@dataclass(frozen=True)
class Pool:
    """The features and the labels so far, of which `from_sheets` are not in the table itself."""

    X: pd.DataFrame
    labels: pd.Series
    from_sheets: int
    unused: list[UnusedAnswer]
    notes: list[Finding]


def gather_labels(table: Table, cells: pd.DataFrame, options: LabelParameters) -> Pool:
    """Fill the table's blanks from the answers, and spell each class in one way."""
    source, target, notes = table.source, str(table.y.name), []
    own = cells[target].astype(TEXT)
    is_blank = sheets.stands_for_blank(own)
    if is_blank.any() and not options.keep_na:
        marks, rows = own[is_blank].unique().tolist(), int(is_blank.sum())
        notes.append(Finding.of("label_mark_is_blank", marks=marks, rows=rows, source=source))
        own = own.mask(is_blank)

    answers = cells[KEY].map(options.answers).astype(TEXT)
    both = sheets.tidy_labels(pd.concat([own, answers]), options.keep_case)
    own, answers = both.iloc[: len(own)], both.iloc[len(own) :]
    unused = [*options.unused_answers, *_unused(cells, own, answers, options.answers)]
    notes += [*unused_notes(unused, source, target), *options.sheet_notes]

    labels = own.fillna(answers.mask(answers == "")).rename(target)
    is_mark = labels.isin(MISSING_MARKS) & ~sheets.is_skipped(labels, options.skip)
    if is_mark.any() and not options.keep_na:
        notes.append(Finding.of("label_mark_is_class", marks=labels[is_mark].unique().tolist()))
    check_labels(labels, source)
    return Pool(_features(table), labels, int(labels.count() - own.count()), unused, notes)


def _features(table: Table) -> pd.DataFrame:
    X = table.X.drop(columns=list(OWN_COLUMNS), errors="ignore")
    if X.empty:
        raise InputError.of("label_no_features", source=table.source)
    # Randomised trees draw columns by position, and moving a column should change no advice.
    return X[sorted(X.columns, key=str.casefold)]


def _unused(
    cells: pd.DataFrame, own: pd.Series, answers: pd.Series, by_key: dict[str, str]
) -> Iterator[UnusedAnswer]:
    for key in sorted(by_key.keys() - set(cells[KEY])):
        yield UnusedAnswer(place=key, label=by_key[key], reason="no matching row")
    for row in own.index[own.notna() & answers.notna() & (own != answers)]:
        place = f"row {cells[ROW][row]}, where the table has {own[row]!r}"
        yield UnusedAnswer(place=place, label=answers[row], reason="table differs")
