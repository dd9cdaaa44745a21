"""What a selection's model is made of, as far as a reader is told."""

from typing import Any

from pydantic import BaseModel


class CardLine(BaseModel):
    """A condition of a points score, in words and in parts."""

    condition: str
    points: int
    column: str
    kind: str
    test: str
    value: bool | float | str | None


class RangeBand(BaseModel):
    """How far the range reaches on either side of a prediction."""

    prediction: float
    half_width: float


class ModelSummary(BaseModel):
    """A list is empty unless the model is of the kind that has it."""

    #: Each candidate's mean share in the folds' blends, and whether most learnt logarithms.
    model_weights: dict[str, float]
    log_target: bool
    #: For a low, a middling and a high prediction of a quantity.
    range_bands: list[RangeBand]
    #: The linear model's rate ratios or hazard ratios: its `slopes`, each with its "column".
    ratios: list[dict[str, Any]]
    #: A points score's conditions; and each "total" with its training "rows" and its risks.
    points: list[CardLine]
    risk_by_total: list[dict[str, Any]]
