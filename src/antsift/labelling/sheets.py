"""The tables that a person labels in, and the answers that come back in them."""

from pathlib import Path

import pandas as pd

from antsift.errors import InputError
from antsift.tables.names import find_column
from antsift.tables.parsing.labels import label_key, usual_spellings
from antsift.tables.reading import read_table

ROW, KEY = "antsift_row", "antsift_key"
LABEL, STATUS, CONFIDENCE = "antsift_label", "antsift_status", "antsift_confidence"
# A table that was itself written by `antsift label` has these; they are never learnt from.
OWN_COLUMNS = (ROW, KEY, LABEL, STATUS, CONFIDENCE)
GIVEN, TO_LABEL, PREDICTED, BLANK = "given", "to label", "predicted", "blank"


def read_as_typed(path: str | Path, target: str | None, **reading: object) -> pd.DataFrame:
    """Return a file's cells as text, so that 007 stays 007, indexed by their rows' numbers."""
    reading |= {"keep_case": True, "numbered": True, "text_columns": lambda name: True}
    cells = read_table(path, target=target, **reading)  # type: ignore[arg-type]
    cells.attrs = {}
    return cells


def row_keys(cells: pd.DataFrame) -> pd.Series:
    """Name each row by its content, so that an answer finds it after the table was sorted."""
    # A spreadsheet saves 1.50 as 1.5 and 007 as 7.
    plain = cells.astype("str").apply(
        lambda column: (
            column.str.replace(r"^0+(\d)", r"\1", regex=True)
            .str.replace(r"^(-?\d+)[.,](\d*?)0*$", r"\1.\2", regex=True)
            .str.removesuffix(".")
            .str.lower()
        )
    )
    content = pd.util.hash_pandas_object(plain.fillna("").astype(object), index=False)
    copy = content.groupby(content).cumcount()
    return content.map("k{:016x}-".format) + copy.astype("str")


def tidy_labels(labels: pd.Series, keep_case: bool) -> pd.Series:
    """Return labels as text, with one spelling for 1 and 1.0, and for "ill" and "Ill"."""
    text = labels.astype("str").str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)
    return text if keep_case else text.replace(usual_spellings(text.value_counts()))


def is_skipped(labels: pd.Series, word: str | None) -> pd.Series:
    """Tell which labels are the `word` that declines a question."""
    words = [] if word is None else [label_key(word)]
    return labels.map(label_key, na_action="ignore").isin(words)


def questions_sheet(cells: pd.DataFrame, target: str, advice: pd.DataFrame) -> pd.DataFrame:
    """Return the rows to label, the most useful first, with the target's cells to fill in."""
    asked = cells.loc[advice["turn"].dropna().sort_values().index]
    return asked[[ROW, target, *asked.columns.drop([ROW, target, KEY]), KEY]].assign(**{target: ""})


def predictions_sheet(cells: pd.DataFrame, labels: pd.Series, advice: pd.DataFrame) -> pd.DataFrame:
    """Return every row. Predictions stay out of the target, which a later run takes for truth."""
    sheet = cells.drop(columns=KEY).assign(**{str(labels.name): labels})
    return sheet.join(advice[[LABEL, STATUS, CONFIDENCE]].round(3)).join(cells[KEY])


def read_answers(sheet: Path, target: str) -> dict[str, str]:
    """Return the labels typed into a sheet of questions or predictions, by row key."""
    cells = read_as_typed(sheet, target, expected=[KEY])
    labels = cells[find_column(target, cells.columns, str(sheet))].dropna().astype("str")
    written = cells.reindex(index=labels.index, columns=[KEY, LABEL, STATUS]).astype("str")
    typed = (written[STATUS] != GIVEN) | (written[LABEL] != labels)
    keys, labels = written[KEY][typed], labels[typed]
    if keys.isna().any():
        raise InputError(
            f"The label in row {keys.isna().idxmax()} of {sheet} has no {KEY}, which ties it to "
            "your table. Put the key back, or move the label to the table."
        )
    return dict(zip(keys, labels, strict=True))
