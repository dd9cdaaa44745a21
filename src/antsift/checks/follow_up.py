"""A time to an event beside the flag that says whether the event happened.

By its values alone such a time is often like any other predictor, so the names say which columns
to test. The less they say, the more the values must.
"""

import re
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from antsift.errors import InputError
from antsift.tables.encoding import as_numbers
from antsift.tables.names import name_words
from antsift.targets.events import as_events, event_values, meaning_of
from antsift.targets.rates import LEAST_EVENTS

# "month" alone is more often a place in the calendar than a length of time.
_SPAN = r"(t|time|duration|dur|(hour|day|week|month|year|yr|wk|cycle)s)"
_UNIT = rf"({_SPAN}|hour|day|week|month|year|yr|mos?)"
_WATCHED = r"(follow(ed)? ?up|followed|fu|fup|surv|survival|survived|os|[rdpe]fs|observed|obs)"
_ENDING = (
    r"(died?|dead|deaths?|deceased|mort(ality)?|events?|fail(ed|ures?)?|relapsed?|recur(red|rence)?"
    r"|progress(ed|ion)|recover(ed|y)|(re)?arrest(ed)?|readmi(tted|ssion)|healed|cured"
    r"|alive|living|surviv(ed|al|or))"
)
# Customers' months so far are known in advance, so these need more evidence than a death does.
_LEAVING = r"(churn(ed)?|default(ed)?|cancell?ed|lapsed?|left|quit|attrition|drop(ped)? ?out)"
_CENSORING = r"(cens|cnsr|censor(ed|ing)?)"
_STATUS = rf"((vital|os|[rdpe]fs|patient|final|is|right) )?(status|fu?stat|delta|{_CENSORING})"

_FOLLOW_UP = re.compile(
    r"^(lenfol|tte|(fu|surv|os|[rdpe]fs|obs) ?time|(length of )?follow ?up|survival)$"
    rf"|\b{_WATCHED} {_UNIT}\b|\b{_UNIT} (of )?{_WATCHED}\b"
    rf"|\b{_UNIT} (to|until|till) ({_ENDING}|{_LEAVING}|{_CENSORING}|last (follow|contact)\w*)\b"
    rf"|\b{_UNIT} (in|on|at|under) (study|trial|test|risk|observation|follow ?up)\b"
    rf"|^({_ENDING}|{_CENSORING}) {_SPAN}$"
)
_BARE_TIME = re.compile(rf"^({_SPAN}|[a-z]time)( (in )?{_UNIT})?$")
_TIME_SPENT = re.compile(rf"^{_SPAN} (in|on|at|to|until|with)\b|\b(tenure|lifetime|stay|spell)\b")
_ANY_TIME = re.compile(rf"\b{_UNIT}\b")
_OTHER_TIME = re.compile(r"\b(age|old|since|ago|before|prior|previous|per|of (day|week|year))\b")
_FLAG = re.compile(
    rf"^((is|has|had|was|os|[rdpe]fs) )?{_ENDING}"
    rf"( (event|flag|status|observed|occurred|indicator|yn))?$|^{_STATUS}$"
)
_LEFT = re.compile(rf"^((is|has) )?{_LEAVING}( flag)?$")
_ABOUT_EVENT = re.compile(rf"\b{_ENDING}\b|^{_STATUS}$")
_LAST_DATE = re.compile(rf"\b(end(ed)?|exit|left|stop|last|{_WATCHED}|{_ENDING}|{_CENSORING})\b")
_LEAST_ROWS = 5
_MOST_ENDINGS = 4


def follow_up_times(X: pd.DataFrame, outcome: pd.Series) -> list[str]:
    """Return the columns that say how long rows were watched: until the `outcome`, or the end."""
    candidates = [name for name in X.columns if _names_time(name) and _is_time(X[name])]
    if not candidates or outcome.nunique() > _MOST_ENDINGS:
        return []
    about_event = name_matches(_ABOUT_EVENT, outcome.name)
    # Beside a flag of its own, a follow-up time is another outcome's.
    if not about_event and any(name_matches(_FLAG, name) for name in X.columns):
        return []
    found = []
    for name in candidates:
        times, ending = _known(X[name], outcome)
        longest = _longest_lasting(times, ending)
        if not _lasts_longer(times, longest):
            continue
        is_bare = about_event and name_matches(_BARE_TIME, name) and _is_censoring(longest, ending)
        is_watched = "tenure" not in name_words(name) and _is_watched_to_end(times, longest)
        if name_matches(_FOLLOW_UP, name) or is_bare or is_watched:
            found.append(name)
    return found


def follow_up_ends(X: pd.DataFrame, outcome: pd.Series) -> list[str]:
    """Return the dates up to which rows were watched, counting from another date."""
    if not name_matches(_ABOUT_EVENT, outcome.name) or outcome.nunique() > _MOST_ENDINGS:
        return []
    dates = X.columns[[dtype.kind == "M" for dtype in X.dtypes]]
    ends = [name for name in dates if name_matches(_LAST_DATE, name)]
    found = []
    for end, start in product(ends, dates.difference(ends)):
        days = pd.Series(as_numbers(X[end]) - as_numbers(X[start]))
        if not _is_time(days):
            continue
        times, ending = _known(days, outcome)
        longest = _longest_lasting(times, ending)
        if _lasts_longer(times, longest) and _is_censoring(longest, ending):
            found.append(end)
    return found


