"""Reading a column that says whether the event happened."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.names import name_words
from antsift.tables.parsing.labels import TRUTHS, label_key

_HAPPENED = (
    "dead died death deceased d event failed failure relapse relapsed recurrence recurred "
    "progressed progression churn churned lapsed default defaulted observed uncensored"
)
_DID_NOT = "alive living a censored censor censoring survived none active ongoing lost"
_MEANINGS = TRUTHS | dict.fromkeys(_HAPPENED.split(), 1.0) | dict.fromkeys(_DID_NOT.split(), 0.0)
_NAMES_THE_EVENT = {*_HAPPENED.split(), "deaths", "events", "inactive"} - {"d"}
_NAMES_ITS_ABSENCE = re.compile(
    "alive|living|surviv(ed|es?|ors?|ing)|censored|cnsr|retained|active|ongoing|stayed"
)
# Public tables use these names both ways round.
_NAMES_EITHER = re.compile("cens|censor|censoring|censorship|surv|survival")
# How rarely chance may give the last rows one value, for that to show which value is censoring.
_BY_CHANCE = 0.001
_FEWEST_AT_THE_END = 5


def event_key(value: object) -> str:
    """Return what the spellings of one value share, such as 1, 1.0, "yes" and True."""
    key = label_key(value).removesuffix(".0")
    return f"{TRUTHS[key]:g}" if key in TRUTHS else key


def meaning_of(value: object) -> float | None:
    """Return 1 for a usual word for the event, and 0 for one for its absence."""
    # The first known word decides, as in "1:DECEASED" and "no recurrence".
    words = re.findall(r"[^\W_]+", event_key(value).replace("not ", "no "))
    return next((_MEANINGS[word] for word in words if word in _MEANINGS), None)


def event_values(
    column: pd.Series, named: object = None, times: np.ndarray | None = None
) -> list[str]:
    """Return the values that mark the event: the one that is `named`, or else the usual ones.

    Words such as "dead" speak for themselves. What 1 or "yes" means depends on the column's name,
    and on which rows have the last of the follow-up `times`.
    """
    name = str(column.name)
    found = {event_key(value): str(value).removesuffix(".0") for value in column.dropna().unique()}
    if named is not None:
        if event_key(named) not in found:
            raise InputError.of(
                "unknown_event_value", name, value=str(named), found=[*found.values()]
            )
        return [found[event_key(named)]]
    if found.keys() <= {"0", "1"} or found.keys() == {"1", "2"}:
        key = _event_code(column, found, times)
        return [found[key]] if key in found else []
    meanings = {key: meaning_of(key) for key in found}
    unknown = [key for key, meaning in meanings.items() if meaning is None]
    if len(found) == 2 and len(unknown) == 1 and not any(map(str.isdigit, found)):
        meanings[unknown.pop()] = float(0 in meanings.values())
    is_mixed = bool(found.keys() & {"0", "1"})
    if unknown or (is_mixed and _name_says(name) in ("absence", "either")):
        raise InputError.of("event_words_unclear", name, found=sorted(found.values()))
    return sorted(found[key] for key, meaning in meanings.items() if meaning)


def _event_code(column: pd.Series, found: dict[str, str], times: np.ndarray | None) -> str:
    """Return which of 0 and 1 marks the event; or of 1 and 2, as R's survival package has it."""
    low, high = ("1", "2") if "2" in found else ("0", "1")
    says = _name_says(str(column.name))
    if says == "event" and high == "1":
        return high
    codes = {"event": {high}, "nothing": {high}, "absence": {low}, "either": {low, high}}[says]
    codes -= {_code_at_the_end(column, times)}
    # Surveys write 1 for yes and 2 for no, so those are never turned round unasked.
    if len(codes) != 1 or (high == "2" and low in codes):
        first, second = found.get(low, low), found.get(high, high)
        raise InputError.of("event_code_unclear", str(column.name), first=first, second=second)
    return codes.pop()


def _name_says(name: str) -> Literal["event", "absence", "either", "nothing"]:
    """Tell what a "yes" under a name means, as in "died", "is_alive", "cens" and "status"."""
    words = name_words(name)
    event = not _NAMES_THE_EVENT.isdisjoint(words)
    absence = any(map(_NAMES_ITS_ABSENCE.fullmatch, words))
    either = [word for word in words if _NAMES_EITHER.fullmatch(word)]
    if {"surv", "survival", "free"} & {*words} and words[-1] in ("status", "event"):
        return "nothing"  # "relapse-free survival status" is 1 for a relapse
    if either or (event and absence):
        return "either"
    if {"no", "not", "non", "never", "free"} & {*words} and (event or absence):
        return "event" if absence else "absence"
    if event or absence:
        return "event" if event else "absence"
    return "nothing"


def _code_at_the_end(column: pd.Series, times: np.ndarray | None) -> str | None:
    """Return the value of the rows that were censored together when a study ended, if any were."""
    if times is None:
        return None
    known = column.notna().to_numpy()
    keys, times = column[known].map(event_key).to_numpy(), times[known]
    last = keys[times == times.max(initial=0)]
    if len(last) < _FEWEST_AT_THE_END or (last != last[0]).any():
        return None
    return last[0] if np.mean(keys == last[0]) ** len(last) < _BY_CHANCE else None


def as_events(column: pd.Series, marks: list[str]) -> np.ndarray:
    """Return 1 where a column has one of the `marks`, NaN where it is missing, and else 0."""
    codes, values = column.factorize()
    keys = set(map(event_key, marks))
    return np.array([*(event_key(value) in keys for value in values), np.nan], float)[codes]
