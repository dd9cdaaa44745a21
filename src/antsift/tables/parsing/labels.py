"""Categories that were typed in more than one way."""

import re
import unicodedata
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
# Each gene's letter comes twice or more, in the case of its allele: Aa, A/a, AaBb.
_GENOTYPE = re.compile(r"(?i)(?:([a-z])(?:[/|]?\1)++[ /;]?)++")
_SLIP_SHARE = 0.1


def label_key(label: object) -> str:
    """Return what the spellings of one label share: no case, spacing or closing full stop."""
    return match_key(label).removesuffix(".")


def _cased_key(label: str) -> str:
    return tidy(unicodedata.normalize("NFKC", label)).removesuffix(".")


def match_labels(cells: Iterable[str], categories: Collection[str]) -> dict[str, str | None]:
    """Return the one category that each cell means, or None.

    A cell means a category that differs only in case or spacing, that is the same number (2 and
    02), or, among nothing but truth values, the same truth (TRUE and yes). But see `case_bound`.
    """
    known = set(categories)
    matched = {cell: cell if cell in known else None for cell in cells}
    truths = [_truth(category) for category in known]
    # F alone, or F and M, are not truth values.
    are_truths = None not in truths and (len(known) > 1 or min(map(len, known), default=0) > 1)
    for key in (tidy, _cased_key, label_key, as_number, *([_truth] if are_truths else [])):
        if rest := [cell for cell, category in matched.items() if category is None]:
            alike = defaultdict(list)
            for category in known - case_bound(known) if key is label_key else known:
                alike[key(category)].append(category)
            only: dict[object, str] = {
                k: same[0] for k, same in alike.items() if k is not None and len(same) == 1
            }
            matched |= {cell: only.get(key(cell)) for cell in rest}
    return matched


def _truth(label: str) -> float | None:
    return TRUTHS.get(label_key(label).removesuffix(".0"))


def usual_spellings(counts: pd.Series, by_hand: bool = False) -> dict[str, str]:
    """Map each other spelling of a label to its commonest, given the rows of each.

    A word means the same in any case. In a short code the case may be the meaning, so its
    spellings are joined only if one is a rare slip, or the column shows careless typing, or is
    known to be typed `by_hand`.
    """
    counts = counts.sort_index(ascending=False).sort_values(ascending=False, kind="stable")
    are_genotypes = _are_genotypes(counts)
    spellings = defaultdict(list)
    for label in counts.index:
        is_exact = are_genotypes and _GENOTYPE.fullmatch(_cased_key(label))
        spellings[_cased_key(label) if is_exact else label_key(label)].append(label)
    varied = [
        same
        for same in spellings.values()
        if len(same) > 1 and not any(map(_DELIBERATE_CASE.fullmatch, same))
    ]
    is_careless = by_hand or _is_careless([same[0] for same in varied], spellings.keys())
    return {
        other: usual
        for usual, *others in varied
        for other in others
        if is_careless
        or counts[other] < _SLIP_SHARE * counts[usual]
        or _cased_key(other) == _cased_key(usual)
    }


def _are_genotypes(counts: pd.Series) -> bool:
    """Tell whether most rows are like AA, Aa and aa, where even a rare one is no slip."""
    genotypes = [label for label in counts.index if _GENOTYPE.fullmatch(label)]
    has_hybrid = any(label not in (label.lower(), label.upper()) for label in genotypes)
    return has_hybrid and counts[genotypes].sum() >= 0.8 * counts.sum()


def _is_careless(varied: list[str], keys: Collection[str]) -> bool:
    """Tell whether the labels that come in several cases show that case means nothing here."""
    letters = [sum(map(str.isalpha, label)) for label in varied]
    is_known = set(keys) <= {*TRUTHS, "m"} and len(keys) > 1  # Y and N, or M and F
    return is_known or max(letters, default=0) > 2 or letters.count(2) > 1


def case_bound(categories: Collection[str]) -> set[str]:
    """Return the codes that only a cell in the same case means, as some differ in nothing else."""
    codes = {label for label in categories if len(label) <= 2 or _GENOTYPE.fullmatch(label)}
    return codes if len(set(map(label_key, codes))) < len(codes) else set()
