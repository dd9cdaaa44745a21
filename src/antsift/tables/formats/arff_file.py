"""Weka's ARFF files."""

import re
from datetime import UTC, datetime
from itertools import compress
from pathlib import Path

import arff
import numpy as np
import pandas as pd

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext
from antsift.tables.formats.text import open_text
from antsift.tables.forms import TEXT

WEIGHT = "instance_weight"
_ATTRIBUTE = r"""(?im)^([ \t]*@attribute)\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*"""
_QUOTED_OR_COMMENT = re.compile(r"""('(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")|(?<!\S)%.*""")
_ROW_WEIGHT = re.compile(r"(?:,|(?<=\}))\s*\{\s*([-+\d.eE]+)\s*\}$")
_NUMERIC = ("NUMERIC", "REAL", "INTEGER")
# The letters of Java's date formats, as strptime's.
_DATE_FIELDS = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"},
    **{"a": "%p", "Z": "%z", "X": "%z", "z": "%Z"},
}


def read_arff(path: Path, context: ReadingContext) -> Columns:
    """Return each attribute in its declared type, and any row weights as a first column."""
    with open_text(path, context) as stream:
        text = _QUOTED_OR_COMMENT.sub(r"\1", stream.read())
    header, mark, data = [*re.split(r"(?im)^([ \t]*@data\b.*)$", text, maxsplit=1), "", ""][:3]
    declared = re.findall(_ATTRIBUTE + r"(?:(date)\b(.*))?", header)
    lines = [line.strip() for line in data.split("\n")]
    # Sparse rows unpack to their full width, so the lines are counted first.
    limits.check_shape(context.name, sum(map(bool, lines)), len(declared), limits.MAX_OBJECT_CELLS)
    weights = [_ROW_WEIGHT.search(line) if line.endswith("}") else None for line in lines]
    bare = [line[: end.start()] if end else line for line, end in zip(lines, weights, strict=True)]
    try:
        content = arff.loads(_plain_header(header) + mark + "\n".join(bare), False, arff.DENSE_GEN)
        rows = list(content["data"])
        given = [float(end[1]) if end else 1.0 for end in compress(weights, lines)]
    except (arff.ArffException, ValueError) as error:
        line = getattr(error, "line", -1)
        raise InputError.of("invalid_arff", table=context.name, line=line) from error
    if not rows:
        raise InputError.of("header_only", table=context.name)

    *names, weight = context.name_columns([*(name for name, _ in content["attributes"]), WEIGHT])
    columns: Columns = {}
    if any(weights):
        columns[weight], context.weight = pd.Series(given), weight
    attributes = zip(names, content["attributes"], declared, zip(*rows, strict=True), strict=True)
    for name, (_, kind), (*_, is_date, java_format), values in attributes:
        if is_date and (java_format := java_format.strip()):
            columns[name] = _dates(values, java_format, name, context)
        else:
            dtype = "category" if isinstance(kind, list) else float if kind in _NUMERIC else TEXT
            columns[name] = pd.Series(values, dtype=dtype)
    return columns


def _plain_header(text: str) -> str:
    """Rewrite what Weka reads and liac-arff does not: tabs, ranges, dates and typed integers."""
    text = re.sub(_ATTRIBUTE + r"(?:integer|real|numeric)\b.*$", r"\1 \2 numeric", text)
    text = re.sub(_ATTRIBUTE + r"date\b.*$", r"\1 \2 string", text)
    return re.sub(_ATTRIBUTE, r"\1 \2 ", text)


def _dates(cells: tuple, java_format: str, name: str, context: ReadingContext) -> pd.Series:
    def field(found: re.Match[str]) -> str:
        return found[1] or _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[0][0], found[0])

    unquoted = re.sub(r"""^(["'])(.*)\1$""", r"\2", java_format).replace("\\'", "'")
    pattern = re.sub(r"'([^']*)'|([a-zA-Z])\2*", field, unquoted)
    times: dict[str | None, datetime | None] = {None: None}
    for cell in dict.fromkeys(filter(None, cells)):
        try:
            time = datetime.strptime(cell, pattern)
        except (ValueError, re.error):
            raise InputError.of(
                "arff_date", name, table=context.name, cell=cell, declared=unquoted
            ) from None
        times[cell] = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    context.forms[name] |= {"time_zone": "UTC"} if "%z" in pattern else {}
    return pd.Series(np.array([times.get(cell) for cell in cells], dtype="datetime64[us]"))
