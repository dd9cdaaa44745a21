"""The options of `label`."""

from typing import Self

from pydantic import Field, model_validator

from antsift.findings import Finding
from antsift.tables.loading_options import LoadingOptions
from antsift.workflows.label.unused import UnusedAnswer


class LabelParameters(LoadingOptions):
    """How many rows to ask about, the answers so far, and how to read the table."""

    batch_size: int = Field(default=10, ge=0, le=1000)
    skip: str | None = None
    answers: dict[str, str] = Field(default_factory=dict)
    unused_answers: list[UnusedAnswer] = Field(default_factory=list)
    sheet_notes: list[Finding] = Field(default_factory=list)

    @model_validator(mode="after")
    def _refuse_fold_columns(self) -> Self:
        if self.group or self.time or self.weight:
            raise ValueError("`group`, `time` and `weight` do not apply to labelling; use `ignore`")
        return self
