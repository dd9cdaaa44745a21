"""A stored selection or rule list, applied to a file of new rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.errors import InputError
from antsift.models.portable import PortableModel
from antsift.models.reasons import largest_reasons
from antsift.reports import applied_text as text
from antsift.results.stored import Expectation, Stored, StoredSelection
from antsift.tables.forms import StoredColumn
from antsift.tables.names import counted, find_columns, match_name, match_names
from antsift.tables.new_rows import NewRows
from antsift.tables.parsing.missing import MISSING_MARKS
from antsift.tables.profile import moved_columns
from antsift.targets import Target
from antsift.workflows.apply.features import resized
from antsift.workflows.apply.scoring import cut_at, delivered, threshold_class
from antsift.workflows.result import Result


@dataclass
class Applied:
    """The copied columns and the predictions, with what to say about them.

    `warnings` change the score to expect, `notes` say what was assumed, and `findings` are about
    the threshold and the score, whose numbers are in `figures`.
    """

    target: str
    table: pd.DataFrame
    warnings: list[str]
    notes: list[str]
    findings: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)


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
        raise InputError("--features and --threshold need a whole result. Name its folder.")
    model, stored = _with_features(result, features, training_table)
    chosen = None if stored is None or threshold is None else threshold_class(stored, positive)

    new = NewRows(path, model.inputs.columns, model.inputs.conventions, **reading)
    kind: Target | None = getattr(model, "target", None)
    roles = [model.target_name, model.time_column, None if kind is None else kind.companion]
    roles += [stored.expectation.group, *stored.identifiers] if stored else []
    copied = {*new.used, *find_columns(keep, new.names, Path(path).name)}
    copied |= set(match_names(filter(None, roles), new.names).values())
    table = new.copy_of([name for name in new.names if all_columns or name in copied])
    predicted = model.added_columns(new.rows, level)
    if stored and chosen is not None and threshold is not None:
        predicted = cut_at(predicted, stored.expectation.classes, chosen, threshold)
    added = predicted
    if reasons:
        effects = model.explain_typed(new.rows, positive)
        added = predicted.join(largest_reasons(effects, reasons))
    while table.columns.isin(added.columns).any():
        added = added.add_prefix("antsift_")

    # New rows are expected to be later.
    watched = [column for column in model.inputs.columns if column["name"] != model.time_column]
    warnings = [*(text.warnings_of(stored) if stored else ()), *moved_columns(watched, new.rows)]
    applied = Applied(model.target_name, table.join(added), warnings, new.notes)
    if incomplete := int(new.rows.isna().any(axis=1).sum()):
        new.notes.append(
            f"{counted(incomplete, 'row')} had a gap in a column that the prediction rests on."
        )
    if columns := predicted.attrs.get("unfamiliar"):
        new.notes.append(text.unfamiliar_sentence(int(predicted["unfamiliar"].sum()), columns))
    if threshold is not None:
        flagged = int((predicted["prediction"] == chosen).sum())
        applied.figures["threshold"] = {"value": threshold, "positive": chosen, "rows": flagged}
        applied.findings.append(text.threshold_sentence(threshold, chosen, flagged))
    if reasons:
        applied.figures["reasons"] = effects.attrs
        applied.findings.append(text.reasons_sentence(effects.attrs))
    if stored:
        _add_score(applied, stored, new, predicted, chosen, kind)
    return applied


def _with_features(
    result: Result | PortableModel, count: int | None, training_table: str | Path | None
) -> tuple[PortableModel, Stored | None]:
    if isinstance(result, PortableModel):
        return result, None
    if count is not None and not isinstance(result.stored, StoredSelection):
        raise InputError("A rule list has no ranking of columns. Drop --features.")
    if count in (None, len(result.selected)):
        return result.model, result.stored
    assert count
    return resized(result, count, training_table)


def _add_score(
    applied: Applied,
    stored: Stored,
    new: NewRows,
    predicted: pd.DataFrame,
    chosen: Any,
    kind: Target | None,
) -> None:
    """Score the rows that have a target. A fault in that column must not cost the predictions."""
    if (target := match_name(stored.target, new.names)) is None:
        return
    expected = stored.expectation
    weight = expected.weight and match_name(expected.weight, new.names)
    try:
        truth = new.read_as(target, stored.target_column).dropna()
        weights = new.read_as(weight, StoredColumn(name=weight, kind="number")) if weight else None
        companion = _companion(kind, new).loc[truth.index]
        if kind is not None and not kind.labels:
            truth = truth[kind.with_rows(truth.to_numpy(float), companion).usable]
    except InputError as error:
        applied.notes.append(f"The predictions were not scored. {error}")
        return
    if weights is not None:
        truth = truth[weights[truth.index] > 0]
        weights = weights[truth.index]
    if truth.empty:
        return
    scored: Any = (truth, predicted.loc[truth.index], weights)
    if kind is not None and not kind.labels:
        scored = (kind.with_rows(truth.to_numpy(float), companion.loc[truth.index]), *scored[1:])
    if figures := _score(applied, expected, *scored):
        applied.figures |= figures
        if expected.weight and weights is None:
            applied.findings.append(text.unweighted_sentence(expected.weight))
    else:
        applied.notes.append(f"These rows have too few different values of {target!r} to score.")
    if chosen is not None:
        rates = {
            name: rate
            for name in ("precision", "recall")
            if (rate := delivered(replace(expected, metric=name, metric_class=chosen), *scored))
        }
        applied.figures["threshold"] |= {name: rate.value for name, rate in rates.items()}
        applied.findings.append(text.rates_sentence(chosen, rates))


def _companion(kind: Target | None, new: NewRows) -> pd.DataFrame:
    """Return the rows with the exposure that they were predicted for, or with their event."""
    if kind is None or kind.companion in (None, *new.rows):
        return new.rows
    if (name := match_name(kind.companion, new.names)) is None:
        raise InputError(f"The rows lack {kind.companion!r}.")
    column = new.copy_of([name])[name]
    return column.mask(column.isin(MISSING_MARKS)).to_frame(kind.companion)


def _score(applied: Applied, expected: Expectation, truth: Any, *rest: Any) -> dict[str, Any]:
    """Say how the rows score in one metric, and return the figures; none if it has no meaning."""
    if (score := delivered(expected, truth, *rest)) is None:
        return {}
    applied.findings.append(text.score_sentence(applied.target, expected, score, len(truth)))
    return {
        "metric": expected.metric,
        "score": score.value,
        "interval": [score.low, score.high],
        "scored_rows": len(truth),
        "promised": expected.score and asdict(expected.score),
    }
