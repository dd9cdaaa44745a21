"""A result's model as a file for other programs."""

from pathlib import Path
from typing import Any

from antsift.errors import InputError
from antsift.reports.card import card_sql
from antsift.results.rules import StoredRules
from antsift.results.stored import StoredSelection
from antsift.rules.stored import stored_sql
from antsift.storage.files import atomic_path
from antsift.workflows.result import Result


def export(result: Result, out: Path, threshold: float | None = None, positive: Any = None) -> Any:
    """Write the kind of file that the suffix of `out` names, and return the model that it holds."""
    if out.exists():
        raise InputError.of("export_exists", path=str(out))
    if threshold is None and positive is not None:
        raise InputError.of("positive_without_threshold")
    suffix, stored = out.suffix.lower(), result.stored
    model: Any = result.model
    if threshold is not None:
        model = model.at_threshold(threshold, stored.positive if positive is None else positive)
        model = model.identified()
    if suffix == ".antsift":
        model.save(out)
        return model
    if suffix == ".sql" and isinstance(stored, StoredRules):
        content = stored_sql(stored.model_dump() | {"rule_list": model.rule_list}).encode()
    elif suffix == ".sql" and isinstance(stored, StoredSelection) and stored.answer.model.points:
        content = card_sql(stored, model.threshold).encode()
    else:
        content = model.translated(out)
    with atomic_path(out) as partial:
        partial.write_bytes(content)
    return model
