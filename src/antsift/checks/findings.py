"""What the checks found, as it is stored and shown."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal["leak", "group", "time", "missing_code", "wild_value", "dominant_row"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class OtherScore(_Stored):
    """The held-out score on rows of another kind than the folds test.

    Attributes
    ----------
    rows : str
        Which rows it is for, as in "new values of 'name'".
    usual_rows : str
        Which rows the main score is for, as in "new rows of known values of 'name'".
    score, low, high : float
        The score and its 95% interval.
    baseline : float
        The score of the best constant prediction on the same rows.
    """

    rows: str
    usual_rows: str
    score: float
    low: float
    high: float
    baseline: float


class DataWarning(_Stored):
    """One thing about a table that could mislead.

    Attributes
    ----------
    kind : str
    columns : list of str
        The columns concerned; none if it is the order of the rows.
    text : str
        The whole warning, for a person.
    option : str or None
        The command-line option that settles it.
    headline : bool
        Whether it changes what to expect, and so belongs beside the score.
    score : OtherScore or None
        The extra score, for hidden groups and time.
    """

    kind: Kind
    columns: list[str]
    text: str
    option: str | None = None
    headline: bool = False
    score: OtherScore | None = None


class DataChecks(_Stored):
    """The warnings about one table, the most serious first."""

    warnings: list[DataWarning] = []

    @property
    def headlines(self) -> list[str]:
        """The sentences that belong beside the score."""
        return [warning.text for warning in self.warnings if warning.headline]

    @property
    def notes(self) -> list[str]:
        """The sentences of all the warnings."""
        return [warning.text for warning in self.warnings]

    @property
    def qualifier(self) -> str:
        """Such as " for new rows of known values of 'name'"; empty if any new rows will do."""
        scores = [warning.score for warning in self.warnings if warning.score]
        return f" for {scores[0].usual_rows}" if scores else ""

    @property
    def other_scores(self) -> list[dict[str, Any]]:
        """The extra scores that fall short of the main one, as JSON values."""
        return [
            {
                "kind": warning.kind,
                "column": warning.columns[0] if len(warning.columns) == 1 else None,
                "trivial": warning.score.baseline,
                **warning.score.model_dump(exclude={"baseline"}),
            }
            for warning in self.warnings
            if warning.score
        ]
