"""Verdicts on published claims, most of the form "this method beats that one"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR, Comparison, compare_methods
from antsift.reports.ranking import pair_text


@dataclass(frozen=True)
class Claim:
    """A claim, its verdict, the pairs that were tested for it, and any further sentences."""

    text: str
    verdict: str
    comparison: Comparison | None = None
    notes: list[str] = field(default_factory=list)


def all_of(verdicts: Iterable[str]) -> str:
    """Return the verdict on a claim of several parts: it fails if any does."""
    found = set(verdicts)
    return FAILS if FAILS in found else HOLDS if found == {HOLDS} else UNCLEAR


def pairwise_claim(
    text: str, scores: pd.DataFrame, pairs: Sequence[tuple[str, str]], *, score: str = "accuracy"
) -> Claim:
    """Judge the claim that the first of every pair is better, correcting over these pairs.

    It holds if every pair is significantly that way, and fails if any is significantly not.
    """
    named = {method for pair in pairs for method in pair}
    if not pairs or not named <= set(scores["method"]):
        return Claim(text, UNCLEAR, notes=["These methods were not all run."])
    comparison = compare_methods(scores[scores["method"].isin(named)], score=score, pairs=pairs)
    verdict = all_of(comparison.verdict(*pair) for pair in pairs)
    return Claim(text, verdict, comparison)


def claim_rows(claims: Iterable[Claim]) -> list[dict[str, Any]]:
    """Prepare claims for the `verdicts` macro."""
    rows = []
    for claim in claims:
        evidence = []
        if (tested := claim.comparison) is not None:
            evidence = [
                pair_text(tested, *pair) for pair in tested.pairs[["first", "second"]].values
            ]
        rows.append(
            {"claim": claim.text, "verdict": claim.verdict, "evidence": evidence + claim.notes}
        )
    return rows
