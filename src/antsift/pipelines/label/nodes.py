"""The steps from a partly labelled table to questions and predictions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.pipelines.label.parameters import Parameters
from antsift.runtime.sources import Source
from antsift.tables.forms import TEXT
from antsift.tables.names import counted, listing
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.tables.table import Table
from antsift.workflows.label import sheets
from antsift.workflows.label.advice import advise, check_labels, check_on_labelled
from antsift.workflows.label.matching import row_keys
from antsift.workflows.label.sheets import KEY, OWN_COLUMNS, ROW, STATUS
from antsift.workflows.label.unused import UnusedAnswer, unused_notes


def copy_cells(table: Table, parameters: Parameters, source: Source) -> pd.DataFrame:
    """Return all of the file's cells as they were typed, with each row's number and key."""
    if source.location is None:
        raise InputError("Built-in sets have no blank labels. Give table=PATH,target=COLUMN.")
    reading = parameters.reading_options() | {"encoding": source.encoding}
    cells = sheets.read_as_typed(source.location, source.target, **reading)
    cells.attrs = {}
    if KEY in cells and STATUS not in cells:
        raise InputError(
            f"{table.source} is a list of rows to label. Leave it where it is, and run "
            "the command on your own table again: the labels typed here are picked up."
        )
    cells = cells.drop(columns=list(OWN_COLUMNS), errors="ignore")
    added = {ROW: cells.index, KEY: row_keys(cells, str(table.y.name))}
    return cells.assign(**added).reset_index(drop=True)


def gather_labels(table: Table, cells: pd.DataFrame, parameters: Parameters) -> Table:
    """Fill the table's blanks from the answers, and spell each class in one way."""
    source, target, notes = table.source, str(table.y.name), list(table.notes)
    own, answers = cells[target].astype(TEXT), cells[KEY].map(parameters.answers).astype(TEXT)
    if not parameters.keep_na and (blank := sheets.stands_for_blank(own)).any():
        notes.append(
            f"{listing(own[blank].unique())} in {counted(blank.sum(), 'row')} of {source} is taken "
            "for no label. If it is a class, pass --keep-na."
        )
        own = own.mask(blank)
    both = sheets.tidy_labels(pd.concat([own, answers]), parameters.keep_case)
    own, answers = both.iloc[: len(own)], both.iloc[len(own) :]
    unused = [*parameters.unused_answers, *_unused(cells, own, answers, parameters.answers)]
    notes += [*unused_notes(unused, source, target), *parameters.sheet_notes]
    labels = own.fillna(answers.mask(answers == "")).rename(target)
    marks = labels[labels.isin(MISSING_MARKS)]
    marks = marks[~sheets.is_skipped(marks, parameters.skip)]
    if len(marks) and not parameters.keep_na:
        notes.append(
            f"The label {listing(marks.unique())} is taken for a class. If it means no label, "
            "declare it with --na-values or --skip."
        )
    check_labels(labels, source)
    X = table.X.drop(columns=list(OWN_COLUMNS), errors="ignore")
    if X.empty:
        raise InputError(f"{source} has no column to learn from. Bring one back with --keep.")
    # Randomised trees draw columns by position, and moving a column should change no advice.
    X = X[sorted(X.columns, key=str.casefold)]
    return replace(
        table,
        X=X,
        y=labels,
        notes=notes,
        ignored={name: why for name, why in table.ignored.items() if name in cells},
        details={
            "answers": int(labels.count() - own.count()),
            "unused": [each.model_dump() for each in unused],
        },
    )


def _unused(
    cells: pd.DataFrame, own: pd.Series, answers: pd.Series, by_key: dict[str, str]
) -> Iterator[UnusedAnswer]:
    for key in sorted(by_key.keys() - set(cells[KEY])):
        yield UnusedAnswer(place=key, label=by_key[key], reason="no matching row")
    for row in own.index[own.notna() & answers.notna() & (own != answers)]:
        place = f"row {cells[ROW][row]}, where the table has {own[row]!r}"
        yield UnusedAnswer(place=place, label=answers[row], reason="table differs")


def choose_and_predict(pool: Table, parameters: Parameters, seed: int) -> pd.DataFrame:
    """Choose the rows to label next, and predict the other blanks."""
    skipped = sheets.is_skipped(pool.y, parameters.skip)
    return advise(pool.X, pool.y, skipped, parameters.batch_size, seed)


def lay_out_sheets(
    cells: pd.DataFrame, pool: Table, advice: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the rows to label, and all rows with their predictions."""
    questions = sheets.questions_sheet(cells, str(pool.y.name), advice)
    return questions, sheets.predictions_sheet(cells, pool.y, advice)


def describe_result(
    pool: Table, advice: pd.DataFrame, questions: pd.DataFrame, seed: int
) -> dict[str, Any]:
    """Gather what the command prints."""
    given = pool.y.where(advice[STATUS] == sheets.GIVEN)
    return {
        "kind": "labels",
        "source": pool.source,
        "target": pool.y.name,
        "rows": len(advice),
        "given": given.value_counts(sort=False)
        .sort_values(ascending=False, kind="stable")
        .to_dict(),
        "answers": pool.details["answers"],
        "unused": pool.details["unused"],
        "rows_to_label": questions[ROW].astype(int).tolist(),
        "predicted": int((advice[STATUS] == sheets.PREDICTED).sum()),
        "check": check_on_labelled(pool.X, given, seed),
        "ignored": pool.ignored,
        "notes": pool.notes,
    }
