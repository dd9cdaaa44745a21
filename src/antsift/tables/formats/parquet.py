"""Parquet files, and the folders of parts that Spark, Hive and Dask write as one table."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from antsift.errors import InputError
from antsift.tables.formats import limits
from antsift.tables.formats.context import Columns, ReadingContext
from antsift.tables.formats.frame import from_arrow, is_text, is_usable, note_unusable

SUFFIXES = (".parquet", ".pq")
_PART_NAME = re.compile(r"part[-._]\d.*|\d+_\d+|[0-9a-f-]{32,}-\d+\.parquet|data_\d+\.parquet")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_NO_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"
_CELLS_PER_BATCH = 5_000_000

Parts = dict[Path, pq.FileMetaData]


def is_parquet_folder(path: Path) -> bool:
    """Tell whether `path` is a folder that holds the parts of one table."""
    if not path.is_dir():
        return False
    inside = [each for each in path.iterdir() if not each.name.startswith((".", "_"))]
    named = path.suffix.lower() in SUFFIXES or (path / "_SUCCESS").exists()
    parts = all(_PART_NAME.fullmatch(each.name) or _is_partition(each) for each in inside)
    return (named or parts) and any(_parts(path))


def _is_partition(path: Path) -> bool:
    return "=" in path.name and path.is_dir()


def _parts(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*"), key=_natural_order):
        hidden = any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
        if path.suffix.lower() in (*SUFFIXES, "") and path.is_file() and not hidden:
            yield path


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.as_posix())


def read_parquet(path: Path, context: ReadingContext) -> Columns:
    """Return the columns, read a few at a time so that no second copy is ever held."""
    if (path / "_delta_log").is_dir():
        raise InputError.of("delta_table", table=context.name)
    part = path
    try:
        parts: Parts = {}
        for part in _parts(path) if path.is_dir() else [path]:
            with part.open("rb") as stream:
                parts[part] = pq.read_metadata(stream)
        part = path
        return _partitions(path, parts) | _columns(parts, context)
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, PermissionError):
            raise
        damaged = None if part == path else part.name
        raise InputError.of("damaged_parquet", table=context.name, part=damaged) from error


def _partitions(folder: Path, parts: Parts) -> Columns:
    """Return the columns that the folders' names hold, as in year=2024."""
    pairs = [
        dict(name.split("=", 1) for name in part.relative_to(folder).parts[:-1] if "=" in name)
        for part in parts
    ]
    rows = [metadata.num_rows for metadata in parts.values()]
    limits.check_shape(folder.name, sum(rows), 1)
    columns = {}
    for key in dict.fromkeys(key for each in pairs for key in each):
        values = [unquote(each.get(key, "")).replace(_NO_PARTITION_VALUE, "") for each in pairs]
        cells = pa.array(values, pa.large_string()).take(np.repeat(np.arange(len(rows)), rows))
        columns[unquote(key)] = pa.chunked_array([cells])
    return columns


def _columns(parts: Parts, context: ReadingContext) -> Columns:
    schema = _schema(parts, context.name)
    rows = sum(metadata.num_rows for metadata in parts.values())
    limits.check_shape(context.name, rows, len(schema))
    groups = (each.row_group(n) for each in parts.values() for n in range(each.num_row_groups))
    size = sum(group.total_byte_size for group in groups)
    limits.check_bytes(context.name, size, limits.MAX_PARQUET_BYTES)
    if context.size_only:
        return {}

    fields, names = named_fields(schema, context)
    columns, text_bytes, step = {}, 0, max(1, _CELLS_PER_BATCH // max(rows, 1))
    for start in range(0, len(fields), step):
        batch = fields[start : start + step]
        pieces = [_read_part(part, metadata, batch) for part, metadata in parts.items()]
        joined = pa.concat_tables(pieces, promote_options="permissive")
        for field in batch:
            values = joined.column(field.name)
            if pa.types.is_dictionary(values.type) and is_text(values.type.value_type):
                # One long value, stored once, may stand in every row.
                for chunk in values.chunks:
                    lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
                    text_bytes += pc.sum(lengths).as_py() or 0
                limits.check_bytes(context.name, text_bytes, limits.MAX_PARQUET_BYTES)
            columns[names[field.name]] = from_arrow(values, pa.types.is_dictionary(field.type))
    return columns


def named_fields(
    schema: pa.Schema, context: ReadingContext
) -> tuple[list[pa.Field], dict[str, str]]:
    """Return the fields to read, and the name that each has as a column."""
    note_unusable([field.name for field in schema if not is_usable(field.type)], context)
    fields = _index_first(schema)
    titles = ["" if _UNNAMED_INDEX.fullmatch(field.name) else field.name for field in fields]
    names = context.name_columns(titles)
    return fields, dict(zip([field.name for field in fields], names, strict=True))


def _schema(parts: Parts, name: str) -> pa.Schema:
    schemas = [metadata.schema.to_arrow_schema() for metadata in parts.values()]
    if any(len(set(schema.names)) < len(schema) for schema in schemas):
        raise InputError.of("parquet_repeats_name", table=name)
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError.of("parquet_parts_differ", table=name, cause=str(error)) from error


def _index_first(schema: pa.Schema) -> list[pa.Field]:
    """Return the usable fields with pandas' index first, unless it only counts rows."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    fields = [
        field
        for field in schema
        if is_usable(field.type)
        and not (_UNNAMED_INDEX.fullmatch(field.name) and pa.types.is_integer(field.type))
    ]
    return sorted(fields, key=lambda field: field.name not in index)


def _read_part(path: Path, metadata: pq.FileMetaData, fields: list[pa.Field]) -> pa.Table:
    present = set(metadata.schema.names)
    fields = [field for field in fields if field.name in present]
    with path.open("rb") as stream:
        file = pq.ParquetFile(
            stream,
            metadata=metadata,
            read_dictionary=[field.name for field in fields if is_text(field.type)],
            coerce_int96_timestamp_unit="us",  # nanoseconds wrap 9999 round to 1816
        )
        return file.read([field.name for field in fields], use_threads=False)
