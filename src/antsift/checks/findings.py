"""What the checks found: as facts, and as stored once `reports/` has put those into words."""

from pydantic import BaseModel, ConfigDict


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class OtherScore(_Stored):
    """The held-out score, its interval and the baseline's, on other rows than the usual.

    It is `useful` if it clearly beats the baseline. A `vague` interval spans half the scale or
    cannot be trusted, and is not shown.
    """

    rows: str
    usual_rows: str
    metric: str
    score: float
    low: float | None = None
    high: float | None = None
    baseline: float
    useful: bool = True
    vague: bool = False


class Assumption(_Stored):
    """Something that was done unasked, in words, with the options that undo it."""

    code: str
    columns: list[str]
    undo: str
    text: str
    #: For subjects and time, the score that undoing it gives.
    score: OtherScore | None = None


class DataWarning(_Stored):
    """A finding in words, with the extra score for hidden groups and time."""

    kind: str
    columns: list[str] = []
    option: str | None = None
    headline: bool = False
    text: str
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
        return [warning.text for warning in self.warnings]

    @property
    def has_interval(self) -> bool:
        """Whether the score's interval can be trusted."""
        return all(warning.kind != "no_interval" for warning in self.warnings)

    @property
    def qualifier(self) -> str:
        """Such as " for new rows of known values of 'name'"; empty if any new rows will do."""
        scores = [warning.score for warning in self.warnings if warning.score]
        return f" for {scores[0].usual_rows}" if scores else ""
