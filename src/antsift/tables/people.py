"""Columns that say who a person is: addresses, phone numbers and names."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

import pandas as pd

from antsift.tables.encoding import is_categorical
from antsift.tables.names import name_words

_VALUES_READ = 200
_LONGEST = 120
# A column called `owner` may hold a few kinds of owner, but hardly this many.
_MANY_FULL_NAMES, _MANY_SINGLE_NAMES = 10, 30

_ROLES = {
    *("patient", "participant", "respondent", "customer", "client", "user", "person"),
    *("employee", "student", "pupil", "member", "applicant", "candidate", "donor", "guest"),
    *("kin", "contact", "spouse", "partner", "mother", "father", "parent", "guardian", "child"),
    *("doctor", "physician", "surgeon", "nurse", "clinician", "therapist", "teacher"),
    *("manager", "supervisor", "salesperson", "rep", "agent", "owner", "driver", "author"),
    *("passenger", "player", "tenant", "borrower", "holder", "recipient", "assignee", "by"),
}
_NAME_HEADER = re.compile(
    rf"(.* )?(sur|fore|(first|last|given|family|middle|maiden|{'|'.join(sorted(_ROLES))})"
    r"( s)? ?(full ?)?)name|full ?name|[fl]name|(vor|nach)name|pr[eé]nom|apellidos?|cognome"
    r"|sobrenome|soyad[ıi]?|ad[ıi]? soyad[ıi]?|фамилия|фио|姓名|氏名"
)
_PHONE_HEADER = re.compile(r"phone|\b(mobile?|cell|tel|fax|msisdn|whatsapp|contact)\b|tel[eé]fon")
_ADDRESS_HEADER = re.compile(
    r"add?ress?|\b(addr|street|strasse|anschrift|direcci[oó]n)\b|住所|地址"
)

_EMAIL = re.compile(r"([^@]{0,40}[<:])?[^\s@]+@[^\s@]+\.[^\W\d_]{2,}>?([;,] ?\S+@\S+)*")
_PHONE = re.compile(
    r"(\+\d(?:[ ().-]{0,2}\d){7,14}|(1[ .-])?(\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
    r"|\(0\d{1,4}\) ?\d{3,4}[ -]?\d{3,4}|0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4}|0\d([ .]\d\d){4})"
    r"( ?(x|ext\.?) ?\d+)?"
)
_DIGITS = re.compile(r"\+?(?:[ ()./-]{0,3}\d){7,15}( ?(x|ext\.?) ?\d+)?")
_STREET = re.compile(
    r"(.{0,30}, ?)?\d+[a-z]?,? (\S+ ){1,4}(street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|court"
    r"|ct|boulevard|blvd|place|pl|terrace|close|crescent|square|highway|hwy|parkway|circle)\b.*"
    r"|\d+,? (rue|avenue|boulevard|chemin) .+|p\.? ?o\.? box \d.*"
    r"|(calle|avenida|rua|via|viale|ul\.) \D+ \d.*"
    r"|\D*(stra(ss|ß)e|str\.|weg|gasse|platz|straat|laan|gatan|vej|sokak|caddesi) (no:? ?)?\d.*",
    re.IGNORECASE,
)
_NUMBER_AND_WORD = re.compile(r"(?=.*\d)(?=.*[^\W\d_]{2})(?=.*[ -]).{8,}|\d+(\.\d+){3}")
_NAME = re.compile(r"[^\W\d_][\w'’.-]*(,? [\w'’.()\"-]+){0,5}")
_TITLED = re.compile(r"(.+, )?(mr|mrs|ms|miss|dr|prof|herr|frau|mme)\.? [^\W\d_].*", re.IGNORECASE)


def personal_details(column: pd.Series) -> str | None:
    """Return what a column holds, such as "phones", if that identifies people.

    The values must have the right shape. Where other things have it too, the header decides.
    """
    header = " ".join(name_words(column.name))
    is_phone = bool(_PHONE_HEADER.search(header))
    if column.dtype.kind in "iuf" and is_phone:
        numbers = column.dropna()
        # Amounts, such as a country's mobile subscriptions, vary more in length.
        is_dialled = (numbers % 1 == 0) & numbers.between(1e6, 1e15)
        is_dialled &= numbers.between(numbers.median() / 10, numbers.median() * 10)
        return "phones" if is_dialled.mean() > 0.9 else None
    if not is_categorical(column):
        return None
    texts = [" ".join(str(value).split()) for value in column.dropna().unique()[:_VALUES_READ]]

    def mostly(shape: re.Pattern[str]) -> bool:
        matches = sum(len(text) <= _LONGEST and bool(shape.fullmatch(text)) for text in texts)
        return matches > 0 and matches >= len(texts) / 2

    if mostly(_EMAIL):
        return "emails"
    if mostly(_PHONE) or (is_phone and mostly(_DIGITS)):
        return "phones"
    if mostly(_STREET) or (_ADDRESS_HEADER.search(header) and mostly(_NUMBER_AND_WORD)):
        return "addresses"
    if mostly(_NAME) and (mostly(_TITLED) or _are_names(texts, header)):
        return "names"
    return None


def _are_names(texts: list[str], header: str) -> bool:
    if _NAME_HEADER.fullmatch(header) and len(texts) > 2:
        return True
    given = [name for name in map(_given_name, texts) if name in _given_names()]
    share = len(given) / len(texts)
    is_full = sum(" " in text for text in texts) > len(texts) / 2
    has_role = header.split(" ")[-1] in _ROLES
    if has_role and len(texts) >= (_MANY_FULL_NAMES if is_full else _MANY_SINGLE_NAMES):
        # Codes such as P017 are keys, which the screening judges by how they repeat.
        capitalised = (re.match(r"[^\W\d_]{2}", text) and not text.islower() for text in texts)
        return sum(map(bool, capitalised)) > len(texts) / 2
    if has_role or header in ("name", "names", "who"):
        return len(set(given)) >= 2 and share >= 0.2
    # Some towns and brands bear a given name, but not a large share of them.
    return len(set(given)) >= 3 and share >= (0.3 if is_full else 0.5)


def _given_name(text: str) -> str:
    """Return the word where a given name would be, in "Ann Lee" or "Lee, Ann", without accents."""
    letters = unicodedata.normalize("NFKD", text.split(", ")[-1]).encode("ascii", "ignore")
    return re.split(r"[ ._-]", letters.decode().lower())[0]


@cache
def _given_names() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("given_names.txt").read_text("utf-8").split())
