"""Stata, SPSS and SAS files, with their value labels and declared missing values."""

import mmap
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext
from antsift.tables.formats.frame import from_arrow
from antsift.tables.parsing.numbers import as_number, as_typed

# Each extension's program, and pyreadstat's function for it.
FORMATS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
_EPOCHS = {"Stata": "1960-01-01", "SPSS": "1582-10-14", "SAS": "1960-01-01"}
# The display formats of times, and what a value counts; "long" marks a duration. pyreadstat knows
# only some dates, wraps durations at 24 hours, and converts codes for missing values too.
_TIME_FORMATS = {
    "Stata": {
        r"%-?t[cC]_?[Hh][HhMSsAamp.:_+]*": "ms long",
        r"%-?t[cC].*": "ms",
        r"%-?t?d.*": "days",
        **{rf"%-?t{period[0]}.*": period for period in ("weeks", "months", "quarters", "halves")},
    },
    "SPSS": {
        r"[DM]?TIME[\d.]*": "s long",
        r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*": "s",
    },
    "SAS": {
        r"(TIME(AMPM)?|HHMM|HOUR|MMSS|TOD|NLTIM(E|AP)|(E|B|IS)8601(TM|TZ|LZ))[\d.]*": "s long",
        r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|EURDFDT"
        r"|(E|B|IS)8601D[TZNX])[\d.]*": "s",
        r"(DATE|DAY|DOWNAME|JUL(IAN|DAY)|MON(NAME|TH|YY)|QTRR?|YEAR|YYMON|WEEK(DAY|[UVW])"
        r"|(WEEK|WORD)DAT[EX]|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|NLDATE[A-Z]*"
        r"|EURDF[A-Z]+|(E|B|IS)8601DA)[\d.]*": "days",
    },
}
_SECONDS = {"ms": 0.001, "s": 1, "days": 86_400}
_MONTHS = {"months": 1, "quarters": 3, "halves": 6}


def read_statistical(path: Path, context: ReadingContext) -> Columns:
    """Return the columns; one whose every value has a label becomes those labels."""
    program = FORMATS[path.suffix.lower()][0]
    data, meta, labels = _read(path, context)
    width, columns = len(data), {}
    for name, title in zip(context.name_columns(list(data)), list(data), strict=True):
        cells = pa.array(data.pop(title), from_pandas=True)
        if meta.readstat_variable_types[title] == "float" and pa.types.is_floating(cells.type):
            # Stata's usual type has single precision, and its 5.1 must equal a CSV file's.
            cells = cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
        values = from_arrow(pa.chunked_array([cells]))
        limits.check_shape(context.name, len(values), width, limits.MAX_OBJECT_CELLS)
        if isinstance(values, pd.Series):
            values = _without_codes(values, meta.missing_ranges.get(title, ()), name, context)
            is_ordinal = meta.variable_measure.get(title) == "ordinal"
            values = _labelled(values, labels.get(title, {}), is_ordinal, name, context)
            if values.dtype.kind in "iuf":
                values = _as_times(values, program, meta.original_variable_types.get(title) or "")
        columns[name] = values
    return columns


def _read(path: Path, context: ReadingContext) -> tuple[dict[str, Any], Any, dict[str, dict]]:
    """Return each variable's values, pyreadstat's metadata, and each variable's value labels."""
    import pyreadstat

    program, function = FORMATS[path.suffix.lower()]
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if context.encoding and function != "read_por":
        options["encoding"] = context.encoding
    if function == "read_sav":
        options["user_missing"] = True  # to learn the codes, which a CSV export will still have
    read = getattr(pyreadstat, function)
    try:
        shape = read(path, metadataonly=True, **options)[1]
        width = max(shape.number_columns or 1, 1)
        limits.check_shape(context.name, shape.number_rows or 0, width, limits.MAX_OBJECT_CELLS)
        data, meta = read(path, row_limit=limits.MAX_OBJECT_CELLS // width + 1, **options)
        labels = dict(meta.variable_value_labels)
        # SAS keeps its value labels in a catalog beside the table.
        for catalog in (path.with_name("formats.sas7bcat"), path.with_suffix(".sas7bcat")):
            if program == "SAS" and catalog.is_file():
                sets = pyreadstat.read_sas7bcat(catalog)[1].value_labels
                labels |= {k: sets[v] for k, v in meta.variable_to_label.items() if v in sets}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError.of(
            "damaged_statistical", table=context.name, program=program, cause=str(error)
        ) from error
    if function == "read_xport" and _is_cut(path, sum(meta.variable_storage_width.values())):
        raise InputError.of("file_cut_short", table=context.name)
    return data, meta, labels


def _without_codes(
    values: pd.Series, ranges: Iterable[dict[str, Any]], name: str, context: ReadingContext
) -> pd.Series:
    """Blank the codes that the file declares to be missing, and remember those that occur."""
    for codes in ranges:
        declared = values.between(codes["lo"], codes["hi"])
        missing = context.forms[name].setdefault("missing", [])
        missing += sorted(set(map(as_typed, values[declared])))
        values = values.mask(declared)
    return values


def _as_times(values: pd.Series, program: str, display: str) -> pd.Series:
    """Return numbers as dates or durations, if their display format says that they are."""
    formats = _TIME_FORMATS[program].items()
    unit = next((unit for each, unit in formats if re.fullmatch(each, display, re.I)), None)
    if unit is None:
        return values
    counts, start = values.to_numpy(np.float64), np.datetime64(_EPOCHS[program], "us")
    if unit == "weeks":  # Stata's year has 52, from 1 January
        years, weeks = np.divmod(counts, 52)
        start, counts, unit = start.astype("M8[Y]") + years.astype("m8[Y]"), 7 * weeks, "days"
    if unit in _MONTHS:
        months = start.astype("M8[M]") + (counts * _MONTHS[unit]).astype("m8[M]")
        return pd.Series(months.astype("M8[us]"))
    spans = np.round(counts * _SECONDS[unit.split()[0]] * 1e6).astype("m8[us]")
    return pd.Series(spans if unit.endswith("long") else start + spans)


def _is_cut(path: Path, row_bytes: int) -> bool:
    """A transport file has no count of rows, but is padded with blanks to lines of 80 bytes."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.find(b"HEADER RECORD*******OBS") + 80
        padding = content[len(content) - (len(content) - start) % max(row_bytes, 1) :]
        return bool(len(content) % 80 or padding.strip())


def _labelled(
    values: pd.Series, labels: dict, is_ordinal: bool, name: str, context: ReadingContext
) -> pd.Series:
    codes = values.dropna().unique() if labels else []
    # 8 labelled "8" is still a number.
    named = {c: labels[c] for c in codes if c in labels and as_number(labels[c]) != c}
    if named and len(named) == len(codes):
        context.forms[name]["spellings"] = {as_typed(code): text for code, text in labels.items()}
        by_code = list(dict.fromkeys(named[code] for code in sorted(named)))
        context.forms[name]["code_order"] = by_code
        return values.map(named).astype(pd.CategoricalDtype(by_code, ordered=is_ordinal))
    if named:
        context.note("partly_labelled", name, first=int(values.isin(list(named)).argmax()) + 1)
    return values
