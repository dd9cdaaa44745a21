"""A result's model as a file for other programs."""

from importlib.util import find_spec
from pathlib import Path

from antsift.errors import InputError
from antsift.models.model import Model
from antsift.reports.card import card_sql
from antsift.results.rules import StoredRules
from antsift.results.stored import StoredSelection
from antsift.storage.files import atomic_path
from antsift.workflows.result import Result


def export(result: Result, out: Path) -> None:
    """Write the kind of file that the suffix of `out` names."""
    if out.exists():
        raise InputError.of("export_exists", path=str(out))
    suffix, stored = out.suffix.lower(), result.stored
    if suffix == ".antsift":
        result.model.save(out)
        return
    if suffix == ".sql" and isinstance(stored, StoredRules):
        content = stored.sql_files()["rules.sql"].encode()
    elif suffix == ".sql" and isinstance(stored, StoredSelection) and stored.answer.model.points:
        content = card_sql(stored).encode()
    elif suffix == ".onnx" and not isinstance(stored, StoredRules):
        content = _as_onnx(result)
    else:
        other = ".sql" if isinstance(stored, StoredRules) else ".onnx"
        raise InputError.of("export_wrong_suffix", name=out.name, suffix=other)
    with atomic_path(out) as partial:
        partial.write_bytes(content)


def _as_onnx(result: Result) -> bytes:
    result.model.check_exportable()
    if find_spec("onnx") is None:
        raise InputError.of("export_needs_onnx")
    from antsift.models.onnx import to_onnx

    assert isinstance(result.model, Model)
    return to_onnx(result.model)
