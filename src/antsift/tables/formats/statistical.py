"""Stata, SPSS and SAS files, with their value labels and declared missing values."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from antsift.errors import InputError
from antsift.tables import limits
from antsift.tables.formats.arrow import from_arrow
from antsift.tables.formats.context import Column, Columns, ReadingContext
from antsift.tables.names import listing
from antsift.tables.parsing.numbers import as_typed

# Each extension's program, and pyreadstat's function for it.
FORMATS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}


def read_statistical(path: Path, context: ReadingContext) -> Columns:
    """Return the columns; one whose every value has a label becomes those labels."""
    import pyreadstat

    program, function = FORMATS[path.suffix.lower()]
    options: dict[str, Any] = {"output_format": "dict"}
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
        raise InputError(
            f"{context.name} is not a {program} file, or is damaged ({error}). "
            "Export it again, or name its --encoding."
        ) from error

    columns = {}
    for name, title in zip(context.name_columns(list(data)), list(data), strict=True):
        cells = pa.array(data.pop(title), from_pandas=True)
        if meta.readstat_variable_types[title] == "float" and pa.types.is_floating(cells.type):
            # Stata's usual type has single precision, and its 5.1 must equal a CSV file's.
            cells = cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
        values = from_arrow(pa.chunked_array([cells]))
        limits.check_shape(context.name, len(values), width, limits.MAX_OBJECT_CELLS)
        if isinstance(values, pd.Series) and values.dtype.kind != "M":
            for codes in meta.missing_ranges.get(title, ()):
                declared = values.between(codes["lo"], codes["hi"])
                missing = context.forms[name].setdefault("missing", [])
                missing += sorted(set(map(as_typed, values[declared])))
                values = values.mask(declared)
            values = _labelled(values, labels.get(title, {}), name, context)
        columns[name] = values
    return columns


def _labelled(values: pd.Series, labels: dict, name: str, context: ReadingContext) -> Column:
    codes = values.dropna().unique() if labels else []
    named = {code: labels[code] for code in codes if code in labels}
    if named and len(named) == len(codes):
        context.forms[name]["spellings"] = {as_typed(code): text for code, text in labels.items()}
        return values.map(named).astype("category")
    if named:
        pairs = [f"{as_typed(code)} = {text}" for code, text in sorted(named.items())]
        context.notes.append(
            f"Only some values of {name!r} have labels ({listing(pairs)}), so the values were "
            "kept. If such a value stands for a missing one, name it with --na-values."
        )
    return values
