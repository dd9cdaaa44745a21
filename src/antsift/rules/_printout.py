"""A rule list in words, with the figures of each rule."""

from typing import TYPE_CHECKING

import numpy as np

from antsift.rules.formatting import TextFormatter, probability_text
from antsift.tables.names import counted

if TYPE_CHECKING:
    from antsift.rules.rule_list import RuleList

_MOST_CLASSES_SHOWN = 3


class Printout:
    """The words for each rule, and last for the default. `str` gives the numbered list.

    Risk segments show the class at the position `positive`, if there is one.
    """

    def __init__(self, rules: "RuleList", positive: int | None) -> None:
        self._rules, self._segments = [*rules, rules.default], rules.segments
        self._words = TextFormatter(rules.columns)
        self._names = [self._words.value(label) for label in rules.classes]
        if positive is None and len(rules.classes) == 2:
            first, second = rules.class_weights.sum(axis=0)
            positive = 1 if second <= first else 0
        if positive is None:
            chances = np.array([rule.probabilities for rule in self._rules])
            likeliest = np.argsort(-chances, axis=1, kind="stable")
            self._shown = likeliest[:, :_MOST_CLASSES_SHOWN].tolist()
        else:
            self._shown = [[positive]] * len(self._rules)

    def __str__(self) -> str:
        printed, last = [], len(self._rules)
        lines = zip(self._rules, self.outcomes(), self.observations(), strict=True)
        for number, (rule, outcome, observed) in enumerate(lines, 1):
            figures = f"covers {counted(rule.coverage, 'row')}"
            if rule.coverage and self._segments:
                figures += f": {observed}"
            elif rule.coverage:
                figures += f", precision {rule.precision:.1%}"
            outcome = f"{outcome}  [{figures}]"
            margin = f"{number:>{len(str(last))}}. "
            if number == last:
                printed.append(f"{margin}{'else' if number > 1 else 'always'} {outcome}")
            else:
                printed.append(f"{margin}{'else if' if number > 1 else 'if'} {rule.text}")
                printed.append(f"{' ' * len(margin)}then {outcome}")
        return "\n".join(printed)

    def outcomes(self, between: str = ", ") -> list[str]:
        """Say what each rule gives: its class, or for risk segments its probabilities."""
        if not self._segments:
            return [self._words.value(rule.label) for rule in self._rules]
        return [
            between.join(
                f"P({self._names[code]}) {probability_text(rule.probabilities[code])}"
                for code in codes
            )
            for rule, codes in zip(self._rules, self._shown, strict=True)
        ]

    def observations(self, between: str = ", ") -> list[str]:
        """Count each rule's training rows of those classes, as in "60 gone (23.7% to 36.9%)"."""
        return [
            between.join(
                "{:,} {} ({:.1%} to {:.1%})".format(
                    rule.counts[code], self._names[code], *rule.intervals[code]
                )
                for code in codes
            )
            for rule, codes in zip(self._rules, self._shown, strict=True)
        ]
