"""Columns that no model should learn from. The target plays no part in finding them."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from antsift.findings import Finding
from antsift.tables.encoding import is_categorical
from antsift.tables.forms import ColumnForm
from antsift.tables.matrices import number_blocks
from antsift.tables.names import name_words
from antsift.tables.people import personal_details
from antsift.tables.words import UNSPACED

_KEY_WORDS = {"id", "uuid", "guid", "identifier"}
# These name a key only if the values are whole numbers that hardly repeat.
_COUNTER_WORDS = {
    *("index", "idx", "row", "rownum", "no", "nr", "number", "key", "code", "serial", "record"),
    *("case", "patient", "subject", "sample", "customer", "user", "account", "phone", "mrn", "ssn"),
}
# Alone, or before a counter word, these name the person whom several rows may share.
_PERSON_WORDS = {"patient", "subject", "participant", "respondent", "customer", "client", "user"}
# What an experiment sets in even steps, and the units that it does so in.
_SETTING_WORDS = {
    *("temperature", "temp", "dose", "dosage", "concentration", "conc", "dilution", "ph", "age"),
    *("pressure", "voltage", "current", "power", "frequency", "freq", "wavelength", "humidity"),
    *("speed", "velocity", "angle", "load", "force", "torque", "flow", "rate", "price", "duration"),
    *("distance", "depth", "height", "length", "width", "thickness", "diameter", "altitude"),
    *("mass", "weight", "volume", "size", "percent", "pct", "celsius", "kelvin", "fahrenheit"),
    *("degrees", "deg", "mg", "kg", "ml", "mm", "cm", "km", "nm", "hz", "rpm", "kpa", "psi", "ppm"),
}
_ROWS_PREVIEWED = 2_000
_FEW_ROWS = 10
_FEW_VALUES = 20
_IDENTIFYING = ("identifier", "row_number", "person")


def screen_columns(X: pd.DataFrame, keep: Collection[str] = ()) -> dict[str, Finding]:
    """Return why to leave out each row number, identifier, constant and free text not in `keep`."""
    settled = X.columns.isin(keep)
    for positions, values in number_blocks(X.iloc[:_ROWS_PREVIEWED]):
        settled[positions] |= _plain_measurements(values, X.columns[positions])
    reasons = {X.columns[at]: _reason(X.iloc[:, at]) for at in np.flatnonzero(~settled)}
    return {name: reason for name, reason in reasons.items() if reason}


def _plain_measurements(values: np.ndarray, names: pd.Index) -> np.ndarray:
    """Clear many columns at once: those that rise and fall, in fractions or in a few values."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(values, axis=1)
        varies = (steps > 0).any(axis=1) & (steps < 0).any(axis=1)
        fractions = (values % 1 > 0).any(axis=1)
        few = (np.diff(np.sort(values, axis=1), axis=1) > 0).sum(axis=1) < values.shape[1] / 2
    # Whole numbers can be judged only if all their rows are here.
    whole = (
        few & (values.shape[1] < _ROWS_PREVIEWED) & ((steps == 1).sum(axis=1) < steps.shape[1] / 2)
    )
    whole &= ~np.isnan(values).any(axis=1)
    for at in np.flatnonzero(whole & ~fractions):
        # A phone number has seven digits or more.
        whole[at] = not _has_key_name(names[at]) and values[at].max() < 1e6
    return varies & (fractions | whole)


def identifier_columns(reasons: dict[str, Finding]) -> list[str]:
    """Return the screened columns by which a person can tell one row from another."""
    return [name for name, why in reasons.items() if why.code in _IDENTIFYING]


def shared_identifiers(reasons: dict[str, Finding]) -> list[str]:
    """Return the screened columns whose values recur, as a patient's number does over visits."""
    return [name for name, why in reasons.items() if why.values.get("recurs")]


def subject_columns(reasons: dict[str, Finding]) -> list[str]:
    """Return the screened columns that name people: by their details, or as a patient's key."""
    return [
        name
        for name in identifier_columns(reasons)
        if reasons[name].code == "person" or _names_person(name)
    ]


def personal_reason(column: pd.Series) -> Finding | None:
    """Return why to leave out a column of addresses, phone numbers or people's names."""
    if not (details := personal_details(column)):
        return None
    recurs = bool(column.nunique() < 0.95 * column.count())
    return _found("person", column, details=details, recurs=recurs)


def _found(code: str, column: pd.Series, **values: str | bool) -> Finding:
    return Finding.of(code, str(column.name), **values)


def _reason(column: pd.Series) -> Finding | None:
    values = column.dropna()
    if values.empty:
        return _found("empty", column)
    if (values == values.iloc[0]).all():
        # One value beside missing ones, like a tick or a blank, still tells rows apart.
        return personal_reason(values) if column.hasnans else _found("constant", column)
    if personal := personal_reason(values):
        return personal
    if len(values) < _FEW_ROWS:
        return None
    if is_categorical(column):
        return _text_reason(values)
    return _number_reason(values) if column.dtype.kind in "iuf" else None


