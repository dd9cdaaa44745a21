"""Candidate rule lists: which rows reach each rule, and which come out wrong."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from antsift.rules.columns import Cells
from antsift.rules.expressions import Condition, Expression, evaluate, length, shortenings

Rules = list[tuple[Expression, int]]
Curves = list[tuple[int, np.ndarray]]

_CACHED_BITS = 2**30


class LearntRules(NamedTuple):
    """A strategy's answer. A risk segment has None for its class, which is its likeliest."""

    rules: Sequence[tuple[Expression, int | None]]
    default: int | None
    curves: Curves


class TrainingRows:
    """The training rows. A set of rows is an integer, with bit i for row i.

    A row weighs its entry in `weights`, which has few different values, times its class's entry
    in `class_weights`.
    """

    def __init__(
        self, cells: Cells, labels: np.ndarray, weights: np.ndarray, class_weights: np.ndarray
    ) -> None:
        self.cells, self.labels = cells, labels
        self.weights, self.class_weights = weights, class_weights
        self.everything = (1 << cells.n_rows) - 1
        self.classes = [self.pack(labels == label) for label in range(len(class_weights))]
        self._levels = [(float(each), self.pack(weights == each)) for each in np.unique(weights)]
        self._equal_classes = bool(np.all(class_weights == 1))
        self._unweighted = self._equal_classes and bool(np.all(weights == 1))
        remember = lru_cache(maxsize=min(20_000, _CACHED_BITS // cells.n_rows))
        self._test = remember(self._test_anew)
        self.rows = remember(self._rows_anew)
        self.shortenings = remember(shortenings)

    def _test_anew(self, condition: Condition) -> int:
        return self.pack(self.cells.test(condition))

    def _rows_anew(self, expression: Expression) -> int:
        return evaluate(expression, self._test, self.everything)

    @staticmethod
    def pack(mask: np.ndarray) -> int:
        return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")

    def mask(self, rows: int) -> np.ndarray:
        """Turn a set of rows into a mask."""
        n_rows = self.cells.n_rows
        packed = np.frombuffer(rows.to_bytes(-(-n_rows // 8), "little"), dtype=np.uint8)
        return np.unpackbits(packed, count=n_rows, bitorder="little").view(bool)

    def by_class(self, rows: int) -> np.ndarray:
        """Return the weight of `rows` in each class."""
        return self.class_weights * [self._row_weight(rows & members) for members in self.classes]

    def weigh(self, rows: int) -> float:
        if self._unweighted:
            return rows.bit_count()
        return self._row_weight(rows) if self._equal_classes else float(self.by_class(rows).sum())

    def _row_weight(self, rows: int) -> float:
        return sum([weight * (rows & level).bit_count() for weight, level in self._levels])


class CandidateList:
    """A rule list in which each rule, and the default, names the heaviest class of its rows.

    For each rule and last the default, `reaching` has the rows that get that far, and `right_from`
    those that the list would get right if it began there. `errors` is a weight.
    """

    def __init__(self, training: TrainingRows, expressions: list[Expression]) -> None:
        self.training = training
        self.rules: Rules = []
        self.reaching = [training.everything]
        for expression in expressions:
            decided = self.reaching[-1] & training.rows(expression)
            if decided and decided != self.reaching[-1]:
                self.rules.append((expression, int(training.by_class(decided).argmax())))
                self.reaching.append(self.reaching[-1] ^ decided)
        self.default = int(training.by_class(self.reaching[-1]).argmax())
        self.right_from = [training.classes[self.default]]
        for expression, label in reversed(self.rules):
            rows, later = training.rows(expression), self.right_from[-1]
            self.right_from.append(later ^ (rows & (later ^ training.classes[label])))
        self.right_from.reverse()
        self.errors = training.weigh(training.everything ^ self.right_from[0])
        self.length = sum(length(expression) for expression, _ in self.rules)

    @property
    def expressions(self) -> list[Expression]:
        return [expression for expression, _ in self.rules]

    def loss(self, cost: float) -> float:
        """Return the errors plus `cost` for each condition."""
        return self.errors + cost * self.length

    def spliced(self, start: int, stop: int, *new: Expression) -> "CandidateList":
        """Return the list with `new` in place of the rules from `start` to before `stop`."""
        expressions = self.expressions
        return CandidateList(self.training, [*expressions[:start], *new, *expressions[stop:]])

    def affected_rows(self, position: int) -> tuple[int, int]:
        """Return the rows that a rule puts right by covering them, and those it puts wrong."""
        members = self.training.classes[self.rules[position][1]]
        changed = self.reaching[position] & (members ^ self.right_from[position + 1])
        return changed & members, changed & ~members
