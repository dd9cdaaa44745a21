"""Dates, times of day and durations in their usual spellings."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import dateutil.parser
import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.parsing.numbers import fullmatch

_TIME = r"([T ,]+\d{1,2}:\d{2}.*)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_YEAR_FIRST = rf"(\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}{_TIME}|[12]\d{{3}}-(0[1-9]|1[0-2]))"
_YEAR_LAST = rf"\d{{1,2}}([-/]\d{{1,2}}[-/](\d{{2}}|\d{{4}})|\.\d{{1,2}}\.(\d{{2}}|\d{{4}})){_TIME}"
_NAMED_MONTH = (
    rf"(?i)([a-z]{{3,9}},? )?({_DAY}[- /]?{_MONTH}[- /,]*(\d{{2}}|\d{{4}})"
    rf"|{_MONTH}[- ]({_DAY},? )?\d{{4}}){_TIME}"
)
_MONTH_AND_YEAR = r"(0?[1-9]|1[0-2])[-/](19|20)\d\d"
_SHORT_YEAR = rf"(?i)^([^:]*?[-/. ,a-z])(\d{{2}}){_TIME}$"
_CLOCK = (
    r"(?i)^(?P<minus>-)?(?:(?P<days>\d+) days?,? \+?)?(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)?$"
)
_ISO_DURATION = r"P(\d+D)?T(\d+H)?(\d+M)?([\d.]+S)?"
_SPAN = r"(\d+(\.\d+)? ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?) ?)"
UTC_OFFSET = r":\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
HOURS = "hours"
# Years outside these stand for "never" or "unknown" more often than for a date.
USUAL_YEARS = (1000, 2500)
# Dates that are written as whole numbers. A week is read as its Monday.
_DIGIT_FORMATS = {
    "YYYYMM": "%Y%m",
    "YYYYWW": "%G%V%u",
    "YYYYMMDD": "%Y%m%d",
    "YYYYMMDDhh": "%Y%m%d%H",
    "YYYYMMDDhhmm": "%Y%m%d%H%M",
    "YYYYMMDDhhmmss": "%Y%m%d%H%M%S",
}
_DIGIT_YEARS = (1800, 2200)
NO_DATE = (0, 999_999, 99_999_999, 99_991_231)
_DATE_NAME = re.compile(r"(?i)date|month|period|week|time|yyyy|ym")


def looks_like_date(cells: pd.Series) -> pd.Series:
    return fullmatch(cells, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}|{_MONTH_AND_YEAR}")


def needing_order(cells: pd.Series) -> pd.Series:
    """Return the cells, like 01/02/2024, that may start with the day or with the month."""
    return cells[fullmatch(cells, _YEAR_LAST)]


def shown_order(cells: pd.Series, name: str) -> str | None:
    """Return "day-first" or "month-first" if a number above 12, or full stops, show which."""
    cells = needing_order(cells)
    parts = cells.str.extract(r"^(\d+)\D(\d+)").astype(int)
    day_first = cells[(parts[0] > 12) & (parts[1] <= 12)]
    month_first = cells[(parts[1] > 12) & (parts[0] <= 12)]
    if len(day_first) and len(month_first):
        raise InputError.of("two_date_orders", name, cells=[day_first.iloc[0], month_first.iloc[0]])
    if len(month_first):
        return "month-first"
    return "day-first" if len(day_first) or cells.str.match(r"\d+\.").any() else None


def century_around(days: Sequence[float]) -> int:
    """Return the last of the hundred years around these days since 1970, or else around today."""
    years = [
        year for day in days if USUAL_YEARS[0] < (year := 1970 + day / 365.25) < USUAL_YEARS[1]
    ]
    return int(min(years) + max(years)) // 2 + 50 if years else date.today().year + 49


def with_centuries(cells: pd.Series, last_year: int | None) -> tuple[pd.Series, pd.Series]:
    """Return `cells` with two-digit years written out, and those years.

    They fall in the hundred years up to `last_year`. Without one they are put as close together
    as they can be, and as late as is not far in the future.
    """
    parts = cells[~cells.str.match(r"\d{4}") & looks_like_date(cells)].str.extract(_SHORT_YEAR)
    parts = parts.dropna(subset=1)
    short = parts[1].astype(int)
    if short.empty:
        return cells, short
    if last_year is None:
        seen, now = np.unique(short), date.today().year
        steps = np.diff(seen, append=seen[0] + 100)
        span = 100 - steps.max()
        latest = now if span > 95 else now + min(30, span + 5)
        last_year = latest if span > 95 else latest - (latest - seen[steps.argmax()]) % 100
    years = last_year - (last_year - short) % 100
    written = parts[0] + years.astype(cells.dtype) + parts[2].fillna("")
    return written.reindex(cells.index).fillna(cells), years


def parse_dates(cells: pd.Series, order: str) -> pd.Series:
    """Return `cells` as times, NaT for words. Times with an offset become UTC."""
    # An abbreviation such as CST may mean several zones, and the parsers warn about it.
    cells = cells.where(looks_like_date(cells)).str.replace(r" [A-Z]{2,4}T$", "", regex=True)
    times = _naive(pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True))
    year_last = fullmatch(cells, _YEAR_LAST)
    for kind, day_first in ((year_last, order == "day-first"), (~year_last, False)):
        rest = cells[kind & times.isna()].dropna()
        times[rest.index] = _naive(
            pd.to_datetime(rest, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        )
        # pandas 2 gives up outside the years 1677 to 2262.
        rest = cells[kind & times.isna()].dropna()
        far = [_far_date(cell, day_first) for cell in rest]
        times[rest.index] = np.array(far, dtype="datetime64[us]")
    return times


def as_months(values: np.ndarray, expected: bool) -> np.ndarray | None:
    """Return numbers such as 01.2021 as months, if they all fit. Real decimals would not.

    Unless they are `expected`, they must show several months.
    """
    if np.any((values < 1) | (values > 13)):
        return None
    months, years = np.divmod(np.round(values * 10_000, 3), 10_000)
    fits = (months >= 1) & (months <= 12) & (years >= 1900) & (years < 2100) & (years % 1 == 0)
    is_shown = fits.any() and len(np.unique(months[fits])) > 2 and (years[fits] % 100).any()
    if not ((fits | np.isnan(values)).all() and (expected or is_shown)):
        return None
    return ((years - 1970) * 12 + months - 1).astype("datetime64[M]").astype("datetime64[us]")


def from_digits(values: np.ndarray, digits: str) -> np.ndarray:
    """Return numbers such as 20310101, whose `digits` are YYYYMMDD, as dates; or else NaT."""
    places, distinct = pd.factorize(values)
    fits = _starts_with_year(distinct, digits) & (distinct % 1 == 0)
    cells = pd.Series(np.where(fits, distinct, 0).astype(np.int64)).astype(str)
    cells += "1" if digits == "YYYYWW" else ""
    times = pd.to_datetime(cells, format=_DIGIT_FORMATS[digits], errors="coerce")
    # The parser would also take 203113 for a 3 after January.
    times = times.where(times.dt.strftime(_DIGIT_FORMATS[digits]) == cells)
    return np.append(times.to_numpy("datetime64[us]"), np.datetime64("NaT", "us"))[places]


def digits_to_seconds(values: Any, digits: str) -> Any:
    """As `from_digits`, but in seconds since 1970, and by arithmetic that ONNX has.

    Other numbers are taken to be seconds already. So are those of ten digits, which may be either.
    """
    if digits == "YYYYMMDDhh":
        return values
    whole = values * 10.0 ** (14 - len(digits))
    year = whole // 1e10
    month, day, hour, minute, second = (whole // 10.0**place % 100 for place in (8, 6, 4, 2, 0))
    if digits == "YYYYWW":
        in_first_week = _days_since_1970(year, 1 + 0 * month, 4)
        days = in_first_week - (in_first_week + 3) % 7 + 7 * (month - 1)
    else:
        days = _days_since_1970(year, month, np.maximum(day, 1))
    seconds = ((days * 24 + hour) * 60 + minute) * 60 + second
    first, end = _DIGIT_YEARS
    return np.where(year < first, values, np.where(year < end, seconds, values))


def _days_since_1970(year: Any, month: Any, day: Any) -> Any:
    # Counted from March, a year has its leap day at the end.
    year, month = year + (month - 3) // 12, (month - 3) % 12
    leap_days = year // 4 - year // 100 + year // 400
    return 365 * year + leap_days + (153 * month + 2) // 5 + day - 719_469


def date_digits(values: np.ndarray, name: str, expected: bool) -> str | None:
    """Return how whole numbers spell dates, such as "YYYYMMDD"; None if they do not.

    Unless dates are `expected`, there must be too many for codes or amounts to fit by chance.
    """
    if not (values >= _DIGIT_YEARS[0] * 100).any():
        return None
    distinct = pd.unique(values[~np.isnan(values) & ~np.isin(values, NO_DATE)])
    sample = distinct[:: len(distinct) // 1000 + 1]
    shares = {
        digits: np.mean(~np.isnat(from_digits(sample, digits)))
        for digits in _DIGIT_FORMATS
        if _starts_with_year(sample, digits).sum() > len(sample) / 2
    }
    digits = max(shares, key=shares.__getitem__, default=None)
    if digits is None or shares[digits] < (0.8 if expected else 0.98):
        return None
    return digits if expected or _shows_calendar(distinct, digits, name) else None


def _starts_with_year(values: np.ndarray, digits: str) -> np.ndarray:
    years = values / 10 ** (len(digits) - 4)
    return (years >= _DIGIT_YEARS[0]) & (years < _DIGIT_YEARS[1])


def _shows_calendar(distinct: np.ndarray, digits: str, name: str) -> bool:
    if len(digits) >= len("YYYYMMDD"):
        return len(distinct) > 3
    # Codes run from 200001 to 200012 too, but do not then start again at 200101.
    years, periods = (len(np.unique(part)) for part in np.divmod(distinct, 100))
    in_a_year = 52 if digits == "YYYYWW" else 12
    if _DATE_NAME.search(name):
        return periods > in_a_year / 3
    return years > 1 and periods >= in_a_year


def _naive(times: pd.Series) -> pd.Series:
    return times.dt.tz_localize(None).astype("datetime64[us]")


def _far_date(cell: str, day_first: bool) -> datetime | None:
    try:
        time = dateutil.parser.parse(cell, dayfirst=day_first)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        return None


def parse_hours(cells: pd.Series, expected: bool = False) -> pd.Series:
    """Return times of day and durations, like 2:30 PM and 1 day, 2:00:00, as hours; else NaN.

    9h or 45m alone is a number with a unit, unless it is `expected` or stands beside 11h 25m.
    """
    clock = cells[cells.str.contains(":", regex=False)].str.extract(_CLOCK)
    days, hours, minutes, seconds = (
        clock[part].astype("float64") for part in ("days", "hours", "minutes", "seconds")
    )
    hours = hours.where(clock["half"].isna(), hours % 12 + 12 * clock["half"].isin(["p", "P"]))
    total = ((days.fillna(0) * 24 + hours) * 60 + minutes) * 60 + seconds.fillna(0)
    spans = cells[fullmatch(cells, _SPAN + "+")]
    spans = spans if expected or fullmatch(spans, _SPAN + "{2,}").any() else spans[:0]
    spans = spans.str.replace(r"([dhms])[a-z]*", r"\1", regex=True).str.replace("d", "D")
    worded = pd.concat([spans, cells[fullmatch(cells, _ISO_DURATION)]])
    worded = pd.to_timedelta(worded, errors="coerce")
    total = total.where(clock["minus"].isna(), -total).reindex(cells.index)
    return total.fillna(worded.dt.total_seconds()) / 3600
