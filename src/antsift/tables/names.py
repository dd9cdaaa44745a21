"""Matching the names that people type, and naming files after them."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from antsift.errors import InputError

PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
# Turkish has a dotted capital I and a dotless small one; case folding alone keeps them apart.
_PLAIN_I = str.maketrans({"ı": "i", "\u0307": None})
_PLAIN_PUNCTUATION = str.maketrans("‘’“”‐–—", "''\"\"---")
_INVISIBLE = str.maketrans("", "", "\0\u200b\ufeff")


def tidy(text: object) -> str:
    """Return `text` with composed accents, single spaces and none at its ends."""
    return " ".join(unicodedata.normalize("NFC", str(text)).translate(_INVISIBLE).split())


def undefused(text: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) and len(text) > 2 else text


def match_key(text: object) -> str:
    """Return a key that ignores letter case, stray spaces, curly quotes and full-width letters."""
    plain = undefused(tidy(unicodedata.normalize("NFKC", str(text))))
    return plain.casefold().translate(_PLAIN_I | _PLAIN_PUNCTUATION)


def name_words(name: object) -> list[str]:
    """Return the words of a column's name in small letters: "patient" and "id" for PatientID."""
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name))
    return re.findall(r"[^\W\d_]+", spaced.lower()) or [""]


def match_names(names: Iterable[object], choices: Iterable[str]) -> dict[Any, str]:
    """Return the choice that each name means, if any: the exact one, or the only one alike."""
    exact = dict.fromkeys(choices)
    found = {name: tidy(name) for name in names}
    if inexact := [name for name, tidied in found.items() if tidied not in exact]:
        alike = defaultdict(list)
        for choice in exact:
            alike[match_key(choice)].append(choice)
        for name in inexact:
            if len(same := alike[match_key(name)]) == 1:
                found[name] = same[0]
            else:
                del found[name]
    return found


def match_name(name: object, choices: Iterable[str]) -> str | None:
    """Return the choice that `name` means, or None."""
    return match_names([name], choices).get(name)


def find_column(name: object, columns: Iterable[str], where: str = "The table") -> str:
    """Return the column that `name` means, or refuse and offer the nearest."""
    columns = list(columns)
    found = match_name(name, columns)
    if found is None:
        raise InputError.of("unknown_column", table=where, wanted=str(name), choices=columns)
    return found


def find_columns(names: Iterable[str], columns: Iterable[str], where: str) -> list[str]:
    """Return the columns that `names` mean, once each. "a,b" is two, unless it is a column."""
    columns = list(columns)
    found = (
        find_column(part, columns, where)
        for name in names
        for part in ([name] if match_name(name, columns) else str(name).split(","))
    )
    return list(dict.fromkeys(found))


def table_stem(path: str | Path) -> str:
    """Return a table's file name without its extension, and without that of its packing."""
    path = Path(path).absolute()
    return Path(path.stem).stem if path.suffix.lower() in PACKED_SUFFIXES else path.stem


def file_name(text: str) -> str:
    """Return a name that is safe in any file system, and differs when `text` does."""
    safe = re.sub(r"[^\w-]+", "_", text).strip("_-")[:50]
    if safe and safe == text:
        return safe
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:6]
    return f"{safe or 'table'}-{digest}"


def listing(values: Iterable[object], most: int = 3) -> str:
    """Quote the first few of `values` for a message."""
    quoted = [repr(str(value)[:40]) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Spell out the control characters in users' text, which could steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
