"""A finished rule list: it predicts, prints, and goes to JSON and SQL."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.rules import _json
from antsift.rules._candidate_lists import LearntRules
from antsift.rules._columns import Cells, Column, plain_value
from antsift.rules._expressions import ALWAYS, Expression, conditions, length
from antsift.rules._formatting import SqlFormatter, TextFormatter
from antsift.storage import FORMAT_VERSION, check_format_version


@dataclass(frozen=True)
class Rule:
    """One line of a rule list. Its figures count the training rows that it decides.

    Attributes
    ----------
    text : str
        The conditions in words.
    label : str, int, float or bool
        The class that it gives.
    coverage : int
        The rows that match it and no earlier rule.
    precision : float
        The share of those rows that are of its class; NaN if there are none.
    counts : tuple of int
        Those rows by class.
    probabilities : tuple of float
        What it predicts for each class.
    """

    expression: Expression
    text: str
    label: Any
    coverage: int
    precision: float
    counts: tuple[int, ...]
    probabilities: tuple[float, ...]

    @property
    def n_conditions(self) -> int:
        """The number of conditions; each value in a set counts as one."""
        return length(self.expression)


class RuleList:
    """Rules in order, and a default. The first rule that a row matches decides its class.

    Get one from `MeparClassifier.rules_` or `RuleList.from_json`. Printing it shows the rules;
    `len`, indexing and iteration give the `Rule` objects before the default.

    Attributes
    ----------
    default : Rule
        What the rows that match no rule get.
    classes : list
        The classes, in the order of `predict_proba`'s columns.
    """

    def __init__(
        self, columns: tuple[Column, ...], classes: list[Any], lines: list[_json.Line]
    ) -> None:
        self._columns, self.classes, self._stored = columns, classes, lines
        words = TextFormatter(columns)
        self._lines = [
            Rule(
                expression,
                words.expression(expression),
                classes[label],
                sum(counts),
                counts[label] / sum(counts) if sum(counts) else float("nan"),
                tuple(counts),
                tuple(probabilities),
            )
            for expression, label, counts, probabilities in lines
        ]
        self._labels = np.array([line.label for line in lines])
        self.default = self._lines[-1]

    def __len__(self) -> int:
        return len(self._lines) - 1

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._lines[:-1])

    def __getitem__(self, position: int) -> Rule:
        return self._lines[:-1][position]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleList) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        words, printed = TextFormatter(self._columns), []
        for number, rule in enumerate(self._lines, 1):
            figures = f"covers {rule.coverage:,} row{'s' * (rule.coverage != 1)}"
            figures += f", precision {rule.precision:.1%}" if rule.coverage else ""
            outcome = f"{words.value(rule.label)}  [{figures}]"
            margin = f"{number:>{len(str(len(self._lines)))}}. "
            if rule is self.default:
                printed.append(f"{margin}{'else' if number > 1 else 'always'} {outcome}")
            else:
                printed.append(f"{margin}{'else ' * (number > 1)}if {rule.text}")
                printed.append(f"{' ' * len(margin)}then {outcome}")
        return "\n".join(printed)

    @property
    def n_conditions(self) -> int:
        """The number of conditions in all rules."""
        return sum(rule.n_conditions for rule in self)

    @property
    def columns_used(self) -> list[str]:
        """The names of the columns that some rule tests, in the table's order."""
        return [self._columns[position].name for position in self._positions_used()]

    def _positions_used(self) -> list[int]:
        return sorted({test.column for rule in self for test in conditions(rule.expression)})

    def apply(self, X: Any) -> np.ndarray:
        """Return the position of the rule that decides each row; the default's is `len(self)`.

        Named columns need only be those in `columns_used`, in any order. Unnamed ones must be
        all the training columns in their order.
        """
        return first_matches([rule.expression for rule in self], self._cells(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class."""
        return pd.Series(self.classes).to_numpy()[self._labels[self.apply(X)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return each row's probability of each class."""
        return np.array([rule.probabilities for rule in self._lines])[self.apply(X)]

    def _cells(self, X: Any) -> Cells:
        frame = pd.DataFrame(X, copy=False)
        names = [str(name) for name in frame.columns]
        if names and frame.columns.equals(pd.RangeIndex(len(names))):
            if frame.shape[1] != len(self._columns):
                raise InputError(
                    f"The rules were learnt on {len(self._columns)} columns, and these rows have "
                    f"{frame.shape[1]}. Give them all, or a DataFrame with their names."
                )
            names = [column.name for column in self._columns]
        for name in self.columns_used:
            if names.count(name) != 1:
                raise InputError(f"The rules test the column {name!r}. Give it exactly once.")
        series = {
            position: frame.iloc[:, names.index(self._columns[position].name)]
            for position in self._positions_used()
        }
        return Cells(self._columns, series, len(frame))

    def to_frame(self) -> pd.DataFrame:
        """Return a table with one row for each rule, and the default last."""
        return pd.DataFrame(
            {
                "rule": range(1, len(self._lines) + 1),
                "if": [*(rule.text for rule in self), "otherwise" if len(self) else "always"],
                "then": [rule.label for rule in self._lines],
                "conditions": [rule.n_conditions for rule in self._lines],
                "coverage": [rule.coverage for rule in self._lines],
                "precision": [rule.precision for rule in self._lines],
            }
        )

    def to_sql(self) -> str:
        """Return a `CASE` expression in standard SQL that gives each row's class."""
        sql = SqlFormatter(self._columns)
        # CASE needs at least one WHEN.
        whens = [
            f"  WHEN {sql.expression(rule.expression)} THEN {sql.value(rule.label)}"
            for rule in self._lines[:-1] or self._lines
        ]
        return "\n".join(["CASE", *whens, f"  ELSE {sql.value(self.default.label)}", "END"])

    def renamed(self, classes: list[Any]) -> Self:
        """Return the same rules with other names for the classes, given in the same order."""
        if len(set(classes)) != len(self.classes) or len(classes) != len(self.classes):
            raise InputError(f"Give {len(self.classes)} different names, one for each class.")
        return type(self)(self._columns, [*map(plain_value, classes)], self._stored)

    def to_dict(self) -> dict[str, Any]:
        """Return the list as JSON values."""
        return _json.write(self._columns, self.classes, self._stored)

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Self:
        """Undo `to_dict`."""
        return cls(*_json.read(content))

    def to_json(self) -> str:
        """Return the list as JSON text, with its format version."""
        content = {"format_version": FORMAT_VERSION, **self.to_dict()}
        return json.dumps(content, indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Undo `to_json`."""
        try:
            content = json.loads(text)
        except ValueError as error:
            raise InputError(f"This is not JSON: {error}. Give what to_json returned.") from error
        version = content.get("format_version") if isinstance(content, dict) else None
        check_format_version(version, Path("The rule list"))
        return cls.from_dict(content)


def first_matches(expressions: list[Expression], cells: Cells) -> np.ndarray:
    """Return the position of the first expression that each row meets, or their number."""
    deciding = np.full(cells.n_rows, len(expressions))
    for position in reversed(range(len(expressions))):
        deciding[cells.matches(expressions[position])] = position
    return deciding


def build_rule_list(
    learnt: LearntRules, cells: Cells, labels: np.ndarray, classes: np.ndarray, weights: np.ndarray
) -> RuleList:
    """Give a strategy's rules their counts and probabilities on the training rows."""
    rules = [*learnt.rules, (ALWAYS, learnt.default)]
    counts = np.zeros((len(rules), len(classes)), dtype=np.int64)
    np.add.at(counts, (first_matches([rule[0] for rule in learnt.rules], cells), labels), 1)
    prior = counts.sum(axis=0) * weights
    # One imaginary row, shared among the classes, keeps a small rule from claiming certainty.
    smoothed = counts * weights + prior / prior.sum()
    lines = [
        _json.Line(expression, label, row.tolist(), _led_by(label, shares).tolist())
        for (expression, label), row, shares in zip(rules, counts, smoothed, strict=True)
    ]
    return RuleList(cells.columns, [plain_value(label) for label in classes], lines)


def _led_by(label: int, shares: np.ndarray) -> np.ndarray:
    """Return probabilities in which `label` leads, by pooling it with the classes ahead of it.

    A published rule need not name the commonest class of the rows that reach it.
    """
    shares, pooled = shares.copy(), [label]
    for rival in np.argsort(-shares, kind="stable"):
        if rival != label and shares[rival] >= shares[label] * (1 - 1e-9):
            pooled.append(rival)
            shares[pooled] = shares[pooled].mean()
    if len(pooled) > 1:
        shares[label] *= 1 + 1e-9
    return shares / shares.sum()
