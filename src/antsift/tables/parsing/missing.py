"""The ways in which a missing value is written."""

from collections.abc import Collection

import pandas as pd

from antsift.tables.parsing.labels import label_key

SPREADSHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
)
MISSING_MARKS = (
    *("", "?", "NA", "N/A", "n/a", "N/a", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>"),
    *("NULL", "null", "Null", r"\N", *SPREADSHEET_ERRORS),
)
# Among numbers or dates these are missing too, in any letter case; among words they may be answers.
MISSING_AMONG_NUMBERS = ("-", "--", "–", "—", ".", "na", "none")


def is_declared_missing(values: pd.Series, na_values: Collection[str]) -> pd.Series:
    """Mark the numbers, dates or labels that `--na-values` names; -999 also names -999.0."""
    declared = pd.Series(list(na_values), dtype=object)
    if not na_values or values.dtype.kind == "b":
        return pd.Series(False, index=values.index)
    if values.dtype.kind == "M":
        days = declared[declared.str.match(r"\d{4}-\d\d-\d\d")].str[:10]
        return values.dt.strftime("%Y-%m-%d").str.zfill(10).isin(days)
    numbers = pd.to_numeric(declared.str.replace(",", "."), errors="coerce").dropna()
    if values.dtype.kind in "iuf":
        return values.isin(numbers.astype(values.dtype) if values.dtype.kind == "f" else numbers)
    keys = set(map(label_key, declared))
    labels = pd.Series(values.dropna().unique(), dtype=object)
    named = labels.map(label_key).isin(keys) | pd.to_numeric(labels, errors="coerce").isin(numbers)
    return values.isin(labels[named])
