"""Categories that were typed in more than one way."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from antsift.tables.names import match_key, tidy
from antsift.tables.parsing.numbers import as_number

TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "0"), 0.0),
}
# A capital inside a small-letter word is deliberate: "hid" and "hId" are different vowels.
_DELIBERATE_CASE = re.compile(r"[a-z]+[A-Z][a-z]+")


def label_key(label: object) -> str:
    """Return what the spellings of one label share: no case, spacing or closing full stop."""
    return match_key(label).removesuffix(".")


def match_labels(cells: Iterable[str], categories: Collection[str]) -> dict[str, str | None]:
    """Return the one category that each cell means, or None.

    A cell means a category that differs only in case or spacing, that is the same number (2 and
    02), or, among nothing but truth values, the same truth (TRUE and yes).
    """
    known = set(categories)
    matched = {cell: cell if cell in known else None for cell in cells}
    truths = [_truth(category) for category in known]
    # F alone, or F and M, are not truth values.
    are_truths = None not in truths and (len(known) > 1 or min(map(len, known), default=0) > 1)
    for key in (tidy, label_key, as_number, *([_truth] if are_truths else [])):
        if rest := [cell for cell, category in matched.items() if category is None]:
            alike = defaultdict(list)
            for category in known:
                alike[key(category)].append(category)
            only: dict[object, str] = {
                k: same[0] for k, same in alike.items() if k is not None and len(same) == 1
            }
            matched |= {cell: only.get(key(cell)) for cell in rest}
    return matched


def _truth(label: str) -> float | None:
    return TRUTHS.get(label_key(label).removesuffix(".0"))


def usual_spellings(counts: pd.Series) -> dict[str, str]:
    """Map each rarer spelling of a label to its commonest, given the rows of each."""
    spellings = defaultdict(list)
    for label in (
        counts.sort_index(ascending=False).sort_values(ascending=False, kind="stable").index
    ):
        spellings[label_key(label)].append(label)
    return {
        other: usual
        for usual, *others in spellings.values()
        if others and not any(map(_DELIBERATE_CASE.fullmatch, [usual, *others]))
        for other in others
    }
