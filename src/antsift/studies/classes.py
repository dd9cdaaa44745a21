"""A study's classes, by code and by name."""

import numpy as np

from antsift.errors import InputError, suggest
from antsift.tables.table import Table
from antsift.tables.target import encode_labels


def class_codes(table: Table) -> tuple[np.ndarray, list[str]]:
    """Return each row's class as a code from 0, and the classes' names as text."""
    codes, classes = encode_labels(table.y)
    return codes, [str(label) for label in classes]


def positive_code(wanted: str | bool | None, classes: list[str]) -> int | None:
    """Return the position of a class among `classes`, whatever its letter case; None for None."""
    if wanted is None:
        return None
    keys = [label.casefold() for label in classes]
    if str(wanted).casefold() not in keys:
        raise InputError(f"There is no class {str(wanted)!r}. {suggest(wanted, classes)}")
    return keys.index(str(wanted).casefold())
