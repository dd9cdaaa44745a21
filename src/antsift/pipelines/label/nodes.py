"""The steps from a partly labelled table to questions and predictions."""

from dataclasses import replace
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.labelling import sheets
from antsift.labelling.advice import advise, check_classes, check_on_labelled
from antsift.labelling.sheets import KEY, OWN_COLUMNS, ROW, STATUS
from antsift.pipelines.label.parameters import Parameters
from antsift.runtime.sources import Source
from antsift.tables.names import counted
from antsift.tables.table import Table


def copy_cells(table: Table, parameters: Parameters, source: Source) -> pd.DataFrame:
    """Return all of the file's cells as they were typed, with each row's number and key."""
    if source.location is None:
        raise InputError("Built-in sets have no blank labels. Give table=PATH,target=COLUMN.")
    reading = parameters.model_dump(include={"sheet", "decimal", "header"})
    cells = sheets.read_as_typed(
        source.location, source.target, encoding=source.encoding, **reading
    )
    if KEY in cells and STATUS not in cells:
        raise InputError(
            f"{table.details['source']} is a list of rows to label. Leave it where it is, and run "
            "the command on your own table again: the labels typed here are picked up."
        )
    cells = cells.drop(columns=list(OWN_COLUMNS), errors="ignore")
    added = {ROW: cells.index, KEY: sheets.row_keys(cells.drop(columns=table.y.name))}
    return cells.assign(**added).reset_index(drop=True)


def gather_labels(table: Table, cells: pd.DataFrame, parameters: Parameters) -> Table:
    """Fill the table's blanks from the answers, and spell each class in one way."""
    source, notes = table.details["source"], list(table.notes)
    answers = cells[KEY].map(parameters.answers).astype("str")
    own = cells[table.y.name].astype("str")
    both = sheets.tidy_labels(pd.concat([own, answers]), parameters.keep_case)
    own, answers = both.iloc[: len(own)], both.iloc[len(own) :]
    if lost := len(parameters.answers) - answers.count():
        notes.append(
            f"No row of {source} matches {counted(lost, 'earlier answer')}, since rows or columns "
            "have changed. Type those labels into the table itself."
        )
    if (differ := own.notna() & answers.notna() & (own != answers)).any():
        notes.append(
            f"The table and the earlier answers differ in {counted(differ.sum(), 'row')}, first "
            f"row {cells[ROW][differ].iloc[0]}; the table's label counts."
        )
    labels = own.fillna(answers).rename(table.y.name)
    check_classes(labels, source)
    X = table.X.drop(columns=list(OWN_COLUMNS), errors="ignore")
    if X.empty:
        raise InputError(f"{source} has no column to learn from. Bring one back with --keep.")
    # Randomised trees draw columns by position, and moving a column should change no advice.
    X = X[sorted(X.columns, key=str.casefold)]
    ignored = {name: why for name, why in table.details["ignored"].items() if name in cells}
    details = {"ignored": ignored, "answers": int((own.isna() & answers.notna()).sum())}
    return replace(table, X=X, y=labels, notes=notes, details=table.details | details)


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
        "source": pool.details["source"],
        "target": pool.y.name,
        "rows": len(advice),
        "given": given.value_counts().to_dict(),
        "answers": pool.details["answers"],
        "rows_to_label": questions[ROW].astype(int).tolist(),
        "predicted": int((advice[STATUS] == sheets.PREDICTED).sum()),
        "check": check_on_labelled(pool.X, given, seed),
        "ignored": pool.details["ignored"],
        "notes": pool.notes,
    }
