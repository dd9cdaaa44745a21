"""How large a table may be. Each limit is checked before the memory is spent."""

from antsift.errors import InputError

_MIB = 2**20
MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 250_000_000
MAX_PARQUET_BYTES = 4 * 2**30
MAX_TEXT_BYTES = 2 * 2**30
# Workbooks, ARFF, Stata, SPSS and SAS pass through Python objects, which take far more room.
MAX_WORKBOOK_BYTES = 512 * _MIB
# Real sheets unpack to under 30 times their size, since every cell has its own address.
MAX_WORKBOOK_RATIO = 100
_HARMLESS_BYTES = 32 * _MIB
MAX_ARFF_BYTES = 256 * _MIB
MAX_OBJECT_CELLS = 50_000_000


def check_shape(name: str, rows: int, columns: int, max_cells: int | None = None) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, max_cells or MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError.of("too_many", table=name, limit=limit, unit=unit)


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuse a workbook that unpacks to too much, or to far more than any table would."""
    check_bytes(name, unpacked, MAX_WORKBOOK_BYTES)
    if unpacked > max(_HARMLESS_BYTES, MAX_WORKBOOK_RATIO * packed):
        raise InputError.of(
            "workbook_unpacks_too_far", table=name, mib=unpacked / _MIB, ratio=MAX_WORKBOOK_RATIO
        )


def check_bytes(name: str, size: int, limit: int, *, unpacked: bool = False) -> None:
    """Refuse a file whose content, once unpacked, is larger than `limit`."""
    if size > limit:
        code = "unpacks_too_large" if unpacked else "file_too_large"
        raise InputError.of(code, table=name, mib=size / _MIB, limit=limit / _MIB)
