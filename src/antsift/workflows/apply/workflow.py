"""A stored selection or rule list, applied to a file of new rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.findings import Finding
from antsift.learning.inputs import read_optional
from antsift.models.model import Model
from antsift.models.portable import PortableModel
from antsift.models.reasons import largest_reasons
from antsift.results.applied import Applied
from antsift.results.stored import Stored, StoredSelection
from antsift.tables.names import find_columns, match_names
from antsift.tables.new_rows import NewRows
from antsift.tables.profile import moved_columns
from antsift.targets import Target
from antsift.workflows.apply import old_selections, resizing
from antsift.workflows.apply.scoring import cut_at, score_new_rows, threshold_class
from antsift.workflows.result import Result


def apply_result(
    result: Result | PortableModel,
    path: str | Path,
    *,
    keep: Sequence[str] = (),
    all_columns: bool = False,
    features: int | None = None,
    training_table: str | Path | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    level: float | None = None,
    reasons: int | None = None,
    **reading: Any,
) -> Applied:
    """Predict the rows of a file, with the options of `antsift apply`."""
    if isinstance(result, PortableModel) and (features, threshold) != (None, None):
        raise InputError.of("needs_whole_result")
    model, stored = _with_features(result, features, training_table)
    cut = None if stored is None or threshold is None else threshold_class(stored, positive)
    kind: Target | None = getattr(model, "target", None)

    new = NewRows(path, model.inputs.columns, model.inputs.conventions, **reading)
    roles = [model.target_name, model.time_column, None if kind is None else kind.companion]
    roles += [stored.expectation.group, *stored.identifiers] if stored else []
    copied = {*new.used, *find_columns(keep, new.names, Path(path).name)}
    copied |= set(match_names(filter(None, roles), new.names).values())
    table = new.copy_of([name for name in new.names if all_columns or name in copied])

    rows = new.rows.assign(**read_optional(new, model.optional_columns))
    predicted, figures = model.added_columns(rows, level), []
    if stored and cut is not None and threshold is not None:
        predicted = cut_at(predicted, stored.expectation.classes, cut, threshold)
        flagged = int((predicted["prediction"] == cut).sum())
        figures.append(Finding.of("threshold", value=threshold, positive=cut, rows=flagged))
    added = predicted
    if reasons:
        effects = model.explain_typed(rows, positive)
        added = predicted.join(largest_reasons(effects, reasons))
        figures.append(Finding.of("reasons", about=effects.attrs))
    while table.columns.isin(added.columns).any():
        added = added.add_prefix("antsift_")

    scores, unscored = score_new_rows(stored, kind, new, predicted, cut) if stored else ([], [])
    if model.target_name in rows and rows[model.target_name].notna().any():
        new.notes.append(Finding.of("past_used", model.target_name))
    return Applied(
        target=model.target_name,
        table=table.join(added),
        warnings=_warnings(model, stored, new.rows),
        notes=[*new.notes, *_notes(new.rows, predicted), *unscored],
        figures=[*figures, *scores],
    )


def resized(
    result: Result, count: int, table: str | Path | None
) -> tuple[PortableModel, StoredSelection]:
    """Fit the first `count` columns of the ranking. `table` is where the training table is now."""
    stored, folder = result.stored, result.folder
    assert folder and isinstance(stored, StoredSelection)
    if old_selections.row_files(stored):
        return old_selections.resized(stored, stored.provenance and result.model, folder, count)
    assert isinstance(result.model, Model)
    return resizing.resized(stored, result.model, folder, count, table)


def _with_features(
    result: Result | PortableModel, count: int | None, training_table: str | Path | None
) -> tuple[PortableModel, Stored | None]:
    if isinstance(result, PortableModel):
        return result, None
    if count is not None and not isinstance(result.stored, StoredSelection):
        raise InputError.of("rules_have_no_ranking")
    if count is None or count == len(result.selected):
        return result.model, result.stored
    return resized(result, count, training_table)


def _warnings(model: PortableModel, stored: Stored | None, rows: pd.DataFrame) -> list[Finding]:
    """Return what changes the score to expect: in the result itself, and in the new rows."""
    warnings = []
    if stored:
        warnings += [warning for warning in stored.findings.warnings if warning.headline]
        if (verdict := stored.expectation.verdict) != "predicts":
            warnings.append(Finding.of("weak_result" if verdict == "weak" else "chance_result"))
    # New rows are expected to be later.
    watched = [column for column in model.inputs.columns if column["name"] != model.time_column]
    return [*warnings, *moved_columns(watched, rows)]


def _notes(rows: pd.DataFrame, predicted: pd.DataFrame) -> list[Finding]:
    notes = []
    if incomplete := int(rows.isna().any(axis=1).sum()):
        notes.append(Finding.of("incomplete_rows", rows=incomplete))
    if columns := predicted.attrs.get("unfamiliar"):
        unfamiliar = int(predicted["unfamiliar"].sum())
        notes.append(Finding.of("unfamiliar_rows", *columns, rows=unfamiliar))
    return notes
