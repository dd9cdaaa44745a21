"""What the studies' protocols share: classes, seeds, and folds with few labels."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from antsift.errors import InputError, suggest
from antsift.semi_supervised.labels import NO_LABEL
from antsift.semi_supervised.pseudo_labels import rows_in_share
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


def derived_seed(*numbers: int) -> int:
    """Return a seed whose stream is unrelated to that of any other `numbers`."""
    return int(np.random.SeedSequence([len(numbers), *numbers]).generate_state(1)[0] >> 1)


@dataclass(frozen=True)
class Fold:
    """An encoded training and test part, and the training rows whose labels are shown, in order."""

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    shown_first: np.ndarray
    seed: int

    def few_labels(self, share: float = 1.0, order: np.ndarray | None = None) -> np.ndarray:
        """Return `y` with at most `share` of its labels shown."""
        shown = (self.shown_first if order is None else order)[: rows_in_share(share, len(self.y))]
        few = np.full(len(self.y), NO_LABEL)
        few[shown] = self.y[shown]
        return few

    def accuracy(self, model: Any) -> float:
        return float(np.mean(model.predict(self.X_test) == self.y_test))


@contextmanager
def many_small_fits() -> Iterator[None]:
    """Skip scikit-learn's checks, and the warnings that a handful of labels is bound to raise."""
    with (
        warnings.catch_warnings(),
        np.errstate(divide="ignore", invalid="ignore"),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Only one class|The number of unique classes")
        yield
