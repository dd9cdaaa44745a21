"""What `trial` still needs."""

import pandas as pd

from antsift.assessment.options import resolve_options as pose_question
from antsift.assessment.question import Question
from antsift.tables.table import Table

__all__ = ["class_codes", "pose_question", "source_of"]


def source_of(table: Table) -> str:
    """Return the table's name for a message."""
    return table.label


def class_codes(y: pd.Series, question: Question) -> pd.Series:
    """Return the target as models see it."""
    if question.task == "regression":
        return y.astype("float64")
    return pd.Series(pd.Index(question.classes).get_indexer(y), index=y.index, name=y.name)