def event_flags(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """Return the columns that say how each of the times `y` ended."""
    if not (_names_time(y.name) and _is_time(y)):
        return []
    named = [name for name in X.columns if name_matches(_FLAG, name) or name_matches(_LEFT, name)]
    is_only_time = not any(_is_surely_time(name) for name in X.columns)
    found = []
    for name in named:
        times, flag = _known(y, X[name])
        if not 2 <= flag.nunique() <= _MOST_ENDINGS or not _speaks_of_events(flag):
            continue
        longest = _longest_lasting(times, flag)
        if not _lasts_longer(times, longest):
            is_clear = is_only_time and _is_surely_time(y.name) and name_matches(_FLAG, name)
            fits = is_clear and _are_waits(times, flag)
        elif _is_surely_time(y.name):
            fits = True
        else:
            is_spent = name_matches(_TIME_SPENT, y.name) or _is_watched_to_end(times, longest)
            fits = is_spent and _is_censoring(longest, flag)
        if fits:
            found.append(name)
    return found


def can_be_event(flag: pd.Series, y: pd.Series) -> bool:
    """Tell whether a flag would be read as the times `y` suggest, or users be asked how to."""
    times, flag = _known(y, flag)
    if flag.nunique() != 2:
        return False
    events = _events(flag, times)
    if events is None:
        return bool(flag.value_counts().iloc[1] >= LEAST_EVENTS)
    return bool(events.sum() >= LEAST_EVENTS and not _lasts_longer(times, events))


def name_matches(pattern: re.Pattern[str], name: object) -> bool:
    """Search the words of a column's name, with a space between each two."""
    return bool(pattern.search(" ".join(name_words(name))))


def _is_surely_time(name: object) -> bool:
    return name_matches(_FOLLOW_UP, name) or name_matches(_BARE_TIME, name)


def _names_time(name: object) -> bool:
    is_time = any(name_matches(each, name) for each in (_ANY_TIME, _TIME_SPENT, _BARE_TIME))
    return name_matches(_FOLLOW_UP, name) or (is_time and not name_matches(_OTHER_TIME, name))


def _is_time(column: pd.Series) -> bool:
    if column.dtype.kind not in "iufm" or column.nunique() <= 5:
        return False
    times = pd.Series(as_numbers(column)).dropna()
    are_calendar_years = times.between(1800, 2200).all()
    return bool(times.min() >= 0 and not are_calendar_years)


def _known(times: pd.Series, flag: pd.Series) -> tuple[np.ndarray, pd.Series]:
    known = times.notna().to_numpy() & flag.notna().to_numpy()
    return as_numbers(times[known]), flag[known]


def _events(flag: pd.Series, times: np.ndarray | None = None) -> np.ndarray | None:
    """Return which rows had the event, unless users would have to say."""
    try:
        return as_events(flag, event_values(flag, times=times)) == 1
    except InputError:
        return None


def _speaks_of_events(flag: pd.Series) -> bool:
    """A status may be a code or "dead", but not "married"."""
    return any(
        not isinstance(value, str) or value.isdigit() or meaning_of(value) is not None
        for value in flag.unique()
    )


def _longest_lasting(times: np.ndarray, flag: pd.Series) -> np.ndarray:
    """Return the rows with the flag's value whose times are longest."""
    codes = flag.factorize()[0]
    ranks = pd.Series(times).rank().groupby(codes).mean()
    return codes == ranks.idxmax()


def _is_censoring(rows: np.ndarray, flag: pd.Series) -> bool:
    """Tell whether the flag's name and values allow that `rows` had no event."""
    events = _events(flag)
    return _speaks_of_events(flag) and (events is None or not events[rows].any())


def _lasts_longer(times: np.ndarray, rows: np.ndarray) -> bool:
    longer, shorter = times[rows], times[~rows]
    if min(len(longer), len(shorter)) < _LEAST_ROWS:
        return False
    test = mannwhitneyu(longer, shorter, alternative="greater")
    return bool(test.pvalue < 0.01 and test.statistic > 0.55 * len(longer) * len(shorter))


def _are_waits(times: np.ndarray, flag: pd.Series) -> bool:
    """Times to an event start near 0 and have a long tail, which censored rows reach too."""
    events = _events(flag, times)
    censored = _longest_lasting(times, flag) if events is None else ~events
    early, middle, late = np.quantile(times, [0.05, 0.5, 0.9])
    has_tail = early < middle / 3 and times.mean() > 1.1 * middle
    return bool(has_tail and times[censored].max(initial=0) >= late)


def _is_watched_to_end(times: np.ndarray, censored: np.ndarray) -> bool:
    """Rows without the event crowd into one late stretch, while events come before and within it.

    Groups that merely differ would have tails, and a rule with a threshold would not crowd rows.
    """
    watched, ended = times[censored], times[~censored]
    if min(len(watched), len(ended)) < 4 * _LEAST_ROWS:
        return False
    first, low, middle, high, last = np.quantile(watched, [0.01, 0.25, 0.5, 0.75, 0.99])
    has_no_tails = max(low - first, last - high) <= 0.9 * (high - low)
    just_before = np.sum((times < first) & (times >= 2 * first - low))
    is_crowded = np.sum((times >= first) & (times <= low)) >= 1.3 * just_before
    come_before = np.mean(ended < first) > 0.3 and np.quantile(ended, 0.05) < first / 2
    return bool(has_no_tails and is_crowded and come_before and ended.max() >= 0.9 * middle)