def _names_person(name: object) -> bool:
    first, *others = name_words(name)
    return first.removesuffix("id") in _PERSON_WORDS and set(others) <= _COUNTER_WORDS | _KEY_WORDS


def _has_key_name(name: object) -> bool:
    words = name_words(name)
    return _names_person(name) or bool({words[0], words[-1]} & _KEY_WORDS)


def _has_counter_name(name: object) -> bool:
    words = name_words(name)
    is_first = words[0] in ("unnamed", "index")
    return is_first or words[-1] in _COUNTER_WORDS or words[-1].endswith("id")


def _named_as_key(values: pd.Series, distinct: int) -> Finding | None:
    if not _has_key_name(values.name):
        return None
    if distinct >= 0.95 * len(values):
        return _found("identifier", values, evidence="name")
    if distinct > _FEW_VALUES or distinct > len(values) / 3:
        return _found("identifier", values, evidence="shared_name", recurs=True)
    return None


def free_text_forms(X: pd.DataFrame, forms: dict[str, ColumnForm]) -> dict[str, ColumnForm]:
    """Return a form for each column of free text. It holds none of the column's cells."""
    worded = X.iloc[:, [dtype.kind not in "biufmM" for dtype in X.dtypes]]
    declared = {name: form.declared for name, form in forms.items()}
    return {
        name: ColumnForm(declared="text")
        for name, column in worded.items()
        if declared.get(name) == "text" or (not declared.get(name) and is_free_text(column))
    }


def is_free_text(column: pd.Series) -> bool:
    """Tell whether a column holds sentences that seldom repeat, and not names or labels."""
    values = column.dropna()
    distinct = values.unique()
    if len(distinct) <= max(_FEW_ROWS, min(len(values) / 2, max(100, len(values) / 10))):
        return False
    texts = pa.array(map(str, distinct[:1000]), pa.string())
    # Without spaces, a word has about two letters.
    words = pc.count_substring_regex(texts, rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")
    return pc.mean(words).as_py() >= 4 and not personal_details(values)


def _text_reason(values: pd.Series) -> Finding | None:
    counts = values.value_counts()
    if is_free_text(values):
        return _found("free_text", values)
    if len(counts) >= 0.9 * len(values):
        return _found("identifier", values, evidence="distinct")
    if len(counts) > max(_FEW_VALUES, len(values) / 2) and counts.iloc[0] < len(values) / 10:
        return _found("identifier", values, evidence="pairs", recurs=True)
    return _named_as_key(values, len(counts))


def _are_counter_steps(steps: np.ndarray) -> bool:
    """A sorted measurement's steps are uneven, and if many of them were 1, some would be 0."""
    ones = np.count_nonzero(steps == 1)
    return bool(ones >= max(8, len(steps) / 10) or steps.std() < steps.mean() / 3)


def _is_sweep(numbers: np.ndarray, name: object) -> bool:
    """Tell whether numbers are the settings of an experiment, however evenly they rise.

    Rows are counted in ones, so with that step only the name can tell a dose from a counter.
    """
    if _has_key_name(name) or _has_counter_name(name):
        return False
    if _SETTING_WORDS.intersection(name_words(name)):
        return True
    levels = np.unique(numbers)
    steps = np.diff(levels)
    if not len(steps):  # whole numbers too long for a float to tell apart
        return False
    is_even = np.ptp(steps) <= 1e-6 * steps[0]
    counts_in_ones = steps[0] == 1 and levels[0] >= 0 and levels[0] % 1 == 0
    # Serial numbers and clock readings start far from 0, beside the stretch that they cover.
    is_serial = levels[0] > max(1_000, 10 * np.ptp(levels))
    return bool(is_even and not counts_in_ones and not is_serial)


def _number_reason(values: pd.Series) -> Finding | None:
    numbers = values.to_numpy(dtype=np.float64)
    if not np.isfinite(numbers).all() or _is_sweep(numbers, values.name):
        return None
    rows, steps = len(numbers), np.diff(numbers)
    if steps[0] and np.abs(steps - steps[0]).max() <= 1e-6 * abs(steps[0]):
        return _found("row_number", values, evidence="same_step")
    if (numbers != np.rint(numbers)).any():
        return None
    distinct = len(pd.unique(numbers))
    if (steps == 1).mean() > 0.9 and distinct > max(_FEW_VALUES, rows / 10):
        return _found("row_number", values, evidence="counts_up")
    if rows >= _FEW_VALUES and (steps > 0).all() and _are_counter_steps(steps):
        return _found("row_number", values, evidence="rises")
    # Even evenly spread measurements would repeat this often by chance; serial numbers do not.
    span = np.ptp(numbers) + 1
    chance_repeats = rows + span * np.expm1(rows * np.log1p(-1 / span))
    if chance_repeats >= 10 and rows - distinct <= chance_repeats / 5:
        return _found("identifier", values, evidence="serial")
    if _has_counter_name(values.name) and distinct >= 0.95 * rows:
        return _found("identifier", values, evidence="name")
    return _named_as_key(values, distinct)
