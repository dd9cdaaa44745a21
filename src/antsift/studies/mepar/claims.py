"""Verdicts on the claims made for MEPAR-Miner (Özbakır and Baykasoğlu, 2011).

Our copy of the paper has its text and its rule lists, but none of its accuracies. So a claim is
judged where its rival, or a stand-in for it, can be run.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from antsift.evaluation.ranking import FAILS, HOLDS, UNCLEAR
from antsift.learning.heldout import HeldOut, Predictions
from antsift.rules import RuleList
from antsift.tables.table import Table

_GENETIC_RIVALS = "Ant-Miner, GP, BGP, EvoC, PSO and GEPCLASS"


_ON_WISCONSIN = f"On Wisconsin it is more accurate than {_GENETIC_RIVALS}.", 0
# With 1 if it says that MEPAR-Miner beats a decision tree, -1 if the reverse, 0 if neither.
CLAIMS = {
    "wisconsin": _ON_WISCONSIN,
    "wisconsin-complete": _ON_WISCONSIN,
    "ljubljana": (f"On Ljubljana it is more accurate than {_GENETIC_RIVALS}.", 0),
    "tic-tac-toe": ("On Tic-Tac-Toe it is less accurate than PSO.", 0),
    "crx": ("On CRX it is more accurate than C4.5 and its hybrids.", 1),
    "adult": ("On Adult it is more accurate than C4.5 and its hybrids.", 1),
    "nursery": ("On Nursery it is less accurate than the hybrid C4.5/GA.", -1),
}


def judge_claim(table: Table, heldout: HeldOut, ours: Predictions, tree: Predictions) -> dict:
    """Judge what the paper says of a set in `CLAIMS`. A pruned `tree` stands in for C4.5."""
    claim, against_tree = CLAIMS[table.name]
    evidence = [f"Held out, MEPAR-Miner scores {heldout.score(ours):.1%}."]
    for name, rival in (("A pruned tree", tree), ("The majority class", heldout.baseline)):
        lead = heldout.difference(ours, rival)
        evidence.append(
            f"{name} scores {heldout.score(rival):.1%}; MEPAR-Miner's lead is "
            f"{100 * lead.value:+.1f} points ({100 * lead.low:+.1f} to {100 * lead.high:+.1f})."
        )
    if (printed := printed_accuracy(table)) is not None:
        evidence.append(
            f"The paper's own list scores {printed:.1%} on all the complete rows, and "
            f"{printed_accuracy(table, lenient=True):.1%} if scored leniently."
        )
    found = heldout.beats(ours, tree) - heldout.beats(tree, ours)
    verdict = {1: HOLDS, -1: FAILS, 0: UNCLEAR}[found * against_tree]
    if not against_tree:
        evidence.append("The rivals' figures are quoted from other papers, and were not rerun.")
    return {"claim": claim, "verdict": verdict, "evidence": " ".join(evidence)}


def rule_rates(rules: RuleList, X: pd.DataFrame, y: np.ndarray) -> list[dict[str, float]]:
    """Return each rule's sensitivity and specificity as the paper takes them: on its own."""
    rates = []
    for rule, fires in zip(rules, rules.matches(X), strict=True):
        own = y == rule.label
        passed_over = np.sum(~fires & ~own) / max(np.sum(~own), 1)
        rates.append({"sensitivity": float(fires[own].mean()), "specificity": float(passed_over)})
    return rates


def printed_accuracy(table: Table, *, lenient: bool = False) -> float | None:
    """Return the first-match accuracy of the paper's list for a data set, if it can be read.

    `lenient` counts a row as right if its own class's rule fires, or its class is the largest.
    That uses the answer, so it is no accuracy.

    The lists name categories and classes by number. We take those in the order of each set's
    documentation, from 1. The thresholds of the lists for CRX and Adult cannot be recovered.
    """
    printed = _PRINTED_LISTS.get(table.name)
    if printed is None:
        return None
    rows = table.X.dropna() if printed is _wisconsin else table.X
    (rules, default), y = printed([column for _, column in rows.items()]), table.y[rows.index]
    if lenient:
        own_rule = np.any([fires & (y == label) for label, fires in rules.items()], axis=0)
        return float(np.mean(own_rule | (y == y.mode()[0])))
    return float(np.mean(np.select(list(rules.values()), list(rules), default) == y))


_List = tuple[dict[str, pd.Series], str]


def _wisconsin(x: list[pd.Series]) -> _List:
    small = (x[0] <= 6) & (x[4] <= 8) & (x[5] < 7)
    benign = small & (((x[1] <= 6) & (x[2] <= 4)) | (x[3] < 3))
    mild = ((x[0] <= 2) | (x[3] <= 9)) & ((x[0] <= 2) | (x[5] <= 2)) & (x[7] <= 4) & (x[8] <= 5)
    return {"benign": benign, "malignant": ~mild}, "malignant"


def _ljubljana(x: list[pd.Series]) -> _List:
    grave = (x[5] == "3") | (x[2] == "30-34")
    placed = grave | (x[7] == "right_up")
    either = (x[1] == "premeno") | (x[8] == "yes")
    recurs = placed & ((x[0] == "60-69") | (x[2] == "30-34") | either)
    stays_away = ((x[8] != "yes") | (x[2] == "15-19")) & (x[5] != "3")
    return {"recurrence-events": recurs, "no-recurrence-events": stays_away}, "recurrence-events"


def _tic_tac_toe(x: list[pd.Series]) -> _List:
    o = [cell == "o" for cell in x]
    rules = {"positive": ~((o[2] & o[0]) | o[4]), "negative": (o[8] & (o[2] | o[6])) | o[4]}
    return rules, "negative"


def _nursery(x: list[pd.Series]) -> _List:
    healthy, convenient = x[7] == "recommended", (x[4] == "convenient") & (x[5] == "convenient")
    cared_for = (x[0] != "great_pret") & (x[1] != "very_crit")
    rules = {
        "not_recom": x[7] == "not_recom",
        "recommend": healthy & convenient & (x[1] == "proper"),
        "very_recom": healthy & ((x[4] == "critical") | cared_for),
        "priority": x[7] != "not_recom",
        "spec_prior": (x[7] != "not_recom") & (x[1] != "less_proper"),
    }
    return rules, "not_recom"


_PRINTED_LISTS: dict[str, Callable[[list[pd.Series]], _List]] = {
    "wisconsin": _wisconsin,
    "wisconsin-complete": _wisconsin,
    "ljubljana": _ljubljana,
    "tic-tac-toe": _tic_tac_toe,
    "nursery": _nursery,
}
