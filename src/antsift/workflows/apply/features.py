"""A stored selection on another number of columns, for `apply --features`."""

from pathlib import Path

from antsift.errors import InputError
from antsift.models.model import Model
from antsift.models.portable import PortableModel
from antsift.results.provenance import Provenance
from antsift.results.stored import StoredSelection
from antsift.tables.formats.openml import is_openml
from antsift.tables.table import Table
from antsift.workflows.apply import old_selections as legacy
from antsift.workflows.apply import resizing
from antsift.workflows.calling import SelectParameters, read_with_options
from antsift.workflows.result import Result
from antsift.workflows.select.planning import plan_selection


def resized(
    result: Result, count: int, table: str | Path | None
) -> tuple[PortableModel, StoredSelection]:
    """Fit the first `count` columns of the ranking. `table` is where the training table is now."""
    stored, folder = result.stored, result.folder
    assert folder and isinstance(stored, StoredSelection)
    if stored.provenance is None or stored.reserve is not None:
        stored = legacy.with_features(stored, count)
        return legacy.refit(folder, stored, stored.provenance and result.model), stored
    resizing.check_count(count, len(stored.answer.ranking))
    location = _find_table(stored.provenance, folder) if table is None else str(table)
    loaded, options = _read_again(location, stored.provenance, stored.conventions.get("encoding"))
    plan = plan_selection(loaded, options, stored.provenance.seed)
    stored = resizing.with_features(stored, plan, count)
    assert isinstance(result.model, Model)
    return resizing.refit(stored, plan.data, stored.question, result.model), stored


def _find_table(provenance: Provenance, folder: Path) -> str:
    """Look where the table was, and beside the results, with which it may have moved."""
    if provenance.file is None:
        raise InputError(
            "--features learns from the training table again, and this result was made from a "
            "frame, not a file. Save the frame as Parquet, and name that with --training-table."
        )
    if is_openml(provenance.file):
        return provenance.file
    recorded = Path(provenance.file).expanduser()
    beside = [parent / recorded.name for parent in folder.absolute().parents[:2]]
    if found := next((path for path in (recorded, *beside) if path.exists()), None):
        return str(found)
    raise InputError(
        f"--features learns from the training table again, but {provenance.file} has moved or is "
        "gone. Name its new place with --training-table."
    )


def _read_again(
    location: str, provenance: Provenance, encoding: str | None
) -> tuple[Table, SelectParameters]:
    options = provenance.options | {"encoding": encoding}
    target = options.pop("target")
    changed = InputError(
        f"{location} is not the table that this result learnt from, or has changed since. Name "
        "the original with --training-table, or run antsift select again."
    )
    try:
        table, asked = read_with_options(location, target, SelectParameters, options)
    except InputError as error:
        if not Path(location).exists() or provenance.is_file(location):
            raise
        raise changed from error
    if not (provenance.is_file(location) or provenance.is_table(table)):
        raise changed
    return table, asked
