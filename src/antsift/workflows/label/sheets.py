"""The tables that a person labels in."""

from pathlib import Path
from typing import Any

import pandas as pd

from antsift.tables.forms import TEXT
from antsift.tables.parsing.labels import label_key, usual_spellings
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.tables.reading import read_table

ROW, KEY = "antsift_row", "antsift_key"
LABEL, STATUS, CONFIDENCE = "antsift_label", "antsift_status", "antsift_confidence"
# A table that was itself written by `antsift label` has these; they are never learnt from.
OWN_COLUMNS = (ROW, KEY, LABEL, STATUS, CONFIDENCE)
GIVEN, TO_LABEL, PREDICTED, BLANK = "given", "to label", "predicted", "blank"


def read_as_typed(path: str | Path, target: str | None, **reading: Any) -> pd.DataFrame:
    """Return a file's cells as text, so that 007 and NA stay, indexed by their rows' numbers."""
    reading |= {"keep_case": True, "keep_na": True, "numbered": True}
    return read_table(path, target=target, text_columns=lambda name: True, **reading)


def tidy_labels(labels: pd.Series, keep_case: bool) -> pd.Series:
    """Return labels as text, with one spelling for 1 and 1.0, and for "ill" and "Ill"."""
    text = labels.astype(TEXT).str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)
    return text if keep_case else text.replace(usual_spellings(text.value_counts(), by_hand=True))


def stands_for_blank(labels: pd.Series) -> pd.Series:
    """Tell which of a table's labels are its way of writing "no label", as R's NA is.

    Beside cells that are truly blank, and unless it fills most rows, such a mark was typed.
    """
    marks = labels.isin(MISSING_MARKS)
    return marks & (not labels.hasnans or marks.mean() > 0.5)


def is_skipped(labels: pd.Series, word: str | None) -> pd.Series:
    """Tell which labels are the `word` that declines a question."""
    words = [] if word is None else [label_key(word)]
    return labels.map(label_key, na_action="ignore").isin(words)


def questions_sheet(cells: pd.DataFrame, target: str, advice: pd.DataFrame) -> pd.DataFrame:
    """Return the rows to label, the most useful first, with the target's cells to fill in."""
    asked = cells.loc[advice["turn"].dropna().sort_values(kind="stable").index]
    return asked[[ROW, target, *asked.columns.drop([ROW, target, KEY]), KEY]].assign(**{target: ""})


def predictions_sheet(cells: pd.DataFrame, labels: pd.Series, advice: pd.DataFrame) -> pd.DataFrame:
    """Return every row. Predictions stay out of the target, which a later run takes for truth."""
    sheet = cells.drop(columns=KEY).assign(**{str(labels.name): labels})
    return sheet.join(advice[[LABEL, STATUS, CONFIDENCE]].round(3)).join(cells[KEY])
