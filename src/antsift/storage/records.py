"""Dataclasses of plain values and arrays, stored as a zip of JSON and `.npy` files.

A field is stored by its annotation, so no class needs code of its own for that. Reading checks
the types, and runs no code from the file.
"""

import json
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from antsift.errors import InputError
from antsift.storage.files import FORMAT_VERSION, check_format_version

Record = TypeVar("Record")
Fields = dict[str, Any]
#: The content of each `.npy` file, by its name.
Files = dict[str, bytes]

_FIELDS = "record.json"
_HARMLESS_BYTES = 2**23
_adapter: Any = cache(TypeAdapter)


def store_array(array: np.ndarray, info: Any) -> str:
    """Put an array among those to be written, and return its file's name."""
    name = f"{len(info.context)}.npy"
    info.context[name] = array
    return name


Array = Annotated[
    np.ndarray, PlainValidator(lambda name, info: info.context[name]), PlainSerializer(store_array)
]


def any_subclass(base: type) -> PlainValidator:
    """Annotate a field that holds any public subclass of `base`, along with `WITH_CLASS_NAME`."""

    def load(fields: Any, info: Any) -> Any:
        kind = {each.__name__: each for each in _subclasses(base)}[fields["class"]]
        return _adapter(kind).validate_python(fields, context=info.context)

    return PlainValidator(load)


def _with_class_name(record: Any, info: Any) -> dict[str, Any]:
    fields = _adapter(type(record)).dump_python(record, context=info.context)
    return {"class": type(record).__name__} | fields


WITH_CLASS_NAME = PlainSerializer(_with_class_name)


def _subclasses(base: Any) -> Iterator[type]:
    for subclass in base.__subclasses__():
        if not subclass.__name__.startswith("_"):
            yield subclass
        yield from _subclasses(subclass)


def record_json(record: Any, arrays: dict[str, np.ndarray]) -> str:
    """Return a record's fields. Each array is put in `arrays`, and stands there by its name."""
    fields = _adapter(type(record)).dump_python(record, context=arrays, warnings=False)
    content = {"format_version": FORMAT_VERSION} | fields
    return json.dumps(content, default=lambda value: value.tolist())


def record_parts(record: Any) -> tuple[Fields, Files]:
    """Return a record as `unzipped` will find it."""
    arrays: dict[str, np.ndarray] = {}
    fields, files = json.loads(record_json(record, arrays)), {}
    for name, array in arrays.items():
        np.save(file := BytesIO(), array, allow_pickle=False)
        files[name] = file.getvalue()
    return fields, files


def record_bytes(record: Any) -> bytes:
    """Return a record as a zip file. Equal records give equal bytes."""
    return zipped(*record_parts(record))


def zipped(fields: Fields, files: Files, *, compress: bool = False) -> bytes:
    """Return a zip file. Only arrays are compressed, as JSON that packs too well is refused."""
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(_FIELDS), json.dumps(fields))
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED * compress)
    return packed.getvalue()


def parts_of(data: bytes) -> tuple[Fields, Files]:
    """Undo `zipped`, for a file that `unzipped` has accepted."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        files = {name: _member(archive, name) for name in archive.namelist()}
    return json.loads(files.pop(_FIELDS)), files


def read_record(kind: type[Record], path: Path) -> Record:
    """Return the record in a file."""
    with reading(path):
        fields, files = unzipped(path)
        return record_of(kind, fields, arrays_in(files))


def record_of(kind: type[Record], fields: Fields, arrays: dict[str, np.ndarray]) -> Record:
    return _adapter(kind).validate_python(fields, context=arrays)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a stored file into one message."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError.of("record_unreadable", path=str(path), reason=reason) from error
    except Exception as error:  # zipfile, zlib, NumPy and pydantic each have their own
        raise damaged(path) from error


def unzipped(path: Path, most_bytes: float = np.inf) -> tuple[Fields, Files]:
    """Return the parts of a file, which may unpack to `most_bytes` at most."""
    with zipfile.ZipFile(path) as archive:
        size = sum(each.file_size for each in archive.infolist())
        if (size := max(size, path.stat().st_size)) > most_bytes:
            raise InputError.of(
                "record_too_large", path=str(path), mebibytes=size / 2**20, limit=most_bytes / 2**20
            )
        fields = _fields(archive, min(_HARMLESS_BYTES + 40 * path.stat().st_size, most_bytes / 16))
        check_format_version(fields["format_version"], path)
        names = sorted(set(archive.namelist()) - {_FIELDS}, key=lambda name: (len(name), name))
        return fields, {name: _member(archive, name) for name in names}


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpack no more than the size that is declared, which only two methods can do."""
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by another method.")
    with archive.open(info) as file:
        return file.read(info.file_size)


def _fields(archive: zipfile.ZipFile, most_bytes: float) -> Fields:
    """Parse the JSON. Its values count extra, for the memory that parsing and checking take."""
    if archive.getinfo(_FIELDS).file_size <= most_bytes:
        text = _member(archive, _FIELDS)
        values, objects = text.count(b",") + text.count(b"["), text.count(b"{")
        if len(text) + 32 * values + 256 * objects <= most_bytes:
            return json.loads(text)
    raise InputError.of("record_too_complex", path=archive.filename)


def arrays_in(files: Files) -> dict[str, np.ndarray]:
    """Take the arrays out of `files`, one by one so that they are not held twice."""
    return {name: _array(files.pop(name)) for name in list(files)}


def _array(data: bytes) -> np.ndarray:
    """Read an array, unless its header claims more than the data hold."""
    np.lib.format.read_magic(file := BytesIO(data))
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    size = len(data) - file.tell()
    # An empty array could claim any width, and one of empty items any length.
    if math.prod(shape) * max(dtype.itemsize, 1) != size or max((0, *shape)) > max(size, 2**16):
        raise ValueError("An array has another size than its header says.")
    return np.lib.format.read_array(BytesIO(data), allow_pickle=False)


def damaged(path: Path) -> InputError:
    """Return the error for a file that cannot be what antsift wrote."""
    return InputError.of("record_damaged", path=str(path))
