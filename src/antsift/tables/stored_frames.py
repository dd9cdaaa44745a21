"""DataFrames as the Arrow tables that the catalog stores.

Parquet and pandas each spend a fraction of a millisecond on every column, which for 50,000 columns
is most of a run. So a wide frame's numbers are stored as one list for each row and type.
"""

import json
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import PlainSerializer, PlainValidator

from antsift.storage.records import store_array

_WIDE = 2_000
_LAYOUT = b"antsift_packed"
_PACKED_TYPES = ("float64", "float32", "int64")


def frame_to_arrow(frame: pd.DataFrame) -> pa.Table:
    """Return `frame` with its index, for `frame_from_arrow`."""
    if frame.shape[1] <= _WIDE or frame.columns.inferred_type != "string":
        return pa.Table.from_pandas(frame)
    kinds = frame.dtypes.to_numpy()
    groups = {kind: np.flatnonzero(kinds == np.dtype(kind)) for kind in _PACKED_TYPES}
    groups = {kind: positions for kind, positions in groups.items() if len(positions)}
    others = np.ones(len(kinds), dtype=bool)
    for positions in groups.values():
        others[positions] = False
    table = pa.Table.from_pandas(frame.iloc[:, others], preserve_index=True)
    for kind, positions in groups.items():
        values = frame.iloc[:, positions].to_numpy().ravel()
        rows = pa.FixedSizeListArray.from_arrays(values, len(positions))
        table = table.append_column(f"antsift_{kind}_columns", rows)
    layout = {
        "columns": frame.columns.tolist(),
        "positions": {kind: positions.tolist() for kind, positions in groups.items()},
    }
    return table.replace_schema_metadata(table.schema.metadata | {_LAYOUT: json.dumps(layout)})


def frame_from_arrow(table: pa.Table) -> pd.DataFrame:
    """Return the frame that `frame_to_arrow` was given. `table` must not be used afterwards."""
    if _LAYOUT not in (table.schema.metadata or {}):
        return table.to_pandas(self_destruct=True, split_blocks=True)
    layout = json.loads(table.schema.metadata[_LAYOUT])
    names, first = pd.Index(layout["columns"]), table.num_columns - len(layout["positions"])
    parts = [table.select(range(first)).to_pandas()]
    for rows, positions in zip(table.columns[first:], layout["positions"].values(), strict=True):
        values = rows.combine_chunks().flatten().to_numpy().reshape(-1, len(positions))
        parts.append(pd.DataFrame(values, parts[0].index, names[positions], copy=True))
    return pd.concat(parts, axis="columns")[names]


def _store(frame: pd.DataFrame, info: Any) -> str:
    table, sink = frame_to_arrow(frame), pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return store_array(np.frombuffer(sink.getvalue(), np.uint8), info)


def _load(name: str, info: Any) -> pd.DataFrame:
    return frame_from_arrow(pa.ipc.open_file(pa.py_buffer(info.context[name])).read_all()).copy()


#: A DataFrame as a field of a record.
Frame = Annotated[pd.DataFrame, PlainValidator(_load), PlainSerializer(_store)]
