"""A time to an event beside the flag that says whether the event happened.

By its values alone such a time is like any other predictor, so names say which columns to test.
"""

import re

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from antsift.errors import InputError
from antsift.tables.names import name_words
from antsift.targets.events import as_events, event_values
from antsift.targets.rates import LEAST_EVENTS

_UNIT = r"(t|times?|duration|dur|length|(hour|day|week|month|year|yr|wk|mo|cycle)s?)"
_WATCHED = r"(follow(ed)? ?up|followed|fu|fup|surv|survival|survived|os|[rdpe]fs|observed|obs)"
_ENDING = (
    r"(died?|dead|deaths?|deceased|mort(ality)?|events?|fail(ed|ures?)?|relapsed?|recur(red|rence)?"
    r"|progress(ed|ion)|recover(ed|y)|(re)?arrest(ed)?|readmi(tted|ssion)|healed|cured)"
)
_NOT_ENDING = r"(alive|living|surviv(ed|al|or))"
# Customers' months so far are known in advance, so these need more evidence than a death does.
_LEAVING = r"(churn(ed)?|default(ed)?|cancell?ed|lapsed?|left|quit|attrition|drop(ped)? ?out)"

_FOLLOW_UP = re.compile(
    rf"^(lenfol|tte|(fu|surv|os|[rdpe]fs|obs) ?time|follow ?up|survival)$"
    rf"|\b{_WATCHED} {_UNIT}\b|\b{_UNIT} (of )?{_WATCHED}\b"
    rf"|\b{_UNIT} (to|until|till) ({_ENDING}|{_LEAVING}|last|end|censor\w*)\b"
    rf"|\b{_UNIT} (in|on|at|under) (study|trial|test|risk|observation)\b"
    rf"|^({_ENDING}|censor\w*) {_UNIT}$"
)
_BARE_TIME = re.compile(rf"^({_UNIT}|[a-z]time)( (in )?{_UNIT})?$")
_ANY_TIME = re.compile(rf"\b({_UNIT}|tenure|lifetime|life ?span)\b")
_TIME_BEFORE = re.compile(
    r"\b(age|old|since|ago|before|prior|previous|per|sched\w*|planned|of day|of week|of year)\b"
)
_STATUS = re.compile(r"^(\w+ )?(status|fustat|fstat|delta|cens|censor(ed|ing)?)$")
_FLAG = re.compile(
    rf"^((is|has|had|was|os|[rdpe]fs) )?({_ENDING}|{_NOT_ENDING})"
    r"( (event|flag|status|observed|occurred|indicator|yn))?$"
    r"|^((vital|os|[rdpe]fs|is|right) )?(status|fustat|fstat|delta|cens|censor(ed|ing)?)$"
)
_LEFT = re.compile(rf"^((is|has) )?{_LEAVING}( flag)?$")
_ABOUT_EVENT = re.compile(rf"\b({_ENDING}|{_NOT_ENDING})\b|{_STATUS.pattern}")
_LEAST_ROWS = 5


def is_follow_up(column: pd.Series, outcome: pd.Series) -> bool:
    """Tell whether `column` is how long each row was watched, until its `outcome` or the end.

    The less the names say, the more the values must.
    """
    words = _phrase(column.name)
    if not _is_time(column):
        return False
    known = column.notna().to_numpy()
    times, outcome = column.to_numpy(float, na_value=np.nan)[known], outcome[known]
    if outcome.nunique() < 2:
        return False
    censored = _censored(times, outcome)
    if not lasts_longer(times, censored):
        return False
    about_event = _ABOUT_EVENT.search(_phrase(outcome.name))
    if _FOLLOW_UP.search(words) or (_BARE_TIME.search(words) and about_event):
        return True
    return "tenure" not in words and _is_watched_to_end(times, censored)


def event_flags(X: pd.DataFrame, times: pd.Series) -> list[str]:
    """Return the columns that say how each of `times` ended, the likeliest first."""
    if not _is_time(times):
        return []
    words = _phrase(times.name)
    is_plain_time = _FOLLOW_UP.search(words) or _BARE_TIME.search(words)
    leads = {}
    for name in X.columns:
        is_flag = _FLAG.search(_phrase(name))
        if not (is_flag or _LEFT.search(_phrase(name))) or not 2 <= X[name].nunique() <= 4:
            continue
        known = X[name].notna().to_numpy() & times.notna().to_numpy()
        values, flag = times.to_numpy(float, na_value=np.nan)[known], X[name][known]
        if flag.nunique() < 2:
            continue
        censored = _censored(values, flag)
        reach_end = values[censored].max(initial=0) >= np.quantile(values, 0.9)
        if lasts_longer(values, censored) or (is_flag and is_plain_time and reach_end):
            leads[str(name)] = values[censored].mean() - values[~censored].mean()
    return sorted(leads, key=lambda name: (-leads[name], name))


def read_events(flag: pd.Series) -> np.ndarray | None:
    """Return which rows had the event, if `flag` has two values that ``--event`` would accept."""
    try:
        events = as_events(flag, event_values(flag)) == 1
    except InputError:
        return None
    return events if flag.nunique() == 2 and LEAST_EVENTS <= events.sum() < flag.count() else None


def names_time(name: object) -> bool:
    """Tell whether a column is named like a length of time that may run until an event."""
    words = _phrase(name)
    is_time = _BARE_TIME.search(words) or _ANY_TIME.search(words)
    return bool(_FOLLOW_UP.search(words) or (is_time and not _TIME_BEFORE.search(words)))


def _phrase(name: object) -> str:
    return " ".join(name_words(name))


def _is_time(column: pd.Series) -> bool:
    if column.dtype.kind not in "iuf" or not names_time(column.name) or column.nunique() <= 5:
        return False
    is_calendar_year = column.between(1800, 2200).sum() == column.count()
    return bool(column.min() >= 0 and not is_calendar_year)


def _censored(times: np.ndarray, flag: pd.Series) -> np.ndarray:
    """Return the rows without the event: as the flag says, or else its longest-lasting value's."""
    words = _phrase(flag.name)
    if re.search(rf"\b({_ENDING}|{_LEAVING})\b", words) and not re.search(r"\b(no|free)\b", words):
        events = read_events(flag)
        if events is not None:
            return ~events
    codes = flag.factorize()[0]
    ranks = pd.Series(times).rank().groupby(codes).mean()
    return codes == ranks.idxmax()


def lasts_longer(times: np.ndarray, censored: np.ndarray) -> bool:
    longer, shorter = times[censored], times[~censored]
    if min(len(longer), len(shorter)) < _LEAST_ROWS:
        return False
    test = mannwhitneyu(longer, shorter, alternative="greater")
    return bool(test.pvalue < 0.01 and test.statistic > 0.55 * len(longer) * len(shorter))


def _is_watched_to_end(times: np.ndarray, censored: np.ndarray) -> bool:
    """Rows without the event all last some least time, while events come before and after it.

    Two groups that merely differ would each have a tail of their own.
    """
    watched, ended = times[censored], times[~censored]
    if min(len(watched), len(ended)) < 4 * _LEAST_ROWS:
        return False
    least, low, middle = np.quantile(watched, [0.01, 0.25, 0.5])
    starts_abruptly = low - least <= 1.5 * (middle - low)
    starts_at_once = np.quantile(ended, 0.05) < least / 3
    goes_on = ended.max() >= 0.9 * middle
    return bool(np.mean(ended < least) > 0.4 and starts_abruptly and starts_at_once and goes_on)
