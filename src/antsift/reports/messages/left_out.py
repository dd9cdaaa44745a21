"""Why a column is no candidate. A reason is a phrase, which follows the column's name."""

from typing import Any

from antsift.findings import Finding
from antsift.reports.wording import Wording, fill

UNSAVED = (
    "its formulas have no saved results; open the workbook in Excel or LibreOffice and save it"
)
_KINDS = {
    "ignored": "on request",
    "declared_weights": "the row weights that the file declares",
    "gives_away": "leak",
    "identifier": "identifier",
    "person": "identifier",
    "row_number": "row number",
    "constant": "constant",
    "empty": "empty",
    "free_text": "free text",
}
_EVIDENCE = {
    "name": "it is named like one, and its values hardly repeat",
    "shared_name": "it is named like one; if its rows belong together, make it the {--group}",
    "pairs": "most values occur only once or twice",
    "distinct": "nearly every row has a value of its own",
    "serial": "whole numbers that repeat far less than measurements would",
    "same_step": "it changes by the same step in every row",
    "counts_up": "it counts up from row to row",
    "rises": "whole numbers that rise by a small or even step in every row",
}
_DETAILS = {
    "emails": "e-mail addresses",
    "phones": "phone numbers",
    "addresses": "addresses",
    "names": "people's names",
}
_ROLES = {
    "group": "it decides the folds",
    "time": "it decides the folds",
    "weight": "it says how much each row counts",
    "event": "it is part of the target",
    "exposure": "it scales the prediction",
}


def reason_kind(reason: Finding) -> str:
    """Return a reason in a word or two, such as "identifier" or "on request"."""
    if reason.code == "role_column":
        return f"the {reason.values['role']} column"
    return reason.values["kind"] if reason.code == "text" else _KINDS[reason.code]


def can_be_kept(reason: Finding) -> bool:
    """Tell whether a column was left out by antsift's judgement rather than the user's."""
    return reason.code not in ("ignored", "role_column") and not reason.values.get("requested")


def _identifying(reason: Finding, **values: Any) -> str:
    if "text" in values:  # as it was stored
        return values["text"]
    if reason.code == "person":
        recur = ", which recur" if values["recurs"] else ""
        return f"identifier: it holds {_DETAILS[values['details']]}{recur}"
    return f"{reason_kind(reason)}: {fill(_EVIDENCE[values['evidence']])}"


WORDING: Wording = {
    "ignored": "left out on request",
    "declared_weights": _KINDS["declared_weights"],
    "role_column": lambda reason, role: f"{reason_kind(reason)}: {_ROLES[role]}",
    "gives_away": "leak: it gives the target away",
    "identifier": _identifying,
    "row_number": _identifying,
    "person": _identifying,
    "constant": "constant: every value is the same",
    "empty": lambda _, unsaved=False: f"empty: {UNSAVED if unsaved else 'it has no values'}",
    "free_text": "free text: sentences that seldom repeat",
}
