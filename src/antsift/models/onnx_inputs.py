"""The start of an ONNX graph: from the table's own columns to a model's codes."""

from typing import Any

import numpy as np
from onnx import numpy_helper

from antsift.errors import InputError
from antsift.models.model import Model
from antsift.models.onnx_graph import Graph, Value
from antsift.tables.forms import ColumnForm, StoredColumn
from antsift.tables.formulas import OPERATIONS
from antsift.tables.parsing.dates import digits_to_seconds
from antsift.tables.parsing.missing import DeclaredMissing
from antsift.tables.preprocessing import OTHER_VALUES, LevelEffects

SECONDS_A_DAY = 86_400


def encode(graph: Graph, model: Model, columns: list[StoredColumn]) -> Value:
    """Do as `Coding`, and as the reader does with other spellings."""
    coding = model.coding
    encoded: list[Any] = []
    for source, column in enumerate(columns):
        cells, codes = read_cells(graph, model, column), coding.codes.get(source, {})
        if source in coding.words:
            raise InputError.of("onnx_column_part", column.name, part="free text")
        if column.kind == "text":
            parts = {"category": _codes(cells, codes, (column.form or ColumnForm()).spellings)}
        elif column.kind == "date":
            parts = _calendar(cells)
        else:
            parts = {"number": cells} | ({"category": _number_codes(cells, codes)} if codes else {})
        for part in coding.parts[coding.sources == source].tolist():
            if part == "effect":
                encoded += _effects(cells, column, coding.effects[source])
                break  # they are the column's last parts
            if part == "nothing":
                encoded.append(0 * np.isnan(next(iter(parts.values()))).astype(float))
            elif part in parts:
                encoded.append(parts[part])
            else:
                raise InputError.of("onnx_column_part", column.name, part=part)
    for formula in model.formulas:
        result, *others = (encoded[place] for place in model.places_of(formula))
        for operator, other in zip(formula.operators, others, strict=True):
            result = OPERATIONS[operator](result, other)
        encoded.append(np.where(np.isinf(result), np.nan, result))
    return graph.join(encoded)


def read_cells(graph: Graph, model: Model, column: StoredColumn) -> Any:
    """Return an input with dates in seconds, and NaN for the values that were declared missing."""
    cells: Any = Value(graph, column.name).as_column()
    form = column.form or ColumnForm()
    missing = DeclaredMissing([*model.inputs.conventions.get("na_values", ()), *form.missing])
    if column.kind == "number" or form.date_digits:
        for number in missing.numbers:
            cells = np.where(cells == number, np.nan, cells)
    if column.kind == "date":
        if form.date_digits:
            cells = digits_to_seconds(cells, form.date_digits)
        for day in np.array(missing.days, "datetime64[D]").astype(float):
            cells = np.where(cells // SECONDS_A_DAY == day, np.nan, cells)
    return cells


def _effects(cells: Value, column: StoredColumn, effects: LevelEffects) -> list[Value]:
    """Do as `LevelEffects`."""
    missing, unseen = len(effects.levels), len(effects.levels) + 1
    codes = effects.codes | {OTHER_VALUES: unseen}
    if column.kind == "text":
        rows: Any = _codes(cells, codes, (column.form or ColumnForm()).spellings)
    else:
        rows = _number_codes(cells, codes)
    rows = np.where(np.isnan(rows), missing, rows).astype(np.int64)
    return [cells.graph.constant(output).take(rows, 0) for output in effects.table.T]


def _codes(cells: Value, codes: dict[str, int], spellings: dict[str, str]) -> Value:
    unseen = float(codes.get(OTHER_VALUES, np.nan))
    known = {"": np.nan} | {cell: codes.get(label, unseen) for cell, label in spellings.items()}
    known |= codes
    table = {"keys_strings": list(known), "values_floats": list(map(float, known.values()))}
    return cells.graph.node("LabelEncoder", cells, **table, default_float=unseen).astype(float)


def _number_codes(cells: Any, codes: dict[str, int]) -> Any:
    named = {key: code for key, code in codes.items() if key != OTHER_VALUES}
    unseen = codes.get(OTHER_VALUES, np.nan)
    # An encoder needs a key, even where every value is rare.
    table = {"keys": [*named, np.inf], "values": [*named.values(), unseen], "default": [unseen]}
    tensors = {f"{n}_tensor": numpy_helper.from_array(np.array(v, float)) for n, v in table.items()}
    return np.where(np.isnan(cells), np.nan, cells.graph.node("LabelEncoder", cells, **tensors))


def _calendar(seconds: Any) -> dict[str, Value]:
    """The Gregorian calendar repeats every 400 years, counted here from a first of March."""

    def days_before(year: Value) -> Value:
        return 365 * year + year // 4 - year // 100 + year // 400

    days = seconds // SECONDS_A_DAY
    of_era = (days + 719_468) % 146_097
    year = (of_era - of_era // 1_460 + of_era // 36_524 - of_era // 146_096) // 365
    since_march = of_era - days_before(year)
    since_january = of_era - days_before(year - 1) - 306
    return {
        "number": seconds / SECONDS_A_DAY,
        "day_of_week": (days + 3) % 7,
        "hour": seconds % SECONDS_A_DAY // 3_600,
        "month": ((5 * since_march + 2) // 153 + 2) % 12 + 1,
        "day_of_year": np.where(since_march < 306, since_january, since_march - 306) + 1,
    }
