"""A stored selection or rule list, applied to a file of new rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from antsift.assessment.promise import Promise
from antsift.errors import InputError
from antsift.tables.forms import StoredColumn
from antsift.tables.names import counted, find_columns, match_name, match_names
from antsift.tables.new_rows import NewRows
from antsift.tables.profile import moved_columns

# Each kind of result has a module with `predict_stored(folder, content, rows)`, which returns the
# columns to add to `rows`, "prediction" first.
KINDS = {"selection": "antsift.assessment.stored", "rules": "antsift.rules.stored"}


@dataclass
class Applied:
    """Predictions for new rows, and what to say about them.

    Attributes
    ----------
    table : DataFrame
        The copied columns, then the predictions.
    warnings, notes : list of str
        What changes the score to expect, and what was assumed on the way.
    findings : list of str
        Sentences on the threshold and the score.
    figures : dict
        Their numbers, as JSON values.
    """

    table: pd.DataFrame
    warnings: list[str]
    notes: list[str]
    findings: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)


def apply_result(
    folder: Path,
    content: dict[str, Any],
    path: str | Path,
    *,
    keep: Sequence[str] = (),
    all_columns: bool = False,
    features: int | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    **reading: Any,
) -> Applied:
    """Predict the rows of a file from a stored result.

    Parameters
    ----------
    folder, content : Path and dict
        The result's folder, and what its `result.json` holds.
    path : str or Path
        The new rows.
    keep, all_columns, features, threshold, positive
        The options of `antsift apply`.
    **reading
        Those of `open_table`.

    Returns
    -------
    Applied
    """
    kind = import_module(KINDS[content["kind"]])
    if features is not None:
        if content["kind"] != "selection":
            raise InputError("A rule list has no ranking of columns. Drop --features.")
        content = kind.with_features(content, features)
    promise = Promise.from_result(content)
    chosen = None if threshold is None else promise.threshold_class(positive)

    new = NewRows(path, content["columns"], content.get("conventions"), **reading)
    roles = [content["target"], promise.group, promise.time, *content.get("identifiers", [])]
    copied = {*new.used, *find_columns(keep, new.names, Path(path).name)}
    copied |= set(match_names(filter(None, roles), new.names).values())
    table = new.copy_of([name for name in new.names if all_columns or name in copied])
    predicted = added = kind.predict_stored(folder, content, new.rows)
    if threshold is not None:
        predicted = added = promise.cut_at(predicted, chosen, threshold)
    while table.columns.isin(added.columns).any():
        added = added.add_prefix("antsift_")

    # New rows are expected to be later.
    watched = [column for column in content["columns"] if column["name"] != promise.time]
    warnings = [*promise.warnings, *moved_columns(watched, new.rows)]
    applied = Applied(table.join(added), warnings, new.notes)
    if incomplete := int(new.rows.isna().any(axis=1).sum()):
        new.notes.append(
            f"{counted(incomplete, 'row')} had a gap in a column that the prediction rests on."
        )
    if threshold is not None:
        flagged = int((predicted["prediction"] == chosen).sum())
        applied.figures["threshold"] = {"value": threshold, "positive": chosen, "rows": flagged}
        applied.findings.append(
            f"At a threshold of {threshold:g}, {str(chosen)!r} is predicted for "
            f"{counted(flagged, 'row')}."
        )
    _add_score(applied, promise, new, predicted, chosen)
    return applied


def _add_score(
    applied: Applied, promise: Promise, new: NewRows, predicted: pd.DataFrame, chosen: Any
) -> None:
    """Score the rows that have a target. A fault in that column must not cost the predictions."""
    if (target := match_name(promise.target.name, new.names)) is None:
        return
    weight = promise.weight and match_name(promise.weight, new.names)
    try:
        truth = new.read_as(target, promise.target).dropna()
        weights = new.read_as(weight, StoredColumn(name=weight, kind="number")) if weight else None
    except InputError as error:
        applied.notes.append(f"The predictions were not scored. {error}")
        return
    if weights is not None:
        truth = truth[weights[truth.index] > 0]
        weights = weights[truth.index]
    if truth.empty:
        return
    predicted = predicted.loc[truth.index]
    if (score := promise.delivered(truth, predicted, weights)) is None:
        applied.notes.append(f"These rows have too few different values of {target!r} to score.")
    else:
        promised = promise.score and asdict(promise.score)
        applied.figures |= {"metric": promise.metric, "score": score.value}
        applied.figures |= {"interval": [score.low, score.high], "scored_rows": len(truth)}
        applied.figures["promised"] = promised
        applied.findings.append(promise.sentence(score, len(truth)))
    if chosen is not None:
        rates = {
            name: rate
            for name in ("precision", "recall")
            if (rate := promise.delivered(truth, predicted, weights, name, chosen))
        }
        applied.figures["threshold"] |= {name: rate.value for name, rate in rates.items()}
        figures = " and ".join(f"the {name} is {rate.text(name)}" for name, rate in rates.items())
        applied.findings.append(
            f"For {str(chosen)!r}, {figures}. The promise was made without a threshold."
        )
