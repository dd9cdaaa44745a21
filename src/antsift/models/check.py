"""Whether new rows are like the training rows, and whether the promised score held on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from antsift.findings import Finding
from antsift.models.new_scores import score_new_rows
from antsift.models.promise import Scored
from antsift.tables.new_rows import NewRows

if TYPE_CHECKING:
    from antsift.models.portable import PortableModel


@dataclass(frozen=True, repr=False)
class Check:
    """What `antsift apply` says of some new rows. `Model.check` returns one.

    Attributes
    ----------
    ok : bool
        False if there is a warning about these rows, where `antsift apply --strict` would fail.
    rows, scored_rows : int
        All rows, and those that have the target.
    metric, score, interval
        The score on those, with its 95% interval; None without any.
    promised : dict or None
        The held-out `value`, `low` and `high`.
    moved : list of dict
        Each `column` that has moved, with its `importance` and its `changes`.
    importance : dict
        Each column's share of the model's gain over the trivial guess, where that was measured.
    warnings, notes : list of str
    """

    rows: int
    target: str
    metric: str | None
    promised: Scored | None
    importance: dict[str, float]
    #: The warnings about the training table, and those about these rows.
    cautions: list[Finding]
    alarms: list[Finding]
    #: What was assumed.
    remarks: list[Finding]
    #: The threshold, the reasons and the score.
    figures: list[Finding]

    @property
    def ok(self) -> bool:
        return not self.alarms

    @property
    def score(self) -> float | None:
        return self._figure("new_rows_score").get("score")

    @property
    def interval(self) -> list[float | None] | None:
        return self._figure("new_rows_score").get("interval")

    @property
    def scored_rows(self) -> int:
        return self._figure("new_rows_score").get("scored_rows", 0)

    @property
    def moved(self) -> list[dict[str, Any]]:
        return [
            {"column": each.columns[0]}
            | {key: each.values[key] for key in ("importance", "changes")}
            for each in self.alarms
            if each.code == "moved"
        ]

    @property
    def warnings(self) -> list[str]:
        return [str(each) for each in [*self.cautions, *self.alarms]]

    @property
    def notes(self) -> list[str]:
        return [*self.warnings, *map(str, self.remarks)]

    def to_dict(self) -> dict[str, Any]:
        """Return the facts.

        Returns
        -------
        dict
            What `antsift apply --json` prints, less the paths of its files.
        """
        content: dict[str, Any] = {"rows": self.rows, "target": self.target}
        if threshold := self._figure("threshold"):
            rates = self._figure("threshold_rates").get("rates", {})
            content["threshold"] = threshold | {name: rate["value"] for name, rate in rates.items()}
        if reasons := self._figure("reasons"):
            content["reasons"] = reasons["about"]
        said = ("ok", "moved", "importance", "warnings", "notes")
        return content | self._figure("new_rows_score") | {key: getattr(self, key) for key in said}

    def lines(self) -> list[str]:
        """Return the warnings, and then the sentences on the figures."""
        return [*(f"Warning: {warning}" for warning in self.warnings), *map(str, self.figures)]

    def __repr__(self) -> str:
        said = [*self.lines(), *map(str, self.remarks)]
        return "\n".join(said) or str(Finding.of("nothing_moved", rows=self.rows))

    def _figure(self, code: str) -> dict[str, Any]:
        return next((each.values for each in self.figures if each.code == code), {})


def check_predictions(
    model: "PortableModel",
    new: NewRows,
    rows: pd.DataFrame,
    predicted: pd.DataFrame,
    figures: Sequence[Finding] = (),
    incomplete: int | None = None,
) -> Check:
    """Check the `rows` that were read of `new`, or a sample of them and the `incomplete` count."""
    if incomplete is None:
        incomplete = int(new.rows.isna().any(axis=1).sum())
    promise, alarms = model.promise, model.moved(rows)
    cut = None
    if threshold := getattr(model, "threshold", None):
        cut, value = threshold.label, threshold.probability
        flagged = int((predicted["prediction"] == cut).sum())
        figures = [Finding.of("threshold", value=value, positive=cut, rows=flagged), *figures]
    scores, unscored = score_new_rows(model, new, predicted, cut)
    found = {each.code: each.values for each in scores}
    if promise and promise.score and (scored := found.get("new_rows_score")):
        if not promise.holds_at(threshold):
            scores.append(Finding.of("promise_at_other_threshold"))
        elif "unweighted_score" not in found and promise.is_broken_by(
            scored["score"], *scored["interval"]
        ):
            both = {"score": scored["score"], "promised": promise.score["value"]}
            alarms.append(Finding.of("below_promise", metric=promise.metric, **both))
    if model.target_name in rows and rows[model.target_name].notna().any():
        new.notes.append(Finding.of("past_used", model.target_name))
    return Check(
        rows=len(predicted),
        target=model.target_name,
        metric=promise.metric if promise else None,
        promised=promise.score if promise else None,
        importance=promise.importance if promise else {},
        cautions=promise.warnings if promise else [],
        alarms=alarms,
        remarks=[*new.notes, *_remarks(incomplete, predicted), *unscored],
        figures=[*figures, *scores],
    )


def _remarks(incomplete: int, predicted: pd.DataFrame) -> list[Finding]:
    notes = []
    if incomplete:
        notes.append(Finding.of("incomplete_rows", rows=incomplete))
    if columns := predicted.attrs.get("unfamiliar"):
        unfamiliar = int(predicted["unfamiliar"].sum())
        notes.append(Finding.of("unfamiliar_rows", *columns, rows=unfamiliar))
    return notes
