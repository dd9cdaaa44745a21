"""Telling NA the label, as for North America, from NA the missing value."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from antsift.tables.formats.context import ReadingContext
from antsift.tables.forms import FEWEST_ROWS_NAMED
from antsift.tables.parsing.labels import TRUTHS, label_key

NA = "NA"
_CODE = re.compile(r"[A-Z][A-Z0-9]{1,4}")
_OTHER_REGION = re.compile(
    r"eu|eur|europe|emea|as|asia|apac|apj|asia.pacific|af|africa|mea|mena|oc|oce|oceania|anz"
    r"|sa|latam|(south|latin) america"
)
_NORTH_AMERICA = re.compile(r"am|amer|nam|noram|us|usa|(n.* |the )?americas?")
_LEAST_SHARE = 0.02


def restore_na_labels(
    columns: dict[str, Any], na_rows: dict[str, np.ndarray], context: ReadingContext
) -> None:
    """Put NA back into those of the parsed `columns` where it is a label, at their `na_rows`.

    The columns in which it may be either are listed in `context.doubtful_na`.
    """
    labels = {name: pd.Series(columns[name]).dropna().unique().tolist() for name in na_rows}
    coded = {name for name in na_rows if _are_codes(labels[name]) or _are_regions(labels[name])}
    with_na = {name for name in columns if NA in context.forms[name].get("missing", ())}
    for name, rows in na_rows.items():
        is_files_mark = context.quotes_words or bool(with_na - coded - {name})
        has_gaps = bool((pd.isna(columns[name]) & ~rows).any())
        meaning = _meaning(labels[name], rows, is_files_mark, has_gaps)
        if meaning == "either":
            context.doubtful_na.append(name)
        elif meaning == "label":
            columns[name][rows] = NA
            form = context.forms[name]
            form["missing"] = [cell for cell in form["missing"] if cell.strip() != NA]
            context.note("na_label", name)


def _meaning(
    labels: list[str], rows: np.ndarray, is_files_mark: bool, has_gaps: bool
) -> Literal["label", "missing", "either"]:
    """Weigh the column's other `labels` against how the file writes its missing values."""
    if _are_regions(labels):
        return "either" if is_files_mark else "label"
    if is_files_mark or rows.sum() < FEWEST_ROWS_NAMED:
        return "missing"
    if _are_codes(labels) and has_gaps:
        return "label"
    is_suspect = _are_codes(labels) or _share_of_regions(labels) > 0
    is_suspect |= has_gaps and not _are_truths(labels)
    return "either" if is_suspect and rows.mean() >= _LEAST_SHARE else "missing"


def _are_truths(labels: list[str]) -> bool:
    return all(label_key(label) in TRUTHS for label in labels)


def _are_codes(labels: list[str]) -> bool:
    """Tell whether NA would not stand out among these labels."""
    codes = [label for label in labels if _CODE.fullmatch(label)]
    has_twin = any(len(code) == len(NA) and code.isalpha() for code in codes)
    return has_twin and len(codes) > len(labels) / 2 and not _are_truths(labels)


def _are_regions(labels: list[str]) -> bool:
    return _share_of_regions(labels) > 0.5


def _share_of_regions(labels: list[str]) -> float:
    """Return the share that name parts of the world; 0 if North America has another name."""
    keys = [label.lower() for label in labels]
    if not keys or any(map(_NORTH_AMERICA.fullmatch, keys)):
        return 0.0
    return sum(bool(_OTHER_REGION.fullmatch(key)) for key in keys) / len(keys)
