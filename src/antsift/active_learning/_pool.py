"""The rows that can be asked about, and what is known of them."""

from functools import cached_property

import numpy as np
from sklearn.metrics import pairwise_distances_argmin_min

from antsift.active_learning._contribution import density
from antsift.errors import InputError
from antsift.semi_supervised.base import distance_space
from antsift.semi_supervised.labels import NO_LABEL
from antsift.tables.target import encode_labels


class Pool:
    """Encoded rows with the labels given so far.

    `given` holds each row's position in `classes`, or -1, and `guessed` the same for labels that
    SSLCA predicted. `closed` rows were labelled or declined, and are not asked about.
    """

    def __init__(self, X: np.ndarray, max_candidates: int, rng: np.random.RandomState) -> None:
        self.X, self.space = X, distance_space(X)
        self.classes = np.array([])
        self.given, self.guessed = np.full((2, len(X)), NO_LABEL)
        self.closed = np.zeros(len(X), dtype=bool)
        self._max_candidates = max_candidates
        self._shuffled = rng.permutation(len(X))

    @property
    def labelled(self) -> np.ndarray:
        """The positions of the rows with a given label."""
        return np.flatnonzero(self.given != NO_LABEL)

    def candidates(self, least: int = 0) -> np.ndarray:
        """Return open rows in one fixed random order, which is what breaks ties between scores."""
        return self._shuffled[~self.closed[self._shuffled]][: max(self._max_candidates, least)]

    def nearest_labelled(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the class code of each row's nearest labelled row, and the distance to it."""
        labelled = self.labelled
        nearest, distances = pairwise_distances_argmin_min(self.space[rows], self.space[labelled])
        return self.given[labelled[nearest]], distances

    def record(self, rows: np.ndarray, labels: np.ndarray) -> None:
        """Store labels, replacing earlier ones. Classes may appear and disappear."""
        if not len(rows):
            return
        kept = np.setdiff1d(self.labelled, rows)
        if len(kept):
            if isinstance(labels[0], str) != isinstance(self.classes[0], str):
                raise InputError(
                    f"Label {labels[0]!r} is not of the same kind as {self.classes[0]!r}. "
                    "Use text for every label, or numbers."
                )
            labels = np.concatenate([self.classes[self.given[kept]], labels])
        self.given[np.concatenate([kept, rows])], classes = encode_labels(labels)
        new_codes = {name: code for code, name in enumerate(classes)}
        recoded = np.array([*(new_codes.get(name, NO_LABEL) for name in self.classes), NO_LABEL])
        self.classes, self.guessed = classes, recoded[self.guessed]
        self.closed[rows] = True

    @cached_property
    def density(self) -> np.ndarray:
        """How typical each row is of the pool. Rows beyond the sample count as typical."""
        sample, values = self._shuffled[: self._max_candidates], np.full(len(self.X), 0.5)
        values[sample] = density(self.space[sample])
        return values
