"""Categories that were typed in more than one way."""

import re
from collections import defaultdict

import pandas as pd

from antsift.tables.names import match_key

# A capital inside a small-letter word is deliberate: "hid" and "hId" are different vowels.
_DELIBERATE_CASE = re.compile(r"[a-z]+[A-Z][a-z]+")


def label_key(label: object) -> str:
    """Return what the spellings of one label share: no case, spacing or closing full stop."""
    return match_key(label).removesuffix(".")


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
