"""A finished rule list."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from antsift._utils import frames
from antsift.errors import InputError, suggest
from antsift.rules import _json
from antsift.rules._printout import Printout
from antsift.rules._probabilities import share_intervals
from antsift.rules._sql import SqlFormatter
from antsift.rules.columns import Cells, Column, json_value
from antsift.rules.expressions import Expression, conditions, length
from antsift.rules.formatting import TextFormatter
from antsift.storage.files import FORMAT_VERSION, check_format_version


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
        The share of those rows that are of its class, by weight; NaN if there are none.
    counts : tuple of int
        Those rows by class.
    probabilities : tuple of float
        What it predicts for each class.
    intervals : tuple of (float, float)
        The 95% interval of each class's share of those rows, by weight.
    """

    expression: Expression
    text: str
    label: Any
    coverage: int
    precision: float
    counts: tuple[int, ...]
    probabilities: tuple[float, ...]
    intervals: tuple[tuple[float, float], ...]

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
    segments : bool
        Whether the rules were mined for their probabilities, and are printed with them.
    class_weights : ndarray of shape (n_rules + 1, n_classes)
        The weight of the training rows that each rule, and last the default, decides.
    columns : tuple
        The name and kind of each training column.
    """

    def __init__(
        self,
        columns: tuple[Column, ...],
        classes: list[Any],
        lines: list[_json.Line],
        segments: bool = False,
    ) -> None:
        self.columns, self.segments, self._lines = columns, segments, lines
        self.classes = [json_value(label) for label in classes]
        self.class_weights = np.array([line.weights or line.counts for line in lines], dtype=float)
        self._rules = [*map(self._describe, lines, self.class_weights)]
        self._labels = np.array([line.label for line in lines])
        self.default = self._rules[-1]

    def _describe(self, line: _json.Line, weights: np.ndarray) -> Rule:
        coverage = sum(line.counts)
        return Rule(
            expression=line.expression,
            text=TextFormatter(self.columns).expression(line.expression),
            label=self.classes[line.label],
            coverage=coverage,
            precision=float(weights[line.label] / weights.sum()) if weights.any() else np.nan,
            counts=tuple(line.counts),
            probabilities=tuple(line.probabilities),
            intervals=tuple(map(tuple, share_intervals(weights, coverage).tolist())),
        )

    def __len__(self) -> int:
        return len(self._rules) - 1

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules[:-1])

    def __getitem__(self, position: int) -> Rule:
        return self._rules[:-1][position]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleList) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, positive: Any = None) -> str:
        """Print the list.

        Parameters
        ----------
        positive : label, optional
            The class whose probability risk segments show. By default it is the rarer of two
            classes; of more, each segment shows its likeliest.

        Returns
        -------
        str
        """
        return str(self.printout(positive))

    def printout(self, positive: Any = None) -> Printout:
        """Put the list into words, for a page that lays them out itself.

        Parameters
        ----------
        positive : label, optional
            As for `to_text`.

        Returns
        -------
        Printout
        """
        return Printout(self, None if positive is None else self._code(positive))

    def _code(self, label: Any) -> int:
        if label not in self.classes:
            raise InputError(f"There is no class {label!r}. {suggest(label, self.classes)}")
        return self.classes.index(label)

    @property
    def n_conditions(self) -> int:
        """The number of conditions in all rules."""
        return sum(rule.n_conditions for rule in self)

    @property
    def columns_used(self) -> list[str]:
        """The names of the columns that some rule tests, in the table's order."""
        return [self.columns[position].name for position in self._positions_used()]

    def _positions_used(self) -> list[int]:
        return sorted({test.column for rule in self for test in conditions(rule.expression)})

    def apply(self, X: Any) -> np.ndarray:
        """Find the rule that decides each row.

        Parameters
        ----------
        X : array-like or frame
            Named columns need only be those in `columns_used`, in any order. Unnamed ones must
            be all the training columns in their order.

        Returns
        -------
        ndarray of shape (n_rows,)
            The rule's position; the default's is `len(self)`.
        """
        return self._cells(X).first_matches([rule.expression for rule in self])

    def matches(self, X: Any) -> np.ndarray:
        """Test each rule on its own, whatever the rules before it decide.

        Parameters
        ----------
        X : array-like or frame
            As for `apply`.

        Returns
        -------
        ndarray of bool of shape (n_rules, n_rows)
        """
        cells = self._cells(X)
        found = [cells.matches(rule.expression) for rule in self]
        return np.array(found, dtype=bool).reshape(len(self), cells.n_rows)

    def predict(self, X: Any) -> np.ndarray:
        """Give each row its class.

        Parameters
        ----------
        X : array-like or frame
            As for `apply`.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return pd.Series(self.classes).to_numpy()[self._labels[self.apply(X)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each row its probability of each class.

        Parameters
        ----------
        X : array-like or frame
            As for `apply`.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
        """
        return np.array([rule.probabilities for rule in self._rules])[self.apply(X)]

    def _cells(self, X: Any) -> Cells:
        frame = frames.to_pandas(X) if frames.is_frame(X) else pd.DataFrame(X, copy=False)
        names = [str(name) for name in frame.columns]
        if names and frame.columns.equals(pd.RangeIndex(len(names))):
            if frame.shape[1] != len(self.columns):
                raise InputError(
                    f"The rules were learnt on {len(self.columns)} columns, and these rows have "
                    f"{frame.shape[1]}. Give them all, or a DataFrame with their names."
                )
            names = [column.name for column in self.columns]
        for name in self.columns_used:
            if names.count(name) != 1:
                raise InputError(f"The rules test the column {name!r}. Give it exactly once.")
        series = {
            position: frame.iloc[:, names.index(self.columns[position].name)]
            for position in self._positions_used()
        }
        return Cells(self.columns, series, len(frame))

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the rules, with the default last.

        Returns
        -------
        DataFrame
            The columns rule, if, then, conditions, coverage and precision, and for risk segments
            probability_CLASS, rows_CLASS and their share's interval, low_CLASS and high_CLASS.
        """
        lines = self._rules
        columns: dict[str, Any] = {
            "rule": range(1, len(lines) + 1),
            "if": [*(rule.text for rule in self), "otherwise" if len(self) else "always"],
            "then": [rule.label for rule in lines],
            "conditions": [rule.n_conditions for rule in lines],
            "coverage": [rule.coverage for rule in lines],
            "precision": [rule.precision for rule in lines],
        }
        if self.segments:
            low, high = np.array([rule.intervals for rule in lines]).T
            chances, counts = zip(
                *((rule.probabilities, rule.counts) for rule in lines), strict=True
            )
            figures = {"probability": np.transpose(chances), "rows": np.transpose(counts)}
            for name, by_class in (figures | {"low": low, "high": high}).items():
                columns |= {f"{name}_{c}": v for c, v in zip(self.classes, by_class, strict=True)}
        return pd.DataFrame(columns)

    def to_sql(self, probability_of: Any = None) -> str:
        """Write the list as a `CASE` expression in standard SQL.

        It is for a table with the names and types of the training frame, NULL for missing
        values, and times in UTC. `antsift rules` writes SQL for a file as it was saved.

        Parameters
        ----------
        probability_of : label, optional
            Give this class's probability, in place of each row's class.

        Returns
        -------
        str
        """
        sql, (*outcomes, otherwise) = SqlFormatter(self.columns), self.values(probability_of)
        branches = [
            f"WHEN {sql.expression(rule.expression)} THEN {sql.value(outcome)}"
            for rule, outcome in zip(self, outcomes, strict=True)
        ]
        return sql.case(branches, otherwise, self._positions_used())

    def values(self, probability_of: Any = None) -> list[Any]:
        """List each rule's class, or its probability of one class.

        Parameters
        ----------
        probability_of : label, optional

        Returns
        -------
        list
            The default's is last.
        """
        if probability_of is None:
            return [rule.label for rule in self._rules]
        return [rule.probabilities[self._code(probability_of)] for rule in self._rules]

    def renamed(self, classes: list[Any]) -> Self:
        """Give the classes other names.

        Parameters
        ----------
        classes : list
            In the order of the present ones.

        Returns
        -------
        RuleList
        """
        if len(set(classes)) != len(self.classes) or len(classes) != len(self.classes):
            raise InputError(f"Give {len(self.classes)} different names, one for each class.")
        return type(self)(self.columns, classes, self._lines, self.segments)

    def to_dict(self) -> dict[str, Any]:
        """Turn the list into JSON values.

        Returns
        -------
        dict
        """
        content = _json.write(self.columns, self.classes, self._lines)
        return content | {"segments": True} if self.segments else content

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Self:
        """Undo `to_dict`.

        Parameters
        ----------
        content : dict

        Returns
        -------
        RuleList
        """
        return cls(*_json.read(content), bool(content.get("segments")))

    def to_json(self) -> str:
        """Turn the list into JSON text, with its format version.

        Returns
        -------
        str
        """
        content = {"format_version": FORMAT_VERSION, **self.to_dict()}
        return json.dumps(content, indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Undo `to_json`.

        Parameters
        ----------
        text : str

        Returns
        -------
        RuleList
        """
        try:
            content = json.loads(text)
        except ValueError as error:
            raise InputError(f"This is not JSON: {error}. Give what to_json returned.") from error
        version = content.get("format_version") if isinstance(content, dict) else None
        check_format_version(version, Path("The rule list"))
        return cls.from_dict(content)
